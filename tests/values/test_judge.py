"""Multiple choice, partial credit, metrics, and judges that fail."""

import dataclasses

import numpy as np
import pytest

from autograder.records.result import Status
from tests.values.support import recorded, verdict

NUMBERS = [{"x": float(x)} for x in range(4)]


def choice(right, choices="ABCD"):
    return recorded(lambda: right, choices=list(choices))


@pytest.mark.parametrize("answer", ["b", " B ", "(b)", "B)", "b.", ["B"], np.str_("b")])
def test_one_choice_in_any_spelling(answer):
    assert verdict(choice("B"), lambda: answer).passed


@pytest.mark.parametrize(
    "answer", ["AC", "ca", "A, C", "a c", "A and C", "(a), (c)", ["c", "A"], {"A", "C"}, ("A", "C"), np.array(["A", "C"])]
)  # fmt: skip
def test_several_choices_in_any_spelling(answer):
    assert verdict(choice(["A", "C"]), lambda: answer).passed


@pytest.mark.parametrize("answer", ["A", "ABCD", "ACE", "A or C", "", [], None, 1, [["A"], "C"]])
def test_other_choices_are_wrong(answer):
    assert verdict(choice("AC"), lambda: answer).status is Status.WRONG


def test_choices_may_be_words_or_numbers():
    words = choice("high bias", ["high bias", "high variance", "L1"])
    assert verdict(words, lambda: "High  Bias").passed
    assert not verdict(words, lambda: "high bias, l1").passed
    assert verdict(choice([1, 2], "123"), lambda: "2, 1").passed
    assert not verdict(choice([1, 2], "123"), lambda: 12).passed
    rates = choice(1.0, ["0.1", "1.0", "10"])
    assert verdict(rates, lambda: 1).passed and not verdict(rates, lambda: ".1").passed


def test_the_public_check_says_only_whether_the_answer_is_among_the_choices():
    public = choice(None)
    assert all(verdict(public, lambda answer=answer: answer).passed for answer in ["a", "D", "bc"])
    failure = verdict(public, lambda: "E").failure
    assert "not among the choices: A, B, C, D" in failure.problem and not failure.expected


def test_credit_gives_a_score_a_comment_and_metrics():
    body = "return credit(0.5 if got < 9 else 1, 'Why.', accuracy=got, loss=float('inf'))"
    check = recorded(lambda: 9.0, judge_body=body)
    half, full = verdict(check, lambda: 3), verdict(check, lambda: 10)
    assert (half.status, half.score, half.comment) == (Status.WRONG, 0.5, "Why.")
    assert (full.status, full.score, full.metrics) == (Status.PASSED, 1.0, {"accuracy": 10.0})
    assert half.metrics == {"accuracy": 3.0}


def test_the_worst_trial_counts_unless_the_check_is_partial():
    check = recorded(lambda x: 1.0, NUMBERS, "return credit(got, size=got)")
    worst = verdict(check, lambda x: (x + 1) / 4)
    assert (worst.score, worst.metrics) == (0.25, {"size": 0.625})
    assert verdict(dataclasses.replace(check, partial=True), lambda x: (x + 1) / 4).score == 0.625


def test_a_metric_needs_every_trial():
    check = recorded(lambda x: 1.0, NUMBERS, "return credit(1, size=got)", partial=True)
    assert verdict(check, lambda x: 1 / (3 - x)).metrics == {}


def test_partial_is_the_share_of_trials_and_an_error_costs_only_its_own():
    check = recorded(lambda x: 1.0, NUMBERS, partial=True)
    result = verdict(check, lambda x: x / x)
    assert (result.score, result.comment) == (0.75, "3 of the 4 trials passed.")
    assert "ZeroDivisionError" in result.failure.problem
    assert verdict(check, lambda x: x / 0).status is Status.ERROR
    assert verdict(dataclasses.replace(check, partial=False), lambda x: x / x).score == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return [None][got]", "IndexError('list index out of range') at `return [None][got]`"),
        ("return credit(got)", "from 0 to 1, not 7"),
        ("return got > 0 or None", "must return None, a sentence or credit"),
    ],
)
def test_a_judge_that_fails_leaves_its_check_unjudged(body, words):
    result = verdict(recorded(lambda: 0, judge_body=body), lambda: 7)
    assert (result.status, result.score) == (Status.UNJUDGED, 0) and words in result.failure.problem


def test_a_judge_sees_nan_only_if_the_reference_gives_some():
    answer = lambda: np.array([np.nan, 1.0])  # noqa: E731
    assert "NaN" in verdict(recorded(lambda: np.ones(2), judge_body="pass"), answer).detail
    assert verdict(recorded(answer, judge_body="pass"), answer).passed
