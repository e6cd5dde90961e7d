from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autograder import compare
from autograder.values.compare import Comparison
from autograder.values.packing import plain
from tests.values.support import recorded, verdict

VECTOR, MATRIX, INF = np.array([1.0, 2.0]), np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]), np.inf
FRAME = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})

SAME = [
    (0, 0.0), (-0.0, 0.0), (np.float32(0.1), 0.1), (np.array(2.5), 2.5), (Fraction(1, 3), 1 / 3),
    (Decimal("0.5"), 0.5), (np.longdouble(2), 2.0), (3.0, 3), (np.True_, True), (1, True), (-INF, -INF),
    ([1, 2], VECTOR), ((1.0, np.float32(2)), VECTOR), (pd.Series([1.0, 2.0], index=[7, 3]), VECTOR),
    (np.asmatrix(VECTOR), VECTOR), (np.asmatrix(VECTOR).T, VECTOR), (np.asmatrix(2.0), 2.0),
    (np.array([1, 2], object), VECTOR), (np.ma.array(VECTOR), VECTOR), (range(1, 3), VECTOR),
    (pd.DataFrame(MATRIX), MATRIX), (list(MATRIX), MATRIX), (np.asfortranarray(MATRIX), MATRIX),
    (VECTOR + 0j, VECTOR), (VECTOR.astype(">f8"), VECTOR), ([[1, 2], 3], (VECTOR, 3.0)), (VECTOR, (1.0, 2.0)),
    (np.array([-INF, 1.0], np.float32), np.array([-INF, 1.0])), (["a", "bc"], np.array(["a", "bc"])),
    ([], np.zeros(0)), ({np.int64(1): 2}, {1: 2.0}), ([2, 1], {1, 2}), (FRAME[["b", "a"]], FRAME),
    (FRAME.set_axis([5, 9]), FRAME), (pd.Series({"k": 1}), {"k": 1.0}), ([np.nan, 2], np.array([np.nan, 2.0])),
    (pd.Series({'mpg': 2.5}), 2.5), (np.complex64(1j), 1j), (["a", "b"], np.array(["a", "b"], object)), ("2020-01-02T00:00:00", pd.Timestamp("2020-01-02")),
    (pd.to_datetime(["2020-01-02", None]), np.array(["2020-01-02", "NaT"], "M8[D]")), (pd.Timedelta(days=1), np.timedelta64(24, "h")),
    (sparse.coo_array(MATRIX), MATRIX), (MATRIX, sparse.csr_matrix(MATRIX)), (sparse.dok_matrix(MATRIX), sparse.csc_array(MATRIX)),
    (sparse.coo_array(([1, 1, 0], ([0, 0, 1], [5, 5, 0])), (2, 10**9)), sparse.csr_array(([2.0], ([0], [5])), (2, 10**9))),
]  # fmt: skip

DIFFERENT = [
    (1.0, VECTOR * 0 + 1, "shape (2,), but it is a single number"),
    (np.array([]), 1.0, "shape (0,)"),
    (VECTOR[:, None], VECTOR, "shape (2, 1)"),
    (np.array([1.0]), 1.0, "a single number"),
    (MATRIX.T, MATRIX, "swapped"),
    (np.asmatrix(MATRIX).T, MATRIX, "swapped"),
    (np.nan, 1.0, "NaN"),
    (np.nan, np.nan, "NaN"),
    ([1.0, np.nan], VECTOR, "At [1] you have nan"),
    (-1e308, -INF, "not -inf"),
    (INF, -INF, "not -inf"),
    ([-INF, 2], VECTOR, "1 of the 2 entries"),
    (np.ma.array(VECTOR, mask=[0, 1]), VECTOR, "NaN"),
    (1.001, 1.0, "1.001, not 1.0"),
    (1_000_001, 1_000_000, "1000001, not 1000000"),
    (2.5, 2, "2.5, not 2"),
    (2, True, "not True"),
    ("1.0", 1.0, "a string"),
    (None, 1.0, "`return` missing"),
    (VECTOR + 1j, VECTOR, "complex"),
    ([[1.0], [1.0, 2.0]], MATRIX, "differ in length"),
    ((VECTOR,), (VECTOR, 1.0), "tuple of 2 items"),
    ({"a": 1}, {"b": 1}, "keys"),
    ([1, 1, 2], {1, 2}, "set of 2"),
    (FRAME[["a"]], FRAME, "columns"),
    (FRAME[::-1], FRAME, "another order"),
    (pd.Series({"x": 1.0}), pd.Series({"y": 2.0}), "row labels"),
    (10**400, 1.0, "huge"),
    ([0.0, 2.0], np.array([np.nan, 2.0]), "At [0] you have 0.0, not nan"),
    (np.array(["2020-01-03"], "M8[ns]"), np.array(["2020-01-02"], "M8[D]"), "2020-01-03"),
    (
        sparse.csr_array(MATRIX * [1, 1, 0]),
        sparse.csr_array(MATRIX),
        "At [0, 2] you have 0.0, not 3.0",
    ),
    (sparse.csr_array(MATRIX.T), sparse.csr_array(MATRIX), "shape (2, 3), not (3, 2)"),
    (sparse.csr_array((2, 10**9)), MATRIX, "a sparse matrix of shape (2, 1000000000)"),
]


@pytest.mark.parametrize(("got", "expected"), SAME)
def test_harmless_differences(got, expected):
    assert compare(got, expected) is None


@pytest.mark.parametrize(("got", "expected", "words"), DIFFERENT, ids=range(len(DIFFERENT)))
def test_real_differences(got, expected, words):
    assert words in compare(got, expected)


def test_reworded_keys_go_to_staff_only_with_the_right_values():
    best = {"C": 10, "gamma": 0.1}
    assert compare({"svc__gamma": 0.1, "svc__C": 10}, best).unsure
    assert compare(pd.Series({"best_c": 10, "gamma": 0.1}), best).unsure
    assert compare({"gamma": 10, "C": 0.1}, best) == "`C` is 0.1, not 10."
    assert not compare({"svc__C": 1, "svc__gamma": 0.1}, best).unsure
    # Only staff can say whether these are in their places, so they are not decided as one.
    orders = [compare({"svc__C": a, "svc__gamma": b}, best) for a, b in ((10, 0.1), (0.1, 10))]
    assert orders[0].trait != orders[1].trait


NOISE = [1e-17, -3e-15, 3 * 2.0**-48, 5 * 2.0**-44 / 392, np.hypot(2.0**-49, 3 * 2.0**-50)]


@pytest.mark.parametrize("noise", NOISE)
def test_round_off_about_a_true_zero_is_zero(noise):
    assert compare(0.0, noise) is compare(noise, 0.0) is compare(-2 * noise, noise) is None


@pytest.mark.parametrize("tiny", [1e-7, 1e-12, np.exp(-33), np.exp(-80), np.exp([-30, -35])])
def test_a_true_tiny_value_is_not_zero(tiny):
    assert not compare(0 * tiny, tiny).unsure
    assert compare(2 * tiny, tiny) and not compare(tiny * (1 + 1e-6), tiny)


def test_a_tolerance_that_the_author_set_stands():
    assert compare(0.0, 1e-12, atol=1e-5) is None
    assert compare(0.0, 1e-9, atol=0) == "The result is 0.0, not 1e-09."


def test_a_tiny_entry_beside_large_ones_is_round_off():
    assert compare([1.0, 0.0], np.array([1.0, 1e-12])) is None


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (3.74, 3.743658, "rounded"),
        (np.round(MATRIX / 7, 2), MATRIX / 7, "rounded"),
        (90.8163, 0.908163, "percentage"),
        (3e-11, np.exp(-24), "round-off"),
    ],
)
def test_near_misses_go_to_staff(got, expected, words):
    difference = compare(got, expected)
    assert difference.unsure and words in difference.outline and "To pass outright" in difference


@pytest.mark.parametrize(("got", "expected"), [(3.75, 3.743658), (4.0, 3.743658), (374.3658, 3.743658)])  # fmt: skip
def test_other_misses_are_wrong(got, expected):
    assert not compare(got, expected).unsure


def test_components_may_all_have_the_opposite_sign_but_other_matrices_may_not():
    components = np.linalg.svd(MATRIX)[2][:2]
    assert "opposite sign" in verdict(recorded(lambda: components), lambda: -components).unsure
    negated = verdict(recorded(lambda: MATRIX), lambda: -MATRIX)
    assert not negated.passed and not negated.unsure


def test_a_sure_fault_outweighs_a_doubt():
    assert not compare((3.74, 2.0), (3.743658, 1.0)).unsure


def test_lab_work_that_differs_by_a_convention_goes_to_staff():
    def problem(got, expected, inputs):
        return Comparison(inputs=plain(inputs)).problem(plain(got), plain(expected))

    scores = np.linalg.svd(np.random.default_rng(0).normal(size=(30, 2)), False)[0]
    groups, table = np.arange(30) % 4 % 3, [{"table": pd.DataFrame(scores)}]
    for got, expected in [
        (scores * [1, -1], scores),
        (pd.DataFrame(scores * [1, -1]), pd.DataFrame(scores)),
        (pd.DataFrame({"cluster": 2 - groups}), pd.DataFrame({"cluster": groups})),
        (pd.Series([1.5, 2.5], pd.Index([0, 1], name="cluster")), pd.Series([2.5, 1.5], pd.Index([0, 1], name="cluster"))),
        (scores * 1.002, scores),
    ]:  # fmt: skip
        assert problem(got, expected, table).unsure and problem(got, expected, [{}]).unsure
        assert not problem(got, expected, [{"X": scores}]).unsure
    assert not problem((scores + 1) * [1, -1], scores + 1, table).unsure
    assert problem({"low": 1.5, "high": 2.5}, (1.5, 2.5), table).unsure
    assert not problem({"low": 1.5, "high": 2.6}, (1.5, 2.5), table).unsure
