"""A small assignment to answer wrongly. All its code is model-written."""

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.debugging import diagnose
from autograder.gradebook.student import Student
from autograder.grading.grader import KeyGrader, grade
from autograder.intake.submission import Person
from autograder.pages.results import results_of
from autograder.pages.student_view import student_view
from tests.support import as_bytes, edit, save

HINGE = "return np.sum(np.maximum(0, 1 - y * scores))"
GRAM = "return A @ B.T"
OBJECTIVE = "return 1 + cost * hinge(y, scores)"
MIDDLE = "return np.median(x)"
MASTER = f"""\
# %%
import numpy as np


def hinge(y, scores):
    # BEGIN SOLUTION
    {HINGE}
    # END SOLUTION


def objective(y, scores, cost):
    # BEGIN SOLUTION
    {OBJECTIVE}
    # END SOLUTION


def gram(A, B):
    # BEGIN SOLUTION
    {GRAM}
    # END SOLUTION


def middle(x):
    # BEGIN SOLUTION
    {MIDDLE}
    # END SOLUTION


# %%
level = 0.25  # SOLUTION
weights = np.array([0.5, 1.5, 2.5, 4.0])  # SOLUTION
"""
CHECKS = '''\
import numpy as np

from autograder import check, mistake, question

question("gram", forbid=["loops"])


def margins(rng):
    n = rng.integers(5, 12)
    return dict(y=rng.choice([-1, 1], n), scores=2 * rng.normal(size=n))


@check("hinge", public=True)
def one_loss():
    """One point has a loss"""
    return dict(y=np.array([1, -1]), scores=np.array([2.0, 0.5]))


@check("hinge", trials=8)
def mixed(rng):
    """Mixed margins"""
    return margins(rng)


@check("hinge", trials=3, hint="These scores are huge.")
def huge(rng):
    """Huge scores"""
    return dict(y=np.array([1, -1, 1, -1]), scores=-rng.uniform(1e3, 1e4, 4))


mistake("hinge", "squared", replace=("1 - y * scores))", "1 - y * scores) ** 2)"), hint="Squared.")
mistake("hinge", "flipped", replace=("1 - y", "1 + y"), hint="The sign is flipped.")


@check("objective", public=True)
def one_cost(rng):
    """One cost"""
    return dict(**margins(rng), cost=2.5)


@check("objective", trials=3)
def costs(rng):
    """Several costs"""
    return dict(**margins(rng), cost=rng.uniform(2, 3))


@check("gram", public=True)
def square(rng):
    """Three rows each"""
    return dict(A=rng.normal(size=(3, 3)), B=rng.normal(size=(3, 3)))


@check("gram", trials=6)
def oblong(rng):
    """Other shapes"""
    return dict(A=rng.normal(size=(2, 4)), B=rng.normal(size=(5, 4)))


@check("middle", public=True)
def five(rng):
    """Five numbers"""
    return dict(x=rng.normal(size=5))


@check("middle", trials=3)
def any_length(rng):
    """Other lengths"""
    return [dict(x=rng.normal(size=n)) for n in range(3, 11)]


@check("level")
def the_level():
    """The level"""


@check("weights")
def the_weights():
    """The weights"""
'''
CONFIG = """\
seed: {seed}
defaults:
  allowed_imports: [numpy]
  examples: {examples}
  limits: {{call_seconds: 0.3, memory_mb: 256}}
assignments:
  stats:
    questions: {{hinge: 2, objective: 2, gram: 2, middle: 2, level: 2, weights: 2}}
"""


def stats_course(folder, seed="a secret for tests", examples=True, checks=CHECKS):
    files = {"solutions/stats/stats.py": MASTER, "solutions/stats/checks.py": checks}
    config = CONFIG.format(seed=seed, examples=examples)
    return open_course(save(folder, {**files, "grading_config.yaml": config}))


def stats_grader(folder, **options):
    return KeyGrader(load_key(stats_course(folder, **options), "stats"))


def answered(*edits):
    """Return a submission: the master with edits given as old, new, old, new..."""
    return {"stats.py": edit(MASTER, *edits)}


def diagnosed(grader, files, fault=""):
    """Return the result with its diagnoses, having checked that they changed no verdict."""
    scored = grade(grader, as_bytes(files))
    result = diagnose(grader, as_bytes(files), scored)
    assert scored.status == "graded", scored.notes
    assert fault in result.diagnosis_fault and bool(fault) == bool(result.diagnosis_fault)
    for question, answer in result.questions.items():
        assert answer.checks == scored.questions[question].checks
    return result


def results_json(grader, result):
    return results_of(student_view(grader.scheme, Student(Person("student-a"), result)))


def by_kind(answer):
    return {diagnosis.kind: diagnosis for diagnosis in reversed(answer.diagnoses)}
