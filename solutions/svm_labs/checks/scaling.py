"""Feature scaling."""

import numpy as np

from autograder import check

from .shared import mistakes


def two_tables(rng, m, n, d):
    units, centres = rng.choice([0.01, 3, 200], d), rng.uniform(1, 3, d)
    spread = rng.permuted(np.linspace(-1, 1, n)[:, None] + rng.uniform(0, 0.9, (n, d)), axis=0)
    X, X_train = rng.normal(1, 2, (m, d)) + centres, spread + centres
    return dict(X=X.round(2) * units, X_train=X_train.round(2) * units)


@check("scale_like", public=True)
def scaling_small(rng):
    """Three new rows scaled like four training rows, and the worked example"""
    example = dict(X=np.array([[7.0]]), X_train=np.array([[1.0], [3.0], [5.0]]))
    return [two_tables(rng, 3, 4, 2), example]


@check("scale_like", trials=3)
def scaling_random(rng):
    """Columns in very different units"""
    return two_tables(rng, rng.integers(5, 9), rng.integers(9, 30), 4)


@check("scale_like")
def scaling_edges(rng):
    """One new row, two training rows, one feature, and square tables"""
    return [two_tables(rng, *shape) for shape in ((1, 5, 3), (4, 2, 3), (3, 6, 1), (4, 4, 4))]


mistakes("scale_like", [
    ("divides_by_n", ", ddof=1", "", "Close, but this deviation divides by n. What does the handout's divide by?"),
    ("own_figures", "X_train.mean", "X.mean", "X_train.std", "X.std", "X seems to be scaled with its own mean and deviation. Then the same point would land elsewhere in another batch."),
    ("variance", ".std(", ".var(", "This divides by the variance."),
    ("one_mean", "mean(axis=0)", "mean()", "std(axis=0, ", "std(", "One mean and one deviation seem to serve the whole table. Each column needs its own."),
])  # fmt: skip
