"""The svm_labs reference against scikit-learn, SciPy and the lecture's numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit
from scipy.stats import zscore
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from autograder.course.assignment import read_assignment

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "solutions" / "svm_labs"


@pytest.fixture(scope="module")
def ref():
    return read_assignment(FOLDER).reference()


def lab(name):
    table = pd.read_csv(FOLDER / "data" / f"svm_lab_{name}.csv")
    return table[["x1", "x2"]].to_numpy(), table["y"].to_numpy(), table


def dual(K, y, alphas):
    return alphas.sum() - (alphas * y) @ K @ (alphas * y) / 2


@pytest.mark.parametrize(
    ("cost", "counts", "objective", "total_slack"),
    [(10.0, (24, 25), 475.816518, 47.467920), (0.01, (44, 44), 0.746275580, 61.971509)],
)
def test_linear_lab(ref, cost, counts, objective, total_slack):
    X, y, _ = lab("linear")
    alphas, b = ref.smo(X @ X.T, y, cost, 1e-6)
    oracle = SVC(kernel="linear", C=cost, tol=1e-8).fit(X, y)
    w = (alphas * y) @ X
    assert ref.count_support(alphas, y, cost) == counts == tuple(oracle.n_support_)
    assert_allclose([*w, b], [*oracle.coef_[0], *oracle.intercept_], atol=1e-4)
    assert dual(X @ X.T, y, alphas) == pytest.approx(objective)
    slack = ref.slack(w, b, X, y, 1 / np.linalg.norm(w))
    assert slack.sum() == pytest.approx(total_slack, abs=1e-3)
    assert slack.mean() == pytest.approx(hinge_loss(y, X @ w + b))


def test_bounds_close_in_on_scikit_learns_intercept(ref):
    X, y, _ = lab("linear")
    oracle, alphas = SVC(kernel="linear", C=0.01, tol=1e-8).fit(X, y), np.zeros(len(y))
    alphas[oracle.support_] = np.abs(oracle.dual_coef_[0])
    lower, upper = ref.intercept_bounds(X @ X.T, y, alphas, 0.01)
    assert_allclose([lower.max(), upper.min()], oracle.intercept_[0], atol=1e-5)


def test_hard_margin_is_the_half_width(ref):
    X, y, _ = lab("linear")
    X = X + 1.2 * y[:, None]
    oracle = SVC(kernel="linear", C=1e4, tol=1e-8).fit(X, y)
    w, b = oracle.coef_[0], oracle.intercept_[0]
    assert ref.geometric_margin(w, b, X, y) == pytest.approx(1 / np.linalg.norm(w), rel=1e-5)


def test_no_move_of_a_pair_beats_the_reference(ref):
    rng = np.random.default_rng(0)
    y, alphas = np.array([1, 1, -1, -1]), np.array([0.2, 0.9, 0.5, 0.6])
    for _ in range(20):
        K, (i, j) = rbf_kernel(rng.normal(size=(4, 2))), rng.permutation(4)[:2]
        line = alphas + np.outer(np.linspace(-1, 1, 201), y * (np.eye(4)[i] - np.eye(4)[j]))
        best = max(dual(K, y, a) for a in line if a.min() > -1e-9 and a.max() < 1 + 1e-9)
        moved = ref.improve_pair(K, y, alphas, 1.0, i, j)
        assert best - 1e-9 <= dual(K, y, moved) <= best + 1e-4


def test_radial_lab(ref):
    X, labels, table = lab("radial")
    train, y = table["train"].to_numpy() == 1, np.where(labels == 2, 1, -1)
    scaled = ref.scale_like(X, X[train])
    assert_allclose(scaled[train], zscore(X[train], ddof=1))
    K = rbf_kernel(scaled, scaled[train], gamma=1)
    alphas, b = ref.smo(K[train], y[train], 1.0)
    predicted = np.sign(K @ (alphas * y[train]) + b)
    assert ref.count_support(alphas, y[train], 1.0) == (20, 17)
    assert dual(K[train], y[train], alphas) == pytest.approx(27.513427, rel=1e-5)
    assert [np.sum((predicted != y)[rows]) for rows in (train, ~train)] == [11, 12]
    assert_array_equal(predicted, SVC(gamma=1).fit(scaled[train], y[train]).predict(scaled))


def test_three_class_lab(ref):
    X, y, _ = lab("three_class")
    K = rbf_kernel(ref.scale_like(X, X), gamma=1)
    predicted, support = ref.one_vs_one(K, y, K, 10.0, ref.smo)
    oracle = SVC(kernel="precomputed", C=10).fit(K, y)
    assert np.bincount(y[support]).tolist() == [30, 38, 37]
    assert np.sum(predicted != y) == 38
    assert_array_equal(predicted, oracle.predict(K))
    assert set(np.flatnonzero(support)) == set(oracle.support_)


def test_logistic_loss(ref):
    margins = np.array([-1000, -3, 0, 0.5, 40, 1000])
    assert_allclose(ref.margin_loss(margins, "logistic"), [-log_expit(margins), -expit(-margins)])


@pytest.mark.parametrize(("penalty", "charge"), [("ridge", np.square), ("lasso", abs)])
@pytest.mark.parametrize("w", [-2.0, 0.3, 1.5])
def test_shrink_is_the_minimiser(ref, penalty, charge, w):
    best = minimize_scalar(lambda v: (v - w) ** 2 / 2 + 0.7 * charge(v)).x
    assert ref.shrink(np.array([w]), 0.7, penalty) == pytest.approx([best], abs=1e-6)


@pytest.mark.parametrize(
    ("loss", "penalty", "oracle", "atol"),
    [
        ("hinge", "ridge", SVC(kernel="linear", C=1 / 8), 0.02),
        ("logistic", "ridge", LogisticRegression(C=1 / 8, tol=1e-8), 1e-4),
        ("logistic", "lasso", LogisticRegression(C=1 / 4, l1_ratio=1, solver="saga"), 1e-3),
    ],
)
def test_penalised_fits(ref, loss, penalty, oracle, atol):
    X, y, _ = lab("linear")
    if penalty == "lasso" and oracle.get_params().get("penalty") == "l2":
        oracle.set_params(penalty="elasticnet")  # Older versions ignore l1_ratio without it.
    oracle.set_params(random_state=0).fit(X, y)
    w, b = ref.fit_penalised(X, y, loss, penalty, 4.0, 2000, 0.002)
    assert_allclose([*w, b], [*oracle.coef_[0], *oracle.intercept_], atol=atol)


def test_search_on_the_tumours(ref):
    table = pd.read_csv(FOLDER / "data" / "breast_cancer.csv")
    source = load_breast_cancer()
    assert_allclose(table.iloc[:, :30], source.data)
    assert_array_equal(table["diagnosis"], source.target_names[source.target])
    table = table[table["train"] == 1]
    X = zscore(table.iloc[:, :30].to_numpy(), ddof=1)
    y = np.where(table["diagnosis"] == "malignant", 1, -1)
    costs, gammas, folds = [0.1, 10.0], [0.001, 0.01, 0.1], ref.assign_folds(len(y), 5, 0)
    kernels = {gamma: rbf_kernel(X, gamma=gamma) for gamma in gammas}
    cost, gamma, errors = ref.tune(kernels, y, folds, costs, ref.smo)
    oracle = GridSearchCV(SVC(), {"C": costs, "gamma": gammas}, cv=PredefinedSplit(folds)).fit(X, y)
    assert_allclose(errors.ravel(), 1 - oracle.cv_results_["mean_test_score"])
    assert {"C": cost, "gamma": gamma} == oracle.best_params_
