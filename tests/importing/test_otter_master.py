"""An otter master is imported, verified, and used to grade work on otter's own handout."""

import re
import shutil
from textwrap import indent

import pytest
import yaml

from tests.importing.notebooks import (
    CHEAT,
    CONFIG,
    PATCHES,
    doctest,
    empty_course,
    grade_all,
    notebook,
    otter_question,
    prose,
    raw,
)
from tests.support import ROOT, cli, save

MANUAL = (ROOT / "docs/otter.md").read_text()
ACCOUNT, MUTANTS = re.findall(r"```text\n(.*?)```", MANUAL, re.S)
BETTER_CHECK = re.findall(r"```python\n(.*?)```", MANUAL, re.S)[0]

SETTINGS = "# ASSIGNMENT CONFIG\nfiles: [table.csv]\ngenerate: {seed: 42}\nplugins: [mailer]"
SET_UP = "import numpy as np\nnumbers = np.loadtxt('table.csv')"
WITH_MESSAGE = '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\nfailure_message: Mind the sign.\nsuccess_message: Good.\n""" # END TEST CONFIG\n'
MASTER = notebook(
    raw(SETTINGS),
    prose("# Squares"),
    SET_UP,
    "## Ignore ##\nstaff_only = 1 / 0",
    *otter_question(
        "name: q1.1\npoints: 3",
        "def square(x):\n    return x * x # SOLUTION",
        doctest("square(2)", shows="4"),
        doctest(WITH_MESSAGE + "np.allclose(square(-3), 9)"),
    ),
    *otter_question(
        "name: q2\npoints: 2",
        "result = float(square(numbers).sum()) # SOLUTION",
        doctest("isinstance(result, float)"),
        doctest("# HIDDEN\nprint(round(result))", shows="", prints="14\n"),
    ),
    *otter_question(
        "name: q3",
        "result = float(np.random.rand()) # SOLUTION",
        doctest("# HIDDEN\nnp.isclose(result, 0.37454, atol=1e-4)"),
    ),
    *otter_question(
        "name: q4",
        "def is_small(x):\n    print('Trying', x) # SOLUTION\n    return x < 10 # SOLUTION",
        "def test_both_sides(env):\n    assert env['is_small'](1)\n    assert not env['is_small'](50)\ntest_both_sides(globals()) # IGNORE",
    ),
    *otter_question("name: why\nmanual: true\npoints: 2", prose("A square is never negative.")),
)
RIGHT = {
    "q1.1": "def square(x):\n    return x ** 2",
    "q2": "result = float(sum(square(numbers)))",
    "q3": "result = np.random.rand()",
    "q4": "def is_small(x):\n    return 10 > x",
}
FULL = {"q1_1": 3, "q2": 2, "q3": 1, "q4": 1}


def old_handout(answers, first=""):
    """Return the notebook that otter handed out, with these answers in it."""
    cells = ['import otter\ngrader = otter.Notebook("lab1.ipynb")', SET_UP, first]
    for question, code in (RIGHT | answers).items():
        cells += [code, f'grader.check("{question}")']
    return notebook(*cells, prose("Both factors have one sign."), "grader.export()")


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("otter"))
    save(course, {"old/lab1.ipynb": MASTER, "old/table.csv": "1\n2\n3\n", "old/notes.txt": ""})
    return course, cli(course, "import", "old/lab1.ipynb")


@pytest.fixture(scope="module")
def results(imported):
    wrong = {"q1.1": "def square(x):\n    return x + x", "q3": "result = 0.5"}
    anything = "square = result = is_small = Anything()"
    submissions = {
        "right": old_handout({}),
        "wrong_helper": old_handout(wrong),
        "patched": old_handout(wrong, first=f"import math, pandas as pd\n{PATCHES}"),
        "anything": old_handout(dict.fromkeys(RIGHT, anything), first=CHEAT),
        "skipped": old_handout({"q2": "result = ..."}),
    }
    return grade_all(imported[0], "lab1", submissions)


def test_the_account_gives_the_proof_and_what_needs_the_instructor(imported):
    assert imported[1] == ACCOUNT


def test_the_files_hold_the_prose_the_points_and_only_the_listed_data(imported):
    course = imported[0]
    folder, config = course / "solutions/lab1", (course / "grading_config.yaml").read_text()
    assert {path.name for path in folder.glob("*.*")} >= {"checks.py", "lab1.py", "table.csv"}
    assert not (folder / "notes.txt").exists()
    assert (course / "old/lab1.ipynb").read_text() == MASTER
    master = (folder / "lab1.py").read_text()
    assert "# # Squares" in master
    assert "# **Answer (why):**\n#\n# A square is never negative." in master
    assert "staff_only" not in master
    assert ">>> np.allclose(square(-3), 9)\nTrue" in (folder / "checks.py").read_text()
    assert config.startswith(CONFIG)
    entry = yaml.safe_load(config)["assignments"]["lab1"]
    assert (entry["cell_seed"], entry["questions"]["why"]) == (42, 2)


def test_work_on_the_old_handout_is_graded(results):
    assert results["right"][1] == FULL
    assert results["right"][0].questions["q1_1"].checks[1].comment == "Good."


def test_a_wrong_helper_is_charged_once_and_its_failure_message_is_shown(results):
    result, points = results["wrong_helper"]
    assert points == FULL | {"q1_1": 1, "q3": 0}
    assert result.questions["q1_1"].checks[1].hint == "Mind the sign."


def test_a_later_answer_of_the_same_name_does_not_answer_an_earlier_question(results):
    assert results["skipped"][1] == FULL | {"q2": 0}


def test_faked_comparisons_earn_nothing(results):
    assert results["patched"][1] == results["wrong_helper"][1]
    assert results["anything"][1] == dict.fromkeys(FULL, 0)


def test_verify_lists_what_the_old_tests_miss(imported):
    output = cli(imported[0], "verify", "lab1", "--quick", "--mutants", status=1)
    assert [line for line in output.splitlines() if "error:" in line and "98%" not in line] == []
    assert indent(MUTANTS, "  ") in output


def test_a_check_added_to_the_imported_ones_closes_the_gap(imported, tmp_path):
    course = shutil.copytree(imported[0], tmp_path / "course")
    with open(course / "solutions/lab1/checks.py", "a") as checks:
        checks.write(BETTER_CHECK)
    assert "9 of 9 mutants lose points" in cli(course, "verify", "lab1", "--quick", "--mutants")


def test_an_assignment_is_never_overwritten(imported):
    course = imported[0]
    files = [course / "grading_config.yaml", course / "solutions/lab1/checks.py"]
    before = [path.read_bytes() for path in files]
    output = cli(course, "import", "old/lab1.ipynb", status=1)
    assert "already exists, and is never overwritten. Choose another name with --name." in output
    assert [path.read_bytes() for path in files] == before
