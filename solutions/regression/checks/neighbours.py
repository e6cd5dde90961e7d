"""Distances and kNN regression."""

from itertools import combinations

import numpy as np

from autograder import check, compare, mistake

from .shared import mistakes, points, targets, three_examples


def apart(queries, X):
    return np.linalg.norm(queries[:, None] - X, axis=2)


def only(trial, *names):
    return {name: trial[name] for name in names}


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
