"""Groups of equal answers, staff's decisions on them, forms, and what `verify` spoils."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.spoiling import verify_spoilt_answers
from autograder.judging.decisions import (
    GroupDecision,
    apply_decisions,
    decisions_text,
    parse_decisions,
)
from autograder.judging.forms import form_check
from autograder.records.questions import Question
from autograder.records.result import QuestionResult
from autograder.values.packing import pack
from tests.values.support import recorded, verdict

THIRDS = np.arange(1, 5) / 3
TABLE = pd.DataFrame({"a": THIRDS, "b": [7, 8, 9, 6]}, pd.Index(list("wxyz"), name="key"))


def question(*checks):
    return Question("q", "q", True, list(checks), [], [])


def test_equal_wrong_answers_share_a_group_that_is_the_same_on_any_machine():
    check = recorded(lambda: THIRDS)
    answers = [2 * THIRDS, (2 * THIRDS + 1e-13).tolist(), 3 * THIRDS, THIRDS]
    groups = [verdict(check, lambda answer=answer: answer).group for answer in answers]
    assert groups[0] == groups[1] == "81b988d7f35a" and groups[2] not in ("", groups[0])
    assert groups[3] == ""


def test_a_doubt_has_one_group_on_any_inputs():
    first, second = (recorded(lambda x: x / 7, [{"x": x}]) for x in (THIRDS, 2 * THIRDS))
    groups = [verdict(c, lambda x, n=n: (x / 7).round(n)).group for n in (3, 4) for c in (first, second)]  # fmt: skip
    assert groups[0] == groups[1] != groups[2] == groups[3]


def test_figures_that_differ_only_in_style_share_a_group():
    check = recorded(lambda: plt.scatter(THIRDS, THIRDS))
    one = verdict(check, lambda: plt.scatter(THIRDS, THIRDS**2))
    other = verdict(check, lambda: plt.subplot(title="A").plot(THIRDS[::-1], THIRDS[::-1] ** 2, "rx"))  # fmt: skip
    assert one.group == other.group != verdict(check, lambda: plt.scatter(THIRDS, -THIRDS)).group


def test_one_wrong_trial_leaves_no_doubt():
    check = recorded(lambda x: x / 3, [{"x": 1.0}, {"x": 2.0}])
    result = verdict(check, lambda x: 0.333 if x == 1 else 5.0)
    assert not result.unsure and result.failure.trial == 1


def test_a_judge_that_returns_a_comparison_keeps_its_doubt():
    check = recorded(lambda: THIRDS, judge_body="return compare(got, expected)")
    assert "rounded" in verdict(check, lambda: THIRDS.round(2)).unsure


def test_the_last_decision_on_a_group_counts():
    check = verdict(recorded(lambda: THIRDS), lambda: THIRDS.round(2))
    result = QuestionResult([check], public=QuestionResult([check]))
    accept, half = GroupDecision("q", check.group, 1), GroupDecision("q", check.group, 0.5, "Why.")
    accepted = apply_decisions("q", result, [half, accept])
    assert accepted.passed and accepted.public.passed and not accepted.checks[0].unsure
    (halved,) = apply_decisions("q", result, parse_decisions(decisions_text([accept, half]))).checks
    assert (halved.passed, halved.score, halved.comment, halved.unsure) == (False, 0.5, "Why.", "")
    assert apply_decisions("other", result, [accept]) is result


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"version": 2, "decisions": []}', '{"version": 1, "decisions": [{"question": "q", "group": "g", "score": 2}]}'],
)  # fmt: skip
def test_a_damaged_file_of_decisions_is_refused(text):
    with pytest.raises(ValueError):
        parse_decisions(text)


@pytest.mark.parametrize(
    "change",
    [
        lambda x, t: x.sort(),
        lambda x, t: t["rows"].append(1),
        lambda x, t: t["table"].drop(columns="b", inplace=True),
    ],
)
def test_changing_an_argument_fails_only_if_it_is_forbidden(change):
    inputs = [{"x": THIRDS[::-1], "t": {"rows": [], "table": TABLE}}]
    strict, lenient = (recorded(lambda x, t: None, inputs, keep_inputs=on) for on in (True, False))
    assert "changes its argument" in verdict(strict, change).failure.problem
    assert verdict(lenient, change).passed
    assert verdict(strict, lambda x, t: t["table"].sort_values("b").pipe(lambda _: None)).passed


@pytest.mark.parametrize(
    ("value", "fits", "misfit", "words"),
    [
        (1.234, 7, "7", "a single number"),
        (THIRDS, [0, 0, 0, 0], np.zeros(3), "shape (4,)"),
        (TABLE, TABLE[:1].reset_index(), TABLE[["a"]], "lacks the columns ['b']"),
        (TABLE.a, {"k": 1}, 2.0, "a Series or DataFrame"),
        ((1.234, 2), [0, 0], (1, 2, 3), "a tuple of 2 items"),
    ],
)
def test_a_form_tests_no_value_and_holds_none(value, fits, misfit, words):
    check = form_check(question(recorded(lambda: value, hidden=True)))
    assert verdict(check, lambda: fits).passed
    failure = verdict(check, lambda: misfit).failure
    assert words in failure.problem and not failure.expected
    assert pack(check.expected).endswith(b"]\n") and b"1.2" not in pack(check.expected)


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (lambda: recorded(lambda: 0.5, atol=1.0, fixed_atol=True), "every number is 0"),
        (lambda: recorded(lambda: TABLE, judge_body="return None if got.a.sum() else 'No.'"), "other numbers"),
        (lambda: recorded(lambda: plt.plot(THIRDS), judge_body="pass"), "a figure of other data"),
    ],
)  # fmt: skip
def test_verify_fails_checks_that_pass_a_spoilt_answer(check, words):
    findings = Findings()
    verify_spoilt_answers(SimpleNamespace(questions=[question(check())]), findings)
    assert words in findings.failures[0]
