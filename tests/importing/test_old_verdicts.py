"""Tests that release 1.1.0 rewrote wrongly keep the old tool's verdict, and secrets stay secret."""

import base64
import random

import pytest

from tests.importing.notebooks import (
    answer,
    doctest,
    doubts,
    empty_course,
    grade_all,
    graded,
    handout,
    nbgrader_cell,
    notebook,
    otter_question,
    prose,
)
from tests.support import cli, save

COURSE_CONFIG = """\
c = get_config()
c.ClearHiddenTests.begin_test_delimeter = "BEGIN SECRET"
c.ClearHiddenTests.end_test_delimeter = "END SECRET"
c.ClearSolutions.begin_solution_delimeter = "START ANSWER"
c.ClearSolutions.end_solution_delimeter = "STOP ANSWER"
c.CourseDirectory.ignore = ["*.key"]
"""
GIVEN = """\
import sys
from statistics import median
sys.path.append('./lib')
import kit
def square(x):
    return x * x
data = [3, 4]"""
KIT = "EIGHT = 8\ndef never_called():\n    import no_such_library\n"


def secret(code):
    return f"# BEGIN SECRET\n{code}\n# END SECRET"


# The function, its right body, a wrong one, and the test.
CASES = {
    "summed": ("total(xs)", "sum(xs)", "1", "assert total([1]) == 1\n" + secret("def model_answer(data, k):\n    return sum(data) * k\nassert total(data) * 1234 == model_answer(data, 1234)")),
    "after_hidden": ("first(xs)", "xs[0]", "xs[1]", "assert first(data) == 3"),
    "needs_hidden": ("size(xs)", "len(xs)", "3", "assert size(data) == model_answer([1, 1], 1)"),
    "main_guard": ("twice(x)", "2 * x", "x", "def test_twice():\n    assert twice(4) == kit.EIGHT\nif __name__ == '__main__':\n    test_twice()"),
    "del_helper": ("area(r)", "3 * square(r)", "3 * r * r", "kept = square\ndel square\ntry:\n    area(2)\nexcept NameError:\n    pass\nelse:\n    raise AssertionError\nfinally:\n    square = kept"),
    "rebind_name": ("middle(xs)", "sorted(xs)[len(xs) // 2]", "median(xs)", secret("median = None") + "\nassert middle([5, 1, 3]) == 3"),
    "locked_cell": ("third(x)", "x / 3", "x / 3.1", "assert abs(third(3) - 1) < TOL"),
    "warns": ("half(x)", "x / 2", "print('Hm', file=sys.stderr) or x / 2", "assert half(2) == 1"),
}  # fmt: skip


def problem_set(side, tolerance="TOL = 1e-6"):
    cells = [GIVEN, nbgrader_cell("tolerance", tolerance, locked=True)]
    for name, case in CASES.items():
        code = f"def {case[0]}:\n    # START ANSWER\n    return {case[side]}\n    # STOP ANSWER"
        cells += [answer(f"{name}_answer", code), graded(name, case[3])]
    return notebook(*cells)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("verdicts"))
    save(course, {"old/nbgrader_config.py": COURSE_CONFIG})
    files = {"hw.ipynb": problem_set(1), "lib/kit.py": KIT, "marks.key": "The key to the marks."}
    save(course / "old/source/hw", files)
    account = cli(course, "import", "old/source/hw")
    assert "every verdict agrees" in account
    assert "needs_hidden (cell 8) does not pass without hidden tests" in account
    return course


@pytest.fixture(scope="module")
def results(course):
    submissions = {
        "right": problem_set(1),
        "wrong": problem_set(2, "TOL = 1"),
        "right, with another locked cell": problem_set(1, "TOL = 0"),
    }
    return grade_all(course, "hw", submissions)


def test_only_right_answers_earn_points(results):
    assert results["right"][1] == dict.fromkeys(CASES, 1)
    assert results["wrong"][1] == dict.fromkeys(CASES, 0)


def test_a_read_only_cell_is_restored(results):
    assert results["right, with another locked cell"][1] == dict.fromkeys(CASES, 1)


def test_only_an_answer_that_fails_for_its_warning_goes_to_staff(results):
    assert doubts(results["wrong"][0]) == {"warns"}


def test_the_handout_follows_the_courses_own_config(course):
    files = handout(course, "hw")
    text = "\n".join(files.values())
    assert [part for part in ("model_answer", "1234", "= None", "sum(xs)") if part in text] == []
    assert "lib/kit.py" in files
    assert "marks.key" not in files


def lab(side, low, cells=()):
    return notebook(
        *cells,
        "from key import SIDE",
        *otter_question("name: silent", f"side = {side} # SOLUTION", doctest("if side != SIDE:\n    print('off')", shows="")),
        *otter_question("name: cleared", f"low, high = {low}, 5 # SOLUTION", doctest("low == 1 and high == 5", shows="")),
    )  # fmt: skip


def test_an_otter_master_with_no_outputs_large_pictures_and_a_secret_module(tmp_path):
    picture = base64.b64encode(random.Random(0).randbytes(500_000)).decode()
    pasted = prose("![](attachment:a.png)") | {"attachments": {"a.png": {"image/png": picture}}}
    config = prose("```otter\n# ASSIGNMENT CONFIG\nautograder_files: [key.py, data/y.txt]\nfiles: [data]\n```")  # fmt: skip
    cells = [config, pasted, prose(f'<img src="data:image/png;base64,{picture}">'), f"a = '{picture}'"]  # fmt: skip
    files = {"lab.ipynb": lab(3, 1, cells), "key.py": "SIDE = 3", "data/x.txt": "1", "data/y.txt": "2"}  # fmt: skip
    course = save(empty_course(tmp_path), {f"old/{name}": text for name, text in files.items()})
    assert "saved without their outputs" in cli(course, "import", "old/lab.ipynb")
    assert handout(course, "lab").keys() & files.keys() == {"lab.ipynb", "data/x.txt"}

    def work(side, low):
        checks = 'grader.check("silent")', 'grader.check("cleared")'
        return notebook("from key import SIDE", f"side = {side}", checks[0], f"low, high = {low}, 5", checks[1])  # fmt: skip

    found = grade_all(course, "lab", {"right": work(3, 1), "wrong": work(4, 2)})
    assert [list(points.values()) for _, points in found.values()] == [[1, 1], [0, 0]]


def test_a_stale_output_and_a_missing_library_are_named(tmp_path):
    question = otter_question("name: q1", "x = 3 # SOLUTION", doctest("x", shows="2"))
    course = save(
        empty_course(tmp_path), {"a.ipynb": notebook("import no_such_library", *question)}
    )
    account = cli(course, "import", "a.ipynb", status=1)
    assert "q1 (cell 7): its saved output is `2`, but it now shows `3`" in account
    assert "No module named 'no_such_library'. Install it beside the grader." in account


def test_a_test_that_the_solution_fails_still_decides_and_its_failures_go_to_staff(tmp_path):
    master = notebook(answer("x", "x = 1"), graded("t", "assert x == 2"), graded("u", "x", 4))
    course = save(empty_course(tmp_path), {"a.ipynb": master})
    assert "Your solution fails these" in cli(course, "import", "a.ipynb")
    found = grade_all(course, "a", {1: master, 2: master.replace("x = 1", "x = 2")})
    assert [(points["t"], doubts(result)) for result, points in found.values()] == [(0, {"t", "u"}), (1, {"u"})]  # fmt: skip
    assert [points["u"] for _, points in found.values()] == [1, 2]
    assert "loses points on t" in cli(course, "verify", "a", "--quick", status=1)


def test_a_test_that_nothing_can_fail_is_an_error_until_it_is_mended(tmp_path):
    cells = answer("f", "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION")
    master = notebook(cells, graded("t", "def test_f():\n    assert f() == 1"))
    course = save(empty_course(tmp_path), {"a.ipynb": master})
    cause = "since it defines `test_f` and never calls it"
    assert f"Nothing can fail t (cell 2), {cause}" in cli(course, "import", "a.ipynb", status=1)
    assert cause in cli(course, "verify", "a", "--quick", status=1)
    checks = course / "solutions/a/checks.py"
    checks.write_text(checks.read_text().replace("== 1\n", "== 1\ntest_f()\n"))
    assert "a: ok" in cli(course, "verify", "a", "--quick")
