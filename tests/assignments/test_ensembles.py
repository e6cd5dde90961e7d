"""The ensembles reference agrees with scikit-learn and SciPy. The primer prints no numbers."""

import statistics
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn.datasets import load_wine
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from autograder.course.assignment import read_assignment

FOLDER = Path(__file__).parents[2] / "solutions" / "ensembles"


@pytest.fixture(scope="module")
def reference():
    return read_assignment(FOLDER).reference()


def halves(name, target):
    table = pd.read_csv(FOLDER / "data" / name)
    train = table.pop("train").to_numpy() == 1
    y, X = table.pop(target).to_numpy(), table.to_numpy(float)
    return X[train], y[train], X[~train], y[~train]


@pytest.fixture(scope="module")
def wine():
    return halves("wine.csv", "cultivar")


@pytest.fixture(scope="module")
def cars():
    return halves("auto_mpg.csv", "mpg")


class Tree:
    def __init__(self, reference, *settings):
        self.reference, self.settings = reference, settings

    def fit(self, X, y):
        self.root = self.reference.grow_tree(X, y, *self.settings)
        return self

    def predict(self, X):
        return self.reference.predict_tree(self.root, X)


class SquaredLoss:
    best_constant = staticmethod(np.mean)
    negative_gradient = staticmethod(np.subtract)


def regression_tree(reference, depth):
    return Tree(reference, partial(reference.best_split, impurity=np.var), np.mean, depth)


def as_dictionaries(tree, node=0):
    if tree.children_left[node] < 0:
        return {"value": tree.value[node].argmax()}
    return {
        "feature": tree.feature[node],
        "threshold": tree.threshold[node],
        "left": as_dictionaries(tree, tree.children_left[node]),
        "right": as_dictionaries(tree, tree.children_right[node]),
    }


def test_the_wine_file_is_the_published_data(wine):
    X, y = load_wine(return_X_y=True)
    for got, expected in zip(wine, (X[::2], y[::2] + 1, X[1::2], y[1::2] + 1)):
        assert_allclose(got, expected)


def test_information_gain_is_mutual_information(reference, wine):
    X, y, _, _ = wine
    left = X[:, 0] <= 13
    assert reference.entropy(y) == pytest.approx(stats.entropy(np.bincount(y), base=2))
    gain = reference.information_gain(y, left, reference.entropy)
    assert gain == pytest.approx(mutual_info_score(y, left) / np.log(2))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_best_split_gains_as_much_as_a_stump(reference, wine, criterion):
    X, y, _, _ = wine
    impurity = getattr(reference, criterion)
    stump = DecisionTreeClassifier(criterion=criterion, max_depth=1, random_state=0).fit(X, y).tree_
    feature, threshold = reference.best_split(X, y, impurity)
    gain = reference.information_gain(y, X[:, feature] <= threshold, impurity)
    assert impurity(y) == pytest.approx(stump.impurity[0])
    assert gain == pytest.approx(stump.compute_feature_importances(normalize=False).sum())


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_regression_trees(reference, cars, depth):
    X, y, queries, _ = cars
    oracle = DecisionTreeRegressor(max_depth=depth).fit(X, y)
    tree = regression_tree(reference, depth).fit(X, y)
    assert_allclose(tree.predict(queries), oracle.predict(queries))


def test_importance_in_a_tree_that_scikit_learn_grew(reference, wine):
    X, y, _, _ = wine
    oracle = DecisionTreeClassifier(max_features=2, random_state=0).fit(X, y).tree_
    importance = reference.feature_importance(as_dictionaries(oracle), X, y, reference.gini)
    assert_allclose(importance, oracle.compute_feature_importances(normalize=False), atol=1e-12)


def test_the_forest_votes_and_is_as_accurate_as_scikit_learns(reference, wine):
    X, y, queries, truth = wine
    rng, by_gini = np.random.default_rng(0), partial(reference.best_split, impurity=reference.gini)
    find_split = partial(reference.random_split, find_split=by_gini, rng=rng)
    make_tree = partial(Tree, reference, find_split, statistics.mode, 10)
    forest = reference.RandomForest(make_tree, 15, rng).fit(X, y)
    predicted = forest.predict(queries)
    assert_array_equal(predicted, stats.mode([t.predict(queries) for t in forest.trees_]).mode)
    oracle = RandomForestClassifier(15, random_state=0).fit(X, y)
    assert np.mean(predicted == truth) >= oracle.score(queries, truth) - 0.06


@pytest.mark.parametrize(
    ("name", "formula"),
    [("AbsoluteLoss", lambda y, f: abs(y - f)), ("LogLoss", lambda y, f: np.logaddexp(0, -y * f))],
)
def test_losses_against_numerical_minima_and_slopes(reference, name, formula):
    loss, rng = getattr(reference, name)(), np.random.default_rng(0)
    y = rng.choice([-1, 1, 1], 21) if name == "LogLoss" else rng.exponential(size=21)
    scores = rng.normal(size=21)
    least = optimize.minimize_scalar(lambda c: formula(y, c).sum())
    assert loss.best_constant(y) == pytest.approx(least.x, abs=1e-5)
    slopes = optimize.approx_fprime(scores, lambda f: formula(y, f).sum())
    assert_allclose(loss.negative_gradient(y, scores), -slopes, atol=1e-5)


def test_every_stage_of_boosting(reference, cars):
    X, y, queries, _ = cars
    oracle = GradientBoostingRegressor(n_estimators=10, learning_rate=0.3, max_depth=2).fit(X, y)
    model = reference.GradientBoosting(
        partial(regression_tree, reference, 2), SquaredLoss(), 10, 0.3
    ).fit(X, y)
    assert_allclose(model.staged_predict(queries)[1:], list(oracle.staged_predict(queries)))
    assert_allclose(model.predict(queries), oracle.predict(queries))
