"""Margins and slack."""

import numpy as np

from autograder import check

from .shared import away_from_one, mistakes, signs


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
