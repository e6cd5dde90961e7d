"""DataFrames and Series: what is right, what is wrong, and what survives leaving the sandbox."""

import datetime

import numpy as np
import pandas as pd
import pytest

from autograder import compare
from autograder.course.reference import as_expected, reference_warning, unusable_part
from autograder.values.compare import Comparison
from autograder.values.packing import Packer, plain, restore, unpack
from tests.values.support import recorded, verdict

CARS = pd.DataFrame(
    {
        "maker": ["asia", "europe", "asia", None, "america"],
        "cylinders": [4, 6, 4, 8, 6],
        "mpg": [31.0, 22.5, np.nan, 14.0, 19.0],
        "sold": pd.to_datetime(["2020-01-01", None, "2020-03-01", "2020-02-01", "2020-01-15"]),
    }
)
BIG = CARS[CARS.cylinders > 4]
MEANS = CARS.groupby("cylinders").mpg.mean()
COUNTS = pd.Series([2, 0, 0, 1, 1, 1]).value_counts().sort_index()
BY_HAND = pd.Series([0.5, 0.25], [10, 20])
PIVOT = CARS.groupby(["maker", "cylinders"]).mpg.agg(["mean", "size"])
TIED = pd.Series([3, 2, 2], pd.Index([7, 5, 6], name="k"))
MONTHLY = pd.Series([5.5, 3.5, 4.5], pd.date_range("2020-11-01", periods=3, freq="MS"), name="km")
DAILY = MONTHLY.set_axis(pd.date_range("2020-11-01", periods=3))
BY_YEAR_AND_MONTH = MONTHLY.groupby([MONTHLY.index.year, MONTHLY.index.month]).sum()
LOG = pd.DataFrame({"hour": [1, 2, 3, 4], "who": list("baba")})
SCORES = pd.DataFrame({"model": ["knn", "svc", "tree"], "train": [8 / 9, 6 / 7, 1], "test": [2 / 3, 5 / 7, 2 / 3]})  # fmt: skip
REWORDED = SCORES.assign(model=["k-NN", "SVM", "Tree"])
IN_UTC = CARS.sold.dt.tz_localize("UTC")

RIGHT = {
    "a dict for a column of lists": ({"a": [1, 2], "b": [3, 4]}, pd.DataFrame({"hours": [[1, 2], [3, 4]]}, ["a", "b"]), {}),
    "months as periods": (MONTHLY.to_period("M"), MONTHLY, {}),
    "months by their ends": (MONTHLY.shift(1, pd.offsets.MonthEnd()), MONTHLY, {}),
    "months in words": (MONTHLY.set_axis(MONTHLY.index.strftime("%b %Y")), MONTHLY.to_period("M"), {}),
    "month names for numbers": (MONTHLY.set_axis(["Nov", "Dec", "Jan"]), MONTHLY.set_axis(pd.Index([11, 12, 1], name="month")), {}),
    "quarters by their ends": (pd.Series([1, 2, 4], pd.to_datetime(["2020-03-31", "2020-06-30", "2020-09-30"])), pd.Series([1, 2, 4], pd.period_range("2020Q1", periods=3, freq="Q")), {}),
    "days as periods": (DAILY.to_period("D"), DAILY, {}),
    "row numbers with a name": (SCORES.rename_axis("row_0"), SCORES, {}),
    "years as periods": (pd.Series([1], pd.PeriodIndex(["2019"], freq="Y")), pd.Series([1], pd.Index([2019], name="year")), {}),
    "ties in another order": (TIED.iloc[[0, 2, 1]], TIED, {}),
    "a rounding error in a label": (pd.Series([1], [0.1 + 0.2]), pd.Series([1], [0.3]), {}),
    "a rounding error in an integer": (pd.Series([0.07 * 100]), pd.Series([7]), {}),
    "zoned times as objects": (IN_UTC.dt.tz_convert("-03:30").astype(object), IN_UTC.dt.tz_convert("-03:30"), {}),
    "a date for its midnight": (datetime.date(2020, 1, 1), CARS.sold[0], {}),
    "the types of the columns": (CARS.copy().dtypes, CARS.dtypes, {}),
    "other column order": (CARS[CARS.columns[::-1]], CARS, {}),
    "index reset after filtering": (BIG.reset_index(drop=True), BIG, {}),
    "index not reset after filtering": (BIG, BIG.reset_index(drop=True), {}),
    "a column, reset": (BIG.mpg.reset_index(drop=True), BIG.mpg, {}),
    "reset, then sorted": (BIG.reset_index(drop=True).sort_values("mpg"), BIG.sort_values("mpg"), {}),
    "NA for NaN": (CARS.convert_dtypes(), CARS, {}),
    "categories for text": (CARS.astype({"maker": "category", "cylinders": float}), CARS, {}),
    "objects": (CARS.astype(object), CARS, {}),
    "dates for timestamps": (CARS.assign(sold=CARS.sold.dt.date), CARS, {}),
    "other unit of time": (CARS.astype({"sold": "M8[s]"}), CARS, {}),
    "float labels": (MEANS.set_axis([4.0, 6.0, 8.0]).rename("other"), MEANS, {}),
    "a vector for a column": (BIG.mpg.to_numpy(), BIG.mpg, {}),
    "ties, if the order is asked for": (TIED.iloc[[0, 2, 1]], TIED, dict(ordered=True)),
    "a column in the index": (CARS.set_index("maker"), CARS, {}),
    "keys in columns": (PIVOT.reset_index(), PIVOT, {}),
    "keys in the index": (PIVOT.swaplevel()[::-1], PIVOT.reset_index(), dict(ordered=False)),
    "a frame for a Series": (MEANS.to_frame("other"), MEANS, {}),
    "a Series for a frame": (MEANS, MEANS.reset_index(), {}),
    "two columns for a Series": (MEANS.reset_index(name="mean"), MEANS, {}),
    "counts in two columns": (COUNTS.reset_index(), COUNTS, {}),
    "an extra column level": (CARS.groupby(["maker", "cylinders"]).agg({"mpg": ["mean", "size"]}).reset_index(), PIVOT, {}),
    "a column level fewer": (PIVOT, CARS.groupby(["maker", "cylinders"]).agg({"mpg": ["mean", "size"]}), {}),
    "clusters by position": (np.array([5, 7]), pd.Series([5, 7], pd.Index([0, 1], name="cluster")), {}),
    "a dict": (MEANS.to_dict(), MEANS, {}),
    "several levels": (PIVOT.astype("float32"), PIVOT, {}),
    "any order, by label": (PIVOT[::-1], PIVOT, dict(ordered=False)),
    "any order, by row": (CARS[::-1].reset_index(drop=True), CARS, dict(ordered=False)),
    "any order, left-over labels": (BIG[::-1], BIG, dict(ordered=False)),
    "any order, near ties": (pd.DataFrame({"a": [1.00001, 1.0], "b": [1, 2]})[::-1], pd.DataFrame({"a": [1.0, 1.00001], "b": [1, 2]}), dict(ordered=False)),
    "any way to store text": (CARS.astype({"maker": object}), CARS, dict(dtypes=True)),
    "no rows": (CARS[CARS.mpg > 99], CARS[:0], dict(ordered=False)),
}  # fmt: skip

WRONG = {
    "records with other values": (SCORES.assign(test=0.5).to_dict("records"), SCORES, {}, "should be a DataFrame"),
    "a DataFrame with other values, for records": (SCORES.assign(test=0.5), SCORES.to_dict("records"), {}, "should be a dict"),
    "records, if types count": (SCORES.to_dict("records"), SCORES, dict(dtypes=True), "should be a DataFrame"),
    "lists of unequal length": ({"model": ["knn"], "train": [], "test": 1}, SCORES, {}, "should be a DataFrame"),
    "empty records": ([{}, {}, {}], SCORES, {}, "should be a DataFrame"),
    "codes for names": (np.array([0, 1]), np.array(["a", "b"]), {}, "holds numbers, not text"),
    "another day as text": ("2020-01-02", CARS.sold[0], {}, "2020-01-02"),
    "a day for a time": ("2020-01-01", pd.Timestamp("2020-01-01 09:00"), {}, "09:00"),
    "no such day": ("2020-13-45", CARS.sold[0], {}, "2020-13-45"),
    "other values under a split key": (BY_YEAR_AND_MONTH + 1, MONTHLY, {}, "row labels"),
    "another row dropped": (MONTHLY.diff()[:2], MONTHLY.diff(), {}, "row labels"),
    "an extra row that is no total": (pd.concat([MEANS, pd.Series({5: 20.0})]), MEANS, {}, "should not have the label 5"),
    "a key dropped": (BY_YEAR_AND_MONTH.droplevel(0), BY_YEAR_AND_MONTH, {}, "a Series"),
    "regrouped, if the order is asked for": (LOG.sort_values("who"), LOG, dict(ordered=True), "another order"),
    "nearly an integer": (pd.Series([7.00001]), pd.Series([7]), {}, "not 7"),
    "zone not converted": (IN_UTC, IN_UTC.dt.tz_convert("Asia/Tokyo"), {}, "not '2020-01-01T09:00:00+09:00'"),
    "group labels dropped": (MEANS.reset_index(drop=True), MEANS, {}, "lacks the labels [4, 6, 8]"),
    "labels swapped": (MEANS.set_axis([8, 6, 4]), MEANS, {}, "In row 4 you have 14.0, not 31.0"),
    "labels swapped, any order": (MEANS.set_axis([8, 6, 4]), MEANS, dict(ordered=False), "In row 4 you have 14.0, not 31.0"),
    "other counts, shifted": ((COUNTS + 1).set_axis([1, 2, 3]), COUNTS, {}, "lacks the label 0"),
    "labels by hand": (BY_HAND.reset_index(drop=True), BY_HAND, {}, "row labels"),
    "filled": (CARS.fillna({"mpg": 0}), CARS, {}, "column 'mpg' differ. In row 2 you have 0.0, not a missing value"),
    "a gap": (CARS.assign(maker=CARS.maker.shift()), CARS, {}, "In row 0 you have a missing value, not 'asia'"),
    "NaT filled": (CARS.assign(sold=CARS.sold.ffill()), CARS, {}, "column 'sold'"),
    "the text nan": (CARS.fillna({"maker": "nan"}), CARS, {}, "column 'maker'"),
    "dates not parsed": (CARS.astype({"sold": str}), CARS, {}, "should hold dates"),
    "numbers as text": (CARS.astype({"cylinders": str}), CARS, {}, "should hold numbers"),
    "not sorted": (CARS, CARS.sort_values("mpg").reset_index(drop=True), {}, "another order"),
    "a row short": (CARS[1:], CARS, {}, "has 4 rows, but should have 5"),
    "a row twice": (CARS.iloc[[0, 0, 2, 3, 4]], CARS, dict(ordered=False), "you have 'asia', not 'europe'"),
    "columns shuffled apart": (CARS.assign(cylinders=[6, 4, 4, 8, 6]), CARS, dict(ordered=False), "column 'cylinders' differ"),
    "keys reversed": (MEANS[::-1], MEANS, {}, "another order"),
    "many extra columns": (CARS, CARS[["maker", "mpg"]], {}, "should not have the columns"),
    "another column": (CARS[["maker", "cylinders"]], CARS[["maker", "mpg"]], {}, "lacks ['mpg']"),
    "another layout, if types count": (PIVOT.reset_index(), PIVOT, dict(dtypes=True), "wrong columns"),
    "other type": (CARS.astype({"cylinders": float}), CARS, dict(dtypes=True), "type int64, but it is float64"),
}  # fmt: skip

RANKED = pd.DataFrame({"name": list("dcab"), "score": [9, 7, 5, 5]})
TWO_KEYS = pd.DataFrame({"a": [1, 2] * 4, "b": [5, 1, 5, 2, 6, 3, 7, 3]})
UNSURE = {
    "records": (CARS.to_dict("records"), CARS, "another form"),
    "a dict of lists": (SCORES.to_dict("list"), SCORES, "another form"),
    "a dict of Series": (dict(PIVOT), PIVOT, "another form"),
    "a dict of tuples": ({name: tuple(SCORES[name]) for name in SCORES}, SCORES, "another form"),
    "a dict of columns": (PIVOT.to_dict(), PIVOT, "another form"),
    "a dict of rows": (SCORES.set_index("model").to_dict("index"), SCORES, "another form"),
    "a DataFrame for records": (SCORES, SCORES.to_dict("records"), "another form"),
    "a DataFrame for a dict of dicts": (PIVOT, PIVOT.to_dict("index"), "another form"),
    "labels as text": (MEANS.rename(str), MEANS, "labelled otherwise"),
    "a day as text": ("2020-01-01", CARS.sold[0], "another form"),
    "a month for its last day": (pd.Period("2020-02", "M"), pd.Timestamp("2020-02-29"), "another form"),
    "a period for its day": (pd.Period("2020-01-01", "D"), CARS.sold[0], "another form"),
    "one bin worded otherwise": (MEANS.set_axis(["0-4", "6", "8"]), MEANS.set_axis(["4", "6", "8"]), "labelled otherwise"),
    "bins by their codes": (MEANS.set_axis(pd.Index([0, 1, 2], name="bin")), MEANS, "labelled otherwise"),
    "blank rows dropped, and periods": (MONTHLY.to_period("M").diff().dropna(), MONTHLY.diff(), "labelled otherwise"),
    "blank rows dropped": (MONTHLY.diff().dropna(), MONTHLY.diff(), "fewer rows of blanks"),
    "totals": (pd.crosstab(LOG.who, LOG.hour, margins=True), pd.crosstab(LOG.who, LOG.hour), "other rows and columns"),
    "models reworded, in the index": (REWORDED.set_index("model").rename_axis(None), SCORES, "labelled otherwise"),
    "transposed and rounded": (SCORES.set_index("model").T.round(2), SCORES, "other rows and columns"),
    "a key split": (BY_YEAR_AND_MONTH, MONTHLY, "labelled otherwise"),
    "keys joined": (MONTHLY.reset_index(), BY_YEAR_AND_MONTH, "labelled otherwise"),
    "regrouped, where the data came sorted": (LOG.sort_values("who"), LOG, "another order"),
    "codes that count from 1": (COUNTS.set_axis([1, 2, 3]), COUNTS, "cannot check their places"),
    "transposed, with two names exchanged": (SCORES.set_index("model").T[::-1].set_axis(["train", "test"]), SCORES, "cannot check their places"),
    "pairs": (list(MEANS.items()), MEANS, "another form"),
    "the keys, then the values": ((list(MEANS.index), list(MEANS)), MEANS, "another form"),
    "a column among the input's": (CARS, CARS.mpg, "another form"),
    "month numbers for names": (MONTHLY.set_axis([11, 12, 1]), MONTHLY.set_axis(["Nov", "Dec", "Jan"]), "labelled otherwise"),
    "days as text": (DAILY.set_axis(DAILY.index.astype(str)), DAILY, "labelled otherwise"),
    "a day within each month": (MONTHLY.shift(9, "D"), MONTHLY, "labelled otherwise"),
    "the next months": (MONTHLY.to_period("M").shift(12, "M"), MONTHLY, "labelled otherwise"),
    "a vector": (MEANS.to_numpy(), MEANS, "no labels"),
    "ties not by name": (TIED.set_axis(list("acb")), TIED.set_axis(list("abc")), "tie"),
    "a second key ignored": (TWO_KEYS.sort_values(["a", "b"]), TWO_KEYS.sort_values(["a", "b"], ascending=[True, False]), "tie"),
    "another tie at the cut-off": (RANKED.iloc[[0, 1, 3]], RANKED[:3], "last place"),
    "other left-over labels": (BIG.set_axis([2, 4, 5]), BIG, "row labels"),
    "rounded": ((PIVOT / 3).round(2), PIVOT / 3, "rounded"),
    "rounded, in a sorted table": ((MEANS / 3).round(1), MEANS / 3, "rounded"),
    "an extra column": (BIG.reset_index(), BIG, "extra columns"),
    "another name": (PIVOT.rename(columns={"mean": "Average"}), PIVOT, "another name"),
    "wide for long": (PIVOT["mean"].unstack(), PIVOT["mean"], "other rows and columns"),
    "transposed": (PIVOT["mean"].unstack().T, PIVOT["mean"].unstack(), "other rows and columns"),
    "an empty group": (MEANS.reindex([4, 5, 6, 8]), MEANS, "more rows of blanks"),
    "an order that nothing explains": (CARS[::-1], CARS, "another order"),
}  # fmt: skip


@pytest.mark.parametrize("case", UNSURE)
def test_tables_for_staff(case):
    got, expected, words = UNSURE[case]
    difference = compare(got, expected)
    assert difference.unsure and words in difference.outline


def test_names_that_a_student_typed_into_a_table_of_results_go_to_staff():
    def problem(table):
        return Comparison(inputs=[{}]).problem(plain(table), plain(SCORES))

    assert problem(REWORDED).unsure and problem(REWORDED[["test", "train", "model"]]).unsure
    assert not problem(SCORES.assign(model=["svc", "knn", "tree"])).unsure
    assert not problem(REWORDED.assign(test=0.5)).unsure
    assert not compare(REWORDED, SCORES).unsure


def test_new_columns_may_be_added_to_the_input_but_a_choice_of_columns_is_strict():
    inputs = [{"cars": CARS}]
    new = recorded(lambda cars: pd.DataFrame({"kpl": cars.mpg * 0.425}), inputs)
    assert "extra columns" in verdict(new, lambda cars: cars.assign(kpl=cars.mpg * 0.425)).unsure
    chosen = recorded(lambda cars: cars[["maker", "mpg"]], inputs)
    for result in (
        verdict(new, lambda cars: cars.assign(kpl=cars.mpg)),
        verdict(chosen, lambda cars: cars),
    ):
        assert not result.passed and not result.unsure


def test_the_cells_that_differ_are_named_in_the_students_own_table():
    got = PIVOT.assign(size=[9, *PIVOT["size"][1:]])[::-1].reset_index()
    assert compare(got, PIVOT, ordered=False).cells == [(2, 3)]


@pytest.mark.parametrize("case", RIGHT)
def test_right_tables(case):
    got, expected, options = RIGHT[case]
    assert compare(got, expected, **options) is None


@pytest.mark.parametrize("case", WRONG)
def test_wrong_tables(case):
    got, expected, options, words = WRONG[case]
    difference = compare(got, expected, **options)
    assert words in difference and not difference.unsure


def test_labels_that_came_from_an_input_may_be_reset():
    check = recorded(lambda s: s[s > 0], [{"s": pd.Series([-1.0, 2.0, 3.0])}])
    assert verdict(check, lambda s: s[s > 0].reset_index(drop=True)).passed


def test_labels_that_are_the_values_of_an_input_must_be_kept():
    check = recorded(lambda ks: pd.DataFrame({"error": [0.5, 0.25]}, ks), [{"ks": [1, 10]}])
    assert "row labels" in verdict(check, lambda ks: pd.DataFrame({"error": [0.5, 0.25]})).detail


def test_typed_labels_of_rows_of_numbers_are_not_taken_for_row_numbers():
    errors = {"train": [0.0, 0.1, 0.2], "test": [0.3, 0.2, 0.25]}
    check = recorded(lambda: pd.DataFrame(errors, [1, 3, 9]))
    assert verdict(check, lambda: pd.DataFrame(errors, [1, 3, 9])).passed
    assert "row labels" in verdict(check, lambda: pd.DataFrame(errors)).unsure
    assert "row labels" in verdict(check, lambda: pd.DataFrame(errors, [2, 4, 6])).unsure
    named = recorded(lambda: SCORES[1:], namespace={"scores": SCORES})
    assert verdict(named, lambda: SCORES[1:].reset_index(drop=True)).passed


def test_a_merge_in_the_other_order_goes_to_staff():
    before = pd.DataFrame({"id": [1, 2, 3], "size": [1.5, 2.5, 4.0]})
    after = pd.DataFrame({"id": [3, 1, 2], "size": [7.0, 9.0, 8.5]})
    ours = before.merge(after, on="id")
    difference = compare(after.merge(before, on="id"), ours)
    assert difference.unsure and "_x and _y" in difference.outline
    assert not compare(after.assign(size=0.5).merge(before, on="id"), ours).unsure


def test_a_run_of_labels_must_be_kept_if_no_table_has_that_many_rows():
    def reset_passes(table):
        expected = as_expected(
            plain(table), {}, {"cars": CARS, "big": BIG, "answer": table}, "answer"
        )
        return not Comparison().problem(plain(table.reset_index(drop=True)), expected)

    assert reset_passes(CARS[2:]) and reset_passes(CARS.melt().tail())
    assert reset_passes(BIG.mpg / BIG.cylinders)
    assert not reset_passes(CARS[2:].set_axis([2019, 2020, 2021]))


def test_the_last_rows_may_have_lower_numbers_after_an_earlier_reset():
    check = recorded(lambda cars: cars[1:].tail(3), [{"cars": CARS}])
    assert verdict(check, lambda cars: cars[1:].reset_index(drop=True).tail(3)).passed


EVERY_TYPE = CARS.assign(
    nullable=pd.array([1, None, 3, 4, 5], "Int64"),
    flag=pd.array([True, None, False, True, True], "boolean"),
    band=pd.cut(CARS.mpg, [10, 20, 40]),
    zoned=CARS.sold.dt.tz_localize("Europe/Paris"),
    month=CARS.sold.dt.to_period("M"),
    wait=CARS.sold - CARS.sold[0],
    day=[datetime.date(2020, 1, n) for n in range(1, 6)],
    mixed=[1, "a", 2.5, (1, 2), True],
    lists=[[1], [], [2, 3], [4], [5]],
    small=np.arange(5, dtype=np.uint8),
).astype({"cylinders": "category"})


@pytest.mark.parametrize(
    "table", [EVERY_TYPE.drop(columns="mixed"), EVERY_TYPE.mixed, PIVOT, PIVOT.unstack(), BIG, CARS[:0], CARS.set_index("sold")]
)  # fmt: skip
def test_a_table_comes_back_as_it_was(table):
    equal = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    equal(restore(plain(table)), table)
    assert compare(table.copy(), table, dtypes=True) is None


def test_a_judge_gets_real_tables_also_inside_lists_and_as_inputs():
    body = "return None if got[0].equals(inputs['cars'].dropna()) and expected[1].name == 'mpg' else 'No.'"
    check = recorded(lambda cars: [cars.dropna(), cars.mpg], [{"cars": CARS}], body)
    assert verdict(check, lambda cars: (cars.dropna(axis=0)[cars.columns[::-1]], cars.mpg)).passed
    assert verdict(check, lambda cars: [cars[:2], cars.mpg]).failure.problem == "No."


def test_a_student_who_changes_an_input_does_not_change_the_key():
    check = recorded(lambda cars: cars[0].mpg.sum(), [{"cars": [CARS]}])
    verdict(check, lambda cars: cars[0].drop(columns="mpg", inplace=True))
    assert verdict(check, lambda cars: cars[0].mpg.sum()).passed


def test_feedback_shows_the_first_rows():
    failure = verdict(recorded(lambda: MEANS), lambda: MEANS + 1).failure
    assert failure.returned == "a Series of 3 rows\n4   32.0\n6  21.75\n8   15.0"


def test_a_table_over_the_budget_is_described_and_the_rest_is_kept():
    packer = Packer(10_000)
    tree = packer.add([np.ones(2), pd.DataFrame(np.ones((2000, 2)))])
    first, second = unpack(packer.finish(tree))
    assert first.tolist() == [1, 1] and "2000 rows that is too large" in second.description


def test_nan_is_warned_of_only_where_it_looks_like_an_accident():
    assert reference_warning(recorded(lambda cars: cars[1:], [{"cars": CARS}])) is None
    assert reference_warning(recorded(lambda: CARS)) is None
    assert "0/0" in reference_warning(recorded(lambda x: x / x, [{"x": np.arange(2.0)}]))
    assert "0/0" in reference_warning(recorded(lambda: np.nan))
    assert "'mpg' in which every" in reference_warning(recorded(lambda: CARS.assign(mpg=np.nan)))


def test_an_object_inside_a_table_is_not_plain_data():
    assert unusable_part(plain([EVERY_TYPE])) is None
    assert unusable_part(plain([CARS.assign(f=object())])) == "an object of type object"
