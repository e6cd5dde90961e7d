"""The soft-margin objective and its subgradient."""

import numpy as np

from autograder import check, compare, mistake

from .shared import away_from_one, signs


def linear_model(rng, n, d):
    """A model whose margins keep clear of the hinge's corner, with every kind of point."""
    while True:
        w, X, y = rng.normal(size=d).round(2), rng.normal(size=(n, d)).round(2), signs(rng, n)
        b = round(float(rng.choice([-1, 1]) * rng.uniform(0.4, 1.5)), 2)
        margins = y * (X @ w + b)
        kinds = set(np.digitize(margins, [0, 1]))
        varied = n < 4 or (len(kinds) == 3 and y[margins < 1].sum() != 0)
        if varied and np.abs(margins - 1).min() > 0.01 and np.abs(w).min() > 0.2:
            return dict(w=w, b=b, X=X, y=y, cost=away_from_one(rng))


def worked_model():
    return dict(w=np.array([1.0, -2.0]), b=0.5, X=np.ones((1, 2)), y=np.array([1]), cost=10.0)


def edge_models(rng):
    separated = linear_model(rng, 6, 2)
    separated["X"] = np.outer(separated["y"], separated["w"]) * rng.uniform(40, 60, (6, 1))
    untrained = {**linear_model(rng, 7, 3), "w": np.zeros(3), "b": 0.0}
    shapes = [(1, 3), (5, 1), (4, 4)]
    return [separated, untrained, *(linear_model(rng, n, d) for n, d in shapes)]


for id in ("svm_objective", "svm_subgradient"):

    @check(id, public=True)
    def model_example(rng):
        """The worked example"""
        return worked_model()

    @check(id, public=True, trials=2)
    def model_small(rng):
        """Five points in two dimensions"""
        return linear_model(rng, 5, 2)

    @check(id, trials=5, weight=2)
    def model_random(rng):
        """Random models, data and costs"""
        return linear_model(rng, rng.integers(8, 40), rng.integers(2, 7))

    @check(id)
    def model_edges(rng):
        """One point, one feature, square data, zero weights, and no violations"""
        return edge_models(rng)


for name, old, new, hint in [
    ("no_half", "0.5 * ", "", "The penalty on w looks twice as large as it should be."),
    (
        "norm_not_squared",
        "(w @ w)",
        "np.sqrt(w @ w)",
        "The penalty seems to use the length of w. Look at the exponent in the formula.",
    ),
    (
        "penalises_intercept",
        "(w @ w)",
        "(w @ w + b * b)",
        "The intercept seems to be penalised along with w.",
    ),
    (
        "mean_loss",
        "cost *",
        "cost / len(y) *",
        "The hinge losses seem to be averaged. They should be added up.",
    ),
    ("drops_intercept", " + b)", ")", "The scores seem to leave out the intercept."),
    (
        "subtracts_intercept",
        " + b)",
        " - b)",
        "The intercept seems to be subtracted. Here the score adds it.",
    ),
    ("ignores_cost", "cost * ", "", "The argument cost seems to have no effect."),
    (
        "cost_on_penalty",
        "(w @ w) + cost *",
        "cost * (w @ w) +",
        "Here cost seems to weigh the penalty. Which term should it weigh?",
    ),
]:
    mistake("svm_objective", name, replace=(old, new), hint=hint)


def both_slopes(reference, w, b, X, y, cost):
    """The subgradients just inside and just outside the corner, on which the first point sits."""
    nudged = (reference.svm_subgradient(w, b + side * y[0], X, y, cost) for side in (-1e-3, 1e-3))
    return [np.append(*pair) for pair in nudged]


def between_the_slopes(got, slopes, **inputs):
    share = np.clip((got[1] - slopes[1][-1]) / (slopes[0][-1] - slopes[1][-1]), 0, 1)
    return compare(np.append(*got), slopes[1] + share * (slopes[0] - slopes[1]))


@check("svm_subgradient", trials=2, weight=0.5, judge=between_the_slopes, expect=both_slopes)
def on_the_corner(rng):
    """A margin of exactly 1"""
    y = np.array([1, 1, -1]) * rng.choice([-1, 1])
    X = y[0] * np.array([[0.25, 0.0], [-1.0, 0.5], [rng.integers(1, 9), -3.0]])
    return dict(w=np.array([2.0, -0.5]), b=0.5 * y[0], X=X, y=y, cost=away_from_one(rng))


for name, old, new, hint in [
    (
        "only_misclassified",
        "< 1",
        "< 0",
        "Only misclassified points seem to be active. Which other points have a loss?",
    ),
    (
        "all_active",
        "< 1",
        "< np.inf",
        "Every point seems to pull on the boundary, even those with no loss.",
    ),
    (
        "intercept_sign",
        "-cost * np.sum",
        "cost * np.sum",
        "The part for w is right, but the part for b has the wrong sign.",
    ),
    (
        "loss_sign",
        "w - cost",
        "w + cost",
        "In the part for w, the active points pull the wrong way.",
    ),
    ("no_penalty", "w - cost", "-cost", "The slope of the penalty on w seems to be missing."),
    (
        "double_penalty",
        "return w",
        "return 2 * w",
        "The slope of the penalty looks twice as large as it should. Remember the half in J.",
    ),
    (
        "penalises_intercept",
        "-cost * np.sum",
        "b - cost * np.sum",
        "The part for b includes a penalty, but b is not penalised.",
    ),
    (
        "margin_without_intercept",
        " + b)",
        ")",
        "The margins that decide which points are active seem to leave out b.",
    ),
    (
        "averages",
        "    active =",
        "    cost = cost / len(y)\n    active =",
        "The pull of the points seems to be averaged. J adds up their losses.",
    ),
]:
    mistake("svm_subgradient", name, replace=(old, new), hint=hint)
