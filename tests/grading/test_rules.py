"""A broken rule costs its question, once, whichever helper or reading it hides in."""

import json

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from tests.support import as_bytes, cell, change, lost, tiny_course

DOUBLE = "def double(x):\n    return 2 * x"
SUMMED = "def summed(x):\n    return np.sum(double(x))"
LOOPED = "def double(x):\n    return np.array([2 * v for v in x])"
TOTAL = "def total(x):\n    return np.sum(x)"
LOOPED_TOTAL = "def total(x):\n    return sum(v for v in x)"
THROUGH_TOTAL = "def summed(x):\n    return total(double(x))"
RULES = 'question("double", forbid=["loops"])\nquestion("summed", forbid=["loops", "numpy.add"])\n'


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tiny_course(tmp_path_factory.mktemp("course"))
    checks = home / "solutions/tiny/checks.py"
    change(checks, "check, mistake", "check, mistake, question", "mistake(", RULES + "mistake(")
    grader = KeyGrader(load_key(open_course(home), "tiny"))

    def run(*cells):
        text = json.dumps({"cells": [cell(source) for source in ("import numpy as np", *cells)]})
        return grade(grader, as_bytes({"tiny.ipynb": text}))

    with grader.sandbox:
        yield run


CASES = {
    "kept": ([DOUBLE, SUMMED, "for _ in range(2):\n    print(summed(np.ones(2)))"], set()),
    "in_an_earlier_answer_with_the_same_rule": ([LOOPED, SUMMED], {"double"}),
    "in_a_helper": ([DOUBLE, LOOPED_TOTAL, THROUGH_TOTAL], {"summed"}),
    "in_a_helper_written_below_the_check": ([DOUBLE, TOTAL, THROUGH_TOTAL, 'grader.check("summed")', LOOPED_TOTAL], set()),
    "in_an_earlier_answer_without_that_rule": (["def double(x):\n    return np.add(x, x)", SUMMED], {"summed"}),
    "not_forgiven_through_a_wrong_answer": (["def double(x):\n    return np.add(x, 1)", SUMMED], {"double", "summed"}),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_rule_costs_the_question_that_breaks_it(graded, name):
    cells, expected = CASES[name]
    assert lost(graded(*cells)) == expected


def test_the_student_and_staff_are_told_the_line(graded):
    result = graded(DOUBLE, LOOPED_TOTAL, THROUGH_TOTAL).questions["summed"]
    assert result.scores == (0, 0)
    assert result.diagnoses[0].code == "return sum(v for v in x)"
    assert result.before_publication().diagnoses == result.diagnoses
    assert "for a rule" in result.doubts[0].text and "cell 3, line 2" in result.doubts[0].text
