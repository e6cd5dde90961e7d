"""How a failing trial reads: as text, as code to run, and as HTML."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.diagnosis.entries import find_wrong_entries
from autograder.diagnosis.html import failure_html
from autograder.diagnosis.parts import parts_by_name
from autograder.diagnosis.trials import Trial
from autograder.diagnosis.wording import report
from autograder.judging.failure_code import trial_code
from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.student.feedback import AMBER, Feedback
from autograder.values.packing import plain

TABLE = pd.DataFrame({"price": np.arange(30.0), "shop": [f"<b>{n}" for n in range(30)]})


def check_of(inputs, expected=None, **fields):
    return Check("A call", False, 1, [plain(inputs)], [plain(expected)], "f(x)", 1e-6, 0, **fields)


def run(code, **names):
    *before, call = code.split("\n", code.count("import "))
    exec("\n".join(before), names)
    return eval(call, names)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    arrays.arrays(
        st.sampled_from([np.float64, np.float32, np.int64, np.uint8, np.bool_]),
        arrays.array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=3),
    )
)
def test_an_array_comes_back_from_its_code_with_its_type_and_its_ties(array):
    again = run(trial_code(check_of({"x": array}), 0), f=lambda x: x)
    assert (again.shape, again.dtype) == (array.shape, array.dtype)
    np.testing.assert_allclose(again.astype(float), array.astype(float), rtol=1e-7)
    assert len(np.unique(again)) == len(np.unique(array))


@pytest.mark.parametrize("table", [TABLE[:3], TABLE[4:6], TABLE.set_index("shop")["price"][:2]])
def test_a_table_comes_back_from_its_code(table):
    assert run(trial_code(check_of({"x": table}), 0), f=lambda x: x).equals(table)


def test_an_experiments_code_runs_and_replaces_none_of_the_students_names():
    source = "def helper(v):\n    return v + 1\ndef go(code, x):\n    return helper(code.abs(x))\n"
    code = trial_code(check_of({"x": -2}, experiment=f"{source}__main_function__ = go\n"), 0)
    definition, _, call = code.rpartition("\n")
    names = {"__name__": "builtins", "helper": "theirs"}
    exec(definition, names)
    assert (eval(call, names), names["helper"]) == (3, "theirs")


def test_the_problem_comes_first_and_a_far_cell_is_shown_and_marked():
    wrong = TABLE.assign(price=TABLE["price"].where(TABLE.index != 25, -1.5))
    failure = judge(check_of({"x": TABLE}, TABLE), Observation([plain(wrong)])).failure
    assert failure.text().startswith("Problem:")
    returned, expected = failure.grids["Returned"], failure.grids["Expected"]
    ((row, column),) = returned.marked
    assert (returned.rows[row][column], expected.rows[row][column]) == ("-1.5", "25.0")
    html = failure_html(failure)
    assert html.index("Problem") < html.index("<table") and html.count("<mark") == 1
    assert "&lt;b&gt;25" in html and "<b>25" not in html


def test_an_unsure_check_says_why_and_gives_no_hint():
    reason = "The answer is rounded. To pass outright, leave it unrounded."
    checks = [CheckResult(t, False, Status.WRONG, hint="Wrong!", unsure=reason) for t in "ab"]
    feedback = Feedback("rmse", QuestionResult(checks))
    for text in (report(feedback.result), feedback._repr_html_()):
        assert text.count("Staff will look at this, because the answer is rounded. To pass") == 1
        assert "Wrong!" not in text
    assert AMBER in feedback._repr_html_()


def test_the_gaps_in_a_table_are_no_pattern():
    expected = np.where(np.arange(60).reshape(6, 10) % 2, np.nan, 3.0)
    trials = [Trial(check_of({"x": 1}, expected), 0, False, expected * 2)] * 3
    assert find_wrong_entries("it", parts_by_name(trials)["your result"]) is None
