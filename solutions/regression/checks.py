from itertools import combinations

import numpy as np

from autograder import check, compare, mistake

ROOMY = dict(rtol=1e-3, atol=1e-3)
"""For linear systems, which magnify the rounding of single precision."""


def mistakes(id, *rows):
    """Each row is a name, pairs of old and new text, and a hint."""
    for name, *edits, hint in rows:
        mistake(id, name, replace=edits, hint=hint)


def points(rng, n, d):
    """Features whose spreads differ, so that rescaling them changes the answers."""
    return (rng.normal(0.3, 1, (n, d)) * np.linspace(1.2, 0.6, d)).round(2)


def targets(rng, n):
    return rng.uniform(-10, 40, n).round(2)


def apart(queries, X):
    return np.linalg.norm(queries[:, None] - X, axis=2)


def three_examples():
    return dict(X=np.array([[0.0], [1.0], [5.0]]), y=np.array([10.0, 20.0, 60.0]))


def only(trial, *names):
    return {name: trial[name] for name in names}


# split_rows


def with_each_seed(code, n, n_validation, n_test, seeds):
    """[split_rows(n, n_validation, n_test, seed) for seed in seeds]"""
    return [code.split_rows(n, n_validation, n_test, seed) for seed in seeds]


def fair_splits(got, expected, n, n_validation, n_test, seeds):
    dealt = {}
    for seed, parts in zip(seeds, got):
        if not np.array_equal(np.sort(np.concatenate(parts)), np.arange(n)):
            return f"With seed {seed}, the sets do not hold each of the rows 0 to {n - 1} once."
        sets = tuple(frozenset(part.tolist()) for part in parts)
        if dealt.setdefault(seed, sets) != sets:
            return f"Two calls with seed {seed} give different splits."
    if len(set(dealt.values())) < 0.8 * len(dealt):
        return "Different seeds give the same split."
    # A fair shuffle fails the checks that reach this line less than once in ten million times.
    if len(dealt) >= 70:
        for name, sets in zip(("training", "validation", "test"), zip(*dealt.values())):
            if len(frozenset().union(*sets)) < n:
                return f"Some rows never land in the {name} set, whatever the seed."


SPLITS = dict(run=with_each_seed, judge=fair_splits)


@check("split_rows", public=True, **SPLITS)
def split_small(rng):
    """Twenty rows with one seed twice and then another, and the worked example"""
    example = dict(n=6, n_validation=2, n_test=1, seeds=[0])
    return [dict(n=20, n_validation=6, n_test=4, seeds=[7, 7, 8]), example]


@check("split_rows", **SPLITS)
def split_sizes(rng):
    """Random sizes, and seeds that repeat"""
    sizes = rng.integers([60, 5, 15], [99, 14, 25], (2, 3)).tolist()
    seeds = [0, int(rng.integers(1, 10**6))] * 2
    return [dict(n=n, n_validation=v, n_test=t, seeds=seeds) for n, v, t in sizes]


@check("split_rows", **SPLITS)
def split_anywhere(rng):
    """Any row may land in any set"""
    return dict(n=12, n_validation=4, n_test=3, seeds=(rng.integers(999) + np.arange(70)).tolist())


@check("split_rows", **SPLITS)
def split_edges(rng):
    """Empty sets, and a single training row"""
    sizes = [(9, 3, 0), (9, 0, 4), (1, 0, 0), (8, 3, 4), (3, 1, 1)]
    seeds = [int(rng.integers(999))]
    return [dict(n=n, n_validation=v, n_test=t, seeds=seeds) for n, v, t in sizes]


mistakes(
    "split_rows",
    ("no_shuffle", "np.random.default_rng(seed).permutation", "np.arange", "The rows are cut in the order in which they came. What if the file is sorted?"),
    ("fixed_seed", "(seed)", "(42)", "The argument seed seems to have no effect."),
    ("unseeded", "default_rng(seed).", "", "The shuffle does not come from the seed, so nobody could repeat it."),
    ("with_replacement", "permutation(n)", "choice(n, n)", "Some rows are drawn twice and others never. Can a row be drawn again once it is dealt?"),
    ("overlap", "order[n_validation:held_out]", "order[:n_test]", "The validation and test sets share rows. Where does each one start?"),
    ("trains_on_all", "order[held_out:]", "order", "The training set still holds the rows that were held out."),
    ("minus_zero", "order[held_out:], order[:n_validation], order[n_validation:held_out]", "order[: n - held_out], order[n - held_out : n - n_test], order[-n_test:]", "An empty test set goes wrong. What does a slice that starts at -0 hold?"),
)  # fmt: skip


# rmse


@check("rmse", public=True)
def rmse_small(rng):
    """The worked example, and five predictions"""
    example = dict(y=np.array([20.0, 30.0]), predicted=np.array([19.0, 37.0]))
    return [example, dict(y=targets(rng, 5), predicted=targets(rng, 5))]


@check("rmse", trials=4, weight=2)
def rmse_random(rng):
    """Misses in both directions"""
    n = rng.integers(3, 40)
    return dict(y=targets(rng, n), predicted=targets(rng, n))


@check("rmse")
def rmse_edges(rng):
    """One prediction, no error, the same error everywhere, and a small error"""
    y = targets(rng, 6)
    pairs = [(y[:1], y[:1] + 3), (y, y), (y, y - 2.5), (y / 1000, y[::-1] / 1000)]
    return [dict(y=a, predicted=b) for a, b in pairs]


mistakes(
    "rmse",
    ("no_root", "np.sqrt", "", "This is in squared units. What does the R in RMSE stand for?"),
    ("sums", "np.mean", "np.sum", "This grows with the number of predictions. Should it?"),
    ("absolute", "np.sqrt(np.mean(", "np.mean(np.sqrt(", "This is the mean absolute error. Which comes first, the mean or the root?"),
    ("cancels", " ** 2))", ") ** 2)", "Misses in opposite directions cancel out. When are they squared?"),
    ("divides_late", "np.mean((y - predicted) ** 2))", "np.sum((y - predicted) ** 2)) / len(y)", "The division by n seems to be outside the root."),
    ("spread", "np.sqrt(np.mean((y - predicted) ** 2))", "np.std(y - predicted)", "This is the spread of the misses. What would it say if every prediction were 10 too high?"),
)  # fmt: skip


# distance_matrix


def two_sets(rng, m, n, d):
    """No two points so close that a root would magnify rounding."""
    while True:
        sets = dict(queries=points(rng, m, d), X=points(rng, n, d))
        if apart(**sets).min() > 0.2:
            return sets


@check("distance_matrix", public=True)
def distances_small(rng):
    """The worked example, and two queries against three examples"""
    example = dict(queries=np.ones((1, 2)), X=np.array([[4.0, 5.0], [1.0, -1.0]]))
    return [example, two_sets(rng, 2, 3, 4)]


@check("distance_matrix", weight=3)
def distances_shapes(rng):
    """Sets of different and equal sizes, one row, and one feature"""
    shapes = [(6, 11, 3), (9, 4, 5), (4, 4, 4), (1, 5, 2), (5, 1, 2), (3, 2, 1)]
    return [two_sets(rng, *shape) for shape in shapes]


@check(
    "distance_matrix",
    trials=3,
    atol=0.02,
    hint="In this check, each query equals an example. Rounding can upset a distance that should be 0.",
)
def distances_to_itself(rng):
    """Queries that coincide with examples"""
    X = points(rng, 30, 6)
    return dict(queries=X[::-1], X=X)


mistakes(
    "distance_matrix",
    ("squared", "np.sqrt", "", "These are squared distances."),
    ("transposed", "queries[:, None] - X", "X[:, None] - queries", "Rows and columns are swapped. Each query should have a row."),
    ("manhattan", "np.sqrt(np.sum(", "(np.sum(np.abs", " ** 2", "", "This adds up the gaps along each axis. We want the straight line."),
    ("sums_then_squares", " ** 2, axis=2)", ", axis=2) ** 2", "The differences seem to be added up before they are squared."),
    ("averages", "np.sum", "np.mean", "The squared differences seem to be averaged over the features."),
)  # fmt: skip


# knn_regress and knn_weights


def neighbourhood(rng, m, n, d, k):
    """Queries with no near tie for the last place. If it has none, the first is an example."""
    while True:
        X = points(rng, n, d)
        pool = np.vstack([X[-1:], points(rng, 6 * m, d)])
        ranked = np.sort(apart(pool, X))
        clear = pool if k == n else pool[ranked[:, k] - ranked[:, k - 1] > 0.02]
        if len(clear) >= m:
            return dict(X=X, y=targets(rng, n), queries=clear[:m], k=k)


def tied(rng, k):
    """A shuffled grid with a repeated point. The first query has a tie for every k up to 4."""
    X = np.array([[a, b] for a in (-1.0, 0.0, 1.0) for b in (-1.0, 0.0, 1.0)] + [[1.0, 1.0]])
    queries = np.array([[0.5, 0.5], [0.0, 0.0], [-0.5, 0.0], [1.0, 1.0], [-0.5, -0.5]])
    return dict(X=rng.permutation(X), y=targets(rng, len(X)), queries=queries, k=k)


def possible_means(reference, X, y, queries, k):
    means = []
    for row in apart(queries, X):
        edge = np.sort(row)[k - 1]
        sure, rivals = y[row < edge], y[row == edge]
        choices = combinations(rivals, k - len(sure))
        means.append(np.array([(sure.sum() + sum(choice)) / k for choice in choices]))
    return means


def one_of_the_means(got, means, k, **inputs):
    for i, (value, allowed) in enumerate(zip(got, means)):
        if all(compare(value, mean) for mean in allowed):
            return f"Query {i} gets {value:g}, which no choice of exactly {k} nearest gives."


def distances_of(reference, X, queries, k):
    return apart(queries, X)


def equal_shares(got, distances, k, **inputs):
    for i, (row, far) in enumerate(zip(got, distances)):
        chosen = row > 0.5 / k
        if chosen.sum() != k or compare(row, chosen / k):
            return f"Row {i} should hold 1/{k} in exactly {k} places, and 0 in the others."
        if np.any(far[~chosen] < far[chosen].max()):
            return f"Row {i} passes over an example that is nearer than one that it uses."


def declare_knn_checks(id, names, ties):
    @check(id, public=True, weight=2)
    def knn_small(rng):
        """The worked example, and four queries among seven examples"""
        example = dict(three_examples(), queries=np.array([[4.0], [0.0]]), k=2)
        return [only(case, *names) for case in (example, neighbourhood(rng, 4, 7, 2, 3))]

    @check(id, public=True, **ties)
    def knn_tie(rng):
        """A tie for the last place"""
        return only(tied(rng, 3), *names)

    @check(id, weight=2)
    def knn_random(rng):
        """Random data and numbers of neighbours"""
        sizes = [(12, 25, 3, 4), (9, 30, 4, 7), (14, 11, 2, 2)]
        return [only(neighbourhood(rng, *size), *names) for size in sizes]

    @check(id)
    def knn_edges(rng):
        """One neighbour, all of them, one query, one example, one feature, and square data"""
        sizes = [(5, 8, 2, 1), (3, 6, 2, 6), (1, 7, 3, 3), (3, 1, 2, 1), (4, 9, 1, 3), (5, 5, 5, 2)]
        return [only(neighbourhood(rng, *size), *names) for size in sizes]

    @check(id, **ties)
    def knn_ties(rng):
        """Tied and repeated examples"""
        return [only(tied(rng, k), *names) for k in (1, 2, 4)]


declare_knn_checks(
    "knn_regress", ("X", "y", "queries", "k"), dict(judge=one_of_the_means, expect=possible_means)
)
declare_knn_checks(
    "knn_weights", ("X", "queries", "k"), dict(judge=equal_shares, expect=distances_of)
)

FARTHEST = "These seem to be the farthest examples. Which way does the sort run?"
ALL_TIED = "Every example that ties for the last place seems to be used. How many should be?"

mistakes(
    "knn_regress",
    ("farthest", "argsort(", "argsort(-", FARTHEST),
    ("skips_nearest", ":k]", "1 : k + 1]", "The very nearest example seems to be skipped. It counts, even at distance 0."),
    ("one_too_many", ":k]", ": k + 1]", "This seems to use one neighbour too many."),
    ("sums", "np.mean", "np.sum", "The neighbours' targets are added up. What should a prediction be if they all equal 20?"),
    ("median", "np.mean", "np.median", "This is the median of the neighbours' targets."),
    ("row_numbers", "y[nearest]", "nearest", "This averages the neighbours' row numbers. Where do their targets come in?"),
    ("manhattan", "distance_matrix(queries, X)", "np.abs(queries[:, None] - X).sum(2)", "The neighbours seem to be ranked by another distance than that of question 3."),
)  # fmt: skip


@mistake("knn_regress", hint=ALL_TIED)
def all_tied(reference, X, y, queries, k):
    distances = reference.distance_matrix(queries, X)
    inside = distances <= np.sort(distances)[:, [k - 1]]
    return inside @ y / inside.sum(axis=1)


mistakes(
    "knn_weights",
    ("farthest", "argsort(distance", "argsort(-distance", FARTHEST),
    ("not_shared", " / k", " * 1.0", "The right examples are chosen, but what should each row sum to?"),
    ("divides_by_n", "/ k", "/ len(X)", "The weight seems to be shared among all n examples, although only k get any."),
    ("order_as_rank", "np.argsort(order)", "order", "argsort says which example is in each place. You seem to read it as the place of each example."),
    ("transposed", "< k)", "< k).T", "Rows and columns are swapped. Each query should have a row."),
    ("all_tied", "(np.argsort(order) < k)", "((D := distance_matrix(queries, X)) <= np.sort(D)[:, [k - 1]])", ALL_TIED),
)  # fmt: skip


# least_squares and least_squares_weights


def plane(rng, n, d):
    """Noisy targets far from zero, on features that pin the plane down well."""
    while True:
        X = points(rng, n, d)
        if np.linalg.cond(np.c_[X, np.ones(n)]) < 5:
            y = X @ rng.uniform(-4, 4, d) + rng.choice([-12, 15]) + rng.normal(0, 2, n)
            return dict(X=X, y=y.round(2))


def best_fit(got, expected, X, y):
    if compare(X @ got[0] + got[1], X @ expected[0] + expected[1], 1e-3, 1e-2):
        return "Another w and b have a lower training error than these."


@check("least_squares", public=True, weight=2, **ROOMY)
def fit_small(rng):
    """The worked example, and six examples with two features"""
    return [dict(X=np.arange(3.0)[:, None], y=np.array([1.0, 5.0, 3.0])), plane(rng, 6, 2)]


@check("least_squares", public=True, judge=best_fit)
def fit_repeated(rng):
    """A feature that repeats another"""
    return dict(X=np.array([[0.0, 0.0], [1, 1], [1, 1], [2, 2]]), y=targets(rng, 4))


@check("least_squares", trials=4, weight=2, **ROOMY)
def fit_random(rng):
    """Noisy targets far from zero"""
    return plane(rng, rng.integers(12, 40), rng.integers(2, 6))


@check("least_squares", **ROOMY)
def fit_edges(rng):
    """One feature, just enough examples, constant targets, and features in small units"""
    flat, small = plane(rng, 7, 2), plane(rng, 9, 1)
    flat["y"][:], small["X"] = 6.5, (small["X"] - small["X"].mean()) / 50
    return [plane(rng, 8, 1), plane(rng, 3, 2), flat, small]


@check("least_squares", judge=best_fit)
def fit_singular(rng):
    """Repeated and constant features, and too few examples"""
    # Fixed whole numbers, so that luck cannot decide whether a solver sees the lost rank.
    a, b = np.array([[-2.0, -1, 0, 0, 1, 2, 1, -1], [1, 0, -1, 2, 0, 1, -2, -1]])
    tables = [np.c_[a, b, a], np.c_[a, 0 * a], np.c_[0 * a + 1, b], np.array([[1.0, 2.0]])]
    return [dict(X=X, y=targets(rng, len(X))) for X in tables]


LSTSQ = "np.linalg.lstsq(A, y, rcond=None)[0]"

mistakes(
    "least_squares",
    ("no_intercept", "np.ones", "np.zeros", "This fit is forced through the origin. What lets it move up and down?"),
    ("intercept_first", "[X, np.ones(len(X))]", "[np.ones(len(X)), X]", "The right numbers are in the wrong places. Which entry belongs to the column of ones?"),
    ("intercept_is_mean", "theta[-1]", "np.mean(y)", "w is right, but b is the mean target. That holds only if the features have mean 0."),
    ("needs_inverse", LSTSQ, "np.linalg.solve(A.T @ A, A.T @ y)", "This works only when the normal equations have a single solution."),
    ("ridge", LSTSQ, "np.linalg.solve(A.T @ A + np.eye(A.shape[1]), A.T @ y)", "The coefficients are shrunk towards 0, as by a penalty. This question has none."),
    ("intercept_in_w", "theta[:-1]", "theta", "w has one entry too many. Is the intercept still in it?"),
)  # fmt: skip


def design(rng, m, n, d):
    return dict(X=plane(rng, n, d)["X"], queries=points(rng, m, d))


@check("least_squares_weights", public=True, **ROOMY)
def weights_small(rng):
    """The worked example, and three queries among five examples"""
    example = dict(X=np.arange(3.0)[:, None], queries=np.array([[1.0], [3.0]]))
    return [example, design(rng, 3, 5, 2)]


@check("least_squares_weights", trials=3, weight=2, **ROOMY)
def weights_random(rng):
    """Random examples and queries"""
    return design(rng, rng.integers(5, 9), rng.integers(10, 20), rng.integers(2, 5))


@check("least_squares_weights", **ROOMY)
def weights_edges(rng):
    """One query, as many queries as examples, just enough examples, and distant queries"""
    distant = design(rng, 3, 8, 1)
    distant["queries"] += 10
    return [distant, *(design(rng, *size) for size in ((1, 6, 2), (6, 6, 2), (4, 3, 2)))]


SOLVED = "Q @ np.linalg.solve(A.T @ A, A.T)"

mistakes(
    "least_squares_weights",
    ("no_intercept", SOLVED, "queries @ np.linalg.pinv(X)", "These rows do not sum to 1. Does your model have an intercept?"),
    ("ignores_queries", "Q @", "A @", "These are the weights for predicting at the training examples. Where do the queries come in?"),
    ("transposed", SOLVED, f"({SOLVED}).T", "Rows and columns are swapped. Each query should have a row."),
    ("ones_elsewhere", "[queries, np.ones(len(queries))]", "[np.ones(len(queries)), queries]", "A and Q seem to have their columns of ones in different places."),
    ("no_negatives", SOLVED, f"({SOLVED}).clip(0)", "The negative weights have been removed, but least squares needs them."),
    ("no_inverse", SOLVED, "Q @ A.T", "These are plain dot products. What has to be undone to get theta from the normal equations?"),
)  # fmt: skip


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


# spline_curvatures and spline_interpolate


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


# choose_setting


def by_bins(X, y, queries, width):
    """A small model: the sum of the targets in the query's bin, over one more than their number."""
    bins = np.floor(np.asarray(X)[:, 0] / width)
    same = np.floor(np.asarray(queries)[:, :1] / width) == bins
    return (same * np.asarray(y)).sum(1) / (1 + same.sum(1))


def tuning_bins(code, settings, X, y, X_val, y_val):
    """choose_setting(regress, settings, X, y, X_val, y_val), where regress pools bins of that width"""
    return code.choose_setting(by_bins, settings, X, y, X_val, y_val)


def a_best_setting(got, expected, settings, **inputs):
    for name, yours, right in zip(("training", "validation"), got[1:], expected[1:]):
        if compare(yours, right):
            return f"The {name} errors should be {np.round(right, 4).tolist()}."
    best = [s for s, error in zip(settings, expected[2]) if error == expected[2].min()]
    if all(compare(got[0], setting) for setting in best):
        return (
            f"The errors are right, but {got[0]:g} is not a setting that does best on validation."
        )


def wave(rng, n):
    """Multiples of 1/64 that lie on no bin's edge, so that rounding moves none of them."""
    X = (2 * rng.integers(0, 192, (n, 2)) + 1) / 64
    return X, (3 * np.sin(X[:, 0]) + rng.normal(0, 1.2, n)).round(2)


def contest(rng, reference, n, m, place, scale=1):
    """A clear winner, moved to `place`, that is not the one with the lowest training error."""
    while True:
        (X, y), (X_val, y_val) = wave(rng, n), wave(rng, m)
        data = dict(X=X, y=scale * y, X_val=X_val, y_val=scale * y_val)
        settings = rng.permutation([0.0625, 0.25, 0.75, 1.5, 8.0]).tolist()
        best, training, validation = reference.choose_setting(by_bins, settings, **data)
        lowest, second = np.sort(validation)[:2]
        if second > 1.02 * lowest and best != settings[np.argmin(training)]:
            settings.remove(best)
            settings.insert(place, best)
            return dict(settings=settings, **data)


TUNING = dict(run=tuning_bins, judge=a_best_setting)


@check("choose_setting", public=True, **TUNING)
def choose_small(rng, reference):
    """Five settings"""
    return contest(rng, reference, 12, 5, 2)


def tuning_k(code, settings, X, y, X_val, y_val):
    """choose_setting(knn_regress, settings, X, y, X_val, y_val)"""
    return code.choose_setting(code.knn_regress, settings, X, y, X_val, y_val)


@check("choose_setting", public=True, weight=0.25, run=tuning_k)
def choose_example(rng):
    """The worked example"""
    validation = dict(X_val=np.array([[4.0]]), y_val=np.array([45.0]))
    return dict(settings=[1, 2, 3], **three_examples(), **validation)


@check("choose_setting", weight=2, **TUNING)
def choose_random(rng, reference):
    """The best setting first, last and in between"""
    return [contest(rng, reference, 30, rng.integers(8, 20), place) for place in (0, 4, 1)]


@check("choose_setting", **TUNING)
def choose_edges(rng, reference):
    """One setting, tied settings, sets of equal size, and large errors"""
    equal = contest(rng, reference, 14, 14, 3, scale=10**5)
    small = contest(rng, reference, 16, 1, 1)
    return [equal, dict(small, settings=[0.75]), dict(small, settings=[9.5, 7.0, 12.0])]


mistakes(
    "choose_setting",
    ("by_training", "argmin(validation)", "argmin(training)", "This is the setting that fits the training set best. Which set should choose?"),
    ("highest_error", "argmin", "argmax", "This is the setting with the highest validation error."),
    ("position", "settings[np.argmin(validation)]", "np.argmin(validation)", "This is the best setting's position in the list, not the setting."),
    ("learns_from_validation", "regress(X, y, X_val", "regress(X_val, y_val, X_val", "The model that you validate has learnt from the validation set, so it has seen the answers."),
    ("learns_from_both", "regress(X, y, X_val", "regress(np.r_[X, X_val], np.r_[y, y_val], X_val", "The model seems to learn from both sets. Is the validation set still unseen?"),
    ("errors_swapped", "], training, validation", "], validation, training", "The two lists of errors are in the wrong order."),
    ("squared_errors", "], training, validation", "], training**2, validation**2", "These errors are in squared units."),
    ("sorts_settings", "    training = ", "    settings = sorted(settings)\n    training = ", "The errors should follow the settings in the order in which they were given."),
)  # fmt: skip
