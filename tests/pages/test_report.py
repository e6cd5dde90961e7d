"""The class report's figures, causes and ranking, for results that are written out here."""

from fractions import Fraction

import pytest

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import GradingRun
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person
from autograder.pages.class_results import class_results
from autograder.pages.feedback import feedback_page
from autograder.pages.report import report_page, report_values
from autograder.pages.student_view import student_view
from autograder.records.feedback import Diagnosis, Failure
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Settings

CHECKED = QuestionPoints(Fraction(4), [Fraction(2), Fraction(2)], [False, True])
QUESTIONS = {"easy": CHECKED, "hard": CHECKED, "why": QuestionPoints(Fraction(2), [], [])}
SCHEME = Scheme("hw", QUESTIONS, {"why": "Why?"}, Settings(leaderboard={"accuracy": "desc"}))


def answer(status=Status.PASSED, public=None, hidden=None, **more):
    passed = status is Status.PASSED
    shared = dict(status=status, score=float(passed), failure=None if passed else Failure("No."))
    checks = [
        CheckResult("Public", False, **shared, **public or {}),
        CheckResult("Hidden", True, **shared, **hidden or {}),
    ]
    return QuestionResult(checks, **more)


def student(letter, hard):
    code = {"cell 1": "def hard(x):\n    return x + 1"}
    result = SubmissionResult("graded", questions={"easy": answer(), "hard": hard}, code=code)
    return Student(Person(letter), result, folder=letter, revision="1")


@pytest.fixture
def store(tmp_path):
    with GradingFolder(tmp_path).open_for_grading() as store:
        store.save_run(SCHEME, GradingRun(names={"easy": "easy", "hard": "hard"}))
        yield store


def hand_in(store, answers):
    for letter, hard in answers.items():
        store.students.save(student(letter, hard), ["why"])
    store.students.set_class([*answers])


def results(store):
    return class_results(store, store.students.outlines(), store.gradebook(), None)


def test_means_and_lost_points_follow_overrides_and_leave_out_unmarked_work(store):
    hand_in(store, dict(a=answer(), b=answer(Status.WRONG), c=answer(Status.WRONG)))
    store.decisions.save(
        {DecisionTarget("override", "b", "hard"): 0}, "marker-a", 4, "Right after all"
    )
    store.decisions.save({DecisionTarget("mark", "a", "why"): 0}, "marker-a", 1)
    report = report_values(results(store))
    assert (report["mean"], report["possible"]) == (6.7, 8)
    assert [row[2:] for row in report["rows"]] == [(10, ["why"]), (8, []), (8, ["hard"])]
    ranked = [(each.id, round(each.mean, 2), each.lost) for each in report["questions"]]
    assert ranked == [("why", 1, 1), ("hard", 2.67, 1), ("easy", 4, 0)]
    store.decisions.save({DecisionTarget("mark", id, "why"): 0 for id in "bc"}, "marker-a", 2)
    report = report_values(results(store))
    assert (report["mean"], report["possible"]) == (8.3, 10)


def test_every_failure_is_counted_under_one_cause(store):
    def wrong(fingerprint, *diagnoses):
        return answer(Status.WRONG, fingerprint=fingerprint, diagnoses=[*diagnoses])

    factor = Diagnosis("relation", "It is twice the answer.", name="twice the answer")
    known = Diagnosis("mistake", "A hint.", name="adds_one")
    hand_in(
        store,
        dict(a=wrong("1", factor), b=wrong("1", factor), c=wrong("2", factor), d=wrong("3", known))
        | dict(e=wrong("4"), f=wrong("5"), g=answer(Status.TIMEOUT), h=answer()),
    )
    hard = report_values(results(store))["questions"][0]
    causes = {c.label: "".join(each.person.id for each in c.students) for c in hard.causes}
    assert causes == {
        "Twice the answer": "abc",
        "A wrong result that nobody else has": "ef",
        "Known mistake: adds one": "d",
        "Over the time limit": "g",
    }
    assert [bool(cause.to_paste) for cause in hard.causes] == [True, False, False, False]
    assert "@mistake(&#34;hard&#34;" in report_page(results(store))


def test_a_written_questions_causes_say_what_was_lost(store):
    hand_in(store, dict(a=answer(), b=answer()))
    earned, _, slip = (
        store.rubric.add("why", text, points, "marker-a").id
        for text, points in [("Defines it", 1), ("Gives a reason", 1), ("A slip", -0.5)]
    )
    for id, items in dict(a=[earned], b=[earned, slip]).items():
        store.decisions.save({DecisionTarget("mark", id, "why"): 0}, "marker-a", items=items)

    def causes():
        return [cause.label for cause in report_values(results(store))["questions"][0].causes]

    assert causes() == ["Lacks “Gives a reason” (+1)", "Lacks “Gives a reason” (+1); A slip (−0.5)"]
    store.rubric.set_start("why", True, "marker-a")
    store.decisions.save({DecisionTarget("mark", "b", "why"): 2}, "marker-a", items=[slip])
    assert causes() == ["A slip (−0.5)"]


def test_the_ranking_is_by_the_held_out_figure(store):
    def model(public, hidden):
        return answer(
            public={"metrics": {"accuracy": public}}, hidden={"metrics": {"accuracy": hidden}}
        )

    crashed = answer(Status.ERROR, public={"metrics": {"accuracy": 1.0}})
    hand_in(store, dict(a=model(0.99, 0.7), b=model(0.6, 0.9), c=model(0.7, 0.9), d=crashed))
    ranking = report_values(results(store))["leaderboard"]
    assert [(each.rank, each.student.person.id) for each in ranking] == [
        (1, "b"),
        (1, "c"),
        (3, "a"),
    ]
    assert "accuracy = 0.7<" in feedback_page(student_view(SCHEME, store.students["a"]))


def test_a_student_sees_their_figure_unless_it_may_show_a_hidden_input():
    secret = {"pictures": ["SGlkZGVu"], "pictures_are_secret": True}
    drawn = answer(public={"pictures": ["UHVibGlj"]}, hidden=secret)
    page = feedback_page(student_view(SCHEME, student("a", drawn)))
    assert ("base64,UHVibGlj" in page, "SGlkZGVu" in page) == (True, False)


def test_an_otter_assignment_gets_causes_too(store):
    store.save_run(SCHEME, GradingRun())
    hand_in(store, dict(a=answer(Status.WRONG), b=answer(Status.WRONG)))
    undefined = CheckResult("Public", False, Status.WRONG, failure=Failure("NameError: name 'f'"))
    broken = student("b", QuestionResult([undefined]))
    broken.result.notes.append("cell 4 raised an error: SyntaxError: invalid syntax")
    store.students.save(broken, ["why"])
    report = report_values(results(store))
    labels = [cause.label for cause in report["questions"][0].causes]
    assert labels == ["Fails first at “Public”", "Syntax error"]
    assert [reason[:2] for reason in report["reasons"]] == [
        ("Syntax error", "A syntax error fails hard.")
    ]
