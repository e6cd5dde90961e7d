"""Splitting the rows, and the error measure."""

import numpy as np

from autograder import check

from .shared import mistakes, targets

# split_rows


def with_each_seed(code, n, n_validation, n_test, seeds):
    """[split_rows(n, n_validation, n_test, seed) for seed in seeds]"""
    return [code.split_rows(n, n_validation, n_test, seed) for seed in seeds]


def fair_splits(got, expected, n, n_validation, n_test, seeds):
    dealt = {}
    for seed, parts in zip(seeds, got):
        if not np.array_equal(np.sort(np.concatenate(parts)), np.arange(n)):
            return f"With seed {seed}, the sets do not hold each of the rows 0 to {n - 1} once."
        sets = tuple(frozenset(part.tolist()) for part in parts)
        if dealt.setdefault(seed, sets) != sets:
            return f"Two calls with seed {seed} give different splits."
    if len(set(dealt.values())) < 0.8 * len(dealt):
        return "Different seeds give the same split."
    # A fair shuffle fails the checks that reach this line less than once in ten million times.
    if len(dealt) >= 70:
        for name, sets in zip(("training", "validation", "test"), zip(*dealt.values())):
            if len(frozenset().union(*sets)) < n:
                return f"Some rows never land in the {name} set, whatever the seed."


SPLITS = dict(run=with_each_seed, judge=fair_splits)


@check("split_rows", public=True, **SPLITS)
def split_small(rng):
    """Twenty rows with one seed twice and then another, and the worked example"""
    example = dict(n=6, n_validation=2, n_test=1, seeds=[0])
    return [dict(n=20, n_validation=6, n_test=4, seeds=[7, 7, 8]), example]


@check("split_rows", **SPLITS)
def split_sizes(rng):
    """Random sizes, and seeds that repeat"""
    sizes = rng.integers([60, 5, 15], [99, 14, 25], (2, 3)).tolist()
    seeds = [0, int(rng.integers(1, 10**6))] * 2
    return [dict(n=n, n_validation=v, n_test=t, seeds=seeds) for n, v, t in sizes]


@check("split_rows", **SPLITS)
def split_anywhere(rng):
    """Any row may land in any set"""
    return dict(n=12, n_validation=4, n_test=3, seeds=(rng.integers(999) + np.arange(70)).tolist())


@check("split_rows", **SPLITS)
def split_edges(rng):
    """Empty sets, and a single training row"""
    sizes = [(9, 3, 0), (9, 0, 4), (1, 0, 0), (8, 3, 4), (3, 1, 1)]
    seeds = [int(rng.integers(999))]
    return [dict(n=n, n_validation=v, n_test=t, seeds=seeds) for n, v, t in sizes]


mistakes(
    "split_rows",
    ("no_shuffle", "np.random.default_rng(seed).permutation", "np.arange", "The rows are cut in the order in which they came. What if the file is sorted?"),
    ("fixed_seed", "(seed)", "(42)", "The argument seed seems to have no effect."),
    ("unseeded", "default_rng(seed).", "", "The shuffle does not come from the seed, so nobody could repeat it."),
    ("with_replacement", "permutation(n)", "choice(n, n)", "Some rows are drawn twice and others never. Can a row be drawn again once it is dealt?"),
    ("overlap", "order[n_validation:held_out]", "order[:n_test]", "The validation and test sets share rows. Where does each one start?"),
    ("trains_on_all", "order[held_out:]", "order", "The training set still holds the rows that were held out."),
    ("minus_zero", "order[held_out:], order[:n_validation], order[n_validation:held_out]", "order[: n - held_out], order[n - held_out : n - n_test], order[-n_test:]", "An empty test set goes wrong. What does a slice that starts at -0 hold?"),
)  # fmt: skip


# rmse


@check("rmse", public=True)
def rmse_small(rng):
    """The worked example, and five predictions"""
    example = dict(y=np.array([20.0, 30.0]), predicted=np.array([19.0, 37.0]))
    return [example, dict(y=targets(rng, 5), predicted=targets(rng, 5))]


@check("rmse", trials=4, weight=2)
def rmse_random(rng):
    """Misses in both directions"""
    n = rng.integers(3, 40)
    return dict(y=targets(rng, n), predicted=targets(rng, n))


@check("rmse")
def rmse_edges(rng):
    """One prediction, no error, the same error everywhere, and a small error"""
    y = targets(rng, 6)
    pairs = [(y[:1], y[:1] + 3), (y, y), (y, y - 2.5), (y / 1000, y[::-1] / 1000)]
    return [dict(y=a, predicted=b) for a, b in pairs]


mistakes(
    "rmse",
    ("no_root", "np.sqrt", "", "This is in squared units. What does the R in RMSE stand for?"),
    ("sums", "np.mean", "np.sum", "This grows with the number of predictions. Should it?"),
    ("absolute", "np.sqrt(np.mean(", "np.mean(np.sqrt(", "This is the mean absolute error. Which comes first, the mean or the root?"),
    ("cancels", " ** 2))", ") ** 2)", "Misses in opposite directions cancel out. When are they squared?"),
    ("divides_late", "np.mean((y - predicted) ** 2))", "np.sum((y - predicted) ** 2)) / len(y)", "The division by n seems to be outside the root."),
    ("spread", "np.sqrt(np.mean((y - predicted) ** 2))", "np.std(y - predicted)", "This is the spread of the misses. What would it say if every prediction were 10 too high?"),
)  # fmt: skip
