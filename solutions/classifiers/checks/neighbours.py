"""Nearest neighbours and their vote."""

import numpy as np

from autograder import check

from .shared import among_winners, labelled, mistakes

# nearest_neighbours and knn_classify. Coordinates are tenths, so a tie is exact or not close.


def places(X, queries, k):
    """For each query and example: -1 if it must be a neighbour, 0 if it may be, 1 if it is not."""
    squared = ((queries[:, None] - X) ** 2).sum(2).round(5)
    return np.sign(squared - np.sort(squared)[:, [k - 1]])


def neighbour_places(reference, X, queries, k):
    return places(X, queries, k)


def are_nearest(got, places, X, queries, k):
    for i, (rows, place) in enumerate(zip(got.tolist(), places)):
        if not all(row in range(len(X)) for row in rows):
            return f"For query {i}, these are not all row numbers of X, from 0 to {len(X) - 1}."
        if len(set(rows)) < k:
            return f"For query {i}, the same row appears twice."
        taken = np.isin(np.arange(len(X)), rows)
        worst, best = np.where(taken, place, -2).argmax(), np.where(taken, 2, place).argmin()
        if place[best] < place[worst] and not taken[best]:
            return f"For query {i} you chose row {worst} but left out row {best}, which is nearer."


def possible_winners(reference, X, y, queries, k):
    """For each query, the labels that win or tie under some choice among equidistant examples."""
    labels, winners = np.unique(y), []
    for place in places(X, queries, k):
        sure, tied = ((y[place == p] == labels[:, None]).sum(1) for p in (-1, 0))
        best = sure + np.minimum(tied, k - sure.sum())
        # A label can win if k seats can be filled without anyone passing its best count.
        can = [most >= sure.max() and np.minimum(sure + tied, most).sum() >= k for most in best]
        winners.append(labels[can].tolist())
    return winners


def cloud(rng, n, m, d, k):
    X, queries = ((rng.normal(size=(rows, d)) * np.linspace(1, 4, d)).round(1) for rows in (n, m))
    return dict(X=X, queries=queries, k=k)


def lattice(rng, k):
    return dict(X=rng.integers(0, 4, (20, 2)) * 1.0, queries=rng.integers(0, 7, (15, 2)) / 2, k=k)


def own_points(rng):
    """The examples as queries, where an expanded squared distance rounds to below zero."""
    for _ in range(100):  # on some processors it never does
        X = cloud(rng, 12, 1, 5, 1)["X"]
        if np.diag((X**2).sum(1)[:, None] + (X**2).sum(1) - 2 * X @ X.copy().T).min() < 0:
            break
    return dict(X=X, queries=X.copy(), k=1)


def nearest_example():
    X = np.array([[3.0, 4.0], [1.0, 0.0], [0.0, -2.0]])
    return [dict(X=X, queries=np.zeros((1, 2)), k=2)]


def vote_examples():
    X, y = np.array([[0.0], [2.0], [3.0], [9.0]]), np.array([7, -1, -1, 7])
    return [dict(X=X, y=y, queries=np.array([[0.5]]), k=k) for k in (1, 3)]


def declare_neighbour_checks(id, complete, examples, **judging):
    @check(id, public=True, **judging)
    def few_points(rng):
        """Nine points in the plane, and the worked example"""
        return [complete(rng, cloud(rng, 9, 6, 2, k)) for k in (1, 3, 4)] + examples()

    @check(id, weight=2, **judging)
    def many_points(rng):
        """Features on different scales, and several values of k"""
        cases = [cloud(rng, 36, 30, d, k) for d, k in ((3, 1), (2, 3), (5, 6), (4, 9))]
        # On some processors NumPy partitions a short row by sorting it, which hides a wrong pivot.
        return [complete(rng, case) for case in (*cases, cloud(rng, 600, 3, 2, 7))]

    @check(id, **judging)
    def equal_distances(rng):
        """Ties, repeated examples, and queries that equal examples"""
        return [complete(rng, case) for case in (lattice(rng, 2), lattice(rng, 5), own_points(rng))]

    @check(id, **judging)
    def smallest_shapes(rng):
        """One example, one query, one feature, square data, and k = n"""
        shapes = [(1, 3, 2, 1), (7, 1, 3, 3), (8, 4, 1, 3), (5, 5, 5, 2), (7, 2, 3, 7)]
        return [complete(rng, cloud(rng, *shape)) for shape in shapes]


def with_labels(rng, case):
    y = np.resize(labelled(rng, [3, 3, 3]), len(case["X"]))
    return dict(X=case["X"], y=y, queries=case["queries"], k=case["k"])


declare_neighbour_checks(
    "nearest_neighbours",
    lambda rng, case: case,
    nearest_example,
    judge=are_nearest,
    expect=neighbour_places,
)
declare_neighbour_checks(
    "knn_classify", with_labels, vote_examples, judge=among_winners, expect=possible_winners
)

mistakes("nearest_neighbours", [
    ("farthest", "argsort(squared", "argsort(-squared", "These are the farthest examples. Which end of the sorted order do you keep?"),
    ("skips_nearest", "[:, :k]", "[:, 1 : k + 1]", "The nearest example is always left out. Is a query one of the rows of X?"),
    ("one_short", ":k]", ": k - 1]", "Each query gets one neighbour too few. Where does a slice stop?"),
    ("distances", 'np.argsort(squared, kind="stable")', "np.sort(np.sqrt(squared))", "These are the distances. The question asks which rows they belong to."),
    ("manhattan", "(queries[:, None] - X) ** 2", "abs(queries[:, None] - X)", "This ranks by the sum of absolute differences, which is another distance."),
    ("sums_then_squares", " ** 2, axis=2)", ", axis=2) ** 2", "The differences seem to be added up before they are squared, so they can cancel."),
    ("rescales", "- X) ** 2", "- X) ** 2 / (X.var(0) + 1e-12)", "The features seem to be standardised. Whether to do that is the caller's choice."),
    ("negative_root", "np.sum((queries[:, None] - X) ** 2, axis=2)", "np.sqrt((queries**2).sum(1)[:, None] + (X**2).sum(1) - 2 * queries @ X.T)", "An example equal to the query gets lost. Rounding can leave an expanded square just below 0; what is its root?"),
])  # fmt: skip

mistakes("knn_classify", [
    ("averages", "labels[np.argmax(votes)]", "y[rows].mean()", "This averages the labels. They are names: halfway between 3 and 7 is no class."),
    ("median", "labels[np.argmax(votes)]", "np.median(y[rows])", "This is the median label, which need not be the commonest once there are three classes."),
    ("vote_count", "labels[np.argmax(votes)]", "votes.max()", "This is how many votes the winner got. Who was the winner?"),
    ("position", "labels[np.argmax(votes)]", "np.argmax(votes)", "This is the winner's position among the counts. Which label does it stand for?"),
    ("votes_on_rows", "y[rows]", "rows", "The neighbours seem to vote for their row numbers. Where does y come in?"),
    ("ignores_k", "X, queries, k):\n        l", "X, queries, 1):\n        l", "Only the nearest neighbour seems to vote, whatever k is."),
    ("needs_non_negative", "labels[np.argmax(votes)]", "np.bincount(y[rows]).argmax()", "This way of counting uses labels as positions. Labels may be negative."),
])  # fmt: skip
