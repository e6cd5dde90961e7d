"""Impurities, information gain and the best split."""

import numpy as np

from autograder import check

from .shared import IMPURITIES, grid, mistakes, some_labels, with_counts

for id in ("gini", "entropy"):

    @check(id, public=True)
    def impurity_small(rng):
        """The worked example, two uneven classes, and a pure group"""
        return [dict(y=np.array(y)) for y in ([3, 3, 7, 10], [1, 0, 1, 1, 1], [2, 2, 2])]

    @check(id, trials=4, weight=2)
    def impurity_random(rng):
        """Several classes of different sizes"""
        y = with_counts(rng, rng.choice(range(1, 15), rng.integers(3, 7), replace=False))
        return dict(y=y - y.min())

    @check(id)
    def impurity_edges(rng):
        """Negative labels, one example, one class, no two alike, and a rare class"""
        return [dict(y=with_counts(rng, c)) for c in ([1], [6], [4, 4], [1] * 9, [150, 1])]


COUNTS = "This uses the number of examples in each class. The formula uses their shares."
PER_CLASS = "The counts seem to be divided by the number of classes. Do your shares add up to 1?"
TWO_ONLY = "This is right for two classes, but there may be more."
CLASS_COUNTS = "np.unique(y, return_counts=True)[1]"

mistakes("gini", [
    ("counts", " / len(y)", "", COUNTS),
    ("divides_by_classes", "len(y)", "len(set(y))", PER_CLASS),
    ("purity", "(1 - shares)", "shares", "This is the chance that two labels agree. What should a pure group score?"),
    ("two_classes", "np.sum(shares * (1 - shares))", "2 * shares[0] * (1 - shares[0])", TWO_ONLY),
    ("averages", "np.sum", "np.mean", "The classes' terms seem to be averaged. What does the formula do with them?"),
    ("labels_as_positions", CLASS_COUNTS, "np.bincount(y)", "Labels seem to be used as positions in an array. They may be negative."),
])  # fmt: skip
mistakes("entropy", [
    ("counts", " / len(y)", "", COUNTS),
    ("natural_log", "log2", "log", "Every value is about 0.69 of what it should be. Which base measures in bits?"),
    ("no_minus", "-np.sum", "np.sum", "The size is right but the sign is not. What sign has the log of a share?"),
    ("unweighted", "shares * ", "", "Every class seems to count the same. What multiplies each logarithm?"),
    ("absent_classes", CLASS_COUNTS, "np.bincount(y)", "Labels that do not occur seem to get a share too. What is 0 times log 0 in NumPy?"),
])  # fmt: skip


def gain_of(code, y, goes_left, impurity):
    """information_gain(y, goes_left, impurity); the error rate is 1 - the largest class's share"""
    return code.information_gain(y, goes_left, IMPURITIES[impurity])


def a_split(rng, n, n_left):
    goes_left = rng.permutation(n) < n_left
    y = (rng.normal(0, 0.7, n) + 1.5 * goes_left).round(1)
    return dict(y=y, goes_left=goes_left, impurity="variance")


@check("information_gain", public=True, run=gain_of)
def gain_small(rng):
    """Uneven splits, under two impurities"""
    labels = dict(y=np.array([3, 7, 3, 7, 10, 7]), goes_left=np.array([1, 0, 1, 0, 0, 0]) == 1)
    return [labels | dict(impurity="error rate"), a_split(rng, 5, 3)]


def gini_gain(code, y, goes_left):
    """information_gain(y, goes_left, gini)"""
    return code.information_gain(y, goes_left, code.gini)


@check("information_gain", public=True, weight=0.25, run=gini_gain)
def gain_example(rng):
    """The worked example"""
    return dict(y=np.array([3, 3, 7, 10]), goes_left=np.array([True, False, False, False]))


@check("information_gain", trials=4, weight=2, run=gain_of)
def gain_random(rng):
    """Random uneven splits"""
    return a_split(rng, rng.integers(13, 30), rng.choice([3, 5, 11]))


@check("information_gain", run=gain_of)
def gain_edges(rng):
    """One example on a side, a perfect split, a useless one, and a pure parent"""
    y, half = np.tile(some_labels(rng, 3), 2), np.arange(6) < 3
    cases = [(y, y == y[0]), (y, half), (np.full(6, y[0]), half)]
    labelled = [dict(y=y, goes_left=left, impurity="error rate") for y, left in cases]
    return [a_split(rng, 2, 1), a_split(rng, 7, 1), a_split(rng, 7, 6), *labelled]


mistakes("information_gain", [
    ("plain_average", "np.count_nonzero(goes_left) / len(y)", "0.5", "The two sides seem to count equally, whatever their sizes."),
    ("unweighted", "share * imp", "imp", "(1 - share) * ", "", "The sides' impurities seem to be subtracted in full. What weight does each get?"),
    ("swapped_weights", "nonzero(goes_left)", "nonzero(~goes_left)", "Each side seems to get the other side's weight."),
    ("reversed", "impurity(y) - remaining", "remaining - impurity(y)", "The sign is wrong. A useful split has a positive gain."),
    ("no_parent", "impurity(y) - remaining", "remaining", "This is the impurity that remains. The gain is how much was removed."),
    ("ignores_impurity", "    share =", "    impurity = entropy\n    share =", "This always uses entropy, not the impurity that was passed in."),
])  # fmt: skip


def split_of(code, X, y, impurity):
    """best_split(X, y, impurity); the error rate is 1 - the largest class's share"""
    return code.best_split(X, y, IMPURITIES[impurity])


def candidates(reference, X, y, impurity):
    """A row (feature, threshold, gain) for each candidate."""
    rows = []
    for j in range(X.shape[1]):
        levels = sorted(set(X[:, j]))
        for t in np.add(levels[1:], levels[:-1]) / 2:
            rows.append((j, t, reference.information_gain(y, X[:, j] < t, IMPURITIES[impurity])))
    return np.array(rows)


def gains_most(got, table, **inputs):
    feature, threshold = got
    same = (table[:, 0] == feature) & np.isclose(table[:, 1], threshold, rtol=1e-5, atol=1e-5)
    if not same.any():
        return (
            f"{threshold} is not midway between neighbouring distinct values of column {feature}."
        )
    gain, most = table[same, 2].max(), table[:, 2].max()
    if gain < most - 1e-4:
        return f"This split gains {gain:.4g}, but another gains {most:.4g}."


BY_GAIN = dict(run=split_of, judge=gains_most, expect=candidates)


def planted(rng, n, d, feature, n_left):
    """Distinct values in one column, whose split at n_left is far the best."""
    X, rank = grid(rng, n, d, reach=5), rng.permutation(n)
    X[:, feature] = (np.cumsum(rng.integers(1, 4, n))[rank] - n) / 4
    y = (rng.uniform(-0.3, 0.3, n) + 3 * (rank < n_left)).round(1)
    return dict(X=X, y=y, impurity="variance")


def exclusive_or(rng):
    X = rng.permutation([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    y = some_labels(rng, 2)[(X[:, 0] != X[:, 1]).astype(int)]
    return dict(X=X + grid(rng, 2), y=y, impurity="error rate")


@check("best_split", public=True, weight=2, **BY_GAIN)
def split_small(rng):
    """The worked example, and six examples with three features"""
    X = np.array([[0.0, 4.0], [0.0, 1.0], [0.0, 2.0], [0.0, 2.0]])
    return [dict(X=X, y=np.array([7, 3, 3, 3]), impurity="error rate"), planted(rng, 6, 3, 1, 2)]


@check(
    "best_split",
    public=True,
    hint="In this check, every split gains 0. What does the handout ask for then?",
    **BY_GAIN,
)
def split_exclusive_or(rng):
    """Exclusive-or"""
    return exclusive_or(rng)


@check("best_split", weight=3, **BY_GAIN)
def split_random(rng):
    """Repeated values, labels and real targets, and splits that are nearly as good"""
    targets = [("variance", grid(rng, n)) for n in (9, 12, 14, 17)]
    targets += [("error rate", with_counts(rng, counts)) for counts in ([5, 4, 3], [3, 4, 4, 2])]
    cases = [dict(X=grid(rng, len(y), 3, reach=4), y=y, impurity=name) for name, y in targets]
    # Entropy and Gini cut off the two equal targets; the variance cuts off the distant one.
    X, y = np.sort(rng.choice(20, 5, replace=False))[:, None] / 2, np.array([0, 0, 1, 2, 9.0])
    return [*cases, dict(X=X, y=y, impurity="variance")]


@check("best_split", weight=2, **BY_GAIN)
def split_positions(rng):
    """The first and last gap and feature, two examples, and more features than examples"""
    shapes = [(9, 2, 0, 1), (9, 2, 1, 8), (8, 1, 0, 7), (8, 1, 0, 1), (10, 4, 3, 5), (2, 3, 1, 1)]
    return [planted(rng, *shape) for shape in shapes]


@check("best_split", **BY_GAIN)
def split_ties(rng):
    """Ties, no gain anywhere, and equal values with different labels"""
    twins, pure = planted(rng, 7, 3, 0, 3), planted(rng, 5, 2, 0, 2)
    twins["X"][:, 2], pure["y"][:] = -twins["X"][:, 0], 1.5
    X, y = np.array([[1.0], [1], [1], [1], [2], [2]]) + grid(rng, 1), np.array([4, 4, 9, 9, 9, 9])
    return [twins, pure, exclusive_or(rng), dict(X=X, y=y, impurity="variance")]


@check(
    "best_split",
    run=split_of,
    hint="In this check, there is no candidate split. What does the handout ask for then?",
)
def split_impossible(rng):
    """Identical rows, and a single row"""
    rows = [np.tile(grid(rng, 3), (n, 1)) for n in (4, 1)]
    return [dict(X=X, y=np.arange(len(X)), impurity="variance") for X in rows]


mistakes("best_split", [
    ("worst", "-np.inf", "np.inf", "gain > best", "gain < best", "This is the split with the smallest gain."),
    ("needs_a_gain", "-np.inf", "0", "A split that gains 0 seems to be refused. What does your best gain start at?"),
    ("data_values", "(values[:-1] + values[1:]) / 2", "values[:-1]", "The sides are right, but the threshold sits on a training value. Where should it be?"),
    ("repeated_values", "np.unique", "np.sort", "Some thresholds lie between two equal values, where there is no gap."),
    ("unsorted", "np.unique(column)", "column", "The midpoints seem to be between consecutive rows. Which values are neighbours?"),
    ("first_feature", "    return best", "        if best:\n            return best", "The search seems to end after one feature. Look at where you return."),
    ("best_of_last_feature", "        values =", "        best_gain = -np.inf\n        values =", "The last feature always wins. Is the best gain forgotten between features?"),
    ("ignores_impurity", "threshold, impurity)", "threshold, gini)", "This always uses Gini, not the impurity that was passed in."),
])  # fmt: skip
