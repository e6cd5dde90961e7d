"""Logistic regression."""

import numpy as np

from autograder import check, mistake

from .shared import mistakes, odd_number

# sigmoid and log_odds


@check("sigmoid", public=True)
def sigmoid_small(rng):
    """Ordinary scores, and the worked example"""
    return [dict(z=np.array(z)) for z in ([-1.5, 0.3, 4.0], [-1000.0, 0.0, 2.0, 1000.0])]


@check("sigmoid")
def sigmoid_random(rng):
    """Ordinary scores"""
    return [dict(z=np.linspace(-12, 12, 25) + rng.uniform(0, 1)), dict(z=rng.normal(size=1))]


@check("sigmoid")
def sigmoid_extreme(rng):
    """Huge scores of both signs, among ordinary ones"""
    return dict(z=rng.permutation([-5000, -800, -40, -1, 0, 2, 40, 800, 5000]) * rng.uniform(1, 1.5))  # fmt: skip


SIGMOID = "np.exp(-np.logaddexp(0, np.negative(z)))"

mistakes("sigmoid", [
    ("overflows", SIGMOID, "np.exp(z) / (1 + np.exp(z))", "Large scores give inf / inf. Which of the two forms survives them?"),
    ("mirrored", "np.negative(z)", "z", "This falls as the score rises: it is the probability of class -1."),
    ("brackets", SIGMOID, "1 / 1 + np.exp(-z)", "These values exceed 1. Which is done first, the division or the addition?"),
    ("tanh", SIGMOID, "np.tanh(z)", "This is tanh, which runs from -1 to 1. A probability cannot."),
])  # fmt: skip


@check("log_odds", public=True)
def odds_small(rng):
    """Ordinary probabilities, and the worked example"""
    return [dict(p=np.array(p)) for p in ([0.1, 0.25, 0.9], [0.0, 0.5, 0.8, 1.0])]


@check("log_odds", weight=2)
def odds_random(rng):
    """Ordinary probabilities"""
    return [dict(p=rng.integers(1, 256, n) / 256) for n in (20, 1)]


@check("log_odds")
def odds_extreme(rng):
    """Certain and nearly certain events"""
    return dict(p=rng.permutation([0, 1, 0.5, 1 - 2.0**-20, 1e-9, rng.uniform(1, 9) * 1e-30]))


mistakes("log_odds", [
    ("odds", "np.log", "", "These are the odds. One step is missing."),
    ("inverted", "p / (1 - p)", "(1 - p) / p", "The sign is wrong. A likely event should have positive log-odds."),
    ("ratio_of_logs", "p / (1 - p)", "p) / np.log(1 - p", "This is a ratio of logs, which is not the log of a ratio."),
    ("clips", "    with", "    p = np.clip(p, 1e-15, 1 - 1e-15)\n    with", "The probabilities seem to be clipped. Certainty has infinite log-odds."),
])  # fmt: skip


# logistic_objective and logistic_gradient


def linear_model(rng, n, d):
    w = (rng.choice([-1, 1], d) * rng.uniform(0.3, 1.5, d)).round(2)
    b = round(float(rng.choice([-1, 1]) * rng.uniform(0.4, 1.5)), 2)
    y = rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])
    return dict(w=w, b=b, X=rng.normal(size=(n, d)).round(2), y=y, penalty=odd_number(rng))


def saturated(rng):
    """Each label with margins of about -2000, -50 and 2000."""
    y, size = np.repeat([-1, 1], 3), np.tile([-20, -0.5, 20], 2) * rng.uniform(0.8, 1.2, 6)
    X = np.c_[y * size, rng.normal(size=6)].round(1)
    return dict(w=np.array([100.0, -1.5]), b=0.5, X=X, y=y, penalty=0.01)


for id, atol in (("logistic_objective", None), ("logistic_gradient", 1e-4)):

    @check(id, public=True, weight=2, atol=atol)
    def model_small(rng):
        """The worked example, and five points"""
        example = dict(w=np.array([1.0, -2.0]), b=1.0, X=np.ones((1, 2)), y=np.array([1]))
        return [example | dict(penalty=2.0), linear_model(rng, 5, 2)]

    @check(id, public=True, atol=atol)
    def model_confident(rng):
        """Very confident scores, some of them wrong"""
        return saturated(rng)

    @check(id, trials=4, weight=2, atol=atol)
    def model_random(rng):
        """Random models, data and penalties"""
        return linear_model(rng, rng.integers(8, 30), rng.integers(2, 7))

    @check(id, atol=atol)
    def model_edges(rng):
        """One point, one feature, square data, zero weights, and no penalty"""
        cases = [linear_model(rng, *shape) for shape in ((1, 3), (5, 1), (4, 4))]
        return [*cases, cases[2] | dict(w=np.zeros(4), b=0.0), cases[1] | dict(penalty=0.0)]

    @check(id, trials=2, atol=atol)
    def model_extreme(rng):
        """Margins in the thousands"""
        return saturated(rng)


LOSS = "np.logaddexp(0, -margins)"

mistakes("logistic_objective", [
    ("averages", "np.sum", "np.mean", "The losses seem to be averaged. What does the formula do with them?"),
    ("overflows", LOSS, "np.log(1 + np.exp(-margins))", "A very wrong example costs infinity. Does a step before the logarithm overflow, or round to 0?"),
    ("clips", LOSS, "-np.log(np.clip(1 / (1 + np.exp(-margins)), 1e-15, 1))", "Very wrong examples all cost the same. Clipping a probability hides how wrong they are."),
    ("margin_sign", "-margins", "margins", "Confident right answers seem to cost the most. Look at the sign in the exponent."),
    ("zero_one_formula", LOSS, "np.logaddexp(0, y * margins) - margins", "This is the formula for labels 0 and 1. Ours are -1 and +1."),
    ("no_intercept", " + b)", ")", "The scores seem to leave out the intercept."),
    ("no_half", " / 2", "", "The penalty on w is twice as large as it should be."),
    ("penalises_intercept", "(w @ w)", "(w @ w + b * b)", "The intercept seems to be penalised along with w."),
])  # fmt: skip

mistakes("logistic_gradient", [
    ("right_label", "(-y *", "(y *", "The examples that the model already gets right pull hardest. Look at the sigmoid's argument."),
    ("zero_one_formula", "y * sigmoid(-y * (X @ w + b))", "y - sigmoid(X @ w + b)", "This is the gradient for labels 0 and 1. Ours are -1 and +1."),
    ("averages", "pull = y", "pull = y / len(y)", "The pulls seem to be averaged. J adds up the losses."),
    ("penalty_sign", "penalty * w", "-penalty * w", "The slope of the penalty has the wrong sign: descent would make w longer."),
    ("no_penalty", "penalty * w ", "", "The slope of the penalty on w seems to be missing."),
    ("intercept_sign", "-np.sum", "np.sum", "The part for w is right, but the part for b has the wrong sign."),
    ("penalises_intercept", "-np.sum", "penalty * b - np.sum", "The part for b includes a penalty, but b is not penalised."),
    ("overflows", "sigmoid(-y * (X @ w + b))", "(e := np.exp(-y * (X @ w + b))) / (1 + e)", "A very wrong example gives NaN, as inf / inf does. You have already written a function that avoids this."),
])  # fmt: skip


# fit_logistic


def optimum(reference, X, y, penalty):
    w, b = reference.fit_logistic(X, y, penalty)
    scores = X @ w + b
    least = reference.logistic_objective(w, b, X, y, penalty)
    return dict(w=w, b=b, least=least, side=np.where(scores > 0, 1, -1), doubt=reference.sigmoid(-abs(scores)))  # fmt: skip


def near_the_minimum(got, best, X, y, penalty):
    """How far J is above its minimum follows exactly from how far the scores have moved."""
    w_off, b_off = got[0] - best["w"], got[1] - best["b"]
    moved, doubt = -best["side"] * (X @ w_off + b_off), best["doubt"]
    excess = (np.log1p(doubt * np.expm1(moved)) - doubt * moved).sum()
    excess += penalty * np.square(w_off).sum() / 2
    if not np.isfinite(excess):
        return "These weights are huge or infinite. Are the steps too large, or uphill?"
    if excess > 0.001 * best["least"]:
        return (
            f"Your w and b give J = {best['least'] + excess:.6g}. That is more than 0.1% above the "
            f"minimum, {best['least']:.6g}."
        )


def problem(rng, reference, n, d, penalty, gap=0.6, scale=1.0):
    """Unequal classes off the origin, on which the handout's descent is done in half its steps."""
    while True:
        y = rng.permutation(np.where(np.arange(n) < n // 4, -1, 1)) * rng.choice([-1, 1])
        X = (scale * (rng.normal(0.4, 1, (n, d)) + gap * y[:, None])).round(2)
        if not penalty:  # The corners of a simplex get both labels, so no plane separates them.
            corners = np.eye(d + 1, d) + rng.integers(-5, 1, d) / 10
            X[np.flatnonzero(y < 0)[: d + 1]] = X[np.flatnonzero(y > 0)[: d + 1]] = corners
        best = optimum(reference, X, y, penalty)
        w, b, size = np.zeros(d), 0.0, 1 / (penalty + (n + np.sum(X**2)) / 4)
        for step in range(1, 501):
            g_w, g_b = reference.logistic_gradient(w, b, X, y, penalty)
            w, b = w - size * g_w, b - size * g_b
            if step % 20 == 0 and not near_the_minimum((w, b), best, X, y, penalty):
                return dict(X=X, y=y, penalty=penalty)


# The judge alone decides. These tolerances let a roughly converged mistake be recognised.
FITTING = dict(judge=near_the_minimum, expect=optimum, rtol=0.01, atol=0.01)


@check("fit_logistic", public=True, **FITTING)
def fit_small(rng, reference):
    """Twelve points with a light, a heavy and no penalty, and the worked example"""
    example = dict(X=np.zeros((4, 1)), y=np.array([1, 1, -1, 1]), penalty=1.0)
    return [*(problem(rng, reference, 12, 2, penalty) for penalty in (0.3, 20.0, 0.0)), example]


@check("fit_logistic", trials=2, weight=2, **FITTING)
def fit_random(rng, reference):
    """Unequal classes that overlap"""
    return problem(rng, reference, rng.integers(16, 31), rng.integers(3, 5), odd_number(rng))


@check("fit_logistic", **FITTING)
def fit_penalties(rng, reference):
    """No penalty, and a heavy one on features of a larger scale"""
    return [problem(rng, reference, 24, 2, 0.0), problem(rng, reference, 20, 3, 50.0, scale=3)]


@check("fit_logistic", **FITTING)
def fit_separated(rng, reference):
    """Classes far apart, a light penalty, and one feature"""
    # The first has a flat valley, which exposes a descent that stops early.
    cases = [(4, 1, 0.04, 8, 0.2), (12, 2, 0.6, 2), (9, 1, 0.4)]
    return [problem(rng, reference, *case) for case in cases]


@check("fit_logistic", trials=2, **FITTING)
def fit_uninformative(rng):
    """Unequal classes, and features that say nothing about the label"""
    # Each row comes with its mirror image, so the gradient for w is 0 from the start.
    half = rng.normal(size=(rng.integers(5, 9), 2)).round(1)
    y = np.where(np.arange(len(half)) == 0, -1, 1) * rng.choice([-1, 1])
    return dict(X=np.vstack([half, -half]), y=np.tile(y, 2), penalty=odd_number(rng))


mistakes("fit_logistic", [
    ("stops_on_w_alone", "        theta -=", "        if np.abs(gradient[:-1]).max() < 1e-6:\n            break\n        theta -=", "The search seems to stop once the gradient for w is small. Has b settled by then?"),
    ("mean_loss", "    design =", "    penalty = penalty * len(y)\n    design =", "This minimises the mean loss plus the penalty, so w comes out too short. J has the sum."),
    ("double_penalty", "    design =", "    penalty = 2 * penalty\n    design =", "This is the best model for twice the penalty. Remember the half in J."),
    ("fixed_penalty", "    design =", "    penalty = 1.0\n    design =", "This is the best model for a penalty of 1, whatever the argument says."),
    ("penalises_intercept", "penalty), 0)", "penalty), penalty)", "hessian, gradient", "hessian, gradient + np.append(0 * theta[1:], penalty * theta[-1])", "The intercept is pulled towards 0. If it is a column of ones, does the penalty skip it?"),
    ("intercept_frozen", "hessian, gradient)", "hessian[:-1, :-1], gradient[:-1]).tolist() + [0]", "The intercept never leaves 0."),
])  # fmt: skip


@mistake("fit_logistic", hint="This is where the first step ends. Is `return` inside your loop?")
def one_step(reference, X, y, penalty):
    g_w, g_b = reference.logistic_gradient(np.zeros(X.shape[1]), 0.0, X, y, penalty)
    size = 1 / (penalty + (len(y) + np.sum(X**2)) / 4)
    return -size * g_w, -size * g_b
