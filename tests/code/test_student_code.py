"""A document's cells, check cells, modules and files become plans."""

import json

import pytest

from autograder.code.effects import changes_no_shared_state, runs_alike
from autograder.code.handout import Handout, HandoutCell
from autograder.code.notebook import read_document
from autograder.code.student_code import StudentCode
from tests.support import as_bytes, cell

EXPLORE = "X = load()\nplot(f(X))"
GUARDED = "try:\n    X = load()\n    plot(f(X))\nexcept NotImplementedError:\n    pass"
HANDOUT = [
    HandoutCell("code", "import numpy as np"),
    HandoutCell("code", "def f(x):\n    raise NotImplementedError", checked=("q1_1",)),
    HandoutCell("markdown", "## Next"),
    HandoutCell("code", EXPLORE, explore=True),
]
ANSWER = "def f(x):\n    return np.sum(x)"


def code_of(*cells, files=(), given=(), names=("f",)):
    text = json.dumps({"cells": [cell(c) if isinstance(c, str) else c for c in cells]})
    handout = Handout(HANDOUT, as_bytes(dict(given)), {"f"})
    document = read_document("home/hw.ipynb", text)
    return StudentCode(document, as_bytes(dict(files)), handout, {"q1_1": names})


def texts(plan):
    return [statement.text for statement in plan.statements]


@pytest.mark.parametrize(
    "check",
    [
        cell('grader.check("q1.1")'),
        cell("## Next", "markdown"),
        {**cell("assert f(1)"), "metadata": {"nbgrader": {"grade": True, "grade_id": "q1.1"}}},
        {**cell(""), "metadata": {"otter": {"tests": ["q1.1"]}}},
    ],
)
def test_a_check_cell_is_found(check):
    assert code_of("c = 1", ANSWER, check, "c = 5").plain_stop("q1_1") == 2


def test_without_any_trace_of_a_check_cell_there_is_no_stop():
    assert code_of(ANSWER, "c = 5").plain_stop("q1_1") is None


def test_the_handouts_own_cells_are_not_run():
    set_up = "# Set-up: run me\nimport os\nimport otter\ngrader = otter.Notebook()"
    code = code_of(set_up, ANSWER, 'grader.check("q1_1")', GUARDED, EXPLORE, "print(1)")
    assert texts(code.plain()) == [ANSWER, "print(1)"]


def test_they_are_run_once_changed_or_read():
    edited = GUARDED.replace("load()", "load(2)")
    assert texts(code_of(edited).plain()) == [edited]
    assert texts(code_of(GUARDED, "n = len(X)").plain()) == [GUARDED, "n = len(X)"]
    assert texts(code_of("# Set-up:\nimport os", "os.getcwd()").plain())[0] == "import os"


def test_a_deleted_import_comes_from_the_handout():
    assert texts(code_of(ANSWER).rescue(["f"])) == ["import numpy as np", ANSWER]


def test_only_imported_modules_are_read_and_the_rescue_leaves_out_their_scratch_work():
    files = {"home/lib/a.py": "from .b import g\nprint(1)", "home/lib/b.py": "def g(): pass", "home/other.py": "x = 1"}  # fmt: skip
    code = code_of("from lib.a import g", ANSWER, files=files)
    assert {"lib.a", "lib.b"} <= code.modules.keys()
    assert "other" not in code.modules
    assert [len(plan.modules["lib.a"]) for plan in (code.rescue(["f"]), code.plain())] == [1, 2]


def test_a_module_is_found_without_its_folders_or_else_taken_from_the_handout():
    given = {"hw/a.py": "def f(): ...", "hw/b.py": "def g(): ..."}
    code = code_of(files={"a-1.py": "def f(): 1"}, given=given, names=["hw.a.f", "hw.b.g"])
    assert (code.is_written("hw.a.f"), code.is_written("hw.b.g")) == (True, False)


def test_files_beside_the_notebook_come_along_but_do_not_replace_the_assignments():
    files = dict.fromkeys(["home/conf/k.json", "home/data/given.csv", "elsewhere.txt"], "1")
    code = code_of(ANSWER, files=files, given={"data/given.csv": "0"})
    assert list(code.plain().files) == ["conf/k.json"]


@pytest.mark.parametrize(
    ("other", "alike"),
    [("import os", True), ("def g(a=1): pass", True), ("n = 3", True), ("print(1)", False), ("np = 3", False), ("@wrap\ndef g(): pass", False)],
)  # fmt: skip
def test_a_plain_run_is_spared_only_if_the_other_statements_do_nothing(other, alike):
    code = code_of("import numpy as np", ANSWER, other)
    assert runs_alike(code.rescue(["f"]), code.plain().statements, ["f"]) == alike


@pytest.mark.parametrize(
    ("helper", "alike"), [("def f(x): pass", True), ("f = wrap(print)", False)]
)
def test_a_plain_run_is_spared_if_it_only_adds_a_helper_that_the_reference_replaces(helper, alike):
    code, given = code_of(helper, "def g(x):\n    return f(x)", names=("f", "g")), {"f": ANSWER}
    assert runs_alike(code.rescue(["g"], given), code.plain(given).statements, ["g"]) == alike


@pytest.mark.parametrize(("body", "harmless"), [("x.sum()", True), ("np.sum = None", False)])
def test_answers_that_could_spoil_each_other(body, harmless):
    plan = code_of(f"def f(x):\n    {body}").rescue(["f"])
    assert changes_no_shared_state(plan) == harmless
