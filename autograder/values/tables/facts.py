"""Recognise a table that states our values under other labels, or in another layout."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from ..difference import Difference, unsure
from ..display import label, show
from ..rules import Rules
from .labels import has_real_labels
from .table import Table

_Fact = tuple[list[str], str, float]
"""The labels that lead to a cell, and its text or its number."""
_TOTALS = {"all", "total", "overall"}


def restated(got: Any, expected: Table, rules: Rules) -> Difference | None:
    """Return a doubt if the answer has our values, and none stands under a wrong label of ours.

    It may be long, wide or transposed, have keys reworded, split or joined, or add totals.
    """
    if not isinstance(got, Table) or rules.dtypes:
        return None
    ours = _facts(expected, rules, set())
    theirs = _facts(got, rules, _TOTALS - _words(ours))
    if not ours or len(theirs) != len(ours):
        return None
    shared = _words(ours) & _words(theirs)
    (have, got_numbers), (want, numbers) = (_told_by(shared, side) for side in (theirs, ours))
    if have != want or not (
        rules.agree(got_numbers, numbers).all() or rules.near_miss(got_numbers, numbers)
    ):
        return None
    own = sorted(_words(theirs) - shared)
    how = "is labelled otherwise" if own else "other rows and columns than ours"
    if not own and got.columns == expected.columns and len(got) != len(expected):
        how = f"{'more' if len(got) > len(expected) else 'fewer'} rows of blanks, zeros or totals"
    return unsure(
        f"The table has the right values, but {how}",
        "lay it out and label it as the question says",
        (got.noun(), len(got.index), np.sign(len(got) - len(expected)).item(), own[:30]),
        f"It has {show(own)} for {show(sorted(_words(ours) - shared))}." if own else "",
    )


def _words(facts: list[_Fact]) -> set[str]:
    return {word for words, _, _ in facts for word in words}


def _told_by(shared: set[str], facts: list[_Fact]) -> tuple[Any, np.ndarray]:
    """Return the facts under only the shared labels, and how the other labels group them."""
    told = sorted(([w for w in words if w in shared], *cell) for words, *cell in facts)
    groups = Counter(tuple(w for w in words if w not in shared) for words, _, _ in facts)
    return ([f[:2] for f in told], sorted(groups.values())), np.array([f[2] for f in told])


def _facts(table: Table, rules: Rules, skipped: set[str]) -> list[_Fact]:
    """Return the cells that are not empty. The first columns are keys, until rows differ."""
    if len(table) * len(table.data) > 50_000:
        return []
    keys = [level.labels() for level in table.index] * has_real_labels(table, rules)
    values = list(zip(table.columns or [()], table.data))
    while len(values) > 1 and len(keys) < 8 and len(set(zip(*keys))) < len(table):
        keys.append(values.pop(0)[1].labels())
    facts = []
    for name, column in values:
        parts = () if len(values) == 1 else name if isinstance(name, tuple) else (name,)
        is_text = column.cells().dtype.kind not in "biuf"
        for row, cell in zip(zip(*keys), column.labels() if is_text else column.cells().tolist()):
            words = sorted(str(label(part)).casefold() for part in (*row, *parts))
            if cell and cell == cell and skipped.isdisjoint(words):
                facts.append((words, str(cell), 0.0) if is_text else (words, "", float(cell)))
    return facts
