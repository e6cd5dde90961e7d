"""Pairs of submissions that share unusual code. This is evidence to read; it changes no score."""

from __future__ import annotations

import ast
import io
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from copydetect import CodeFingerprint, compare_files

from autograder.loading.statements import DEFINITIONS, Statement
from autograder.pages.html import page

NOISE = 25
"""Matches of fewer characters than this, once names and spacing are removed, are ignored."""
SHORT = 4
"""Functions with at most this many statements have too few ways of being written."""
LEAST_SHARED = 140
"""More than a line or two: students who make the same slip write the same line."""
LEAST_SHARE = 0.5
MOST_PAIRS = 100


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]
    share: float
    """Of the smaller submission's unusual code."""
    sides: list[list[tuple[str, bool]]]
    """Each one's code, in pieces that do or do not match."""


def comparable(statements: Iterable[Statement]) -> str:
    """The code that is long enough to be distinctive, without its docstrings."""
    kept = [
        statement.text
        for statement in statements
        if statement.code and _length(statement.node) > SHORT
    ]
    return re.sub(r'(?s)\n *""".*?"""', "", "\n\n".join(kept))


def _length(node: ast.AST) -> int:
    if isinstance(node, ast.ClassDef):
        return max(map(_length, node.body))
    inner = (
        n for n in ast.walk(node) if isinstance(n, ast.stmt) and not isinstance(n, DEFINITIONS)
    )
    return sum(not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant)) for n in inner)


def _fingerprint(code: str, boilerplate: Iterable[int] = ()) -> Any:
    return CodeFingerprint(
        "code.py", NOISE, 1, list(boilerplate), language="python", fp=io.StringIO(code)
    )


def similar_pairs(codes: Mapping[str, str], handed_out: str) -> list[Pair]:
    """`handed_out` is code that nobody is suspected for: the skeleton and the reference."""
    holders = defaultdict(list)
    for student, code in codes.items():
        for value in _fingerprint(code).hashes if code else ():
            holders[value].append(student)
    crowd = min(30, max(4, len(codes) // 20))
    common = {value for value, students in holders.items() if len(students) > crowd}
    common |= set(_fingerprint(handed_out).hashes)
    sizes: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for value in holders.keys() - common:
        sizes.update(holders[value])
        shared.update(itertools.combinations(holders[value], 2))
    shares = {p: n / min(sizes[p[0]], sizes[p[1]]) for p, n in shared.items() if n >= LEAST_SHARED}
    pairs = []
    for students in sorted(shares, key=lambda p: (-shares[p], p))[:MOST_PAIRS]:
        if shares[students] >= LEAST_SHARE:
            spans = compare_files(*(_fingerprint(codes[s], common) for s in students))[2]
            sides = [_pieces(codes[student], found) for student, found in zip(students, spans)]
            pairs.append(Pair(students, shares[students], sides))
    return pairs


def _pieces(code: str, spans: Any) -> list[tuple[str, bool]]:
    pieces, at = [], 0
    for start, end in zip(*spans):
        pieces += [(code[at:start], False), (code[max(at, start) : end], True)]
        at = end
    return [*pieces, (code[at:], False)]


def similarity_page(assignment: str, pairs: list[Pair], compared: int) -> str:
    return page("similarity", assignment=assignment, pairs=pairs, compared=compared)
