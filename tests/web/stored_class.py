"""A lab whose results are written straight into a store, so that nothing needs to be graded."""

import io
from fractions import Fraction

from PIL import Image

from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import GradingRun
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person
from autograder.records.doubts import Alternative, Cause, Doubt
from autograder.records.feedback import Failure
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Settings
from tests.web.support import ATTACK, in_base64

WORTH = QuestionPoints(Fraction(4), [Fraction(2), Fraction(2)], [False, True])
SCHEME = Scheme(
    "lab",
    {"means": WORTH, "plot": WORTH},
    {},
    Settings(),
    handout_text={"means": "Give a *fraction*."},
)
CODE = {"cell 1": "unrelated = 1\nmeans = cars.mean()", "cell 2": "plot = cars.plot()"}
RIGHT = QuestionResult([CheckResult("Check", hidden, Status.PASSED, 1) for hidden in (False, True)])


def picture(colour):
    Image.new("RGB", (40, 30), colour).save(png := io.BytesIO(), "PNG")
    return in_base64(png.getvalue())


def wrong(group, unsure="", pictures=(), doubts=()):
    """Both checks fail. Unsure ones share their group, and sure ones have one each."""
    failure = Failure(f"It differs by {group}.", returned=f"theirs {ATTACK}", expected="ours")
    shared = dict(failure=failure, unsure=unsure, pictures=[*pictures])
    checks = [
        CheckResult(
            "Check", hidden, Status.WRONG, **shared, group=group + "-" * (hidden and not unsure)
        )
        for hidden in (False, True)
    ]
    return QuestionResult(checks, doubts=[*doubts])


def student(number, means=RIGHT, plot=RIGHT, doubts=()):
    questions = dict(means=means, plot=plot)
    result = SubmissionResult("graded", "lab.ipynb", questions, code=CODE)
    id = f"student-{number:03}"
    return Student(
        Person(id, name=f"Name {number:03}"), result, folder=id, revision="1", doubts=tuple(doubts)
    )


def with_groups():
    """Students 0 to 4 and 5 to 7 are unsure, 8 and 9 are wrong, and 10 and 11 are right."""
    percent = wrong("percent", "It is in percent. To pass outright, give shares.")
    grid = wrong("grid", "It has an extra line.", [picture("red")])
    own = [dict(means=percent)] * 5 + [dict(plot=grid)] * 3 + [dict(means=wrong("median"))] * 2
    return [student(n, **answers) for n, answers in enumerate([*own, {}, {}])]


def with_doubts():
    """300 students, of whom the first 60 have a doubt of one of five causes."""

    def about_means(cause, n):
        evidence = {"The line": f"line {n % 2} {ATTACK}"}
        return dict(means=wrong("x", doubts=[Doubt(cause, "It cost points.", "means", evidence)]))

    earlier = Alternative("the earlier attempt", {"means": (1, 1)})
    kinds = [
        lambda n: about_means(Cause.REFUSAL, n),
        lambda n: about_means(Cause.TIMEOUT, n),
        lambda n: about_means(Cause.VERSION, n),
        lambda n: dict(doubts=[Doubt(Cause.LATENESS, "It is marked late, with no time.")]),
        lambda n: dict(
            means=wrong("x"), doubts=[Doubt(Cause.ATTEMPT, "It earns less.", alternative=earlier)]
        ),
    ]
    return [student(n, **kinds[n % 5](n) if n < 60 else {}) for n in range(300)]


def store_class(out, students):
    with GradingFolder(out).open_for_grading() as store, store.database.transaction():
        store.save_run(SCHEME, GradingRun(names=dict(means="means", plot="plot")))
        store.save_reference_pictures("plot", [picture("blue")])
        for each in students:
            store.students.save(each, [])
        store.students.set_class([each.person.id for each in students])
    return out


def totals(out):
    """Each student's total in the order of the class, or None while it is held."""
    with GradingFolder(out).open() as store:
        return [None if grade.is_held else grade.total for grade in store.gradebook().grades]
