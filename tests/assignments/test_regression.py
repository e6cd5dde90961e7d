"""The regression reference against scikit-learn and SciPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline, CubicSpline
from scipy.spatial.distance import cdist
from scipy.stats import chisquare, norm
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor, RadiusNeighborsRegressor

from autograder.course.assignment import read_assignment

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "solutions" / "regression"


@pytest.fixture(scope="module")
def reference():
    return read_assignment(FOLDER).reference()


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3))
    return X, 20 + 5 * np.sin(X[:, 0]) + rng.normal(size=80), rng.normal(0, 0.6, (25, 3))


def test_splits_are_uniform_partitions(reference):
    splits = np.array([np.concatenate(reference.split_rows(10, 3, 2, s)) for s in range(500)])
    assert (np.sort(splits) == np.arange(10)).all()
    assert chisquare(np.bincount(splits[:, -2:].ravel())).pvalue > 0.001


def test_rmse_and_distances(reference, data):
    X, y, queries = data
    assert_allclose(reference.rmse(y, y[::-1]), root_mean_squared_error(y, y[::-1]))
    assert_allclose(reference.distance_matrix(queries, X), cdist(queries, X))


@pytest.mark.parametrize("k", [1, 6, 80])
def test_knn_and_its_weights(reference, data, k):
    X, y, queries = data
    model = KNeighborsRegressor(k).fit(X, y)
    assert_allclose(reference.knn_regress(X, y, queries, k), model.predict(queries))
    graph = model.kneighbors_graph(queries).toarray()
    assert_allclose(reference.knn_weights(X, queries, k), graph / k)


def test_least_squares_and_its_weights(reference, data):
    X, y, queries = data
    model = LinearRegression().fit(X, y)
    assert_allclose(np.append(*reference.least_squares(X, y)), [*model.coef_, model.intercept_])
    weights = LinearRegression().fit(X, np.eye(len(X))).predict(queries)
    assert_allclose(reference.least_squares_weights(X, queries), weights, atol=1e-12)


def test_least_squares_with_a_repeated_feature(reference, data):
    X, y, _ = data
    repeated = np.c_[X, X[:, 0]]
    w, b = reference.least_squares(repeated, y)
    assert_allclose(repeated @ w + b, LinearRegression().fit(X, y).predict(X))


def test_the_textbook_line_for_horsepower(reference):
    cars = pd.read_csv(FOLDER / "data" / "auto_mpg.csv")
    w, b = reference.least_squares(cars[["horsepower"]].to_numpy(float), cars["mpg"].to_numpy())
    assert_allclose([*w, b], [-0.157845, 39.935861], rtol=0, atol=5e-7)


def gaussian(r, h):
    return norm.pdf(r, scale=h) / norm.pdf(0, scale=h)


def b_spline(r, h):
    return np.nan_to_num(BSpline.basis_element(h * np.arange(-2, 3), extrapolate=False)(r))


@pytest.mark.parametrize(
    ("name", "oracle"), [("gaussian_kernel", gaussian), ("cubic_spline_kernel", b_spline)]
)
def test_smooth_kernels_and_their_regressions(reference, data, name, oracle):
    X, y, queries = data
    kernel, distances = getattr(reference, name), cdist(queries, X)
    assert_allclose(kernel(distances, 0.8), oracle(distances, 0.8), atol=1e-12)
    model = KNeighborsRegressor(len(X), weights=lambda r: oracle(r, 0.8)).fit(X, y)
    assert_allclose(reference.kernel_regress(X, y, queries, kernel, 0.8), model.predict(queries))


def test_box_regression_with_empty_windows(reference, data):
    X, y, queries = data
    with pytest.warns(UserWarning, match="no neighbors"):
        expected = RadiusNeighborsRegressor(0.5).fit(X, y).predict(queries)
    got = reference.kernel_regress(X, y, queries, reference.box_kernel, 0.5)
    assert_allclose(got, np.nan_to_num(expected, nan=y.mean()))


@pytest.mark.parametrize("n", [2, 3, 12])
def test_natural_spline(reference, n):
    rng = np.random.default_rng(n)
    x, y = np.cumsum(rng.uniform(0.2, 2, n)), rng.normal(size=n)
    queries = np.r_[x, rng.uniform(x[0], x[-1], 50)]
    spline, curvatures = CubicSpline(x, y, bc_type="natural"), reference.spline_curvatures(x, y)
    assert_allclose(curvatures, spline(x, 2), atol=1e-10)
    assert_allclose(reference.spline_interpolate(x, y, curvatures, queries), spline(queries))


def test_choosing_k(reference, data):
    X, y, _ = data
    train, validation, _ = reference.split_rows(len(X), 25, 0, 1)
    settings = [20, 1, 4, 50]
    search = GridSearchCV(
        KNeighborsRegressor(),
        {"n_neighbors": settings},
        scoring="neg_root_mean_squared_error",
        cv=[(train, validation)],
        return_train_score=True,
    ).fit(X, y)
    best, training, held_out = reference.choose_setting(
        reference.knn_regress, settings, X[train], y[train], X[validation], y[validation]
    )
    assert best == search.best_params_["n_neighbors"]
    assert_allclose(training, -search.cv_results_["mean_train_score"], atol=1e-12)
    assert_allclose(held_out, -search.cv_results_["mean_test_score"])
