"""Growing a tree, predicting with it, and feature importance."""

import numpy as np

from autograder import check, mistake, question

from .shared import IMPURITIES, grid, mistakes, some_labels, with_counts

question("decision_tree", name="grow_tree")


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
    value = rng.integers(1, 8) + rng.integers(1, 64) / 64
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
