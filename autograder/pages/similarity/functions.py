"""Cut a submission into the functions that are compared, and fingerprint them."""

from __future__ import annotations

import ast
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from autograder.judging.result import SubmissionResult
from autograder.loading.statements import DEFINITIONS, Statement, statements_in

NOISE = 25
"""Matches of fewer characters than this, once names and spacing are removed, are ignored."""
SHORT = 4
"""Functions with at most this many statements have too few ways of being written."""
MAX_CHARACTERS = 20_000

_DOCSTRING = re.compile(r'(?s)\n *r?""".*?"""')


@dataclass(frozen=True)
class Function:
    """A function, a method or a long top-level statement, without its docstrings."""

    name: str
    text: str
    is_short: bool
    is_right_answer: bool
    """Whether a question that passed grades it."""


def comparable_code(result: SubmissionResult, names: Mapping[str, str]) -> list[Function]:
    """Return a submission's functions; of two with one name, the later. `names` are as stored."""
    passed = [names.get(q, q) for q, answer in result.questions.items() if answer.passed]
    right = {name.rpartition(".")[2] for name in passed}
    found = {}
    for label, source in result.code.items():
        module = label if label.endswith(".py") else ""
        for statement in statements_in(source, label):
            for name, node, text in _pieces(statement):
                is_short = _count_statements(node) <= SHORT
                if isinstance(node, DEFINITIONS) or not is_short:
                    text = _DOCSTRING.sub("", text)[:MAX_CHARACTERS]
                    is_right = name.partition(".")[0] in right
                    found[module, name] = Function(name, text, is_short, is_right)
    return list(found.values())


def _pieces(statement: Statement) -> Iterator[tuple[str, ast.AST, str]]:
    node = statement.node
    if isinstance(node, ast.ClassDef):
        lines = statement.source.split("\n")
        for method in (child for child in node.body if isinstance(child, DEFINITIONS)):
            text = textwrap.dedent("\n".join(lines[method.lineno - 1 : method.end_lineno]))
            yield f"{node.name}.{method.name}", method, text
    elif not statement.problem:
        yield getattr(node, "name", statement.place), node, statement.text


def _count_statements(top: ast.AST) -> int:
    return sum(
        not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in ast.walk(top)
        if isinstance(node, ast.stmt) and not isinstance(node, DEFINITIONS)
    )


def fingerprint(code: str, ignored: Iterable[int] = ()) -> Any:
    """Return copydetect's fingerprint of some code, without the `ignored` hashes."""
    from copydetect import CodeFingerprint  # late: it imports matplotlib

    return CodeFingerprint("code.py", NOISE, 1, [*ignored], language="python", fp=io.StringIO(code))


@lru_cache(maxsize=2048)
def hashes_of(code: str) -> frozenset[int]:
    """Return a hash of each run of characters, with names, comments and spacing removed."""
    return frozenset(map(int, fingerprint(_DOCSTRING.sub("", code)).hashes))
