"""The standard that every built-in assignment meets, beyond what `verify` demands."""

import doctest

import pytest

from autograder.course.assignment import read_assignment
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.scheme import scheme_of
from tests.support import ROOT

COURSE = open_course(ROOT)
each = pytest.mark.parametrize(
    "name", ["svm", "density", "svm_labs", "regression", "classifiers", "ensembles"]
)


@each
def test_the_worked_examples_are_right(name):
    assignment = read_assignment(COURSE.folder(name))
    scope, runner = {"__name__": "master"}, doctest.DocTestRunner()
    with assignment.running("an example"):
        for statement in assignment.master.program.statements:
            exec(statement.code, scope)
        for graded in assignment.names.values():
            for example in doctest.DocTestFinder().find(scope[graded], graded, False, scope):
                runner.run(example)
    assert runner.tries > 5
    assert runner.failures == 0


@each
def test_it_is_complete(name):
    key = load_key(COURSE, name)
    scheme = scheme_of(key)
    assert scheme.total == 100
    assert set(key.settings.questions) == set(key.order)
    assert 1 <= len(key.written) <= 2
    assert (COURSE.folder(name) / "data/README.md").exists()
    assert len(list((COURSE.folder(name) / "right").glob("*.py"))) >= 3
    table = (ROOT / "docs/assignments.md").read_text()
    for question, worth in scheme.questions.items():
        assert f"| `{question}` | {float(worth.points):g} |" in table
    for question in key.questions:
        assert len(question.mistakes) >= 3
        assert 0 < scheme.questions[question.id].public < scheme.questions[question.id].points / 2
