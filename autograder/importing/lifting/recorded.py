"""Parts of nbgrader tests that rest on what the master gives: AUTOTEST, and partial credit."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from autograder.importing.lifting.syntax import called_name, rewrite, statement, text_of, walk

PARTIAL_CREDIT = "assert_share"
"""Marks a test's score while it is lifted. The finished check returns that share of its points."""

AUTOTEST_HELPERS = {"__described__": "described", "__hashed__": "hashed"}
"""The names that helpers go by until they have been told apart from the notebook's own."""

_AUTOTEST = re.compile(r"(?m)^([ \t]*)#[# ]*(HASHED )?AUTOTEST (.*)")
_UNKNOWN = "__from_the_master__"
_SCORE_FUNCTION = re.compile(r"sum|min|max|round|float|int|.*(score|grade|points|credit).*", re.I)


def with_autotests_expanded(code: str) -> str:
    """Replace each AUTOTEST line by assertions whose expected values are still to be found."""

    def expand(match: re.Match[str]) -> str:
        template = "__hashed__(__described__({}))" if match[2] else "__described__({})"
        snippets = filter(None, map(str.strip, match[3].split(";")))
        return "\n".join(f"{match[1]}assert {template.format(s)} == {_UNKNOWN!r}" for s in snippets)

    return _AUTOTEST.sub(expand, code)


def may_be_score(node: ast.stmt) -> bool:
    """Whether a cell's last statement could give a number, which nbgrader takes as its points."""
    value = node.value if isinstance(node, ast.Expr) else None
    if isinstance(value, ast.Call):
        return bool(_SCORE_FUNCTION.fullmatch(called_name(value)))
    return isinstance(value, (ast.Name, ast.BinOp, ast.IfExp))


def recording(statements: list[ast.stmt], scored: bool) -> list[ast.stmt]:
    """Return an experiment that yields what the test needs from the master; nothing if no need."""
    scored = scored and bool(statements) and may_be_score(statements[-1])
    if not scored and not any(map(_is_unknown, walk(statements))):
        return []
    numbers = iter(range(len(list(walk(statements)))))

    def change(node: Any) -> Any:
        if _is_unknown(node):
            return statement(f"yield '{next(numbers)}', A", A=node.test.left)
        return node

    steps = rewrite(statements, change)
    if scored:
        steps[-1] = statement("yield 'score', str(A)", A=steps[-1].value)
    return steps


def with_recorded(
    statements: list[ast.stmt], values: Mapping[str, str], points: float
) -> list[ast.stmt]:
    """Return the test with the values from `recording` written into it."""
    numbers = iter(range(len(list(walk(statements)))))

    def change(node: Any) -> Any:
        if _is_unknown(node):
            node.test.comparators = [ast.Constant(values.get(str(next(numbers)), _UNKNOWN))]
        return node

    steps = rewrite(statements, change)
    score = values.get("score", "")
    if re.fullmatch(r"\d+(\.\d+)?", score) and abs(float(score) - points) < 1e-9:
        steps[-1] = statement(f"{PARTIAL_CREDIT}(A / {points:g})", A=steps[-1].value)
    return steps


def _is_unknown(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) and text_of(node).endswith(f" == {_UNKNOWN!r}")
