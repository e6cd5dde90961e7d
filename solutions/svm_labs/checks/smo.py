"""Support vectors, the optimality conditions and SMO."""

from pathlib import Path

import numpy as np

from autograder import check, compare

from .shared import away_from_one, mistakes, radial, signs

DATA = Path(__file__).parents[1] / "data"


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
