"""Decide whether two sets of rows are the same apart from their order, within a tolerance."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .display import label


def unmatched_row(
    got: list[np.ndarray],
    expected: list[np.ndarray],
    agree: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> int | None:
    """Return an expected row that no row of `got` is left to match, or None if there is none.

    Both are lists of columns, all of one length. `agree` compares two columns entry by entry.
    """
    theirs, ours = _sorted_rows(got), _sorted_rows(expected)
    paired = np.all([agree(a[theirs], b[ours]) for a, b in zip(got, expected)], axis=0)
    # Rounding can swap rows that nearly tie, so those that sorting did not pair are searched for.
    left = theirs[~paired]
    numbers_first = sorted(zip(got, expected), key=lambda pair: pair[0].dtype == object)
    for row in ours[~paired].tolist():
        candidates = left
        for a, b in numbers_first:
            candidates = candidates[agree(a[candidates], b[row : row + 1])]
        if not len(candidates):
            return row
        left = left[left != candidates[0]]
    return None


def _sorted_rows(columns: list[np.ndarray]) -> np.ndarray:
    return np.lexsort([_sort_key(column) for column in reversed(columns)])


def _sort_key(column: np.ndarray) -> np.ndarray:
    if column.dtype == object:
        return np.array([hash(label(cell)) for cell in column.tolist()], np.int64)
    with np.errstate(all="ignore"):
        return column.real.astype(np.float32)
