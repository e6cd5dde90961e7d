"""The svm reference against scikit-learn and the lecture's lab."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, multiclass, svm
from sklearn.metrics import pairwise

from autograder.course.assignment import read_assignment
from tests.support import ROOT

FOLDER = ROOT / "solutions" / "svm"


@pytest.fixture(scope="module")
def reference():
    return read_assignment(FOLDER).reference()


def lab(name):
    table = pd.read_csv(FOLDER / f"data/svm_lab_{name}.csv")
    return table[["x1", "x2"]].to_numpy(), table["y"].to_numpy()


def test_hinge_loss(reference):
    X, y = lab("linear")
    assert reference.hinge_loss(y, X[:, 0]) == pytest.approx(100 * metrics.hinge_loss(y, X[:, 0]))


def test_kernels(reference):
    A, B = np.split(lab("linear")[0], [30])
    np.testing.assert_allclose(reference.linear_kernel(A, B), pairwise.linear_kernel(A, B))
    np.testing.assert_allclose(
        reference.polynomial_kernel(A, B, 3), pairwise.polynomial_kernel(A, B, 3, 1, 1)
    )
    np.testing.assert_allclose(reference.rbf_kernel(A, B, 0.7), pairwise.rbf_kernel(A, B, 0.7))
    np.testing.assert_allclose(
        reference.sigmoid_kernel(A, B, 0.7, -2), pairwise.sigmoid_kernel(A, B, 0.7, -2)
    )


@pytest.mark.parametrize(
    ("cost", "objective", "counts"), [(10, 475.816518, [24, 25]), (0.01, 0.74627558, [44, 44])]
)
def test_descent_reaches_the_labs_optimum_and_support_vectors(reference, cost, objective, counts):
    X, y = lab("linear")
    exact = svm.SVC(kernel="linear", C=cost, tol=1e-10).fit(X, y)
    assert reference.svm_objective(
        exact.coef_[0], exact.intercept_[0], X, y, cost
    ) == pytest.approx(objective, rel=1e-6)
    w, b = reference.train_linear_svm(X, y, cost, 20_000, 1 / (100 * cost))
    assert reference.svm_objective(w, b, X, y, cost) == pytest.approx(objective, rel=1e-4)
    support = y * (X @ w + b) <= 1.01
    assert [np.sum(support & (y == label)) for label in (-1, 1)] == counts


def test_the_subgradient_is_the_objectives_slope(reference):
    from scipy.optimize import approx_fprime

    X, y = lab("linear")
    slope = approx_fprime(
        np.array([0.3, -0.8, 0.4]), lambda t: reference.svm_objective(t[:2], t[2], X, y, 3.0)
    )
    np.testing.assert_allclose(
        np.append(*reference.svm_subgradient(np.array([0.3, -0.8]), 0.4, X, y, 3.0)),
        slope,
        rtol=1e-5,
    )


def test_kernel_decision(reference):
    X, y = lab("radial")
    model = svm.SVC(gamma=1).fit(X, y)
    signed = model.dual_coef_[0]
    fitted = model.support_vectors_, np.sign(signed), np.abs(signed), model.intercept_[0]
    scores = reference.kernel_decision(X, *fitted, lambda A, B: reference.rbf_kernel(A, B, 1))
    np.testing.assert_allclose(scores, model.decision_function(X), atol=1e-9)


def test_one_vs_rest_makes_the_three_class_labs_39_errors(reference):
    X, y = lab("three_class")
    X = (X - X.mean(0)) / X.std(0, ddof=1)
    ours = reference.OneVsRest(lambda: svm.SVC(C=10, gamma=1)).fit(X, y)
    theirs = multiclass.OneVsRestClassifier(svm.SVC(C=10, gamma=1)).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X))
    assert np.sum(ours.predict(X) != y) == 39
