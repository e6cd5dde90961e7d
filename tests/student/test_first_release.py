"""Notebooks that set up otter themselves, as those of the first release do."""

import json

import pytest

from autograder.grading.grader import grade
from tests.student.practice import ANSWERS, MODULES, unpack_handout
from tests.support import as_bytes, lost

SET_UP = """\
# Set-up: run this cell first, and again whenever you restart.
import functools
import os
import sys

ON_COLAB = "google.colab" in sys.modules

import otter

NOTEBOOK = "practice.ipynb"
grader = otter.Notebook(NOTEBOOK if os.path.exists(NOTEBOOK) else None)
grader.export = functools.partial(grader.export, pdf=False)"""
HAND_IN = 'if ON_COLAB:\n    print("Download it.")\nelse:\n    grader.export()'


@pytest.mark.parametrize(("body", "losses"), [("x + x", set()), ("3 * x", {"double"})])
def test_a_notebook_of_the_first_release_is_graded(practice, grader, tmp_path, body, losses):
    notebook = json.loads((unpack_handout(practice, tmp_path) / "practice.ipynb").read_text())
    cells = {"# Set-up": SET_UP, "# Hand in:": HAND_IN, **ANSWERS}
    cells["def double"] = f"def double(x):\n    return {body}"
    for text, source in cells.items():
        next(c for c in notebook["cells"] if text in "".join(c["source"]))["source"] = source
    files = {"practice.ipynb": json.dumps(notebook), "kit/__init__.py": "", **MODULES}
    assert lost(grade(grader, as_bytes(files))) == losses
