"""Diagnoses behind imported tests and otter zips."""

import json

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader
from tests.debugging.stats_course import diagnosed
from tests.support import cell, cli, save


def nbgrader_cell(name, source, **roles):
    roles = {"grade_id": name, "grade": False, "solution": False, "schema_version": 3, **roles}
    return cell(source) | {"metadata": {"nbgrader": roles}}


def notebook(*cells):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    solution = "def squares(n):\n    ### BEGIN SOLUTION\n    return [k * k for k in range(1, n + 1)]\n    ### END SOLUTION"  # fmt: skip
    tests = "assert squares(1) == [1]\n### BEGIN HIDDEN TESTS\nassert squares(3) == [1, 4, 9]\nassert squares(4)[-1] == 16\n### END HIDDEN TESTS"  # fmt: skip
    source = notebook(
        nbgrader_cell("answer", solution, solution=True),
        nbgrader_cell("squares", tests, grade=True, points=2),
    )
    course = tmp_path_factory.mktemp("imported")
    save(course, {"grading_config.yaml": "seed: a secret for tests\n", "old/hw.ipynb": source})
    cli(course, "import", "old/hw.ipynb", "--name", "hw")
    grader = KeyGrader(load_key(open_course(course), "hw"))
    with grader.sandbox:
        yield grader


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("return [k * 1 for k in range(1, n + 1)]", "line"),
        ("return [[1, 4][k] for k in range(n)]", "crash"),
    ],
)
def test_an_imported_assignment(imported, line, kind):
    work = notebook(cell(f"def squares(n):\n    {line}"))
    (answer,) = diagnosed(imported, {"hw.ipynb": work}).questions.values()
    assert (answer.diagnoses[0].kind, answer.diagnoses[0].code) == (kind, line)
    assert answer.before_publication().diagnoses == []
    # Its hidden tests have no spare inputs, so none of their values is shown.
    assert not any("16" in d.text or "4, 9" in d.text for d in answer.diagnoses)
