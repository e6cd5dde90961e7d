"""The kernel decision function."""

import numpy as np

from autograder import check, mistake

from .shared import away_from_one, signs, two_sets


def with_a_kernel(code, Z, X, y, alphas, b):
    """kernel_decision(Z, X, y, alphas, b, kernel), where K(a, b) = 1 / (1 + sum of |a - b|)"""

    def kernel(A, B):
        A, B = np.atleast_2d(np.asarray(A), np.asarray(B))
        return 1 / (1 + np.abs(A[:, np.newaxis] - B).sum(-1))

    return code.kernel_decision(Z, X, y, alphas, b, kernel)


def machine(rng, m, n, d):
    Z, X = two_sets(rng, m, n, d).values()
    alphas = rng.uniform(0.3, 3, n).round(2) * (np.arange(n) % 4 != 2)
    return dict(
        Z=Z, X=X, y=signs(rng, n), alphas=alphas, b=float(rng.choice([-1, 1]) * away_from_one(rng))
    )


@check("kernel_decision", public=True, trials=2, run=with_a_kernel)
def decision_small(rng):
    """Two points scored by four examples"""
    return machine(rng, 2, 4, 3)


def with_products(code, Z, X, y, alphas, b):
    """kernel_decision(Z, X, y, alphas, b, kernel), where K(a, b) = a * b for one feature"""
    return code.kernel_decision(Z, X, y, alphas, b, np.outer)


@check("kernel_decision", public=True, weight=0.25, run=with_products)
def decision_example(rng):
    """The worked example"""
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    return dict(Z=np.array([[3.0]]), X=X, y=y, alphas=np.array([0.5, 0.5]), b=0.25)


@check("kernel_decision", trials=4, weight=2, run=with_a_kernel)
def decision_random(rng):
    """Random examples and weights, some of them zero"""
    return machine(rng, rng.integers(5, 9), rng.integers(9, 16), rng.integers(2, 5))


@check("kernel_decision", run=with_a_kernel)
def decision_edges(rng):
    """One point, one example, as many points as examples, and tiny weights"""
    tiny = machine(rng, 3, 5, 2)
    tiny["alphas"] /= 100
    return [tiny, *(machine(rng, *shape) for shape in ((1, 5, 2), (4, 1, 2), (5, 5, 3)))]


for name, old, new, hint in [
    (
        "no_labels",
        "(alphas * y)",
        "alphas",
        "Every example seems to vote for the same class. Where do the labels come in?",
    ),
    (
        "no_weights",
        "(alphas * y)",
        "y",
        "Every example seems to have the same say. Where do the weights come in?",
    ),
    ("no_intercept", " + b", "", "The intercept seems to be missing."),
    (
        "intercept_in_sum",
        "+ b",
        "+ b * len(y)",
        "The intercept seems to be added once for each example.",
    ),
    (
        "ignores_kernel",
        "kernel(Z, X)",
        "Z @ X.T",
        "This uses the plain dot product, not the kernel that was passed in.",
    ),
    (
        "signs",
        "kernel(Z, X) @ (alphas * y) + b",
        "np.sign(kernel(Z, X) @ (alphas * y) + b)",
        "These are predicted classes. The question asks for the scores.",
    ),
]:
    mistake("kernel_decision", name, replace=(old, new), hint=hint)
