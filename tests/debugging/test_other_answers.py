"""Diagnoses for tables, packages and imported assignments."""

import json

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader
from tests.debugging.stats_course import by_kind, diagnosed
from tests.support import cell, cli, edit, save

MASTER = """\
# %%
import pandas as pd

from hw import layers


def cheap(table, limit):
    # BEGIN SOLUTION
    kept = table[table["price"] <= limit]
    return kept[["price"]]
    # END SOLUTION


stock = pd.DataFrame({"price": [3, 4]}, index=["a", "b"])  # SOLUTION
"""
LAYERS = """\
def affine(X, W):
    # BEGIN SOLUTION
    return X @ W
    # END SOLUTION
"""
CHECKS = '''\
import pandas as pd

from autograder import check, question

question("affine", name="hw.layers.affine")


@check("cheap", trials=4)
def at_the_limit(rng):
    """A price equals the limit"""
    table = pd.DataFrame({"price": rng.permutation(50)[:5], "size": rng.permutation(5)})
    return dict(table=table, limit=int(table["price"].median()))


@check("stock")
def the_stock():
    """The stock"""


@check("affine", trials=4)
def oblong(rng):
    """Oblong"""
    return dict(X=rng.normal(size=(2, 3)), W=rng.normal(size=(3, 4)))
'''
CONFIG = "seed: a secret for tests\nassignments:\n  shop:\n    questions: {cheap: 1, affine: 1, stock: 1}\n"
FILES = {"shop.py": MASTER, "hw/__init__.py": "", "hw/layers.py": LAYERS}


def test_a_table_and_a_function_in_a_package(tmp_path):
    save(tmp_path / "solutions/shop", {**FILES, "checks.py": CHECKS})
    grader = KeyGrader(
        load_key(open_course(save(tmp_path, {"grading_config.yaml": CONFIG})), "shop")
    )
    wrong = {
        "shop.py": edit(MASTER, "<=", "<", "3, 4", "3, 5"),
        "hw/layers.py": edit(LAYERS, "X @ W", "W @ X"),
    }
    with grader.sandbox:
        result = diagnosed(grader, FILES | wrong)
    table, module = by_kind(result.questions["cheap"]), by_kind(result.questions["affine"])
    assert table["line"].code == 'kept = table[table["price"] < limit]'
    (stock,) = result.questions["stock"].diagnoses
    assert stock.text == "1 of the 2 entries of column 'price' differ, first in row 'b'."
    assert "price" in table["example"].text
    assert module["crash"].code == module["line"].code == "return W @ X"
    assert "hw/layers.py, line 3" in module["line"].text
    assert "`W` has shape (3, 4)" in module["crash"].text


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
