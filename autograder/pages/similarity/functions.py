"""Cut a submission into the functions that are compared, and fingerprint them."""

from __future__ import annotations

import ast
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from autograder.code.statements import DEFINITIONS, Statement, statements_in
from autograder.grading.result import SubmissionResult

NOISE = 25
"""Matches of fewer characters than this, once names and spacing are removed, are ignored."""
SHORT = 4
"""Functions with at most this many statements have too few ways of being written."""
MAX_CHARACTERS = 20_000

_DOCSTRING = re.compile(r'(?s)\n *r?""".*?"""')


@dataclass(frozen=True)
class Function:
    """A function, a method or a top-level statement, without its docstrings."""

    name: str
    text: str
    is_short: bool
    is_answer: bool
    """Whether a question that passed grades it."""

    @cached_property
    def bare_text(self) -> str:
        """The text without comments and spacing."""
        return re.sub(r"#.*|\s+", "", self.text)


def comparable_code(result: SubmissionResult, names: Mapping[str, str]) -> list[Function]:
    """Return a submission's functions; of two with one name, the later. `names` are as stored."""
    passed = [question for question, answer in result.questions.items() if answer.passed]
    right = {names.get(question, question).rpartition(".")[2] for question in passed}
    # An otter assignment does not say which names its tests grade.
    all_are_right = not names and 2 * len(passed) > len(result.questions)
    found = {}
    for label, source in result.code.items():
        module = label if label.endswith(".py") else ""
        for statement in statements_in(source, label):
            for name, node, text in _pieces(statement):
                is_short = _count_statements(node) <= SHORT
                is_answer = name.partition(".")[0] in right or (
                    all_are_right and isinstance(node, (*DEFINITIONS, ast.Assign))
                )
                if isinstance(node, DEFINITIONS) or is_answer or not is_short:
                    text = _DOCSTRING.sub("", text)[:MAX_CHARACTERS]
                    found[module, name] = Function(name, text, is_short, is_answer)
    return list(found.values())


def _pieces(statement: Statement) -> Iterator[tuple[str, ast.AST, str]]:
    node = statement.node
    if isinstance(node, ast.ClassDef):
        lines = statement.source.split("\n")
        for method in (child for child in node.body if isinstance(child, DEFINITIONS)):
            text = textwrap.dedent("\n".join(lines[method.lineno - 1 : method.end_lineno]))
            yield f"{node.name}.{method.name}", method, text
    elif isinstance(node, (*DEFINITIONS, ast.Assign)) and statement.binds:
        yield next(iter(statement.binds)), node, statement.text
    elif not statement.problem:
        yield statement.place, node, statement.text


def _count_statements(top: ast.AST) -> int:
    return sum(
        not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in ast.walk(top)
        if isinstance(node, ast.stmt) and not isinstance(node, DEFINITIONS)
    )


def fingerprint(code: str) -> Any:
    """Return copydetect's fingerprint of some code."""
    from copydetect import CodeFingerprint  # late: it imports matplotlib

    return CodeFingerprint("code.py", NOISE, 1, language="python", fp=io.StringIO(code))


@lru_cache(maxsize=2048)
def hashes_of(code: str) -> np.ndarray:
    """Return the sorted hashes of each run of characters, without names, comments and spacing."""
    return np.sort(np.fromiter(fingerprint(_DOCSTRING.sub("", code)).hashes, np.int64))


def hashes_of_all(texts: Iterable[str]) -> np.ndarray:
    """Return the sorted hashes that occur in any of these pieces of code."""
    return np.unique(np.concatenate([np.empty(0, np.int64), *map(hashes_of, texts)]))
