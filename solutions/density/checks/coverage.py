"""How much of a table the records cover."""

import numpy as np

from autograder import check

from .shared import FOUR, every_cell, mistakes

TOO_BIG = "This check's table is far too big to build or to loop over. Does your answer cope with that many cells?"


def spread(rng, levels, n, m):
    """Both sets hold repeats, and some test records differ from a training record in one place."""
    train = rng.integers(0, np.subtract(levels, [1] + [0] * (len(levels) - 1)), (n, len(levels)))
    new, near = train[:3].copy(), train[:2].copy()
    new[:, 0], near[:, -1] = levels[0] - 1, (near[:, -1] + 1) % levels[-1]
    test = np.vstack([train[:2], new, new[0], near, rng.integers(0, levels, (m, len(levels)))])
    return dict(train=np.vstack([train, train[:3]]), test=rng.permutation(test), levels=levels)


@check("coverage", public=True)
def coverage_example(rng):
    """The worked example, and the same training records in a larger table"""
    cases = [([[1, 1], [0, 1], [1, 1]], (2, 2)), ([[2, 3], [1, 0], [0, 0], [1, 0], [0, 3]], (3, 4))]
    return [dict(train=FOUR, test=np.array(test), levels=levels) for test, levels in cases]


@check("coverage", public=True, weight=0.5, hint=TOO_BIG)
def thirty_variables(rng):
    """A table of 30 variables"""
    return spread(rng, (4, 2) * 15, 3, 1)


@check("coverage", weight=2)
def coverage_random(rng):
    """Repeats in both sets, and values that never occur in training"""
    return [spread(rng, levels, 25, 17) for levels in ((3, 5), (4, 2, 3), (3, 6, 2, 4))]


@check("coverage")
def coverage_edges(rng):
    """One record, one variable, nothing missed, and values of two digits"""
    full = every_cell((2, 3))
    digits = np.array([[1, 11], [11, 1], [1, 12]])
    return [
        dict(train=full, test=rng.permutation(full)[:1], levels=(2, 3)),
        dict(train=full[1:2], test=rng.permutation(full), levels=(2, 3)),
        dict(train=digits, test=np.array([[11, 2], [11, 1], [2, 2]]), levels=(12, 13)),
        spread(rng, (9,), 5, 4),
    ]


@check("coverage", hint=TOO_BIG)
def coverage_vast(rng):
    """Tables far too big to build"""
    return [spread(rng, levels, 30, 12) for levels in ((2,) * 50, (3, 5, *(4,) * 21))]


mistakes(
    "coverage",
    ("adds_levels", "np.prod", "np.sum", "cells is the sum of the levels. How many cells has a table of 3 by 4?"),
    ("always_binary", "np.prod(levels, dtype=np.int64)", "2 ** len(levels)", "cells is right only if every variable has two levels."),
    ("cells_from_data", "np.prod(levels", "np.prod(train.max(axis=0) + 1", "cells comes from the values in the data. Those that never occur have cells too."),
    ("seen_counts_repeats", "len(known)", "len(train)", "seen is the number of training records, but several can share a cell."),
    ("missed_counts_cells", "in test.tolist()", "in np.unique(test, axis=0).tolist()", "missed counts cells. It should count records, repeats included."),
    ("counts_hits", "not in known", "in known", "The third number counts the test records that were seen in training."),
    ("in_on_an_array", "tuple(row) not in known", "row not in train", "Too few records are missed. On a NumPy array, `row in train` is true if any single entry matches."),
    ("missed_as_share", "len(known), missed", "len(known), missed / len(test)", "missed is a share of the test records. It should be their number."),
)  # fmt: skip
