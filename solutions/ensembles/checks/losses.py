"""The losses for boosting."""

import numpy as np

from autograder import check, compare, question

from .shared import grid, mistakes

question("absolute_loss", name="AbsoluteLoss")

question("log_loss", name="LogLoss")


def constant_of(code, loss, y):
    """loss().best_constant(y)"""
    return getattr(code, loss)().best_constant(y)


def gradient_of(code, loss, y, scores):
    """loss().negative_gradient(y, scores)"""
    return getattr(code, loss)().negative_gradient(y, scores)


def skewed(rng, n):
    """Distinct targets whose mean is far from their middle, which is not the middle row."""
    y = 2.0 ** np.arange(n) + grid(rng, 1) + 0.125
    return dict(loss="AbsoluteLoss", y=np.r_[y[n // 2], rng.permutation(np.delete(y, n // 2))])


def missed_by(rng, residuals):
    y = rng.integers(-9, 10, len(residuals))
    return dict(loss="AbsoluteLoss", y=y, scores=y - rng.permutation(residuals))


def least_absolute_loss(got, expected, loss, y):
    if np.abs(y - got).sum() > np.abs(y - expected).sum() + 1e-3:
        return "Another constant has a smaller total loss."


def any_slope_at_the_corner(got, expected, loss, y, scores):
    return compare(got, np.where(y == scores, np.clip(got, -1, 1), expected))


@check("absolute_loss", public=True, run=constant_of)
def absolute_constant_small(rng):
    """The best constant for five targets, and in the worked example"""
    return [skewed(rng, 5), dict(loss="AbsoluteLoss", y=np.array([1.0, 2.0, 90.0]))]


@check("absolute_loss", public=True, run=gradient_of)
def absolute_gradient_small(rng):
    """Scores above and below their targets, and the worked example"""
    y, scores = np.array([1.0, 2.0, 90.0]), np.array([1.5, 0.0, 5.0])
    return [missed_by(rng, [-3.0, -0.5, 0.25, 7.0]), dict(loss="AbsoluteLoss", y=y, scores=scores)]


@check("absolute_loss", run=constant_of, judge=least_absolute_loss)
def absolute_constant(rng):
    """The best constant for odd and even numbers of targets, and for repeated ones"""
    repeated = dict(loss="AbsoluteLoss", y=rng.permutation([1, 1, 1, 1, 4, 6, 9]) + grid(rng, 1))
    return [repeated, *(skewed(rng, n) for n in (1, 2, 7, 8, 9))]


@check("absolute_loss", run=gradient_of, judge=any_slope_at_the_corner)
def absolute_gradient(rng):
    """Large, tiny and zero residuals"""
    return [missed_by(rng, r) for r in ([-80, -0.001, 0, 0.001, 50, *grid(rng, 9)], [-2.5])]


mistakes("absolute_loss", [
    ("starts_at_mean", "np.median", "np.mean", "The mean is best for the squared loss. Here a far target pulls no harder than a near one."),
    ("middle_row", "np.median(y)", "y[len(y) // 2]", "This is the target in the middle row, but the rows are in no particular order."),
    ("uphill", "y - scores", "scores - y", "This is the gradient itself. Which way should a score that is too low move?"),
    ("residuals", "np.sign", "", "These are the squared loss's residuals. Does the slope of |y - f| depend on the distance?"),
    ("losses", "np.sign", "np.abs", "These are the losses, not their slopes."),
])  # fmt: skip


def two_classes(rng, positive, negative):
    return dict(loss="LogLoss", y=rng.permutation([1] * positive + [-1] * negative))


def scored(rng, margins):
    """Each margin, once for each label."""
    y, order = np.repeat([1, -1], len(margins)), rng.permutation(2 * len(margins))
    return dict(loss="LogLoss", y=y[order], scores=(y * np.tile(margins, 2))[order])


@check("log_loss", public=True, run=constant_of)
def log_constant_small(rng):
    """The best constant for uneven classes, and in the worked example"""
    example = dict(loss="LogLoss", y=np.array([1, 1, 1, -1]))
    return [two_classes(rng, 3, 1), two_classes(rng, 2, 5), example]


@check("log_loss", public=True, run=gradient_of)
def log_gradient_small(rng):
    """Right, undecided and wrong scores, and the worked example"""
    y, scores = np.array([1, 1, 1, -1]), np.array([0.0, 2.0, -2.0, 2.0])
    return [scored(rng, [2.0, 0.0, -1.0]), dict(loss="LogLoss", y=y, scores=scores)]


@check("log_loss", run=constant_of)
def log_constant(rng):
    """The best constant for even, uneven and rare classes"""
    few, many = rng.integers(2, 9), rng.integers(11, 40)
    return [two_classes(rng, *n) for n in ((few, many), (many, few), (few, few), (1, 5 * many))]


@check("log_loss", run=gradient_of)
def log_gradient(rng):
    """Random scores, very confident ones, and one example"""
    single = dict(loss="LogLoss", y=np.array([-1]), scores=grid(rng, 1))
    return [scored(rng, rng.normal(0, 2, 8)), scored(rng, [-50.0, -20.0, 0.0, 6.0, 50.0]), single]


ODDS = "np.count_nonzero(y == 1) / np.count_nonzero(y == -1)"
PULL = "y / (1 + np.exp(y * scores))"

mistakes("log_loss", [
    ("starts_at_share", f"np.log({ODDS})", "np.mean(y == 1)", "The constant is a probability. It should be the score that gives this probability."),
    ("log_of_share", ODDS, "np.mean(y == 1)", "The constant is the log of a probability. What are the odds?"),
    ("half_log_odds", "np.log(", "0.5 * np.log(", "The constant is half of what it should be. That suits a loss with 2yf in it; ours has yf."),
    ("uphill", "return y /", "return -y /", "This is the gradient itself. Which way should the score of a +1 example move?"),
    ("margin_sign", "exp(y", "exp(-y", "Examples that are already right pull the hardest. Look at the sign in the exponent."),
    ("zero_one_formula", PULL, "y - 1 / (1 + np.exp(-scores))", "Only the examples labelled -1 are wrong. Is this a formula for labels 0 and 1?"),
    ("no_inner_derivative", "return y /", "return 1 /", "Both classes pull upwards. What does the chain rule bring out of the exponent?"),
])  # fmt: skip
