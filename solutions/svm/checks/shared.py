"""What several of the topics use."""

import numpy as np


def signs(rng, n):
    """Both labels, in unequal numbers."""
    return rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])


def away_from_one(rng):
    return round(float(rng.choice([rng.uniform(0.2, 0.7), rng.uniform(1.5, 3)])), 2)


def two_sets(rng, n, m, d):
    return dict(A=rng.normal(0, 0.8, (n, d)).round(2), B=rng.normal(0, 0.8, (m, d)).round(2))
