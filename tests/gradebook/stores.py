"""A small assignment and its students, for stores that are filled without grading."""

from dataclasses import replace
from datetime import datetime, timezone
from fractions import Fraction

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.revisions import with_revision
from autograder.gradebook.settling import doubt_groups
from autograder.gradebook.store import GradingRun
from autograder.gradebook.student import Student
from autograder.grading.result import AnswerCell, SubmissionResult, WrittenAnswer
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Late, Settings

CHECKED = QuestionPoints(Fraction(4), [Fraction(4)], [False])
SCHEME = Scheme(
    "tiny",
    {"f": CHECKED, "g": CHECKED, "why": QuestionPoints(Fraction(2), [], [])},
    {"why": "Why?"},
    Settings(due="2030-11-07 12:00", timezone="UTC", late=Late(percent_per_day=10)),
)
A, B = DecisionTarget("mark", "student-a", "why"), DecisionTarget("mark", "student-b", "why")
MARKS, OVERRIDES = "student,question,score,max,comment\n", "student,question,score,reason\n"
NOON = datetime(2030, 11, 6, 12, tzinfo=timezone.utc)


def work(student="student-a", answer="Because.", f="0", g="1", helper="0", **details):
    """A student whose f and g pass if they return 1."""
    code = f"K = {helper}\ndef f():\n    return {f} + K\ndef g():\n    return {g}\n"
    questions = {
        name: QuestionResult(
            [CheckResult("One", False, *((Status.PASSED, 1.0) if body == "1" else (Status.WRONG,)))]
        )
        for name, body in {"f": f, "g": g}.items()
    }
    written = {"why": WrittenAnswer([AnswerCell("markdown", answer)] if answer else [])}
    result = SubmissionResult("graded", "a.py", questions, written=written, code={"a.py": code})
    return Student(Person(student), result, student, **{"files": ascii(code + answer), **details})


def hand_in(store, student):
    old = store.students.get(student.person.id)
    store.students.save(with_revision(SCHEME, student, old, {"f": ["f"]}), ["why"])


def give(store, target, score=None, comment="", author="marker-a", **more):
    store.decisions.save(
        {target: store.decisions.get(target).version}, author, score, comment, **more
    )


def marks(folder):
    return [grade.scores["why"] for grade in folder.gradebook().grades]


def waiting(folder, position=0):
    """The subjects of a student's doubts, apart from unmarked answers, each with its cause."""
    with folder.open() as store:
        students, _ = folder.sync(store)
        groups = doubt_groups(store, [students[position]])
    return {
        member.found.decision.target.subject if member.found.decision else member.doubt.question: (
            group.cause.value
        )
        for group in groups
        for member in group.members
        if group.cause.value != "unmarked"
    }


def set_points(store, **points):
    changed = {
        question: replace(
            SCHEME.questions[question],
            points=Fraction(most),
            checks=[Fraction(most)] * (question != "why"),
        )
        for question, most in points.items()
    }
    store.save_run(replace(SCHEME, questions=SCHEME.questions | changed), GradingRun())
