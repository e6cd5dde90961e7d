"""What several of the topics use."""

import numpy as np

from autograder import mistake


def mistakes(id, table):
    """Each row is a name, then pairs of old and new text, then the hint."""
    for name, *edits, hint in table:
        mistake(id, name, replace=tuple(edits), hint=hint)


def grid(rng, *shape, reach=12):
    """Quarters: exact in single precision, and often equal to each other or to a threshold."""
    return rng.integers(-reach, reach + 1, shape) / 4


def some_labels(rng, k):
    """k class labels with gaps, one of them negative."""
    return rng.permutation([-rng.integers(1, 9), *rng.choice(range(2, 40, 3), k - 1, False)])


def with_counts(rng, counts):
    return rng.permutation(np.repeat(some_labels(rng, len(counts)), counts))


def a_seed(rng):
    return int(rng.integers(10**6))


def variance(y):
    y = np.ravel(y).tolist()
    offsets, n = [value - y[0] for value in y], max(len(y), 1)
    return np.float64(sum(v * v for v in offsets) / n - (sum(offsets) / n) ** 2)


def error_rate(y):
    y = np.ravel(y).tolist()
    return np.float64(1 - max(map(y.count, set(y))) / len(y) if y else 0)


# Stand-ins: these are not the impurities that students write.
IMPURITIES = {"variance": variance, "error rate": error_rate}


UNSEEDED = "The same seed gave another result. Does all the randomness come from rng?"


def unfair(samples, n):
    """Why these rows of row numbers are not bootstrap samples, if they are not."""
    repeats = len(samples)
    if not np.isin(samples, np.arange(n)).all():
        return f"Row numbers must be whole numbers from 0 to {n - 1}."
    if n > 1 and repeats > 4 and np.all(np.sort(samples) == np.sort(samples[0])):
        kind = "every row once" if len(set(samples[0])) == n else "the same rows"
        return f"Every sample holds {kind}. Each should be a new draw, with replacement."
    share, usual = np.mean([len(set(s)) for s in samples.tolist()]) / n, 1 - (1 - 1 / n) ** n
    if abs(share - usual) > 2.2 / np.sqrt(n * repeats):
        return f"A sample holds {share:.0%} of the distinct rows on average, not about {usual:.0%}."
    counts = np.bincount(samples.astype(int).ravel(), minlength=n)
    odd = (counts == 0) | (abs(counts - repeats) > 7 * np.sqrt(repeats * (1 - 1 / n)))
    if repeats >= 30 and odd.any():
        return f"Row {odd.argmax()} was drawn {counts[odd][0]} times, not about {repeats}."


def numbered(n, d=2):
    return np.arange(n)[:, None] + np.arange(d) / 4


AFRESH = "Does anything survive from an earlier fit, or get shared between two objects?"
CHAINED = "fit should return self, so that calls can be chained."
