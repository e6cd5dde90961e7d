"""The three kernels, and kernel regression."""

import numpy as np

from autograder import check

from .shared import mistakes, points, targets, three_examples

# The three kernels


def reaches(rng, m, n):
    """Distances spread evenly from 0 to three bandwidths, and clear of the box's edge."""
    h = round(float(rng.choice([rng.uniform(0.3, 0.7), rng.uniform(1.4, 1.8)])), 2)
    u = (rng.permutation(m * n) + rng.uniform(0.1, 0.9, m * n)) * 3 / (m * n)
    u[np.abs(u - 1) < 0.01] = 0.95
    return dict(distances=(h * u).reshape(m, n).round(3), h=h)


EXAMPLE_DISTANCES = {
    "gaussian_kernel": [0.0, 2.0, 4.0],
    "box_kernel": [0.0, 2.0, 4.0],
    "cubic_spline_kernel": [0.0, 1.0, 3.0, 5.0],
}


def declare_kernel_checks(id):
    @check(id, public=True)
    def kernel_small(rng):
        """Whole distances at bandwidth 2, two rows of others, and the worked example"""
        example = dict(distances=np.array([EXAMPLE_DISTANCES[id]]), h=2.0)
        return [dict(distances=np.arange(6.0)[None], h=2.0), reaches(rng, 2, 3), example]

    @check(id, trials=3, weight=2)
    def kernel_random(rng):
        """Random distances and bandwidths"""
        return reaches(rng, *rng.permutation([4, 9]))

    @check(id)
    def kernel_edges(rng):
        """Zero, exactly one and two bandwidths, far away, one entry, and a square"""
        u = rng.permutation([0, 0.5, 1 - 2**-10, 1, 1 + 2**-10, 2, 2.5, 4, 300])[:, None]
        exact = [dict(distances=h * u, h=h) for h in (0.25, 3.0, 64.0)]
        return [*exact, reaches(rng, 1, 1), reaches(rng, 3, 3)]


for id in EXAMPLE_DISTANCES:
    declare_kernel_checks(id)


mistakes(
    "gaussian_kernel",
    ("no_two", "2 * h", "h", "This bell is too narrow. Look at the denominator."),
    ("h_not_squared", "h**2", "h", "The bandwidth seems not to be squared."),
    ("distance_not_squared", "distances**2", "distances", "The distances seem not to be squared. They arrive as plain distances."),
    ("brackets", "(2 * h**2)", "2 * h**2", "A larger h makes this bell narrower. What does a / b * c divide by?"),
    ("density", "np.exp", "1 / (h * np.sqrt(2 * np.pi)) * np.exp", "This is the normal density. What should our kernel give at distance 0?"),
)  # fmt: skip
mistakes(
    "box_kernel",
    ("open_edge", "<=", "<", "Only a distance of exactly h goes wrong."),
    ("h_as_width", "<= h", "<= h / 2", "This box reaches half as far as it should. Is h its width or its radius?"),
    ("ignores_h", "<= h", "<= 1", "The argument h seems to have no effect."),
    ("inside_out", "<=", ">", "The far examples get the weight, and the near ones none."),
    ("density", "1.0", "0.5 / h", "The box is scaled to have area 1. Ours has a fixed height."),
)  # fmt: skip
mistakes(
    "cubic_spline_kernel",
    ("no_cut_off", "np.maximum(2 - u, 0)", "(2 - u)", "Far examples get negative weights. How many cases does the formula have?"),
    ("ignores_h", " / h", "", "The argument h seems to have no effect."),
    ("cases_by_distance", "u < 1", "distances < 1", "The case seems to be chosen by the distance itself. What is compared with 1?"),
    ("stops_at_h", "np.maximum(2 - u, 0)", "(2 - u) * (u <= 1)", "The outer piece is missing. How far does this kernel reach?"),
    ("no_sixth", " / 6", "", "The two pieces do not meet at u = 1. Look at the factor on the outer one."),
    ("gap_at_one", "np.maximum(2 - u, 0)", "(np.maximum(2 - u, 0) * (u > 1))", "A distance of exactly h falls between your cases."),
)  # fmt: skip


# kernel_regress


def with_a_dome(code, X, y, queries, h, height):
    """kernel_regress(X, y, queries, kernel, h), where K(r) = height * max(0, 1 - (r / h)^2)"""

    def kernel(distances, h):
        return height * np.maximum(0, 1 - np.square(np.asarray(distances) / h))

    return code.kernel_regress(X, y, queries, kernel, h)


def windows(rng, m, n, d, empty=0, height=1.0):
    """m queries well within reach of some example, one of them on it, and some out of reach."""
    X, h = points(rng, n, d), round(float(rng.uniform(1.3, 1.9)), 2)
    near = X[rng.integers(n, size=m)] + rng.uniform(-0.5, 0.5, (m, d)) * np.arange(m)[:, None] / m
    far = X.max(axis=0) + h + rng.uniform(0.5, 3, (empty, d))
    queries = rng.permutation(np.vstack([near, far]).round(2))
    return dict(X=X, y=targets(rng, n), queries=queries, h=h, height=height)


@check("kernel_regress", public=True, weight=2, run=with_a_dome)
def smooth_small(rng):
    """Three queries among six examples"""
    return windows(rng, 3, 6, 2)


@check("kernel_regress", public=True, run=with_a_dome)
def smooth_empty(rng):
    """One query with an empty window"""
    return dict(three_examples(), queries=np.array([[0.25], [9.0]]), h=2.0, height=1.0)


def with_a_box(code, X, y, queries, h):
    """kernel_regress(X, y, queries, box_kernel, h)"""
    return code.kernel_regress(X, y, queries, code.box_kernel, h)


@check("kernel_regress", public=True, weight=0.5, run=with_a_box)
def smooth_example(rng):
    """The worked example"""
    return dict(three_examples(), queries=np.array([[0.5], [9.0]]), h=2.0)


@check("kernel_regress", trials=3, weight=2, run=with_a_dome)
def smooth_random(rng):
    """Random data and bandwidths"""
    return windows(rng, rng.integers(5, 9), rng.integers(10, 25), rng.integers(2, 5), height=0.75)


@check("kernel_regress", run=with_a_dome)
def smooth_edges(rng):
    """One query, one example, one feature, and square data"""
    return [windows(rng, *size) for size in ((1, 6, 2), (3, 1, 2), (4, 7, 1), (4, 4, 4))]


@check("kernel_regress", run=with_a_dome)
def smooth_some_empty(rng):
    """Some windows empty, and all of them"""
    return [windows(rng, 4, 9, 2, empty=3), windows(rng, 0, 5, 1, empty=2)]


@check(
    "kernel_regress",
    weight=0.5,
    run=with_a_dome,
    hint="In this check, the kernel's values are tiny but not 0. Does their size change your result?",
)
def smooth_tiny(rng):
    """Kernel values that are tiny but not zero"""
    return windows(rng, 5, 10, 2, height=1e-20)


AVERAGE = "K @ y / np.sum(K, axis=1)"
FALLBACK = "K, np.ones(len(y)))"

mistakes(
    "kernel_regress",
    ("not_normalised", AVERAGE, "K @ y", "The weights do not sum to 1. What should come out if every target is 20?"),
    ("divides_by_n", "np.sum(K, axis=1)", "len(y)", "The weighted sum is divided by the number of examples. Do they all count equally?"),
    ("over_queries", AVERAGE, "K / np.sum(K, axis=0).clip(1e-30) @ y", "The weights seem to be normalised over the queries. Should one query affect another?"),
    ("squared_distances", "X), h", "X) ** 2, h", "The kernel seems to be given squared distances."),
    ("empty_is_nan", FALLBACK, "K, 0)", "An empty window leads to 0 / 0. What should such a query get?"),
    ("empty_is_zero", FALLBACK, "K, 0)", AVERAGE, f"np.nan_to_num({AVERAGE})", "A query with an empty window gets 0. What should it get?"),
    ("adds_epsilon", "    return K", "    K = K + 1e-12\n    return K", "Tiny kernel values seem to be swamped by a constant, or taken for an empty window."),
)  # fmt: skip
