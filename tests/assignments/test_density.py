"""The density assignment's reference, against SciPy, scikit-learn and the lecture's numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder

from autograder.course.assignment import read_assignment

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "solutions" / "density" / "data"
ADULT = {
    "gender": ["Female", "Male"],
    "hours_worked": ["v0:40.5-", "v1:40.5+"],
    "wealth": ["poor", "rich"],
}
CARS = {
    "mpg_class": ["bad", "good"],
    "modelyear": ["70to74", "75to78", "79to83"],
    "maker": ["america", "asia", "europe"],
}


@pytest.fixture(scope="module")
def reference():
    return read_assignment(ROOT / "solutions" / "density").reference()


@pytest.fixture(scope="module")
def cars(reference):
    path = DATA / "auto_mpg.csv"
    return [reference.load_records(path, CARS, part) for part in ("train", "test")]


@pytest.fixture
def table():
    return np.random.default_rng(0).dirichlet(np.ones(24)).reshape(2, 3, 4)


def scipy_gap(pair):
    return np.abs(pair - contingency.expected_freq(pair)).max()


def test_marginals_match_scipy(reference, table):
    for axis, expected in enumerate(contingency.margins(table)):
        np.testing.assert_allclose(reference.marginal(table, (axis,)), expected.ravel())
    np.testing.assert_allclose(reference.marginal(table, (1, 2, 0)), np.einsum("abc->bca", table))


def test_gaps_match_scipy(reference, table):
    assert reference.independence_gap(table, 2, 1) == pytest.approx(scipy_gap(table.sum(0)))
    worst = max(scipy_gap(layer / layer.sum()) for layer in table)
    assert reference.conditional_gap(table, 1, 2, 0) == pytest.approx(worst)


def test_posteriors_match_scikit_learn(reference, cars):
    train = cars[0]
    model = CategoricalNB(alpha=1e-10).fit(train[:, 2:], train[:, 0])
    prior, likelihood = np.exp(model.class_log_prior_), np.exp(model.feature_log_prob_[0])
    pair = reference.JointDensityEstimator((2, 3)).fit(train[:, [0, 2]]).table_
    for maker in range(3):
        expected = model.predict_proba([[maker]])[0]
        np.testing.assert_allclose(reference.bayes_rule(prior, likelihood, maker), expected)
        np.testing.assert_allclose(reference.condition(pair, {1: maker}), expected)


def test_the_lectures_alarm(reference):
    # The axes are burglary, earthquake and alarm.
    alarm = np.array([[[0.79, 0.09], [0.01, 0.01]], [[0.009, 0.08], [0.001, 0.01]]])
    pair = reference.marginal(alarm, (0, 2))
    np.testing.assert_allclose(pair, [[0.8, 0.1], [0.01, 0.09]])
    assert reference.condition(pair, {1: 1})[1] == pytest.approx(9 / 19)
    assert reference.condition(alarm, {2: 1, 1: 0})[1] == pytest.approx(8 / 17)


def test_impossible_events_are_refused(reference):
    with pytest.raises(ValueError, match="impossible"):
        reference.condition(np.array([[0.5, 0.0], [0.5, 0.0]]), {1: 1})
    with pytest.raises(ValueError, match="impossible"):
        reference.bayes_rule(np.array([1.0, 0.0]), np.eye(2), 1)


def test_records_match_scikit_learn(reference, cars):
    frame = pd.read_csv(DATA / "auto_mpg.csv").query("train == 1")[list(CARS)]
    expected = OrdinalEncoder(categories=list(CARS.values())).fit_transform(frame)
    np.testing.assert_array_equal(cars[0], expected)


@pytest.mark.parametrize("alpha", [0.3, 1.0, 2.5])
def test_smoothing_matches_scikit_learn(reference, cars, alpha):
    # With one class and the cell's number as the only feature, naive Bayes is the full joint.
    train, test = (np.ravel_multi_index(X.T, (2, 3, 3))[:, None] for X in cars)
    oracle = CategoricalNB(alpha=alpha, min_categories=18).fit(train, np.zeros(len(train)))
    expected = oracle.predict_joint_log_proba(test)[:, 0]
    model = reference.JointDensityEstimator((2, 3, 3), alpha).fit(cars[0])
    np.testing.assert_allclose(model.log_prob(cars[1]), expected)
    score = reference.held_out_log_likelihood(*cars, (2, 3, 3), alpha, 0.0)
    assert score == pytest.approx(expected.sum())


def test_the_lectures_adult_table(reference):
    people = reference.load_records(DATA / "adult_counts.csv", ADULT, "count")
    model = reference.JointDensityEstimator((2, 2, 2)).fit(people)
    printed = "0.253122 0.0245895 0.0421768 0.0116293 0.331313 0.0971295 0.134106 0.105933"
    assert [f"{p:.6g}" for p in model.table_.ravel()] == printed.split()
    np.testing.assert_allclose(model.table_, contingency.crosstab(*people.T).count / 48_842)
    assert model.log_likelihood(people) == pytest.approx(-84200.1177, abs=5e-5)


def test_the_lectures_auto_mpg_scores(reference, cars):
    model = reference.JointDensityEstimator((2, 3, 3)).fit(cars[0])
    assert model.log_likelihood(cars[0]) == pytest.approx(-466.1905, abs=5e-5)
    assert model.log_likelihood(cars[1]) == -np.inf
    floored = reference.held_out_log_likelihood(*cars, (2, 3, 3), 0.0, 1e-30)
    assert floored == pytest.approx(-614.6157, abs=5e-5)


def test_coverage_matches_the_counts_in_the_file(reference):
    path = DATA / "adult_wide_counts.csv"
    frame = pd.read_csv(path)
    words = {name: sorted(set(frame[name])) for name in frame.columns[:7]}
    train, test = (reference.load_records(path, words, part) for part in ("train", "test"))
    found = reference.coverage(train, test, tuple(map(len, words.values())))
    assert found[1:] == ((frame["train"] > 0).sum(), frame["test"][frame["train"] == 0].sum())
    assert found == (67_200, 6_575, 1_671)
