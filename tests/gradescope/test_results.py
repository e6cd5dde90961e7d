"""results.json as a function of a result, with no sandbox."""

from fractions import Fraction

import pytest

from autograder.gradebook.student import Student
from autograder.gradescope.setup_steps import setup_steps
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person
from autograder.pages.results import results_of
from autograder.pages.student_view import student_view
from autograder.records.feedback import Diagnosis
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Limits, QuestionSettings, Settings
from tests.support import visible


def check(hidden, score=1.0, status=None, **fields):
    status = status or (Status.PASSED if score == 1 else Status.WRONG)
    return CheckResult("Held out" if hidden else "Given", hidden, status, score, **fields)


RIGHT = QuestionResult([check(False), check(True)])


def results(fit=RIGHT, bonus=RIGHT, staff_notes=(), **settings):
    """Each question has a public check worth 1 and a hidden one worth 3."""
    points = Fraction(4), [Fraction(1), Fraction(3)], [False, True]
    questions = {"fit": QuestionPoints(*points), "bonus": QuestionPoints(*points, extra=True)}
    settings = Settings(questions={"bonus": QuestionSettings(4, extra=True)}, **settings)
    result = SubmissionResult(
        "graded", "a.py", {"fit": fit, "bonus": bonus}, staff_notes=list(staff_notes)
    )
    view = student_view(Scheme("a", questions, {}, settings), Student(Person("student-a"), result))
    return results_of(view)


def test_extra_credit_takes_the_score_past_the_maximum():
    made = results()
    assert (made["score"], [test["max_score"] for test in made["tests"]]) == (8, [1, 3, 0, 0])
    assert made["tests"][3]["output"].startswith("Extra credit, worth up to 3.")
    assert "worth 3 of the 4 points" in made["output"] and "leaderboard" not in made


def test_partial_credit_and_its_metric_are_shown_once_published():
    tier = check(True, 0.5, comment="Half way.", metrics={"accuracy": 0.8712})
    made = results(
        QuestionResult([check(False), tier]), leaderboard={"accuracy": "desc", "loss": "asc"}
    )
    entry = made["tests"][1]
    assert (made["score"], entry["score"], entry["visibility"]) == (6.5, 1.5, "after_published")
    assert "Half way." in entry["output"] and "accuracy = 0.8712" in entry["output"]
    assert "0.8712" not in visible(made)
    assert made["leaderboard"] == [{"name": "accuracy", "value": 0.8712, "order": "desc"}]


@pytest.mark.parametrize(
    ("hidden", "ranked"),
    [
        (check(True, metrics={"loss": 0.4}), [0.4]),
        (check(True), [0.01]),
        (check(True, 0, Status.ERROR), []),
        (check(True, metrics={"loss": float("nan")}), []),
    ],
)
def test_only_a_model_that_ran_on_the_hidden_data_is_ranked(hidden, ranked):
    fit = QuestionResult([check(False, metrics={"loss": 0.01}), hidden])
    assert [
        entry["value"] for entry in results(fit, leaderboard={"loss": "asc"})["leaderboard"]
    ] == ranked


def test_each_failed_entry_has_the_diagnoses_that_may_be_seen_with_it():
    line = Diagnosis("line", "Look at this line.", "return x", "a name", edit="return 2 * x")
    public = QuestionResult([check(False, 0)], diagnoses=[Diagnosis("relation", "It is half.")])
    fit = QuestionResult([check(False, 0), check(True, 0)], diagnoses=[line], public=public)
    made = results(fit, QuestionResult([check(False), check(True, 0, Status.MISSING)]))
    assert [test.get("extra_data") for test in made["tests"]] == [
        {"diagnosis": [{"kind": "relation", "text": "It is half."}]},
        {"diagnosis": [{"kind": "line", "text": "Look at this line.", "code": "return x"}]},
        None,
        {"diagnosis": []},
    ]
    assert "It is half." in visible(made) and "return x" not in visible(made)
    assert "return x" in made["tests"][1]["output"] and "2 * x" not in str(made)


@pytest.mark.parametrize("visibility", ["visible", "after_published"])
def test_a_note_for_staff_does_not_hide_the_total(visibility):
    made = results(staff_notes=["Look at this."], hidden_visibility=visibility)
    assert {test["visibility"] for test in made["tests"]} == {"visible", visibility}
    assert made["extra_data"]["for_staff"] == ["Look at this."]


def test_staff_are_told_where_gradescopes_defaults_are_too_small():
    def steps(**settings):
        return list(setup_steps(Scheme("a", {}, {}, Settings(**settings))))[1:]

    assert steps() == []
    timeout, memory = steps(gradescope_minutes=20, limits=Limits(memory_mb=2048))
    assert "Timeout to 20 minutes" in timeout and "container with 3 GB" in memory
