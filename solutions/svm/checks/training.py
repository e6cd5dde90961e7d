"""Training by subgradient descent."""

import numpy as np

from autograder import check, mistake, question

from .shared import away_from_one, signs

question("linear_svm", name="train_linear_svm")


def descent(rng, reference, n, d, steps):
    """A problem whose path never grazes the corner, where rounding could send it another way."""
    while True:
        y = signs(rng, n)
        X = (rng.normal(size=(n, d)) + 0.8 * y[:, None] + 0.5).round(2)
        cost = away_from_one(rng)
        problem = dict(
            X=X, y=y, cost=cost, steps=steps, rate=round(rng.uniform(0.3, 0.9) / (1 + n * cost), 4)
        )
        path = (reference.train_linear_svm(**{**problem, "steps": t}) for t in range(1, steps + 1))
        margins = np.array([y * (X @ w + b) for w, b in path])
        if np.abs(margins - 1).min() > 1e-3 and (steps < 4 or np.any(margins[:-1] > 1)):
            return problem


@check("linear_svm", public=True)
def descent_example(rng):
    """The worked example"""
    return dict(X=np.array([[1.0, 2.0]]), y=np.array([1]), cost=1.0, steps=1, rate=0.1)


@check("linear_svm", public=True)
def descent_small(rng, reference):
    """Two steps, then five"""
    return [descent(rng, reference, 5, 2, steps) for steps in (2, 5)]


@check("linear_svm", trials=3, weight=2)
def descent_random(rng, reference):
    """Random data, costs, rates and numbers of steps"""
    return descent(
        rng, reference, rng.integers(9, 25), rng.integers(2, 5), int(rng.integers(8, 20))
    )


@check("linear_svm")
def descent_edges(rng, reference):
    """One step, one feature, and square data"""
    return [descent(rng, reference, *sizes) for sizes in ((7, 3, 1), (6, 1, 4), (5, 5, 6))]


for name, old, new, hint in [
    (
        "fixed_step",
        "rate / np.sqrt(t)",
        "rate",
        "The first step is right, but the later ones do not shrink.",
    ),
    (
        "shrinks_too_fast",
        "np.sqrt(t)",
        "t",
        "The steps shrink faster than they should. Look at the formula for their size.",
    ),
    (
        "counts_from_two",
        "np.sqrt(t)",
        "np.sqrt(t + 1)",
        "Even the first step is too small. What is t on the first step?",
    ),
    ("one_step_short", "steps + 1", "steps", "This is one step short. Where does range stop?"),
    (
        "uphill",
        "w - size * g_w, b - size * g_b",
        "w + size * g_w, b + size * g_b",
        "These steps go uphill.",
    ),
    ("intercept_frozen", "b - size * g_b", "b", "The intercept never moves."),
    (
        "one_after_the_other",
        "b - size * g_b",
        "b - size * svm_subgradient(w - size * g_w, b, X, y, cost)[1]",
        "The step for b seems to use the new w. Both steps come from the same subgradient.",
    ),
]:
    mistake("linear_svm", name, replace=(old, new), hint=hint)
