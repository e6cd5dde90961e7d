from pathlib import Path

import numpy as np

from autograder import check, compare, mistake

DATA = Path(__file__).parent / "data"


def signs(rng, n):
    """Both labels, in unequal numbers."""
    return rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])


def away_from_one(rng):
    return round(float(rng.choice([rng.uniform(0.2, 0.6), rng.uniform(1.6, 4)])), 2)


def radial(A, B, gamma):
    return np.exp(-gamma * ((A[:, None] - B) ** 2).sum(2))


def mistakes(id, table):
    for name, *edits, hint in table:
        mistake(id, name, replace=edits, hint=hint)


# geometric_margin and slack


def hyperplane(rng, d, distances):
    """Points at about these signed distances from a hyperplane whose w is not of length 1."""
    n, unit = len(distances), rng.choice([-1, 1], d) * rng.uniform(0.5, 1, d)
    unit /= np.linalg.norm(unit)
    X, y = rng.normal(size=(n, d)), signs(rng, n)
    offset, length = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5), away_from_one(rng)
    X += np.outer(y * rng.permutation(distances) - X @ unit - offset, unit)
    return dict(w=(length * unit).round(2), b=round(length * offset, 2), X=X.round(2), y=y)


def declare_geometry_checks(id, more, **more_in_example):
    @check(id, public=True)
    def planes_small(rng):
        """A hyperplane that separates four points, one that does not, and the worked example"""
        X, y = np.array([[3.0, 4.0], [0.0, 0.0]]), np.array([1, -1])
        example = dict(w=np.array([3.0, 4.0]), b=-5.0, X=X, y=y, **more_in_example)
        return [*(hyperplane(rng, 2, [d, 0.7, 1.5, 5]) | more(rng) for d in (0.1, -1.2)), example]

    @check(id, trials=3, weight=2)
    def planes_random(rng):
        """Random hyperplanes, separating and not"""
        rest = [0.1, *rng.uniform(0.3, 6, rng.integers(8, 30))]
        return [hyperplane(rng, rng.integers(2, 6), D) | more(rng) for D in (rest, [-2, *rest])]

    @check(id)
    def planes_edges(rng):
        """One point, one feature, square data, all wrong, all far, and a point on the hyperplane"""
        cases = [(3, [0.15]), (2, [-2]), (1, [0.1, 2, 3]), (3, [-1, -2, -4]), (2, [30, 40, 50])]
        X = np.array([[1.0, 0.5], [rng.integers(3, 9), 0], [-2, 1]])
        touching = dict(w=np.array([2.0, -1.0]), b=-1.5, X=X, y=np.array([-1, 1, -1]))
        return [case | more(rng) for case in (touching, *(hyperplane(rng, *c) for c in cases))]


declare_geometry_checks("geometric_margin", lambda rng: {})
declare_geometry_checks("slack", lambda rng: dict(half_width=away_from_one(rng)), half_width=2.0)

for id in ("geometric_margin", "slack"):
    mistakes(id, [
        ("functional", " / np.linalg.norm(w)", "", "Doubling w and b would change your result, although the hyperplane stays put."),
        ("squared_norm", "np.linalg.norm(w)", "(w @ w)", "This seems to divide by the squared length of w."),
        ("intercept_in_norm", "norm(w)", "norm([*w, b])", "The intercept seems to count towards the length of w."),
        ("unsigned", "y * (X @ w + b)", "abs(X @ w + b)", "Points on the wrong side seem to count as if they were on the right one."),
    ])  # fmt: skip
mistakes("geometric_margin", [
    ("averages", "np.min", "np.mean", "This is the average distance. Which example limits the margin?"),
    ("street", "np.min(y * (X @ w + b))", "1", "This is the half-width of an SVM's street. Here the data decide."),
])  # fmt: skip
mistakes("slack", [
    ("negative", "np.maximum(0, 1 - distances / half_width)", "1 - distances / half_width", "Some slacks are negative. There are two constraints to meet."),
    ("absolute_units", "1 - distances / half_width", "half_width - distances", "These are missing distances. What should the slack be on the hyperplane itself?"),
    ("hinge", "/ half_width", "* np.linalg.norm(w)", "This is the hinge loss, which is the slack for one half-width only."),
])  # fmt: skip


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
    ("overflows", "np.logaddexp(0, -margins)", "np.log(1 + np.exp(-margins))", "Ordinary margins are right, but exp overflows on very negative ones."),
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


# scale_like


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
    ("divides_by_n", ", ddof=1", "", "Close, but this deviation divides by n. Look up the ddof argument of np.std."),
    ("own_figures", "X_train.mean", "X.mean", "X_train.std", "X.std", "X seems to be scaled with its own mean and deviation. Then the same point would land elsewhere in another batch."),
    ("variance", ".std(", ".var(", "This divides by the variance."),
    ("one_mean", "mean(axis=0)", "mean()", "std(axis=0, ", "std(", "One mean and one deviation seem to serve the whole table. Each column needs its own."),
])  # fmt: skip


# count_support, intercept_bounds and improve_pair


@check("count_support", public=True)
def counts_small(rng):
    """The worked example, at three costs"""
    alphas, y = np.array([1, 0.4, 1e-12, 0.6]), np.array([-1, 1, -1, 1])
    return [dict(alphas=cost * alphas, y=y, cost=cost) for cost in (1.0, 1e-7, 1e7)]


def multipliers(rng, cost, crumbs=True):
    """Feasible ones of every kind in each class, with one class larger, and their labels."""
    kinds = [0, 1, rng.uniform(0.2, 0.8), *([4e-7, 3e-6, 1 - 4e-7, 1 - 3e-6] if crumbs else [])]
    shares = np.array([*kinds, 0.75, *kinds, 0.25, 0.5, 0])
    y = np.where(np.arange(len(shares)) <= len(kinds), 1, -1) * rng.choice([-1, 1])
    order = rng.permutation(len(y))
    return dict(y=y[order], alphas=cost * shares[order], cost=cost)


@check("count_support", weight=2)
def counts_thresholds(rng):
    """Multipliers on both sides of the threshold, at small and large costs"""
    cases = [multipliers(rng, scale * away_from_one(rng)) for scale in (1e-3, 1, 1e3)]
    return [{name: case[name] for name in ("alphas", "y", "cost")} for case in cases]


@check("count_support")
def counts_edges(rng):
    """No support vectors, and nothing else"""
    y, cost = signs(rng, rng.integers(9, 30)), away_from_one(rng)
    shares = (np.zeros(len(y)), np.where(y == 1, np.mean(y == -1), np.mean(y == 1)))
    return [dict(alphas=cost * share, y=y, cost=cost) for share in shares]


mistakes("count_support", [
    ("counts_crumbs", "1e-6 * cost", "0", "Crumbs left by rounding seem to count as support vectors."),
    ("fixed_threshold", " * cost", "", "The threshold seems to be the same at every cost."),
    ("only_free", "alphas > 1e-6 * cost", "(alphas > 1e-6 * cost) & (alphas < (1 - 1e-6) * cost)", "Multipliers at the cost seem to be left out. Those examples support the boundary too."),
    ("swapped", "== -1), np.sum(labels == 1", "== 1), np.sum(labels == -1", "The two counts are in the wrong order."),
])  # fmt: skip


def midway(rng, cost, crumbs=False, d=3):
    """A solver's state, with a linear kernel scaled so that the scores stay near 1."""
    state = multipliers(rng, cost, crumbs)
    X = rng.normal(size=(len(state["y"]), d)).round(1)
    return dict(K=X @ X.T / 2.0 ** round(np.log2(4 * cost))) | state


@check("intercept_bounds", public=True)
def bounds_small(rng):
    """The worked example, then multipliers of every kind, crumbs included"""
    K, y = np.array([[9.0, 3.0], [3.0, 1.0]]), np.array([1, -1])
    return [dict(K=K, y=y, alphas=np.zeros(2), cost=10.0), midway(rng, 0.4, crumbs=True)]


@check("intercept_bounds", trials=3, weight=2, atol=1e-4)
def bounds_random(rng):
    """Every kind of multiplier in both classes"""
    return midway(rng, away_from_one(rng))


@check(
    "intercept_bounds",
    atol=1e-4,
    hint="In this check, multipliers lie very near 0 or the cost. When does the handout count one as being there?",
)
def bounds_crumbs(rng):
    """Multipliers very near zero or the cost, at small and large costs"""
    return [midway(rng, scale * away_from_one(rng), crumbs=True) for scale in (1e-3, 1, 1e3)]


mistakes("intercept_bounds", [
    ("no_labels_in_sum", "(alphas * y)", "alphas", "The right examples set bounds, but the sum in b_i seems to lack the labels."),
    ("error_sign", "y - K @ (alphas * y)", "K @ (alphas * y) - y", "The finite bounds have the wrong sign."),
    ("classes_alike", "np.where(y == 1, below_cost, above_zero)", "below_cost", "np.where(y == 1, above_zero, below_cost)", "above_zero", "Class +1 is right. Does raising b help class -1 in the same way?"),
    ("one_bound_each", "np.where(y == 1, above_zero, below_cost)", "~sets_lower", "No example sets both bounds. Which ones meet both conditions?"),
    ("exact_comparisons", "> 1e-6 * cost", "> 0", "(1 - 1e-6) * cost", "cost", "Multipliers within a crumb of zero or the cost seem to count as in between."),
])  # fmt: skip


def two_points():
    """The problem in the worked examples."""
    return dict(K=np.array([[9.0, 3.0], [3.0, 1.0]]), y=np.array([1, -1]))


def pair(rng, stop, labels=None):
    """A move that ends at the top (stop=None), or where stop=(0 for i or 1 for j, 0 or 1 costs)."""
    while True:
        state = midway(rng, away_from_one(rng))
        K, y, alphas, cost = state.values()
        wishes = y - K @ (alphas * y)
        for rows in rng.permuted(np.tile(np.arange(len(y)), (30, 1)), axis=1)[:, :2]:
            i, j = map(int, rows)
            curvature, direction = K[i, i] + K[j, j] - 2 * K[i, j], y[rows] * [1, -1]
            if curvature * cost < 0.5 or labels not in (None, (y[i], y[j])):
                continue
            move = direction * (wishes[i] - wishes[j]) / curvature
            room = np.where(move > 0, cost - alphas[rows], alphas[rows])
            reach = {None: abs(move[0])} | {(k, int(move[k] > 0)): room[k] for k in (0, 1)}
            first, second, _ = sorted(reach.values())
            if reach.get(stop) == first and 0.05 * cost < first < second - 0.05 * cost:
                return state | dict(i=i, j=j)


LABEL_PAIRS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
STOPS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def coinciding(rng, same_label):
    """Rows 0 and 1 are the same point."""
    X, cost = rng.integers(-4, 5, (4, 2))[[0, 0, 2, 3]] / 4, away_from_one(rng)
    y = np.array([1, 1, -1, -1] if same_label else [1, -1, -1, 1]) * rng.choice([-1, 1])
    return dict(K=X @ X.T, y=y, alphas=cost * np.array([0.2, 0.5, 0.3, 0.4 if same_label else 0.6]), cost=cost, i=0, j=1)  # fmt: skip


@check("improve_pair", public=True, atol=1e-4)
def pairs_small(rng):
    """A move that reaches the top, two that are stopped, points that coincide, and the worked example"""
    moves = [pair(rng, None, (1, -1)), pair(rng, (0, 1), (-1, -1)), pair(rng, (1, 0), (1, 1))]
    example = two_points() | dict(alphas=np.zeros(2), cost=10.0, i=0, j=1)
    return [*moves, coinciding(rng, False), example]


@check("improve_pair", weight=2, atol=1e-4)
def pairs_free(rng):
    """Moves that reach the top, for each pair of labels"""
    return [pair(rng, None, labels) for labels in LABEL_PAIRS]


@check("improve_pair", weight=2, atol=1e-4)
def pairs_stopped(rng):
    """Either multiplier stopped by either limit, for each pair of labels"""
    return [pair(rng, stop, labels) for stop in STOPS for labels in LABEL_PAIRS]


def best_or_flat(got, expected, K, y, alphas, cost, i, j):
    if y[i] != y[j]:
        return compare(got, expected, atol=1e-4)
    if not np.all((got >= -1e-5) & (got <= cost + 1e-5)):
        return "A multiplier has left the interval from 0 to the cost."
    if compare([got[i] + got[j], *got[2:]], [alphas[i] + alphas[j], *alphas[2:]]):
        return "The pair's sum should stay the same here, and so should the other multipliers."


@check("improve_pair", judge=best_or_flat)
def pairs_edges(rng):
    """Points that coincide, with opposite labels or the same, and a pair that cannot move"""
    apart = coinciding(rng, False)
    blocked = apart | dict(alphas=np.full(4, apart["cost"]))
    return [apart, apart | dict(i=1, j=0), coinciding(rng, True), blocked]


CLIP = "t = sign * min(max(sign * t, -alphas[row]), cost - alphas[row])"
mistakes("improve_pair", [
    ("downhill", "t = slope", "t = -slope", "This move lowers W. Look at the order of b_i and b_j."),
    ("cross_term", "2 * K[i, j]", "K[i, j]", "The step has the wrong length. Look again at the curvature."),
    ("no_clipping", CLIP, "pass", "The multipliers can leave the interval from 0 to the cost."),
    ("clips_separately", CLIP, "pass", "return moved", "return moved.clip(0, cost)", "Each multiplier seems to be clipped by itself, which breaks the balance. They must share one t."),
    ("clips_one", "(i, y[i]), (j, -y[j])", "(j, -y[j]),", "Multiplier j stays within its limits, but multiplier i can leave them."),
    ("clips_other", "(i, y[i]), (j, -y[j])", "(i, y[i]),", "Multiplier i stays within its limits, but multiplier j can leave them."),
    ("skips_flat", "    moved = alphas", "    t *= K[i, i] + K[j, j] > 2 * K[i, j]\n    moved = alphas", "Nothing moves when the two points coincide, although there can be something to gain."),
])  # fmt: skip


# smo


def optimal(got, expected, K, y, cost, tol=1e-3):
    """Feasibility, the objective and the KKT conditions, with room for single precision."""
    alphas, b = got
    if not np.all((alphas >= -1e-5 * cost) & (alphas <= 1.00001 * cost)):
        return "Every multiplier must lie between 0 and the cost."
    if abs(alphas @ y) > 1e-4 * alphas.sum():
        return f"The sum of alphas * y should be 0, but it is {alphas @ y:.3g}."
    Q = np.outer(y, y) * K
    allowed = 1.05 * tol + 1e-6 * (1 + np.max(np.abs(Q) @ expected[0]))
    reached, best = (a.sum() - a @ Q @ a / 2 for a in (alphas, expected[0]))
    if reached < best - allowed * cost * len(y):
        return f"These multipliers are feasible, but reach W = {reached:.5g} where {best:.5g} is possible."
    margins = Q @ alphas + y * b
    # Twice the handout's crumb, so that a multiplier on a threshold may go either way.
    for rows, excess, kind, limit in (
        (alphas < 0.999998 * cost, 1 - margins, "below the cost", "at least 1 - tol"),
        (alphas > 0.000002 * cost, margins - 1, "above zero", "at most 1 + tol"),
    ):
        worst = np.argmax(np.where(rows, excess, -np.inf))
        if rows[worst] and excess[worst] > allowed:
            return (
                f"Multiplier {worst} is {kind}, so its margin should be {limit}, but it is "
                f"{margins[worst]:.5f}. W is near its maximum: look at b, and at when you stop."
            )


def dual_problem(rng, n, cost, tol, gamma=None, apart=0.6):
    y = signs(rng, n)
    X = (rng.normal(size=(n, 3)) + apart * y[:, None] + 0.5).round(1)
    return dict(K=radial(X, X, gamma) if gamma else X @ X.T, y=y, cost=cost, tol=tol)


@check("smo", public=True, judge=optimal)
def solve_small(rng):
    """Eight points with a linear kernel, ten with a radial one, and the worked example"""
    drawn = [dual_problem(rng, 8, 0.5, 1e-3), dual_problem(rng, 10, 3.0, 1e-4, gamma=0.3)]
    return [*drawn, two_points() | dict(cost=10.0, tol=1e-3)]


def lab_run(code, X, y, cost):
    """smo(K, y, cost, 0.001) with the linear kernel of X, then count_support of its multipliers"""
    alphas, b = code.smo(np.inner(X, X), y.copy(), cost, 1e-3)
    return {"smo": (alphas, b), "counts": code.count_support(np.array(alphas), y, cost)}


def as_in_the_lab(got, expected, X, y, cost):
    problem = optimal(got["smo"], expected["smo"], np.inner(X, X), y, cost)
    if not problem and got["counts"] != expected["counts"]:
        return f"The lab finds {expected['counts']} support vectors, not {got['counts']}."
    return problem


@check("smo", public=True, run=lab_run, judge=as_in_the_lab)
def linear_lab(rng):
    """The linear lab: 88 (44, 44) and 49 (24, 25) support vectors"""
    table = np.loadtxt(DATA / "svm_lab_linear.csv", delimiter=",", skiprows=1)
    return [dict(X=table[:, :2], y=table[:, 2].astype(int), cost=cost) for cost in (0.01, 10.0)]


@check("smo", trials=2, weight=2, judge=optimal)
def solve_random(rng):
    """Overlapping classes, with linear and radial kernels and several tolerances"""
    linear = dual_problem(rng, rng.integers(10, 16), round(rng.uniform(0.1, 0.4), 2), 1e-2)
    return [
        linear,
        dual_problem(rng, rng.integers(14, 22), round(rng.uniform(1.5, 3), 2), 1e-4, 0.4),
    ]


@check("smo", judge=optimal)
def solve_edges(rng):
    """Two points, repeated points, separable classes, and every multiplier at a limit"""
    twins = dual_problem(rng, 8, 2.5, 1e-3, 0.5)
    twice = np.tile(np.arange(8), 2)
    twins |= dict(
        K=twins["K"][np.ix_(twice, twice)], y=twins["y"][twice] * np.repeat([1, -1], [13, 3])
    )
    capped = dual_problem(rng, 9, 0.002, 1e-3)
    two = dict(K=np.array([[9.0, 3.0], [3.0, 1.0]]), y=signs(rng, 2), cost=rng.uniform(0.1, 0.4), tol=1e-3)  # fmt: skip
    return [two, twins, dual_problem(rng, 10, 1000.0, 1e-3, apart=2.5), capped]


@check("smo", judge=optimal)
def radial_lab(rng):
    """The radial lab, with its rows in another order"""
    table = np.loadtxt(DATA / "svm_lab_radial.csv", delimiter=",", skiprows=1)
    table = rng.permutation(table[table[:, 3] == 1])
    X = table[:, :2] / table[:, :2].std(axis=0, ddof=1)
    return dict(K=radial(X, X, 1), y=np.where(table[:, 2] == 2, 1, -1), cost=1.0, tol=1e-3)


MIDDLE = "(lower[i] + upper[j]) / 2"
mistakes("smo", [
    ("no_intercept", MIDDLE, "0.0", "The multipliers are right, but b is always 0."),
    ("intercept_sign", MIDDLE, "-" + MIDDLE, "The multipliers are right, but b has the wrong sign. Here the score adds it."),
    ("averages_support", MIDDLE, "np.mean((y - K @ (alphas * y))[alphas > 1e-6 * cost])", "b seems to be an average over all the support vectors, but those at the cost need not be on the street's edge."),
    ("ignores_tol", "<= tol", "<= 1e-3", "This seems to stop at a tolerance of 0.001, whatever tol is."),
    ("one_pass", "<= tol", "<= tol or _ == len(y)", "This stops after about n steps, whether or not the KKT conditions hold."),
    ("starts_at_cost", "np.zeros(len(y))", "np.full(len(y), cost)", "The start is not feasible, and no move of a pair can change the sum of alphas * y."),
])  # fmt: skip


# one_vs_one, cross_validate and tune


def stand_in(K, y, cost, tol=None):
    """Not an SVM: quick multipliers, some of them crumbs, and an intercept."""
    K, y = np.asarray(K, float), np.asarray(y, float)
    if set(y.tolist()) != {-1, 1} or K.shape != (len(y), len(y)):
        raise ValueError(
            "solve needs labels -1 and +1, and the square kernel matrix of those rows."
        )
    weights = y * np.linalg.solve(K + np.eye(len(y)) / cost, y - y.mean())
    return np.clip(weights - 0.4 * weights.mean(), 1e-8 * cost, cost), y.mean() / 3


def nudged(shift):
    def solve(K, y, cost):
        alphas, b = stand_in(K, y, cost)
        return alphas, b + shift

    return solve


def nearest_pair(K, y, cost, tol=None):
    """The SVM for separable points on a line, where the nearest opposite pair decides all."""
    K, y = np.asarray(K, float), np.asarray(y, float)
    squared = np.diag(K)[:, None] + np.diag(K) - 2 * K
    i, j = np.unravel_index(np.where(y[:, None] > y, squared, np.inf).argmin(), K.shape)
    alphas = np.isin(np.arange(len(y)), (i, j)) * 2 / squared[i, j]
    return alphas, (K[j, j] - K[i, i]) / squared[i, j]


def vote_on_a_line(code, K, y, K_new, cost):
    """one_vs_one(K, y, K_new, cost, solve), with an exact solver for points on a line"""
    return code.one_vs_one(K, y, K_new, cost, nearest_pair)


def vote(code, K, y, K_new, cost):
    """one_vs_one(K, y, K_new, cost, solve), with a stand-in for solve"""
    return code.one_vs_one(K, y, K_new, cost, stand_in)


def election(rng, reference, labels, m, cost=None, ties=0):
    """New points with no score near 0, among them `ties` whose vote is tied."""
    while True:
        y = rng.permutation(np.repeat(rng.permutation(labels), 3 + 2 * np.arange(len(labels))))
        angles = 2 * np.pi * np.searchsorted(np.unique(y), y) / len(labels)
        X = rng.normal(0, 0.8, (len(y), 2)) + np.c_[np.cos(angles), np.sin(angles)]
        K, pool = radial(X, X, 0.5).round(3), radial(rng.normal(0, 1, (300, 2)), X, 0.5).round(3)
        price = cost or round(rng.uniform(1.5, 4), 2)
        # Negated labels reverse the order of preference, so only tied votes come out differently.
        (up, support), (down, _), (mirrored, _) = (
            reference.one_vs_one(K, sign * y, pool, price, nudged(shift))
            for sign, shift in ((1, 1e-3), (1, -1e-3), (-1, 0))
        )
        tied, clear = (pool[(up == down) & ((up != -mirrored) == t)] for t in (True, False))
        if len(tied) >= ties and not support.all():
            return dict(K=K, y=y, K_new=np.vstack([tied[:ties], clear[: m - ties]]), cost=price)


@check("one_vs_one", public=True, run=vote)
def votes_small(rng, reference):
    """Three classes labelled 3, 7 and 10, with one tied vote"""
    return election(rng, reference, [3, 7, 10], 20, ties=1)


@check("one_vs_one", public=True, weight=0.25, run=vote_on_a_line)
def votes_example(rng):
    """The worked example"""
    x, y = np.array([0.0, 2.0, 4.0, 5.0]), np.array([3, 7, 10, 10])
    return dict(K=np.outer(x, x), y=y, K_new=np.outer([1.8, 9], x), cost=10.0)


@check("one_vs_one", trials=2, weight=2, run=vote)
def votes_random(rng, reference):
    """Four labels with gaps, some of them negative"""
    labels = [-1, *rng.choice([-9, 0, 1, 5, 8, 16, 100], 3, replace=False)]
    return election(rng, reference, labels, 60)


@check(
    "one_vs_one",
    run=vote,
    hint="In this check, some votes are tied. Which label does the handout choose then?",
)
def votes_tied(rng, reference):
    """Tied votes"""
    return [election(rng, reference, labels, 6, ties=2) for labels in ([2, 5, 6], [-4, 1, 8, 9])]


@check("one_vs_one", run=vote)
def votes_edges(rng, reference):
    """Two classes, one new point, as many new points as examples, and a large cost"""
    cases = [([4, 9], 30), ([1, 2, 4], 1), ([0, 1, 2], 15), ([-1, 1], 8, 1000.0)]
    return [election(rng, reference, *case) for case in cases]


mistakes("one_vs_one", [
    ("positions", "labels[np.argmax(votes, axis=1)]", "np.argmax(votes, axis=1)", "These are positions in the list of labels, not the labels."),
    ("votes_reversed", ">= 0", "< 0", "Each vote seems to go to the loser. Which class of a pair is +1?"),
    ("ties_to_largest", "labels[np.argmax(votes,", "labels[::-1][np.argmax(votes[:, ::-1],", "Only tied votes go wrong. Which label should win them?"),
    ("no_intercept", " + b >=", " >=", "The scores seem to leave out the intercept."),
    ("support_overwritten", "|=", "=", "The predictions are right, but a later pair seems to erase the support vectors of an earlier one."),
    ("counts_crumbs", "1e-6 * cost", "0", "The predictions are right, but crumbs left by rounding count as support vectors."),
])  # fmt: skip


# assign_folds


def deal(code, n, k, seeds):
    """assign_folds(n, k, seed) for each seed in turn"""
    return [code.assign_folds(n, k, seed) for seed in seeds]


def fairly_dealt(got, expected, n, k, seeds):
    for seed, folds in zip(seeds, got):
        sizes = [int(np.sum(folds == fold)) for fold in range(k)]
        if sum(sizes) != n:
            return f"With seed {seed}, some fold numbers are not whole numbers from 0 to {k - 1}."
        if max(sizes) - min(sizes) > 1:
            return f"With seed {seed} the folds have sizes {sizes}, which differ by more than 1."
        if np.any(folds != got[seeds.index(seed)]):
            return f"Seed {seed} gave different folds when it was used again."
    if len(seeds) > 60:  # A fair shuffle fails this less than once in a billion times.
        together = np.mean([folds[:, None] == folds for folds in got], axis=0)
        for i, j in np.argwhere(np.triu((together == 0) | (together == 1), 1)):
            how = "always" if together[i, j] else "never"
            return (
                f"Over all these seeds, rows {i} and {j} {how} share a fold. That should be random."
            )


@check("assign_folds", public=True, run=deal, judge=fairly_dealt)
def folds_small(rng):
    """Eight rows in three folds, seven rows in two under many seeds, and the worked example"""
    example = dict(n=7, k=3, seeds=[0])
    return [dict(n=8, k=3, seeds=[0, 1, 0]), dict(n=7, k=2, seeds=list(range(64))), example]


@check("assign_folds", run=deal, judge=fairly_dealt)
def folds_sizes(rng):
    """Even and uneven folds, one row in each, and the same seed twice"""
    k, seed = int(rng.integers(4, 11)), int(rng.integers(1, 1000))
    return [
        dict(n=n, k=k, seeds=[seed, 0, seed, 0]) for n in (k, k + 1, 2 * k - 1, 5 * k, 9 * k + 2)
    ]


@check("assign_folds", run=deal, judge=fairly_dealt)
def folds_shuffled(rng):
    """Any two rows can share a fold, and none must"""
    return dict(n=9, k=2, seeds=rng.choice(10_000, 70, replace=False).tolist())


SHUFFLE = "np.random.default_rng(seed).permutation(n) % k"
mistakes("assign_folds", [
    ("dealt_in_order", SHUFFLE, "np.arange(n) % k", "The rows are dealt in turn, and the seed plays no part."),
    ("blocks", SHUFFLE, "np.arange(n) * k // n", "The folds are blocks of neighbouring rows. What if the file is sorted by class?"),
    ("independent_draws", "permutation(n) % k", "integers(k, size=n)", "Each row seems to draw its fold by itself, so nothing keeps the sizes even."),
    ("remainder_in_last", SHUFFLE, "np.minimum(np.random.default_rng(seed).permutation(n) // (n // k), k - 1)", "All the rows left over seem to go into one fold."),
    ("counts_from_one", "% k", "% k + 1", "The folds seem to be numbered from 1."),
])  # fmt: skip


# cross_validate and tune


def validate(code, K, y, folds, cost):
    """cross_validate(K, y, folds, cost, solve), with a stand-in for solve"""
    return code.cross_validate(K, y, folds, cost, stand_in)


def study(rng, reference, sizes, gammas, costs):
    """Folds of these sizes, with no held-out score near 0 and some errors for every model."""
    folds = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    while True:
        y = rng.permutation(np.where(np.arange(len(folds)) < 0.36 * len(folds), -1, 1))
        y *= rng.choice([-1, 1])
        X = rng.normal(size=(len(y), 2)) + 0.5 * y[:, None]
        kernels = {gamma: radial(X, X, gamma).round(3) for gamma in gammas}
        if all(len(set(y[folds != fold])) == 2 for fold in range(len(sizes))):
            up, down = (
                reference.tune(kernels, y, folds, costs, nudged(s))[2] for s in (2e-4, -2e-4)
            )
            if np.array_equal(up, down) and up.min() > 0:
                return list(kernels.values()), y, folds, up


def one_model(rng, reference, sizes):
    cost = round(float(rng.choice([rng.uniform(0.25, 0.4), rng.uniform(4, 9)])), 2)
    (K,), y, folds, _ = study(rng, reference, sizes, [0.7], [cost])
    return dict(K=K, y=y, folds=folds, cost=cost)


@check("cross_validate", public=True, trials=3, run=validate)
def validation_small(rng, reference):
    """Thirteen rows in three folds"""
    return one_model(rng, reference, [5, 4, 4])


def validate_on_a_line(code, K, y, folds, cost):
    """cross_validate(K, y, folds, cost, solve), with an exact solver for points on a line"""
    return code.cross_validate(K, y, folds, cost, nearest_pair)


@check("cross_validate", public=True, weight=0.25, run=validate_on_a_line)
def validation_example(rng):
    """The worked example"""
    x, y = np.array([-2.0, 2.0, 0.5, -3.0, 5.0]), np.array([-1, 1, 1, -1, 1])
    return dict(K=np.outer(x, x), y=y, folds=np.array([0, 0, 0, 1, 1]), cost=10.0)


@check("cross_validate", trials=8, weight=2, run=validate)
def validation_random(rng, reference):
    """Random data, costs and numbers of folds"""
    return one_model(rng, reference, rng.integers(7, 12, rng.integers(3, 6)))


@check("cross_validate", trials=2, run=validate)
def validation_edges(rng, reference):
    """Two equal folds, very unequal folds, and one row in each fold"""
    return [one_model(rng, reference, sizes) for sizes in ([9, 9], [2, 14, 1, 6], [1] * 12)]


mistakes("cross_validate", [
    ("accuracy", "!= y[held]", "== y[held]", "This is the fraction predicted rightly."),
    ("count", "errors / len(y)", "errors", "This is the number of errors, not a fraction of the rows."),
    ("mean_of_rates", "np.sum(", "np.mean(", "len(y)", "len(set(folds))", "This is the mean of the folds' rates, in which a row of a small fold counts for more."),
    ("trains_on_all", "folds != fold", "folds >= 0", "The held-out rows seem to be among those that the model trains on."),
    ("trains_on_one_fold", "folds == fold, folds != fold", "folds != fold, folds == fold", "The model seems to train on one fold and predict the others."),
    ("last_fold_only", "errors +=", "errors =", "Only the last fold's errors seem to count."),
    ("no_intercept", " + b", "", "The scores seem to leave out the intercept."),
])  # fmt: skip


def search(code, gammas, matrices, y, folds, costs):
    """tune(dict(zip(gammas, matrices)), y, folds, costs, solve), with a stand-in for solve"""
    return code.tune(dict(zip(gammas, matrices)), y, folds, costs, stand_in)


def a_lowest_entry(got, expected, gammas, costs, **others):
    errors = expected[2]
    if problem := compare(got[2], errors):
        return f"The table of errors is not right. {problem}"
    tied = [(costs[row], gammas[column]) for row, column in np.argwhere(errors == errors.min())]
    if all(compare(got[:2], choice) for choice in tied):
        return f"The table is right, but cost {got[0]:g} with gamma {got[1]:g} is not where it is lowest."


def grid(rng, reference, n_costs, n_gammas, size=6, tied=False):
    """Unsorted values, whose lowest error is in one place off the diagonal unless `tied`."""
    while True:
        costs, gammas = ([float(v) for v in rng.permutation(values)] for values in ([0.2, 1.5, 12, 90][:n_costs], [0.05, 0.4, 3, 9][:n_gammas]))  # fmt: skip
        if n_costs > 1 and (costs == sorted(costs) or gammas == sorted(gammas)):
            continue
        matrices, y, folds, errors = study(rng, reference, [size] * 3, gammas, costs)
        best = np.argwhere(errors == errors.min())
        if errors.size == 1 or (len(best) > 1 if tied else len(best) == 1 and np.ptp(best) > 0):
            return dict(gammas=gammas, matrices=matrices, y=y, folds=folds, costs=costs)


@check("tune", public=True, run=search, judge=a_lowest_entry)
def search_small(rng, reference):
    """Two costs and three gammas"""
    return grid(rng, reference, 2, 3, size=5)


@check("tune", weight=2, run=search, judge=a_lowest_entry)
def search_random(rng, reference):
    """Square and oblong grids, in no particular order"""
    return [grid(rng, reference, *shape, size=10) for shape in ((3, 3), (3, 2), (2, 4))]


@check("tune", run=search, judge=a_lowest_entry)
def search_edges(rng, reference):
    """A single combination, and a tie for the lowest error"""
    return [grid(rng, reference, 1, 1), grid(rng, reference, 3, 2, tied=True)]


mistakes("tune", [
    ("picks_worst", "argmin", "argmax", "The table is right, but this is its worst entry. It holds errors, not accuracies."),
    ("transposed", "[column], errors", "[column], errors.T", "The table has a row for each gamma. It should have a row for each cost."),
    ("positions", "costs[row], list(kernels)[column]", "row, column", "These are positions in the table. Return the cost and gamma that belong to them."),
    ("swapped", "costs[row], list(kernels)[column]", "list(kernels)[column], costs[row]", "Cost and gamma come back in the wrong order."),
])  # fmt: skip
