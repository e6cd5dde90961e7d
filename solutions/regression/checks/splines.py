"""Cubic splines."""

import numpy as np

from autograder import check

from .shared import ROOMY, mistakes


def knots(rng, n):
    """Uneven gaps, long and short by turns."""
    gaps = rng.uniform(0.5, 0.8, n) + (np.arange(n) + rng.integers(2)) % 2
    return dict(x=(np.cumsum(gaps) - 3).round(2), y=rng.uniform(-5, 5, n).round(2))


def three_knots():
    return dict(x=np.array([0.0, 1.0, 3.0]), y=np.array([0.0, 2.0, 0.0]))


@check("spline_curvatures", public=True, **ROOMY)
def curvatures_small(rng):
    """The worked example, and five uneven knots"""
    return [three_knots(), knots(rng, 5)]


@check("spline_curvatures", trials=3, weight=2, **ROOMY)
def curvatures_random(rng):
    """Many uneven knots"""
    return knots(rng, rng.integers(6, 16))


@check("spline_curvatures", **ROOMY)
def curvatures_edges(rng):
    """Two knots, three, four, even gaps, and a straight line"""
    even, line = dict(knots(rng, 6), x=np.arange(6) / 2), knots(rng, 5)
    return [*(knots(rng, n) for n in (2, 3, 4)), even, dict(line, y=1 - line["x"] / 2)]


mistakes(
    "spline_curvatures",
    ("even_gaps", "np.diff(x)", "np.full(len(x) - 1, x[1] - x[0])", "Every gap seems to be taken as equal to the first."),
    ("rises_as_slopes", " / gaps", "", "The right-hand side seems to use differences of y. What turns a rise into a slope?"),
    ("gaps_swapped", "[i - 1, i, i + 1]", "[i + 1, i, i - 1]", "Each neighbour's curvature is multiplied by the gap on the other side."),
    ("halved", "6 *", "3 *", "These are half the second derivatives. Some books solve for those; look at the right-hand side."),
    ("no_two", "2 * ", "", "Look at the factor on the diagonal of your system."),
    ("inner_only", "solve(system, right)", "solve(system, right)[1:-1]", "These are the inner knots alone. The two ends have curvatures too."),
    ("one_at_a_time", "np.linalg.solve(system, right)", "right / np.diag(system)", "Each equation seems to be solved alone, but it also holds its neighbours' curvatures."),
)  # fmt: skip


def curve(reference, spline, queries):
    return dict(spline, curvatures=reference.spline_curvatures(**spline), queries=queries)


def between(rng, reference, n, m):
    spline = knots(rng, n)
    piece = rng.permutation(np.arange(m) % (n - 1))
    queries = spline["x"][piece] + rng.uniform(0.1, 0.9, m) * np.diff(spline["x"])[piece]
    return curve(reference, spline, queries.round(2))


@check("spline_interpolate", public=True, **ROOMY)
def values_small(rng, reference):
    """The worked example, its two ends, and five uneven knots"""
    spline = dict(three_knots(), curvatures=np.array([0.0, -3.0, 0.0]))
    examples = [dict(spline, queries=np.array(queries)) for queries in ([2.0, 1.0], [0.0, 3.0])]
    return [*examples, between(rng, reference, 5, 6)]


@check("spline_interpolate", trials=3, weight=2, **ROOMY)
def values_random(rng, reference):
    """Queries in every piece, in any order"""
    return between(rng, reference, rng.integers(5, 10), 15)


@check("spline_interpolate", **ROOMY)
def values_edges(rng, reference):
    """Queries on the knots, two knots, and one query"""
    spline = knots(rng, 6)
    on_knots = curve(reference, spline, rng.permutation(spline["x"]))
    return [on_knots, between(rng, reference, 2, 3), between(rng, reference, 4, 1)]


mistakes(
    "spline_interpolate",
    ("straight_lines", " + gap**2 / 6 * bend", "", "These are straight lines between the knots. Where do the curvatures come in?"),
    ("gap_not_squared", "gap**2", "gap", "The bend is right only where the gap is 1. Look at the factor in front of it."),
    ("curvatures_swapped", "(a**3 - a) * curvatures[i] + (t**3 - t)", "(t**3 - t) * curvatures[i] + (a**3 - a)", "In the bend, each curvature seems to have the other one's factor."),
    ("t_not_scaled", " / gap\n", "\n", "t should run from 0 to 1 along a piece, however long the piece is."),
    ("last_knot", "x[1:], queries", "x[1:], queries, 'right'", "A query on the last knot looks for a piece that starts there."),
    ("sorts_queries", "    i = ", "    queries = np.sort(queries)\n    i = ", "The values are right, but not in the order of the queries."),
)  # fmt: skip
