"""Gradient boosting."""

import numpy as np

from autograder import check, question

from .shared import AFRESH, CHAINED, grid, mistakes, numbered

question("gradient_boosting", name="GradientBoosting")


class QuadrantMeans:
    """Predicts the mean target of the training rows whose features have the same signs."""

    def quadrants(self, X):
        return [tuple(row) for row in (np.asarray(X) > 0).tolist()]

    def fit(self, X, y):
        groups = {}
        for key, target in zip(self.quadrants(X), np.asarray(y, float).tolist()):
            groups.setdefault(key, []).append(target)
        self.means = {key: sum(group) / len(group) for key, group in groups.items()}
        return self

    def predict(self, X):
        return np.array([self.means.get(key, 0.0) for key in self.quadrants(X)])


class StandInLoss:
    """The squared loss, or the quartic loss (y - f)^4 / 40 with a rough start."""

    def __init__(self, name):
        self.squared = name == "squared"

    def best_constant(self, y):
        return np.mean(y) if self.squared else (np.min(y) + np.max(y)) / 2

    def negative_gradient(self, y, scores):
        return np.subtract(y, scores) if self.squared else np.subtract(y, scores) ** 3 / 10


def boosted(code, X, y, queries, loss, rounds, rate):
    """GradientBoosting(make_learner, loss, rounds, rate).fit(X, y), then both methods on queries;
    a learner predicts the mean target of the rows whose features have the same signs"""
    model = code.GradientBoosting(QuadrantMeans, StandInLoss(loss), rounds, rate)
    model.fit(X, y)
    stages = model.staged_predict(queries.copy())
    return {"staged_predict": stages, "predict": model.predict(queries)}


def boosted_twice(code, X, y, queries, loss, rounds, rate):
    """One GradientBoosting fitted to other data, then to X and y, while another is fitted too"""
    model, other = (
        code.GradientBoosting(QuadrantMeans, StandInLoss(loss), rounds, rate) for _ in range(2)
    )
    model.fit(-X[1:], y[1:] + 5)
    model.predict(queries.copy())
    model.fit(X.copy(), y.copy())
    other.fit(-X[1:], y[1:] + 5)
    return model.predict(queries)


def booster_returns(code, X, y):
    """model = GradientBoosting(make_learner, loss, 2, 0.5); model.fit(X, y) is model"""
    model = code.GradientBoosting(QuadrantMeans, StandInLoss("squared"), 2, 0.5)
    return model.fit(X, y) is model


def to_boost(rng, n, m, d, loss, rounds):
    """Targets far from 0 that depend on the first feature, whose sign alternates."""
    X, queries = grid(rng, n, d), grid(rng, m, d)
    X[:, 0] = (np.abs(X[:, 0]) + 0.25) * (-1) ** np.arange(n)
    queries[0] = 2 * X[0]
    y = (rng.integers(8, 15) + 1.5 * np.sign(X[:, 0]) + rng.uniform(-1, 1, n)).round(1)
    rate = round(rng.uniform(0.2, 0.7), 2)
    return dict(X=X, y=y, queries=queries, loss=loss, rounds=rounds, rate=rate)


@check("gradient_boosting", public=True, run=boosted)
def boosting_example(rng):
    """The worked example"""
    X, y = np.array([[0.0], [1.0]]), np.array([2, 10])
    return dict(X=X, y=y, queries=X, loss="squared", rounds=2, rate=0.5)


@check("gradient_boosting", public=True, run=boosted)
def boosting_small(rng):
    """Another loss, whose negative gradient is (y - f)^3 / 10, starting from the mid-range"""
    return to_boost(rng, 5, 2, 1, "quartic", 3)


@check("gradient_boosting", public=True, weight=0.5, run=booster_returns)
def boosting_returns_self(rng):
    """fit returns self"""
    return dict(X=numbered(3), y=np.array([1.0, 2.0, 6.0]))


@check("gradient_boosting", trials=2, weight=2, run=boosted)
def boosting_squared(rng):
    """The squared loss, with targets far from zero"""
    return to_boost(rng, rng.integers(12, 20), 9, 2, "squared", int(rng.integers(3, 8)))


@check("gradient_boosting", trials=2, weight=2, run=boosted)
def boosting_other_loss(rng):
    """Another loss"""
    return to_boost(rng, rng.integers(12, 20), 9, 3, "quartic", int(rng.integers(3, 8)))


@check("gradient_boosting", run=boosted)
def boosting_edges(rng):
    """Integer targets, one round, one query, one example, and a perfect fit at rate 1"""
    whole = to_boost(rng, 7, 4, 1, "squared", 3)
    whole["y"] = np.array([1, -1, 1, -1, 1, 1, 1])
    perfect = to_boost(rng, 2, 3, 1, "squared", 3) | dict(rate=1.0)
    sizes = (6, 1, 2, "quartic", 1), (1, 3, 2, "squared", 2)
    return [whole, perfect, *(to_boost(rng, *size) for size in sizes)]


@check("gradient_boosting", run=boosted_twice, hint=AFRESH)
def boosting_refit(rng):
    """Fitting again starts afresh"""
    return to_boost(rng, 9, 5, 2, "squared", 3)


DIRECTION = "self.loss.negative_gradient(y, scores)"
STEP = "scores + self.rate * learner.predict(X)"

mistakes("gradient_boosting", [
    ("start_left_out", "np.full(len(X), self.start_)", "np.zeros(len(X))", "Every prediction is off by the same amount. Where is the starting constant?"),
    ("starts_at_zero", "self.loss.best_constant(y)", "0.0", "The scores start from 0. Ask the loss where to start."),
    ("starts_at_mean", "self.loss.best_constant(y)", "np.mean(y)", "The scores always start from the mean, which is best only for the squared loss."),
    ("fits_targets", DIRECTION, "y", "Every learner is fitted to y itself. What is left for it to correct?"),
    ("always_residuals", DIRECTION, "y - scores", "The learners are always fitted to plain residuals, whatever the loss."),
    ("swapped_arguments", "gradient(y, scores)", "gradient(scores, y)", "The steps go uphill. Look at their sign, and at the order of the loss's arguments."),
    ("stale_scores", STEP, "scores", "Every round takes the same step. Are the training scores brought up to date?"),
    ("no_rate_in_fit", STEP, "scores + learner.predict(X)", "The first round is right. Does fit take the same size of step as predict?"),
    ("no_rate_in_predict", "self.rate * h.", "h.", "The predictions take full steps, although training used the rate."),
    ("integer_scores", "np.full(len(y), self.start_)", "np.full_like(y, self.start_)", "This fails when y holds integers. What type is your array of scores?"),
    ("no_first_stage", "axis=0)", "axis=0)[1:]", "staged_predict is one row short. What is its row 0?"),
    ("one_array", "np.cumsum([np.full(len(X), self.start_), *steps], axis=0)", "np.tile(self.start_ + sum(steps), (len(steps) + 1, 1))", "Every stage equals the last. Is one array changed in place and stored again and again?"),
    ("shared_learner", "self.learners_ = []", "self.learners_, one = [], self.make_learner()", "self.make_learner().fit", "one.fit", "Every step repeats the last one. Is one learner being trained again and again?"),
    ("keeps_old_learners", "self.learners_ = []", "self.learners_ = getattr(self, 'learners_', [])", "A second fit seems to keep the learners of the first."),
    ("returns_nothing", "return self\n", "return None\n", CHAINED),
])  # fmt: skip
