"""What several of the topics use."""

import numpy as np

from autograder import mistake


def signs(rng, n):
    """Both labels, in unequal numbers."""
    return rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])


def away_from_one(rng):
    return round(float(rng.choice([rng.uniform(0.2, 0.6), rng.uniform(1.6, 4)])), 2)


def radial(A, B, gamma):
    return np.exp(-gamma * ((A[:, None] - B) ** 2).sum(2))


def mistakes(id, table):
    for name, *edits, hint in table:
        mistake(id, name, replace=edits, hint=hint)
