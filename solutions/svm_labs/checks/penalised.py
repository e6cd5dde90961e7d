"""Losses, penalties and training with them."""

import numpy as np

from autograder import check, compare

from .shared import away_from_one, mistakes, signs

# margin_loss

LOSSES, PENALTIES = ("hinge", "logistic"), ("ridge", "lasso")


def both_losses(*margins):
    return [dict(margins=np.array(m, float), loss=loss) for m in margins for loss in LOSSES]


@check("margin_loss", public=True)
def losses_small(rng):
    """Four margins, two huge ones and the worked example, under each loss"""
    return both_losses([-1.5, 0, 0.6, 2], [-1000, 1000], [0, 2])


@check("margin_loss", trials=2, weight=2)
def losses_random(rng):
    """Random margins on both sides of 0 and 1, and a single margin"""
    margins = rng.normal(0.5, 3, rng.integers(5, 30)).round(2) + 0.005
    return both_losses([0, 0.99, 1.01, -2, *margins], margins[:1])


@check(
    "margin_loss",
    hint="In this check, margins reach 1000 in size. What does each of your steps make of them?",
)
def losses_extreme(rng):
    """Margins that overflow exp"""
    return both_losses(np.outer([-1, 1], rng.uniform([20, 40, 750], [30, 80, 1000])).ravel())


def any_slope_at_the_corner(got, expected, margins, loss):
    slopes = np.where(margins == 1, np.clip(got[1], -1, 0), expected[1])
    return compare(got, (expected[0], slopes))


@check("margin_loss", weight=0.5, judge=any_slope_at_the_corner)
def losses_corner(rng):
    """A margin of exactly 1 under the hinge"""
    return dict(margins=rng.permutation([1.0, 0, -1, rng.integers(2, 9)]), loss="hinge")


mistakes("margin_loss", [
    ("overflows", "np.logaddexp(0, -margins)", "np.log(1 + np.exp(-margins))", "Ordinary margins are right, but a very negative one costs infinity. Does a step before the logarithm overflow, or round to 0?"),
    ("base_two", "np.logaddexp(0, -margins)", "np.logaddexp(0, -margins) / np.log(2)", "The logistic loss seems to use logarithms to base 2."),
    ("mirrored", "(0, -margins)", "(0, margins)", "Your logistic loss grows with the margin. Which examples should be dear?"),
    ("slope_mirrored", "(0, margins)", "(0, -margins)", "Under your logistic slope the safest examples pull hardest. Look at the exponent."),
    ("slopes_positive", "-1.0", "1.0", "-np.exp", "np.exp", "Both losses fall as the margin grows. What does that say about their slopes?"),
    ("corner_at_zero", "margins < 1", "margins < 0", "Look at the hinge's slope for margins between 0 and 1."),
])  # fmt: skip


# shrink


def both_penalties(w, amount):
    return [dict(w=np.array(w, float), amount=amount, penalty=name) for name in PENALTIES]


@check("shrink", public=True)
def shrink_small(rng):
    """The worked example, and another amount"""
    return both_penalties([3, -0.4, -2], 0.5) + both_penalties([1, -4, 2.5, 0], 1.5)


@check("shrink", trials=3, weight=2)
def shrink_random(rng):
    """Weights of both signs, larger and smaller than the amount"""
    amount = away_from_one(rng)
    return both_penalties(amount * np.r_[0.3, -0.7, 2, -3, rng.normal(0, 2, 5)], amount)


@check("shrink")
def shrink_edges(rng):
    """An amount of zero, one weight, and weights of exactly zero or the amount"""
    s = away_from_one(rng)
    cases = [(rng.normal(size=4), 0.0), ([-3 * s], s), ([s, 0, -s], s), ([s, -2 * s], 50.0)]
    return [trial for case in cases for trial in both_penalties(*case)]


mistakes("shrink", [
    ("ridge_with_half", "2 * amount", "amount", "Ridge shrinks too little. What is the derivative of a square with no half in front?"),
    ("ridge_gradient_step", "w / (1 + 2 * amount)", "w * (1 - 2 * amount)", "For ridge this is one gradient step, which can overshoot. Take the penalty's slope at v, not at w."),
    ("lasso_overshoots", "np.clip(w, -amount, amount)", "amount * np.sign(w)", "Under the lasso, small weights cross zero and come out on the other side."),
    ("lasso_only_cuts", "np.clip(w, -amount, amount)", "w * (abs(w) <= amount)", "The lasso zeroes the small weights, but the large ones should move too."),
    ("lasso_loses_sign", "w - np.clip(w, -amount, amount)", "np.maximum(abs(w) - amount, 0)", "Under the lasso, negative weights come back positive."),
])  # fmt: skip


# fit_penalised


def descent(rng, reference, n, d, steps, loss, penalty, strength=None):
    """A problem whose path never grazes the hinge's corner, where rounding could divert it."""
    while True:
        y = signs(rng, n)
        X = (rng.normal(size=(n, d)) + 0.8 * y[:, None] + 0.5).round(2)
        problem = dict(X=X, y=y, loss=loss, penalty=penalty, strength=strength, steps=steps)
        problem["strength"] = away_from_one(rng) if strength is None else strength
        problem["rate"] = round(rng.uniform(0.3, 0.9) / n, 3)
        path = (reference.fit_penalised(**problem | dict(steps=t)) for t in range(1, steps))
        if loss != "hinge" or all(np.abs(y * (X @ w + b) - 1).min() > 1e-3 for w, b in path):
            return problem


def four_descents(rng, reference, *sizes):
    return [descent(rng, reference, *sizes, loss, name) for loss in LOSSES for name in PENALTIES]


@check("fit_penalised", public=True)
def descents_small(rng, reference):
    """Three steps on five points for each loss and penalty, and the worked example"""
    example = dict(X=np.array([[1.0, 4.0]]), y=np.array([1]), loss="hinge", penalty="lasso")
    example |= dict(strength=2.0, steps=1, rate=0.25)
    return [*four_descents(rng, reference, 5, 2, 3), example]


@check("fit_penalised", trials=2, weight=2)
def descents_random(rng, reference):
    """Random data, strengths and rates, for each loss and penalty"""
    return four_descents(rng, reference, rng.integers(9, 20), 4, int(rng.integers(5, 12)))


@check("fit_penalised")
def descents_edges(rng, reference):
    """One step, one point, one feature, square data, no penalty and an overwhelming one"""
    cases = [(7, 3, 1, "hinge", "ridge"), (1, 2, 4, "logistic", "ridge"), (6, 1, 4, "hinge", "lasso", 0.0),
             (5, 5, 6, "logistic", "lasso"), (9, 2, 5, "logistic", "lasso", 500.0)]  # fmt: skip
    return [descent(rng, reference, *case) for case in cases]


mistakes("fit_penalised", [
    ("amount_without_rate", "rate * strength", "strength", "The weights are shrunk too much. A shorter step should also shrink them less."),
    ("shrinks_first", "w - rate * (pulls @ X), rate * strength, penalty)", "w, rate * strength, penalty) - rate * (pulls @ X)", "The weights seem to be shrunk before the step downhill, so the lasso leaves no zeros."),
    ("shrinks_intercept", "b - rate * np.sum(pulls)", "shrink(b - rate * np.sum(pulls), rate * strength, penalty)", "The intercept seems to be penalised along with w."),
    ("averages", "slopes * y", "slopes * y / len(y)", "The pulls seem to be averaged. The objective adds up the losses."),
    ("no_labels", "slopes * y", "slopes", "Both classes seem to pull the same way. The slope is with respect to the margin, not the score."),
    ("stale_intercept", "np.sum(pulls)", "(margin_loss(y * (X @ w + b), loss)[1] @ y)", "The step for b seems to use the new w. Both steps use the same slopes."),
])  # fmt: skip
