"""The `classifiers` reference and its judges, against scikit-learn, SciPy and the lecture."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from autograder.course.assignment import read_assignment
from solutions.classifiers.checks import logistic, neighbours

FOLDER = Path(__file__).resolve().parents[2] / "solutions" / "classifiers"


@pytest.fixture(scope="module")
def reference():
    return read_assignment(FOLDER).reference()


def halves(name, label):
    table = pd.read_csv(FOLDER / "data" / f"{name}.csv")
    table = table.drop(columns="name", errors="ignore")
    for column in table.select_dtypes(exclude="number"):
        table[column] = pd.factorize(table[column], sort=True)[0]
    train, y = table.pop("train").to_numpy() == 1, table.pop(label).to_numpy()
    X = table.to_numpy()
    return X[train], y[train], X[~train], y[~train]


def categorical(reference, X, y, queries, levels, alpha):
    tables = [reference.category_table(column, y, levels, alpha) for column in X.T]
    return reference.categorical_log_joint(queries, reference.log_priors(y), tables)


@pytest.mark.parametrize("k", [1, 4, 15])
def test_neighbours_match_scikit_learn(reference, k):
    X, y, queries, _ = halves("wine", "cultivar")
    oracle = KNeighborsClassifier(k).fit(X, y)
    assert_array_equal(reference.nearest_neighbours(X, queries, k), oracle.kneighbors(queries)[1])
    assert_array_equal(reference.knn_classify(X, y, queries, k), oracle.predict(queries))


def test_accepted_votes_are_those_of_some_set_of_nearest_neighbours():
    rng = np.random.default_rng(0)
    for _ in range(150):
        X, y, k = rng.integers(0, 3, (7, 1)) * 1.0, rng.integers(0, 4, 7), rng.integers(1, 8)
        winners = set()
        for rows in map(list, itertools.combinations(range(7), k)):
            if X[rows].sum() == np.sort(X[:, 0])[:k].sum():
                votes = np.bincount(y[rows])
                winners.update(np.flatnonzero(votes == votes.max()))
        assert neighbours.possible_winners(None, X, y, np.zeros((1, 1)), k) == [sorted(winners)]


@pytest.mark.parametrize("alpha", [0.3, 1.0])
def test_categorical_naive_bayes_matches_scikit_learn(reference, alpha):
    X, y, queries, _ = halves("auto_mpg", "mpg_class")
    oracle = CategoricalNB(alpha=alpha, min_categories=4).fit(X, y)
    logs = categorical(reference, X, y, queries, 4, alpha)
    assert_allclose(logs, oracle.predict_joint_log_proba(queries))
    assert_allclose(reference.class_posteriors(logs), oracle.predict_proba(queries))


def test_naive_bayes_on_auto_mpg(reference):
    X, y, queries, truth = halves("auto_mpg", "mpg_class")
    known = (X, y, -476.931521, 45), (queries, truth, -483.668215, 44)
    for cars, labels, likelihood, errors in known:
        logs = categorical(reference, X, y, cars, 3, 0.0)
        assert logs[np.arange(196), labels].sum() == pytest.approx(likelihood, abs=1e-6)
        assert np.sum(reference.bayes_predict(logs, y) != labels) == errors


def test_merged_features_give_the_lectures_full_joint(reference):
    X, y, queries, truth = halves("auto_mpg", "mpg_class")
    X, queries = (reference.merge_features(cars, [3, 3])[:, None] for cars in (X, queries))
    seen = categorical(reference, X, y, X, 9, 0.0)[np.arange(196), y]
    unseen = categorical(reference, X, y, queries, 9, 0.0)[np.arange(196), truth]
    assert seen.sum() == pytest.approx(-466.1905, abs=5e-5)
    assert np.isneginf(unseen).sum() == 2
    assert unseen.clip(np.log(1e-30)).sum() == pytest.approx(-614.6157, abs=5e-5)


def test_gaussian_naive_bayes_matches_scikit_learn(reference):
    X, y, queries, _ = halves("wine", "cultivar")
    oracle = GaussianNB(var_smoothing=0).fit(X, y)
    fitted = reference.fit_gaussians(X, y, 1e-9)
    logs = reference.gaussian_log_joint(queries, reference.log_priors(y), *fitted)
    assert_allclose(fitted, (oracle.theta_, oracle.var_))
    assert_allclose(logs, oracle.predict_joint_log_proba(queries))
    assert_array_equal(reference.bayes_predict(logs, y), oracle.predict(queries))


def test_extreme_values_match_scipy(reference):
    z, p = np.array([-5000, -700, -40, -1, 0, 3, 40, 5000.0]), np.array([0, 1e-30, 0.3, 0.999, 1])
    logs = np.array([[-2000, -2001, -np.inf], [900, -900, 899]])
    assert_allclose(reference.sigmoid(z), special.expit(z))
    assert_allclose(reference.log_odds(p), special.logit(p))
    assert_allclose(reference.class_posteriors(logs), special.softmax(logs, axis=1))
    loss = reference.logistic_objective(np.ones(1), 0.0, z[:, None], np.ones(len(z)), 0.0)
    assert loss == pytest.approx(-special.log_expit(z).sum())


@pytest.mark.parametrize("penalty", [0.1, 30.0])
def test_logistic_regression_matches_scikit_learn(reference, penalty):
    X, y, _, _ = halves("breast_cancer", "diagnosis")
    X, y = (X - X.mean(0)) / X.std(0), 2 * y - 1
    oracle = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-12).fit(X, y)
    w, b = reference.fit_logistic(X, y, penalty)
    assert_allclose([*w, b], [*oracle.coef_[0], *oracle.intercept_], rtol=1e-6)
    least = log_loss(y, oracle.predict_proba(X), normalize=False) + penalty / 2 * w @ w
    assert reference.logistic_objective(w, b, X, y, penalty) == pytest.approx(least)


def test_the_gradient_is_the_slope_of_the_objective(reference):
    w, b, *rest = logistic.linear_model(np.random.default_rng(0), 20, 3).values()
    up, down = (
        np.array([reference.logistic_objective(w + h[:3], b + h[3], *rest) for h in steps])
        for steps in (1e-6 * np.eye(4), -1e-6 * np.eye(4))
    )
    assert_allclose(np.append(*reference.logistic_gradient(w, b, *rest)), (up - down) / 2e-6, 1e-6)


def test_a_fit_is_accepted_exactly_when_its_objective_is_near_the_minimum(reference):
    rng, verdicts = np.random.default_rng(0), set()
    for penalty in (0.0, 0.5, 50.0):
        problem = logistic.problem(rng, reference, 20, 2, penalty)
        best = logistic.optimum(reference, **problem)
        assert_allclose(
            np.append(*reference.logistic_gradient(best["w"], best["b"], **problem)), 0, atol=1e-9
        )
        for size in [*np.geomspace(0.003, 0.3, 100), 30, 1e4, 1e200, np.inf]:
            w, b = best["w"] + size * rng.normal(size=2), best["b"] + size * rng.normal()
            with np.errstate(all="ignore"):
                near = reference.logistic_objective(w, b, **problem) <= 1.001 * best["least"]
                assert (logistic.near_the_minimum((w, b), best, **problem) is None) == near
            verdicts.add(bool(near))
    assert verdicts == {True, False}
