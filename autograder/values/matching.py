"""Pair the rows of two tables that may stand in different orders."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .display import label

Agree = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
"""Given a column's position and some of its cells from both sides, says which of them agree."""


def pair_rows(got: list[np.ndarray], expected: list[np.ndarray], agree: Agree) -> np.ndarray:
    """Return for each expected row the row of `got` that agrees with it, or else a likely one.

    Both are lists of columns, all of one length. Put first the columns that identify a row.
    """
    theirs, ours = _sorted_rows(got), _sorted_rows(expected)
    columns = list(enumerate(zip(got, expected)))
    paired = np.all([agree(n, a[theirs], b[ours]) for n, (a, b) in columns], axis=0)
    order = np.empty(len(ours), int)
    order[ours] = theirs
    # A wrong row shifts those after it, and round-off swaps rows that nearly tie, so search.
    left = theirs[~paired]
    lonely: list[int] = []
    columns.sort(key=lambda column: column[1][0].dtype == object)
    for searched, row in enumerate(ours[~paired].tolist()):
        # Once some row has no partner, the rest only serve the message.
        candidates = left[: 0 if len(lonely) * searched > 2000 else None]
        for n, (a, b) in columns:
            if len(candidates):
                candidates = candidates[agree(n, a[candidates], b[row : row + 1])]
        if len(candidates):
            order[row], left = candidates[0], left[left != candidates[0]]
        else:
            lonely.append(row)
    order[lonely] = left
    return order


def _sorted_rows(columns: list[np.ndarray]) -> np.ndarray:
    return np.lexsort([_sort_key(column) for column in reversed(columns)])


def _sort_key(column: np.ndarray) -> np.ndarray:
    if column.dtype == object:
        return np.array([str(label(cell))[:100] for cell in column.tolist()], str)
    with np.errstate(all="ignore"):
        return column.real.astype(np.float32) if column.dtype.kind in "fc" else column
