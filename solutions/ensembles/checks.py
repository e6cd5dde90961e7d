import numpy as np

from autograder import check, compare, mistake, question

question("decision_tree", name="grow_tree")
question("random_forest", name="RandomForest")
question("absolute_loss", name="AbsoluteLoss")
question("log_loss", name="LogLoss")
question("gradient_boosting", name="GradientBoosting")


def mistakes(id, table):
    """Each row is a name, then pairs of old and new text, then the hint."""
    for name, *edits, hint in table:
        mistake(id, name, replace=tuple(edits), hint=hint)


def grid(rng, *shape, reach=12):
    """Quarters: exact in single precision, and often equal to each other or to a threshold."""
    return rng.integers(-reach, reach + 1, shape) / 4


def some_labels(rng, k):
    """k class labels with gaps, one of them negative."""
    return rng.permutation([-rng.integers(1, 9), *rng.choice(range(2, 40, 3), k - 1, False)])


def with_counts(rng, counts):
    return rng.permutation(np.repeat(some_labels(rng, len(counts)), counts))


def a_seed(rng):
    return int(rng.integers(10**6))


# gini and entropy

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


# information_gain and best_split. The stand-in impurities are not the ones that students write.


def variance(y):
    y = np.ravel(y).tolist()
    offsets, n = [value - y[0] for value in y], max(len(y), 1)
    return np.float64(sum(v * v for v in offsets) / n - (sum(offsets) / n) ** 2)


def error_rate(y):
    y = np.ravel(y).tolist()
    return np.float64(1 - max(map(y.count, set(y))) / len(y) if y else 0)


IMPURITIES = {"variance": variance, "error rate": error_rate}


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


# grow_tree, predict_tree and feature_importance. A stand-in chooses the splits, so nothing ties.


def middle_cut(X, y):
    """The middle value of a column that varies. The targets decide which column."""
    levels = [sorted(set(column)) for column in np.asarray(X).T.tolist()]
    usable = [j for j, found in enumerate(levels) if len(found) > 1]
    if not usable:
        return None
    j = usable[int(sum(y)) % len(usable)]
    return j, levels[j][len(levels[j]) // 2 - 1]


def known_keys(node):
    if not isinstance(node, dict):
        return node
    keys = ("value", "feature", "threshold", "left", "right")
    return {key: known_keys(node[key]) for key in keys if key in node}


def grown(code, X, y, leaf_value, max_depth):
    """grow_tree(X, y, find_split, leaf_value, max_depth); find_split cuts at a middle value"""
    return known_keys(code.grow_tree(X, y, middle_cut, getattr(np, leaf_value), max_depth))


def growth(X, y, leaf_value, max_depth):
    return dict(X=np.array(X, float), y=np.array(y), leaf_value=leaf_value, max_depth=max_depth)


@check("decision_tree", public=True, run=grown)
def tree_small(rng):
    """A stump, and a tree of depth 2"""
    X = [[4, 1], [1, 6], [3, 2], [6, 5], [2, 3], [5, 4]]
    return [growth(X, [1.0, 2.0, 4.0, 7.0, 3.0, 9.5], "mean", depth) for depth in (1, 2)]


@check("decision_tree", public=True, run=grown)
def tree_stops_early(rng):
    """One side is pure, and the other cannot be split"""
    return growth([[1], [2], [3], [4], [4]], [3, 3, 7, 7, 10], "max", 4)


def cut_at_three(code, X, y, max_depth):
    """grow_tree(X, y, lambda X, y: (0, 3.0), lambda y: int(y[0]), max_depth)"""
    return known_keys(code.grow_tree(X, y, lambda X, y: (0, 3.0), lambda y: int(y[0]), max_depth))


@check("decision_tree", public=True, weight=0.25, run=cut_at_three)
def tree_example(rng):
    """The worked example"""
    return dict(X=np.array([[1.0], [2.0], [4.0]]), y=np.array([3, 3, 7]), max_depth=5)


@check("decision_tree", weight=3, run=grown)
def tree_random(rng):
    """Labels and real targets, at several depths"""
    real = [growth(grid(rng, 22, 3), grid(rng, 22), "mean", depth) for depth in (1, 2, 3)]
    return [*real, growth(grid(rng, 15, 4), with_counts(rng, [7, 5, 3]), "max", 2)]


@check("decision_tree", run=grown)
def tree_to_the_end(rng):
    """One feature asked about again and again, until the leaves are pure"""
    order = rng.permutation(12)
    y = some_labels(rng, 3)[[0, 0, 0, 1, 2, 1, 1, 1, 1, 0, 0, 2]]
    return growth(order[:, None] - 5, y[order], "max", 9)


@check("decision_tree", run=grown)
def tree_single_leaves(rng):
    """Depth 0, one example, equal targets, and identical rows with different targets"""
    X, y = grid(rng, 5, 2), rng.permutation(5) ** 2 / 4
    cases = [(X, y, 0), (X[:1], y[:1], 3), (X, np.full(5, y[0]), 3), (X[[0] * 5], y, 3)]
    return [growth(X, y, "mean", depth) for X, y, depth in cases]


@check(
    "decision_tree",
    run=grown,
    hint="In this check, the targets differ only a little. When does the handout make a node a leaf?",
)
def tree_close_targets(rng):
    """Targets that are close together, but not equal"""
    # Powers of two, so that single precision keeps the targets apart too.
    X, steps = rng.permutation(4)[:, None] + grid(rng, 1), rng.permutation(4)
    return [growth(X, y, "max", 3) for y in (4096 + steps / 256, steps * 2.0**-45)]


mistakes("decision_tree", [
    ("nearly_equal_is_pure", "len(np.unique(y)) > 1", "not np.allclose(y, y[0])", "Nodes whose targets are close, but not equal, seem to become leaves."),
    ("too_deep", "max_depth > 0", "max_depth >= 0", "The tree is one level too deep. What should max_depth=0 give?"),
    ("too_shallow", "max_depth > 0", "max_depth > 1", "The tree is one level too shallow. What should max_depth=1 give?"),
    ("depth_never_falls", "max_depth - 1", "max_depth", "The tree grows past max_depth. What limit do the subtrees get?"),
    ("splits_pure_nodes", " and len(np.unique(y)) > 1", "", "Nodes whose targets are all equal are still being split."),
    ("equal_goes_right", "<= threshold", "< threshold", "Examples that equal the threshold seem to go the wrong way."),
    ("sides_swapped", "<= threshold", "> threshold", "Left and right are swapped. Which way do small values go?"),
    ("first_target", "leaf_value(y)", "y[0]", "A leaf seems to take its first target, and not to ask leaf_value."),
    ("always_the_mean", "leaf_value(y)", "np.mean(y)", "Leaves always hold the mean, whatever leaf_value is."),
    ("assumes_a_split", "find_split(X, y) if", "(*find_split(X, y),) if", "find_split may have no split to offer. What does it return then?"),
])  # fmt: skip


def stump(feature, threshold, left, right):
    sides = [side if isinstance(side, dict) else {"value": side} for side in (left, right)]
    return dict(feature=feature, threshold=threshold, left=sides[0], right=sides[1])


@check("predict_tree", public=True)
def predict_small(rng):
    """Two questions with rows on both thresholds, and the worked example"""
    X = np.array([[5.0, 0.0], [3.0, 9.0], [-1.0, 2.0], [4.0, 1.5], [4.0, 2.0]])
    example = dict(tree=stump(0, 3.0, 3, 7), X=X[:3, :1])
    return [dict(tree=stump(0, 3.0, 2.5, stump(1, 1.5, -1.0, 7.25)), X=X), example]


@check("predict_tree", weight=2)
def predict_random(rng, reference):
    """Deep and lopsided trees, with labels and with real values"""
    cases = []
    for y in (with_counts(rng, [9, 6, 5]), grid(rng, 20), grid(rng, 20)):
        X = grid(rng, 20, 3)
        tree = reference.grow_tree(X, y, middle_cut, lambda y: y[0].item(), 5)
        cases.append(dict(tree=tree, X=np.vstack([grid(rng, 9, 3), X])))
    return cases


@check("predict_tree")
def predict_edges(rng):
    """A single leaf, a single row, zeros, and rows just beside a threshold"""
    value = rng.integers(1, 9) + 0.5
    tree = stump(1, 0.0, 0, stump(0, value, value, -value))
    X = np.array([[9.0, 0.0], [value, 0.001], [value + 0.001, 1.0], [0.0, -0.001]])
    return [dict(tree={"value": value}, X=X), dict(tree=tree, X=X), dict(tree=tree, X=X[2:3])]


mistakes("predict_tree", [
    ("equal_goes_right", "<=", "<", "Only rows that equal a threshold go wrong. Which way should they go?"),
    ("sides_swapped", "<=", ">", "Left and right are swapped. Which way do small values go?"),
    ("whole_numbers", "np.array(predictions)", "np.array(predictions, int)", "Fractions are cut off. What type is the array that holds the predictions?"),
    ("never_restarts", "    for x in X:\n        node = tree", "    node = tree\n    for x in X:", "Every row gets the first row's prediction. Where does the second row start?"),
    ("first_column", 'x[node["feature"]]', "x[0]", "Every question seems to look at column 0."),
])  # fmt: skip


def importance_of(code, tree, X, y, impurity):
    """feature_importance(tree, X, y, impurity); the error rate is 1 - the largest class's share"""
    return code.feature_importance(tree, X, y, IMPURITIES[impurity])


def credited(reference, X, y, depth, impurity="variance"):
    tree = reference.grow_tree(X, y, middle_cut, lambda y: float(np.mean(y)), depth)
    return dict(tree=tree, X=X, y=y, impurity=impurity)


@check("feature_importance", public=True, run=importance_of)
def importance_small(rng):
    """A stump, then a tree that asks about one feature twice"""
    X = np.array([[0.0, 5, 1], [1, 5, 2], [0, 5, 3], [1, 5, 4], [1, 5, 5]])
    trees = stump(2, 2.0, 1.5, 6.0), stump(2, 2.0, stump(0, 0.5, 1.0, 2.0), stump(2, 4.5, 4.5, 9.0))
    return [dict(tree=t, X=X, y=np.array([1.0, 2, 4, 5, 9]), impurity="variance") for t in trees]


def entropy_importance(code, tree, X, y):
    """feature_importance(tree, X, y, entropy)"""
    return code.feature_importance(tree, X, y, code.entropy)


@check("feature_importance", public=True, weight=0.25, run=entropy_importance)
def importance_example(rng):
    """The worked example"""
    X = np.array([[0.0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]])
    return dict(tree=stump(2, 0.5, 3, stump(0, 0.5, 7, 10)), X=X, y=np.array([3, 3, 7, 10]))


@check("feature_importance", weight=2, run=importance_of)
def importance_random(rng, reference):
    """Deep trees that reuse features, under two impurities"""
    real = [credited(reference, grid(rng, 19, d), grid(rng, 19, reach=6), 4) for d in (2, 3, 4)]
    y = with_counts(rng, [6, 5, 4])
    return [*real, credited(reference, grid(rng, 15, 3), y, 5, "error rate")]


@check("feature_importance", run=importance_of)
def importance_edges(rng, reference):
    """A single leaf, a single feature, and features that are never used"""
    X, y = np.c_[np.ones(9), rng.permutation(9), np.ones((9, 2))], grid(rng, 9, reach=6)
    return [credited(reference, *case) for case in ((X, y, 0), (X[:, 1:2], y, 3), (X, y, 2))]


mistakes("feature_importance", [
    ("unweighted", "np.mean(rows) * ", "", "Deep questions count as much as the root. How many examples reach them?"),
    ("halves", "np.mean(rows)", "0.5", "Each level seems to count half as much as the one above. The sides may differ in size."),
    ("counts_questions", "information_gain(y, left, impurity)", "1", "The questions seem to be credited whether or not they gain anything."),
    ("root_only", "importance +=", "_ =", "Only the root gets any credit. What becomes of the subtrees' results?"),
    ("equal_goes_right", "<=", "<", "Examples that equal a threshold seem to go the wrong way."),
])  # fmt: skip


@mistake("feature_importance", hint="These add up to 1. Libraries rescale them so; we do not.")
def rescaled(reference, *arguments):
    importance = reference.feature_importance(*arguments)
    return importance / (importance.sum() or 1)


@mistake(
    "feature_importance", hint="These are n times too large. Is the weight a count or a share?"
)
def weighted_by_counts(reference, tree, X, y, impurity):
    return len(y) * reference.feature_importance(tree, X, y, impurity)


# bootstrap, random_split and the forest. Any random stream is right, so judges look at properties,
# within bounds that a right answer crosses less than once in a million runs.

UNSEEDED = "The same seed gave another result. Does all the randomness come from rng?"


def unfair(samples, n):
    """Why these rows of row numbers are not bootstrap samples, if they are not."""
    repeats = len(samples)
    if not np.isin(samples, np.arange(n)).all():
        return f"Row numbers must be whole numbers from 0 to {n - 1}."
    if n > 1 and repeats > 4 and np.all(np.sort(samples) == np.sort(samples[0])):
        kind = "every row once" if len(set(samples[0])) == n else "the same rows"
        return f"Every sample holds {kind}. Each should be a new draw, with replacement."
    share, usual = np.mean([len(set(s)) for s in samples.tolist()]) / n, 1 - (1 - 1 / n) ** n
    if abs(share - usual) > 2.2 / np.sqrt(n * repeats):
        return f"A sample holds {share:.0%} of the distinct rows on average, not about {usual:.0%}."
    counts = np.bincount(samples.astype(int).ravel(), minlength=n)
    odd = (counts == 0) | (abs(counts - repeats) > 7 * np.sqrt(repeats * (1 - 1 / n)))
    if repeats >= 30 and odd.any():
        return f"Row {odd.argmax()} was drawn {counts[odd][0]} times, not about {repeats}."


def drawn(code, n, repeats, seed):
    """bootstrap(n, rng), `repeats` times with one rng; then once more from the same seed"""
    rng = np.random.default_rng(seed)
    samples = [np.array(code.bootstrap(n, rng)) for _ in range(repeats)]
    again = code.bootstrap(n, np.random.default_rng(seed))
    return {"samples": samples, "again": again, "integers": samples[0].dtype.kind in "iu"}


def fair_draws(got, expected, n, **inputs):
    if not got["integers"]:
        return "Row numbers must have an integer type, or they cannot index an array."
    if np.any(got["again"] != got["samples"][0]):
        return UNSEEDED
    return unfair(np.array(got["samples"]), n)


@check("bootstrap", public=True, run=drawn, judge=fair_draws)
def bootstrap_small(rng):
    """Thirty samples of six rows"""
    return dict(n=6, repeats=30, seed=a_seed(rng))


def size_and_share(code, n, seed):
    """rows = bootstrap(n, rng); len(rows), round(len(set(rows)) / n, 1)"""
    rows = code.bootstrap(n, np.random.default_rng(seed))
    return len(rows), round(len(np.unique(rows)) / n, 1)


@check("bootstrap", public=True, weight=0.25, run=size_and_share)
def bootstrap_example(rng):
    """The worked example"""
    return dict(n=10000, seed=0)


@check("bootstrap", run=drawn, judge=fair_draws)
def bootstrap_large(rng):
    """Large samples hold about 63% of the rows"""
    return dict(n=int(rng.integers(100, 200)), repeats=30, seed=a_seed(rng))


@check("bootstrap", run=drawn, judge=fair_draws)
def bootstrap_tiny(rng):
    """One row, and three rows that are equally likely"""
    return [dict(n=n, repeats=repeats, seed=a_seed(rng)) for n, repeats in ((1, 2), (3, 300))]


mistakes("bootstrap", [
    ("no_replacement", "rng.integers(n, size=n)", "rng.permutation(n)", "This only shuffles the rows. Can a row be drawn twice?"),
    ("misses_last_row", "(n, size", "(n - 1, size", "The last row is never drawn. Is the upper limit included or not?"),
    ("one_too_far", "(n, size", "(n + 1, size", "The number n is sometimes drawn, but there is no such row."),
    ("own_seed", "rng.integers", "np.random.default_rng(0).integers", "Every call gives the same sample. Is a new generator made each time?"),
    ("global_generator", "rng.integers", "np.random.randint", "This draws from NumPy's global generator, so the seed of rng has no effect."),
])  # fmt: skip


def spied_splits(code, X, y, repeats, seed):
    """random_split(X, y, find_split, rng), `repeats` times with one rng, then from the same seed;
    find_split picks the column with the largest first entry, and counts the columns `shown`"""
    shown = np.zeros((repeats + 8, X.shape[1]), np.int8)
    splits = []

    def find_split(part, targets):
        part = np.asarray(part)
        columns = part.T.tolist()
        counts = [columns.count(known) for known in X.T.tolist()]
        shown[len(splits)] = np.maximum(shown[len(splits)], counts)
        return int(part[0].argmax()), float(part[0].max() + np.mean(targets))

    for count in (repeats, 8):
        rng = np.random.default_rng(seed)
        for _ in range(count):
            splits.append(code.random_split(X.copy(), y.copy(), find_split, rng))
    return {"shown": shown, "splits": splits}


def fair_columns(got, expected, X, y, repeats, seed):
    shown, splits = got["shown"], np.array(got["splits"], float)
    m = expected["shown"][0].sum()
    if np.any(shown.sum(1) != m):
        count = shown.sum(1)[shown.sum(1) != m][0]
        return f"find_split was shown {count} whole columns of the {X.shape[1]}, not {m}."
    if not np.isin(shown, (0, 1)).all():
        return "find_split was shown the same column twice."
    if np.any(shown[:8] != shown[repeats:]):
        return UNSEEDED
    if not shown.any(0).all():
        return f"In {repeats} calls, column {shown.any(0).argmin()} was never drawn."
    if m > 1 and repeats >= 200 and not np.all(shown.T.astype(float) @ shown):
        return "Some pairs of columns are never drawn together."
    chosen = np.where(shown, X[0], -np.inf).argmax(1)
    if np.any(splits[:, 0] != chosen):
        at = np.argmax(splits[:, 0] != chosen)
        return f"find_split chose column {chosen[at]} of X, but you return {splits[at, 0]:g}."
    if compare(splits[:, 1], X[0, chosen] + y.mean()):
        return "The threshold is not the one that find_split gives for these columns and y."


def lottery(rng, d, repeats):
    X = np.vstack([rng.permutation(d) + 1, grid(rng, 3, d)])
    return dict(X=X, y=np.array([3, 7, 3, 10]), repeats=repeats, seed=a_seed(rng))


def nothing_to_split(code, X, y):
    """random_split(X, y, find_split, rng), where find_split returns None"""
    return code.random_split(X, y, lambda X, y: None, np.random.default_rng(0))


@check("random_split", public=True, run=spied_splits, judge=fair_columns)
def columns_small(rng):
    """Two columns of seven"""
    return lottery(rng, 7, 50)


def is_a_midpoint(code, X, y):
    """Whether random_split(X, y, find_split, rng) gives a column and the middle of its values"""
    rng = np.random.default_rng(0)
    feature, threshold = code.random_split(X, y, lambda X, y: (0, np.mean(X, axis=0)[0]), rng)
    return (feature, threshold) in enumerate(X.mean(axis=0))


@check("random_split", public=True, weight=0.25, run=is_a_midpoint)
def columns_example(rng):
    """The worked example"""
    return dict(X=np.array([[0.0, 10.0, 20.0], [2.0, 12.0, 22.0]]), y=np.array([3, 7]))


@check("random_split", weight=2, run=spied_splits, judge=fair_columns)
def columns_random(rng):
    """Every set of columns can be drawn"""
    return [lottery(rng, 5, 200), lottery(rng, int(rng.integers(13, 16)), 85)]


@check("random_split", run=spied_splits, judge=fair_columns)
def columns_edges(rng):
    """One feature, three features, and a perfect square"""
    return [lottery(rng, d, repeats) for d, repeats in ((1, 8), (3, 50), (9, 55))]


@check("random_split", run=nothing_to_split)
def columns_useless(rng):
    """The drawn columns cannot be split"""
    return dict(X=np.tile(grid(rng, 5), (3, 1)), y=some_labels(rng, 3))


mistakes("random_split", [
    ("local_number", "columns[split[0]]", "split[0]", "The feature is numbered among the drawn columns. Which column of X is that?"),
    ("with_replacement", "replace=False", "replace=True", "A column is sometimes drawn twice, so the split sees too few."),
    ("rounds_up", "int(np.sqrt(d))", "int(np.ceil(np.sqrt(d)))", "One column too many is drawn. Which way is the square root rounded?"),
    ("first_columns", "rng.choice(d, int(np.sqrt(d)), replace=False)", "np.arange(int(np.sqrt(d)))", "Every split sees the first few columns. They should be drawn at random."),
    ("global_generator", "rng.choice", "np.random.choice", "This draws from NumPy's global generator, so the seed of rng has no effect."),
    ("assumes_a_split", "split is None", "False", "find_split may have no split to offer. What does it return then?"),
])  # fmt: skip


def spy_trees(seen, votes=None):
    """Trees that note their data in `seen`. The k-th to be fitted answers with votes[k]."""

    class Spy:
        def fit(self, X, y):
            self.number = len(seen)
            seen.append((np.array(X), np.array(y)))
            return self

        def predict(self, X):
            if votes is None:
                return np.full(len(X), seen[self.number][1][0])
            return votes[self.number % len(votes), np.asarray(X)[:, 0].astype(int)]

    return Spy


def training_sets(code, X, y, n_trees, seed):
    """RandomForest(make_tree, n_trees, rng).fit(X, y), with trees that note their X and y;
    then again from the same seed. `trees_` numbers its trees in the order of their fitting"""
    seen, again = [], []
    for log in (again, seen):
        forest = code.RandomForest(spy_trees(log), n_trees, np.random.default_rng(seed))
        forest.fit(X.copy(), y.copy())
    kept = sorted(tree.number for tree in forest.trees_)
    first = [part[1] for part in again[:1]]
    return {"X": [s[0] for s in seen], "y": [s[1] for s in seen], "trees_": kept, "again": first}


def fair_training(got, expected, X, y, n_trees, seed):
    same = np.all(np.array(got["X"])[:, :, None] == X, axis=3)
    if not same.any(2).all():
        return "A tree was given a row that is not a row of X."
    if np.any(np.array(got["y"]) != y[same.argmax(2)]):
        return "A tree was given rows with the labels of other rows."
    if got["trees_"] != list(range(n_trees)):
        return "trees_ should hold each fitted tree once. Is every tree a new object?"
    if np.any(got["again"][0] != got["y"][0]):
        return UNSEEDED
    return unfair(same.argmax(2), len(y))


def numbered(n, d=2):
    return np.arange(n)[:, None] + np.arange(d) / 4


def elected(code, y, votes):
    """RandomForest.fit(X, y), then predict, where tree k predicts votes[k, i] for row i"""
    forest = code.RandomForest(spy_trees([], votes), len(votes), np.random.default_rng(0))
    forest.fit(numbered(len(y)) % votes.shape[1], y)
    return forest.predict(numbered(votes.shape[1]))


def elected_after_refit(code, y, votes):
    """One RandomForest fitted to other labels, then to y, while another is fitted in between"""
    stale, X = np.full_like(votes, 99), numbered(len(y)) % votes.shape[1]
    make_tree, rng = spy_trees([], np.vstack([stale, votes, stale])), np.random.default_rng(0)
    forest, other = (code.RandomForest(make_tree, len(votes), rng) for _ in range(2))
    forest.fit(X.copy(), np.full_like(y, 99))
    forest.predict(X.copy())
    forest.fit(X.copy(), y)
    other.fit(X, np.full_like(y, 99))
    return forest.predict(numbered(votes.shape[1]))


def forest_returns(code, X, y):
    """forest = RandomForest(make_tree, 2, rng); forest.fit(X, y) is forest"""
    forest = code.RandomForest(spy_trees([]), 2, np.random.default_rng(0))
    return forest.fit(X, y) is forest


def ballots(rng, tallies, labels):
    """For each tally, a column of votes in which each label comes first in turn."""
    columns = [
        rng.permutation(np.repeat(np.roll(labels, turn)[: len(tally)], tally))
        for tally in tallies
        for turn in range(len(labels))
    ]
    return dict(y=np.tile(labels, 2), votes=np.column_stack(columns))


def any_winner(got, expected, y, votes):
    if np.any((votes == got).sum(0) < (votes == expected).sum(0)):
        return "Another label has more votes than the one that you predict."


@check("random_forest", public=True, run=training_sets, judge=fair_training)
def forest_samples_small(rng):
    """Each tree gets a bootstrap sample of its own"""
    return dict(X=numbered(8), y=3 * rng.permutation(8), n_trees=5, seed=a_seed(rng))


@check("random_forest", public=True, run=elected)
def forest_votes_small(rng):
    """Five trees vote"""
    return ballots(rng, [(2, 1, 1, 1), (3, 2)], [1, 3, 7, 10])


@check("random_forest", public=True, weight=0.5, run=forest_returns)
def forest_returns_self(rng):
    """fit returns self"""
    return dict(X=numbered(3), y=np.array([3, 7, 7]))


@check("random_forest", weight=3, run=training_sets, judge=fair_training)
def forest_samples(rng):
    """Rows keep their labels, samples differ, and a seed repeats them"""
    return [
        dict(X=numbered(n, d), y=rng.permutation(n) - 4, n_trees=n_trees, seed=a_seed(rng))
        for n, d, n_trees in ((int(rng.integers(12, 20)), 4, 30), (25, 1, 1))
    ]


@check("random_forest", weight=2, run=elected)
def forest_votes(rng):
    """Labels with gaps, winners with under half of the votes, one tree, and one row"""
    tallies = [(3, 2, 2), (4, 3), (7,), (3, 2, 1, 1)], [(1,)], [(4, 3, 3), (6, 4)]
    cases = [ballots(rng, tally, some_labels(rng, 4)) for tally in tallies]
    return [*cases, cases[0] | dict(votes=cases[0]["votes"][:, :1])]


@check("random_forest", run=elected, judge=any_winner)
def forest_ties(rng):
    """Tied votes"""
    return ballots(rng, [(3, 3), (2, 2, 1, 1), (2, 2, 2)], some_labels(rng, 4))


AFRESH = "Does anything survive from an earlier fit, or get shared between two objects?"
CHAINED = "fit should return self, so that calls can be chained."


@check("random_forest", run=elected_after_refit, hint=AFRESH)
def forest_refit(rng):
    """Fitting again starts afresh"""
    return ballots(rng, [(3, 2)], some_labels(rng, 3))


WINNER = "labels[np.argmax(counts, axis=0)]"

mistakes("random_forest", [
    ("no_sample", "X[rows], y[rows]", "X, y", "Every tree is trained on the full data. What becomes of the sample?"),
    ("labels_apart", "y[rows]", "y[bootstrap(len(y), self.rng)]", "Rows and labels seem to be sampled separately, so they no longer match."),
    ("one_sample", "rows = bootstrap(len(y), self.rng)", "rows = rows if self.trees_ else bootstrap(len(y), self.rng)", "All the trees get the same sample. Where is it drawn?"),
    ("shared_tree", "self.trees_ = []", "self.trees_, one = [], self.make_tree()", "self.make_tree().fit", "one.fit", "Only the last fit counts. Is one tree being trained again and again?"),
    ("averages_labels", WINNER, "np.round(votes.mean(axis=0))", "This is the mean of the labels, which may be a label that no tree voted for."),
    ("median_label", WINNER, "np.median(votes, axis=0)", "This is the median of the labels. With three classes, need it have the most votes?"),
    ("positions", WINNER, "np.argmax(counts, axis=0)", "These are positions in the list of labels. Which label does each stand for?"),
    ("labels_as_positions", WINNER, "[np.bincount(column).argmax() for column in votes.T]", "Labels seem to be used as positions in an array. They may be negative."),
    ("keeps_old_trees", "self.trees_ = []", "self.trees_ = getattr(self, 'trees_', [])", "A second fit seems to keep the trees of the first."),
    ("returns_nothing", "return self\n", "return None\n", CHAINED),
])  # fmt: skip


# The losses


def constant_of(code, loss, y):
    """loss().best_constant(y)"""
    return getattr(code, loss)().best_constant(y)


def gradient_of(code, loss, y, scores):
    """loss().negative_gradient(y, scores)"""
    return getattr(code, loss)().negative_gradient(y, scores)


def skewed(rng, n):
    """Distinct targets whose mean is far from their middle, which is not the middle row."""
    y = 2.0 ** np.arange(n) + grid(rng, 1) + 0.125
    return dict(loss="AbsoluteLoss", y=np.r_[y[n // 2], rng.permutation(np.delete(y, n // 2))])


def missed_by(rng, residuals):
    y = rng.integers(-9, 10, len(residuals))
    return dict(loss="AbsoluteLoss", y=y, scores=y - rng.permutation(residuals))


def least_absolute_loss(got, expected, loss, y):
    if np.abs(y - got).sum() > np.abs(y - expected).sum() + 1e-3:
        return "Another constant has a smaller total loss."


def any_slope_at_the_corner(got, expected, loss, y, scores):
    return compare(got, np.where(y == scores, np.clip(got, -1, 1), expected))


@check("absolute_loss", public=True, run=constant_of)
def absolute_constant_small(rng):
    """The best constant for five targets, and in the worked example"""
    return [skewed(rng, 5), dict(loss="AbsoluteLoss", y=np.array([1.0, 2.0, 90.0]))]


@check("absolute_loss", public=True, run=gradient_of)
def absolute_gradient_small(rng):
    """Scores above and below their targets, and the worked example"""
    y, scores = np.array([1.0, 2.0, 90.0]), np.array([1.5, 0.0, 5.0])
    return [missed_by(rng, [-3.0, -0.5, 0.25, 7.0]), dict(loss="AbsoluteLoss", y=y, scores=scores)]


@check("absolute_loss", run=constant_of, judge=least_absolute_loss)
def absolute_constant(rng):
    """The best constant for odd and even numbers of targets, and for repeated ones"""
    repeated = dict(loss="AbsoluteLoss", y=rng.permutation([1, 1, 1, 1, 4, 6, 9]) + grid(rng, 1))
    return [repeated, *(skewed(rng, n) for n in (1, 2, 7, 8, 9))]


@check("absolute_loss", run=gradient_of, judge=any_slope_at_the_corner)
def absolute_gradient(rng):
    """Large, tiny and zero residuals"""
    return [missed_by(rng, r) for r in ([-80, -0.001, 0, 0.001, 50, *grid(rng, 9)], [-2.5])]


mistakes("absolute_loss", [
    ("starts_at_mean", "np.median", "np.mean", "The mean is best for the squared loss. Here a far target pulls no harder than a near one."),
    ("middle_row", "np.median(y)", "y[len(y) // 2]", "This is the target in the middle row, but the rows are in no particular order."),
    ("uphill", "y - scores", "scores - y", "This is the gradient itself. Which way should a score that is too low move?"),
    ("residuals", "np.sign", "", "These are the squared loss's residuals. Does the slope of |y - f| depend on the distance?"),
    ("losses", "np.sign", "np.abs", "These are the losses, not their slopes."),
])  # fmt: skip


def two_classes(rng, positive, negative):
    return dict(loss="LogLoss", y=rng.permutation([1] * positive + [-1] * negative))


def scored(rng, margins):
    """Each margin, once for each label."""
    y, order = np.repeat([1, -1], len(margins)), rng.permutation(2 * len(margins))
    return dict(loss="LogLoss", y=y[order], scores=(y * np.tile(margins, 2))[order])


@check("log_loss", public=True, run=constant_of)
def log_constant_small(rng):
    """The best constant for uneven classes, and in the worked example"""
    example = dict(loss="LogLoss", y=np.array([1, 1, 1, -1]))
    return [two_classes(rng, 3, 1), two_classes(rng, 2, 5), example]


@check("log_loss", public=True, run=gradient_of)
def log_gradient_small(rng):
    """Right, undecided and wrong scores, and the worked example"""
    y, scores = np.array([1, 1, 1, -1]), np.array([0.0, 2.0, -2.0, 2.0])
    return [scored(rng, [2.0, 0.0, -1.0]), dict(loss="LogLoss", y=y, scores=scores)]


@check("log_loss", run=constant_of)
def log_constant(rng):
    """The best constant for even, uneven and rare classes"""
    few, many = rng.integers(2, 9), rng.integers(11, 40)
    return [two_classes(rng, *n) for n in ((few, many), (many, few), (few, few), (1, 5 * many))]


@check("log_loss", run=gradient_of)
def log_gradient(rng):
    """Random scores, very confident ones, and one example"""
    single = dict(loss="LogLoss", y=np.array([-1]), scores=grid(rng, 1))
    return [scored(rng, rng.normal(0, 2, 8)), scored(rng, [-50.0, -20.0, 0.0, 6.0, 50.0]), single]


ODDS = "np.count_nonzero(y == 1) / np.count_nonzero(y == -1)"
PULL = "y / (1 + np.exp(y * scores))"

mistakes("log_loss", [
    ("starts_at_share", f"np.log({ODDS})", "np.mean(y == 1)", "The constant is a probability. It should be the score that gives this probability."),
    ("log_of_share", ODDS, "np.mean(y == 1)", "The constant is the log of a probability. What are the odds?"),
    ("half_log_odds", "np.log(", "0.5 * np.log(", "The constant is half of what it should be. That suits a loss with 2yf in it; ours has yf."),
    ("uphill", "return y /", "return -y /", "This is the gradient itself. Which way should the score of a +1 example move?"),
    ("margin_sign", "exp(y", "exp(-y", "Examples that are already right pull the hardest. Look at the sign in the exponent."),
    ("zero_one_formula", PULL, "y - 1 / (1 + np.exp(-scores))", "Only the examples labelled -1 are wrong. Is this a formula for labels 0 and 1?"),
    ("no_inner_derivative", "return y /", "return 1 /", "Both classes pull upwards. What does the chain rule bring out of the exponent?"),
])  # fmt: skip


# gradient_boosting


class QuadrantMeans:
    """Predicts the mean target of the training rows whose features have the same signs."""

    def quadrants(self, X):
        return [tuple(row) for row in (np.asarray(X) > 0).tolist()]

    def fit(self, X, y):
        groups = {}
        for key, target in zip(self.quadrants(X), np.asarray(y, float).tolist()):
            groups.setdefault(key, []).append(target)
        self.means = {key: sum(group) / len(group) for key, group in groups.items()}
        return self

    def predict(self, X):
        return np.array([self.means.get(key, 0.0) for key in self.quadrants(X)])


class StandInLoss:
    """The squared loss, or the quartic loss (y - f)^4 / 40 with a rough start."""

    def __init__(self, name):
        self.squared = name == "squared"

    def best_constant(self, y):
        return np.mean(y) if self.squared else (np.min(y) + np.max(y)) / 2

    def negative_gradient(self, y, scores):
        return np.subtract(y, scores) if self.squared else np.subtract(y, scores) ** 3 / 10


def boosted(code, X, y, queries, loss, rounds, rate):
    """GradientBoosting(make_learner, loss, rounds, rate).fit(X, y), then both methods on queries;
    a learner predicts the mean target of the rows whose features have the same signs"""
    model = code.GradientBoosting(QuadrantMeans, StandInLoss(loss), rounds, rate)
    model.fit(X, y)
    stages = model.staged_predict(queries.copy())
    return {"staged_predict": stages, "predict": model.predict(queries)}


def boosted_twice(code, X, y, queries, loss, rounds, rate):
    """One GradientBoosting fitted to other data, then to X and y, while another is fitted too"""
    model, other = (
        code.GradientBoosting(QuadrantMeans, StandInLoss(loss), rounds, rate) for _ in range(2)
    )
    model.fit(-X[1:], y[1:] + 5)
    model.predict(queries.copy())
    model.fit(X.copy(), y.copy())
    other.fit(-X[1:], y[1:] + 5)
    return model.predict(queries)


def booster_returns(code, X, y):
    """model = GradientBoosting(make_learner, loss, 2, 0.5); model.fit(X, y) is model"""
    model = code.GradientBoosting(QuadrantMeans, StandInLoss("squared"), 2, 0.5)
    return model.fit(X, y) is model


def to_boost(rng, n, m, d, loss, rounds):
    """Targets far from 0 that depend on the first feature, whose sign alternates."""
    X, queries = grid(rng, n, d), grid(rng, m, d)
    X[:, 0] = (np.abs(X[:, 0]) + 0.25) * (-1) ** np.arange(n)
    queries[0] = 2 * X[0]
    y = (rng.integers(8, 15) + 1.5 * np.sign(X[:, 0]) + rng.uniform(-1, 1, n)).round(1)
    rate = round(rng.uniform(0.2, 0.7), 2)
    return dict(X=X, y=y, queries=queries, loss=loss, rounds=rounds, rate=rate)


@check("gradient_boosting", public=True, run=boosted)
def boosting_example(rng):
    """The worked example"""
    X, y = np.array([[0.0], [1.0]]), np.array([2, 10])
    return dict(X=X, y=y, queries=X, loss="squared", rounds=2, rate=0.5)


@check("gradient_boosting", public=True, run=boosted)
def boosting_small(rng):
    """Another loss, whose negative gradient is (y - f)^3 / 10, starting from the mid-range"""
    return to_boost(rng, 5, 2, 1, "quartic", 3)


@check("gradient_boosting", public=True, weight=0.5, run=booster_returns)
def boosting_returns_self(rng):
    """fit returns self"""
    return dict(X=numbered(3), y=np.array([1.0, 2.0, 6.0]))


@check("gradient_boosting", trials=2, weight=2, run=boosted)
def boosting_squared(rng):
    """The squared loss, with targets far from zero"""
    return to_boost(rng, rng.integers(12, 20), 9, 2, "squared", int(rng.integers(3, 8)))


@check("gradient_boosting", trials=2, weight=2, run=boosted)
def boosting_other_loss(rng):
    """Another loss"""
    return to_boost(rng, rng.integers(12, 20), 9, 3, "quartic", int(rng.integers(3, 8)))


@check("gradient_boosting", run=boosted)
def boosting_edges(rng):
    """Integer targets, one round, one query, one example, and a perfect fit at rate 1"""
    whole = to_boost(rng, 7, 4, 1, "squared", 3)
    whole["y"] = np.array([1, -1, 1, -1, 1, 1, 1])
    perfect = to_boost(rng, 2, 3, 1, "squared", 3) | dict(rate=1.0)
    sizes = (6, 1, 2, "quartic", 1), (1, 3, 2, "squared", 2)
    return [whole, perfect, *(to_boost(rng, *size) for size in sizes)]


@check("gradient_boosting", run=boosted_twice, hint=AFRESH)
def boosting_refit(rng):
    """Fitting again starts afresh"""
    return to_boost(rng, 9, 5, 2, "squared", 3)


DIRECTION = "self.loss.negative_gradient(y, scores)"
STEP = "scores + self.rate * learner.predict(X)"

mistakes("gradient_boosting", [
    ("start_left_out", "np.full(len(X), self.start_)", "np.zeros(len(X))", "Every prediction is off by the same amount. Where is the starting constant?"),
    ("starts_at_zero", "self.loss.best_constant(y)", "0.0", "The scores start from 0. Ask the loss where to start."),
    ("starts_at_mean", "self.loss.best_constant(y)", "np.mean(y)", "The scores always start from the mean, which is best only for the squared loss."),
    ("fits_targets", DIRECTION, "y", "Every learner is fitted to y itself. What is left for it to correct?"),
    ("always_residuals", DIRECTION, "y - scores", "The learners are always fitted to plain residuals, whatever the loss."),
    ("swapped_arguments", "gradient(y, scores)", "gradient(scores, y)", "The steps go uphill. Look at their sign, and at the order of the loss's arguments."),
    ("stale_scores", STEP, "scores", "Every round takes the same step. Are the training scores brought up to date?"),
    ("no_rate_in_fit", STEP, "scores + learner.predict(X)", "The first round is right. Does fit take the same size of step as predict?"),
    ("no_rate_in_predict", "self.rate * h.", "h.", "The predictions take full steps, although training used the rate."),
    ("integer_scores", "np.full(len(y), self.start_)", "np.full_like(y, self.start_)", "This fails when y holds integers. What type is your array of scores?"),
    ("no_first_stage", "axis=0)", "axis=0)[1:]", "staged_predict is one row short. What is its row 0?"),
    ("one_array", "np.cumsum([np.full(len(X), self.start_), *steps], axis=0)", "np.tile(self.start_ + sum(steps), (len(steps) + 1, 1))", "Every stage equals the last. Is one array changed in place and stored again and again?"),
    ("shared_learner", "self.learners_ = []", "self.learners_, one = [], self.make_learner()", "self.make_learner().fit", "one.fit", "Every step repeats the last one. Is one learner being trained again and again?"),
    ("keeps_old_learners", "self.learners_ = []", "self.learners_ = getattr(self, 'learners_', [])", "A second fit seems to keep the learners of the first."),
    ("returns_nothing", "return self\n", "return None\n", CHAINED),
])  # fmt: skip
