"""Bootstrap samples and random features.

Any random stream is right, so the judges here and for the forest look at properties, within bounds
that a right answer crosses less than once in a million runs.
"""

import numpy as np

from autograder import check, compare

from .shared import UNSEEDED, a_seed, grid, mistakes, some_labels, unfair


def drawn(code, n, repeats, seed):
    """bootstrap(n, rng), `repeats` times with one rng; then once more from the same seed"""
    rng = np.random.default_rng(seed)
    samples = [np.array(code.bootstrap(n, rng)) for _ in range(repeats)]
    again = code.bootstrap(n, np.random.default_rng(seed))
    return {"samples": samples, "again": again, "integers": samples[0].dtype.kind in "iu"}


def fair_draws(got, expected, n, **inputs):
    if not got["integers"]:
        return "Row numbers must have an integer type, or they cannot index an array."
    if np.any(got["again"] != got["samples"][0]):
        return UNSEEDED
    return unfair(np.array(got["samples"]), n)


@check("bootstrap", public=True, run=drawn, judge=fair_draws)
def bootstrap_small(rng):
    """Thirty samples of six rows"""
    return dict(n=6, repeats=30, seed=a_seed(rng))


def size_and_share(code, n, seed):
    """rows = bootstrap(n, rng); len(rows), round(len(set(rows)) / n, 1)"""
    rows = code.bootstrap(n, np.random.default_rng(seed))
    return len(rows), round(len(np.unique(rows)) / n, 1)


@check("bootstrap", public=True, weight=0.25, run=size_and_share)
def bootstrap_example(rng):
    """The worked example"""
    return dict(n=10000, seed=0)


@check("bootstrap", run=drawn, judge=fair_draws)
def bootstrap_large(rng):
    """Large samples hold about 63% of the rows"""
    return dict(n=int(rng.integers(100, 200)), repeats=30, seed=a_seed(rng))


@check("bootstrap", run=drawn, judge=fair_draws)
def bootstrap_tiny(rng):
    """One row, and three rows that are equally likely"""
    return [dict(n=n, repeats=repeats, seed=a_seed(rng)) for n, repeats in ((1, 2), (3, 300))]


mistakes("bootstrap", [
    ("no_replacement", "rng.integers(n, size=n)", "rng.permutation(n)", "This only shuffles the rows. Can a row be drawn twice?"),
    ("misses_last_row", "(n, size", "(n - 1, size", "The last row is never drawn. Is the upper limit included or not?"),
    ("one_too_far", "(n, size", "(n + 1, size", "The number n is sometimes drawn, but there is no such row."),
    ("own_seed", "rng.integers", "np.random.default_rng(0).integers", "Every call gives the same sample. Is a new generator made each time?"),
    ("global_generator", "rng.integers", "np.random.randint", "This draws from NumPy's global generator, so the seed of rng has no effect."),
])  # fmt: skip


def spied_splits(code, X, y, repeats, seed):
    """random_split(X, y, find_split, rng), `repeats` times with one rng, then from the same seed;
    find_split picks the column with the largest first entry, and counts the columns `shown`"""
    shown = np.zeros((repeats + 8, X.shape[1]), np.int8)
    splits = []

    def find_split(part, targets):
        part = np.asarray(part)
        columns = part.T.tolist()
        counts = [columns.count(known) for known in X.T.tolist()]
        shown[len(splits)] = np.maximum(shown[len(splits)], counts)
        return int(part[0].argmax()), float(part[0].max() + np.mean(targets))

    for count in (repeats, 8):
        rng = np.random.default_rng(seed)
        for _ in range(count):
            splits.append(code.random_split(X.copy(), y.copy(), find_split, rng))
    return {"shown": shown, "splits": splits}


def fair_columns(got, expected, X, y, repeats, seed):
    shown, splits = got["shown"], np.array(got["splits"], float)
    m = expected["shown"][0].sum()
    if np.any(shown.sum(1) != m):
        count = shown.sum(1)[shown.sum(1) != m][0]
        return f"find_split was shown {count} whole columns of the {X.shape[1]}, not {m}."
    if not np.isin(shown, (0, 1)).all():
        return "find_split was shown the same column twice."
    if np.any(shown[:8] != shown[repeats:]):
        return UNSEEDED
    if not shown.any(0).all():
        return f"In {repeats} calls, column {shown.any(0).argmin()} was never drawn."
    if m > 1 and repeats >= 200 and not np.all(shown.T.astype(float) @ shown):
        return "Some pairs of columns are never drawn together."
    chosen = np.where(shown, X[0], -np.inf).argmax(1)
    if np.any(splits[:, 0] != chosen):
        at = np.argmax(splits[:, 0] != chosen)
        return f"find_split chose column {chosen[at]} of X, but you return {splits[at, 0]:g}."
    if compare(splits[:, 1], X[0, chosen] + y.mean()):
        return "The threshold is not the one that find_split gives for these columns and y."


def lottery(rng, d, repeats):
    X = np.vstack([rng.permutation(d) + 1, grid(rng, 3, d)])
    return dict(X=X, y=np.array([3, 7, 3, 10]), repeats=repeats, seed=a_seed(rng))


def nothing_to_split(code, X, y):
    """random_split(X, y, find_split, rng), where find_split returns None"""
    return code.random_split(X, y, lambda X, y: None, np.random.default_rng(0))


@check("random_split", public=True, run=spied_splits, judge=fair_columns)
def columns_small(rng):
    """Two columns of seven"""
    return lottery(rng, 7, 50)


def is_a_midpoint(code, X, y):
    """Whether random_split(X, y, find_split, rng) gives a column and the middle of its values"""
    rng = np.random.default_rng(0)
    feature, threshold = code.random_split(X, y, lambda X, y: (0, np.mean(X, axis=0)[0]), rng)
    return (feature, threshold) in enumerate(X.mean(axis=0))


@check("random_split", public=True, weight=0.25, run=is_a_midpoint)
def columns_example(rng):
    """The worked example"""
    return dict(X=np.array([[0.0, 10.0, 20.0], [2.0, 12.0, 22.0]]), y=np.array([3, 7]))


@check("random_split", weight=2, run=spied_splits, judge=fair_columns)
def columns_random(rng):
    """Every set of columns can be drawn"""
    return [lottery(rng, 5, 200), lottery(rng, int(rng.integers(13, 16)), 85)]


@check("random_split", run=spied_splits, judge=fair_columns)
def columns_edges(rng):
    """One feature, three features, and a perfect square"""
    return [lottery(rng, d, repeats) for d, repeats in ((1, 8), (3, 50), (9, 55))]


@check("random_split", run=nothing_to_split)
def columns_useless(rng):
    """The drawn columns cannot be split"""
    return dict(X=np.tile(grid(rng, 5), (3, 1)), y=some_labels(rng, 3))


mistakes("random_split", [
    ("local_number", "columns[split[0]]", "split[0]", "The feature is numbered among the drawn columns. Which column of X is that?"),
    ("with_replacement", "replace=False", "replace=True", "A column is sometimes drawn twice, so the split sees too few."),
    ("rounds_up", "int(np.sqrt(d))", "int(np.ceil(np.sqrt(d)))", "One column too many is drawn. Which way is the square root rounded?"),
    ("first_columns", "rng.choice(d, int(np.sqrt(d)), replace=False)", "np.arange(int(np.sqrt(d)))", "Every split sees the first few columns. They should be drawn at random."),
    ("global_generator", "rng.choice", "np.random.choice", "This draws from NumPy's global generator, so the seed of rng has no effect."),
    ("assumes_a_split", "split is None", "False", "find_split may have no split to offer. What does it return then?"),
])  # fmt: skip
