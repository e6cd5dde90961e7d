"""Diagnoses behind imported tests and otter zips."""

import json
import zipfile

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader
from tests.debugging.stats_course import by_kind, diagnosed
from tests.support import cell, cli, results, save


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
    # No call of a hidden test is shown.
    calls = [d.failure.inputs["n"] for d in answer.diagnoses if d.failure]
    assert calls and not {"3", "4"}.intersection(calls)


def test_a_hidden_test_gets_an_example_on_other_inputs(imported):
    work = notebook(cell("def squares(n):\n    return [1, 4][:n] + [0] * max(0, n - 2)"))
    (answer,) = diagnosed(imported, {"hw.ipynb": work}).questions.values()
    code = by_kind(answer)["example"].failure.code
    assert code in [f"squares(\n    {n},  # n\n)" for n in (5, 6, 7)]


OTTER_TEST = """\
OK_FORMAT = True
test = {{"name": "{name}", "points": 1, "suites": [{{"type": "doctest", "cases": [
    {{"code": {code!r}, "hidden": False, "locked": False}},
    {{"code": {hidden!r}, "hidden": True, "locked": False}},
]}}]}}
"""


def test_an_otter_zip_gets_the_line_behind_a_function_and_a_variable(tmp_path):
    tests = {
        "q1": (">>> area(2, 2)\n4", ">>> area(3, 5), area(1, 7)\n(15, 7)"),
        "q2": (">>> typical > 0\nTrue", ">>> round(float(typical), 3)\n4.333"),
    }
    with zipfile.ZipFile(tmp_path / "autograder.zip", "w") as bundle:
        bundle.writestr("otter_config.json", "{}")
        for name, (code, hidden) in tests.items():
            test = OTTER_TEST.format(name=name, code=code, hidden=hidden)
            bundle.writestr(f"tests/{name}.py", test)
    area, typical = "return width + height", "typical = np.median(sizes)"
    cells = [
        f"def area(width, height):\n    {area}",
        "import numpy as np\nsizes = [1, 3, 9]",
        typical,
    ]
    save(tmp_path, {"class/student-a.ipynb": notebook(*map(cell, cells))})
    cli(tmp_path, "grade", "autograder.zip", "class", "--out", "out", "--jobs", 1)
    failed = [t for t in results(tmp_path / "out", "student-a")["tests"] if "extra_data" in t]
    assert [test["extra_data"]["diagnosis"][0]["code"] for test in failed] == [area, typical]
