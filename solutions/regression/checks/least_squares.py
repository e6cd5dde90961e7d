"""Least squares."""

import numpy as np

from autograder import check, compare

from .shared import ROOMY, mistakes, points, targets


def plane(rng, n, d):
    """Noisy targets far from zero, on features that pin the plane down well."""
    while True:
        X = points(rng, n, d)
        if np.linalg.cond(np.c_[X, np.ones(n)]) < 5:
            y = X @ rng.uniform(-4, 4, d) + rng.choice([-12, 15]) + rng.normal(0, 2, n)
            return dict(X=X, y=y.round(2))


def best_fit(got, expected, X, y):
    if compare(X @ got[0] + got[1], X @ expected[0] + expected[1], 1e-3, 1e-2):
        return "Another w and b have a lower training error than these."


@check("least_squares", public=True, weight=2, **ROOMY)
def fit_small(rng):
    """The worked example, and six examples with two features"""
    return [dict(X=np.arange(3.0)[:, None], y=np.array([1.0, 5.0, 3.0])), plane(rng, 6, 2)]


@check("least_squares", public=True, judge=best_fit)
def fit_repeated(rng):
    """A feature that repeats another"""
    return dict(X=np.array([[0.0, 0.0], [1, 1], [1, 1], [2, 2]]), y=targets(rng, 4))


@check("least_squares", trials=4, weight=2, **ROOMY)
def fit_random(rng):
    """Noisy targets far from zero"""
    return plane(rng, rng.integers(12, 40), rng.integers(2, 6))


@check("least_squares", **ROOMY)
def fit_edges(rng):
    """One feature, just enough examples, constant targets, and features in small units"""
    flat, small = plane(rng, 7, 2), plane(rng, 9, 1)
    flat["y"][:], small["X"] = 6.5, (small["X"] - small["X"].mean()) / 50
    return [plane(rng, 8, 1), plane(rng, 3, 2), flat, small]


@check("least_squares", judge=best_fit)
def fit_singular(rng):
    """Repeated and constant features, and too few examples"""
    # Fixed whole numbers, so that luck cannot decide whether a solver sees the lost rank.
    a, b = np.array([[-2.0, -1, 0, 0, 1, 2, 1, -1], [1, 0, -1, 2, 0, 1, -2, -1]])
    tables = [np.c_[a, b, a], np.c_[a, 0 * a], np.c_[0 * a + 1, b], np.array([[1.0, 2.0]])]
    return [dict(X=X, y=targets(rng, len(X))) for X in tables]


LSTSQ = "np.linalg.lstsq(A, y, rcond=None)[0]"

mistakes(
    "least_squares",
    ("no_intercept", "np.ones", "np.zeros", "This fit is forced through the origin. What lets it move up and down?"),
    ("intercept_first", "[X, np.ones(len(X))]", "[np.ones(len(X)), X]", "The right numbers are in the wrong places. Which entry belongs to the column of ones?"),
    ("intercept_is_mean", "theta[-1]", "np.mean(y)", "w is right, but b is the mean target. That holds only if the features have mean 0."),
    ("needs_inverse", LSTSQ, "np.linalg.solve(A.T @ A, A.T @ y)", "This works only when the normal equations have a single solution."),
    ("ridge", LSTSQ, "np.linalg.solve(A.T @ A + np.eye(A.shape[1]), A.T @ y)", "The coefficients are shrunk towards 0, as by a penalty. This question has none."),
    ("intercept_in_w", "theta[:-1]", "theta", "w has one entry too many. Is the intercept still in it?"),
)  # fmt: skip


def design(rng, m, n, d):
    return dict(X=plane(rng, n, d)["X"], queries=points(rng, m, d))


@check("least_squares_weights", public=True, **ROOMY)
def weights_small(rng):
    """The worked example, and three queries among five examples"""
    example = dict(X=np.arange(3.0)[:, None], queries=np.array([[1.0], [3.0]]))
    return [example, design(rng, 3, 5, 2)]


@check("least_squares_weights", trials=3, weight=2, **ROOMY)
def weights_random(rng):
    """Random examples and queries"""
    return design(rng, rng.integers(5, 9), rng.integers(10, 20), rng.integers(2, 5))


@check("least_squares_weights", **ROOMY)
def weights_edges(rng):
    """One query, as many queries as examples, just enough examples, and distant queries"""
    distant = design(rng, 3, 8, 1)
    distant["queries"] += 10
    return [distant, *(design(rng, *size) for size in ((1, 6, 2), (6, 6, 2), (4, 3, 2)))]


SOLVED = "Q @ np.linalg.solve(A.T @ A, A.T)"

mistakes(
    "least_squares_weights",
    ("no_intercept", SOLVED, "queries @ np.linalg.pinv(X)", "These rows do not sum to 1. Does your model have an intercept?"),
    ("ignores_queries", "Q @", "A @", "These are the weights for predicting at the training examples. Where do the queries come in?"),
    ("transposed", SOLVED, f"({SOLVED}).T", "Rows and columns are swapped. Each query should have a row."),
    ("ones_elsewhere", "[queries, np.ones(len(queries))]", "[np.ones(len(queries)), queries]", "A and Q seem to have their columns of ones in different places."),
    ("no_negatives", SOLVED, f"({SOLVED}).clip(0)", "The negative weights have been removed, but least squares needs them."),
    ("no_inverse", SOLVED, "Q @ A.T", "These are plain dot products. What has to be undone to get theta from the normal equations?"),
)  # fmt: skip
