"""Merging features for the full joint."""

import numpy as np

from autograder import check

from .shared import mistakes


def merge_both(code, X, others, levels):
    """merge_features(X, levels), then merge_features(others, levels)"""
    first = code.merge_features(X, list(levels))
    return {"X": first, "others": code.merge_features(others, list(levels))}


def one_number_each(got, expected, X, others, levels):
    cells, number_of, row_of = int(np.prod(levels)), {}, {}
    rows = map(tuple, X.tolist() + others.tolist())
    for row, number in zip(rows, got["X"].tolist() + got["others"].tolist()):
        if number not in range(cells):
            return f"The row {row} gets {number}, not a whole number from 0 to {cells - 1}."
        if number_of.setdefault(row, number) != number:
            return f"The row {row} gets {number_of[row]} in one place and {number} in another."
        if row_of.setdefault(number, row) != row:
            return f"The rows {row_of[number]} and {row} both get {number}."


def combinations(rng, levels):
    """Every combination; then a few again, which leave out the last column's extremes."""
    X = rng.permutation(np.argwhere(np.ones(levels)))
    inner = X[X[:, -1] == levels[-1] // 2]
    return dict(X=X, others=inner[rng.integers(0, len(inner), 4)], levels=[*map(int, levels)])


MERGING = dict(run=merge_both, judge=one_number_each)


@check("merge_features", public=True, **MERGING)
def merge_small(rng):
    """Two features, three features, and the worked example"""
    X = np.argwhere(np.ones((2, 3)))
    example = dict(X=X, others=X[:1], levels=[2, 3])
    return [*(combinations(rng, levels) for levels in ([2, 3], [3, 2, 3])), example]


@check("merge_features", weight=2, **MERGING)
def merge_random(rng):
    """Several features with different numbers of levels"""
    return [combinations(rng, [*rng.permutation(sizes), 3]) for sizes in ([2, 4, 5], [2, 12])]


@check("merge_features", **MERGING)
def merge_edges(rng):
    """One feature, a feature with one level, and one row"""
    cases = [combinations(rng, levels) for levels in ([rng.integers(3, 9)], [4, 1, 2], [3, 3])]
    return [case | dict(others=case["others"][:1]) for case in cases]


mistakes("merge_features", [
    ("adds_values", "merged * size", "merged", "Adding the values cannot tell (0, 1) from (1, 0)."),
    ("decimal_digits", "* size", "* 10", "The values are read as decimal digits, which leaves gaps. When should each wheel of the odometer turn over?"),
    ("numbers_seen_rows", "return merged", "return np.unique(merged, return_inverse=True)[1]", "Only the rows that occur are numbered, so a row's number changes from call to call."),
    ("levels_from_data", "* size", "* (values.max() + 1)", "The sizes seem to come from the data, so the numbering changes from call to call. What is `levels` for?"),
    ("weights_by_level", "merged * size + values", "merged + size * values", "Each value is weighted by its own number of levels. How many combinations must one step skip?"),
])  # fmt: skip
