"""Courses, submissions and shortcuts that many tests share. All samples are model-written."""

import contextlib
import csv
import functools
import json
import os
import sys
from pathlib import Path

from click.testing import CliRunner

from autograder.authoring import handout
from autograder.cli import main
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.master import read_master
from autograder.files import write

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "autograder"]
RBF = "return np.exp(-gamma * squared)"
HINGE = "return np.sum(np.maximum(0, 1 - y * scores))"
OBJECTIVE = "return 0.5 * (w @ w) + cost * hinge_loss(y, X @ w + b)"


def examples(count):
    return count * int(os.environ.get("FUZZ", "1"))


@functools.cache
def svm_key():
    return load_key(open_course(ROOT), "svm")


@functools.cache
def _svm(solved, as_notebook):
    master = read_master(ROOT / "solutions" / "svm")
    if as_notebook:
        return json.dumps(handout.notebook(master, svm_key(), solved))
    return handout.script(master, svm_key(), solved)


def edit(text, *edits):
    for old, new in zip(edits[::2], edits[1::2]):
        assert old in text, old
        text = text.replace(old, new)
    return text


def script(*edits, solved=True):
    """svm.py filled in, with edits given as old, new, old, new..."""
    return edit(_svm(solved, False), *edits)


def cell(source, kind="code"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def notebook(*edits, before=(), after=(), solved=True, change=None):
    """svm.ipynb filled in, with edits, extra cells, and any other `change` to its JSON."""
    data = json.loads(_svm(solved, True))
    sources = edit("\0".join(c["source"] for c in data["cells"]), *edits).split("\0")
    for entry, source in zip(data["cells"], sources):
        entry["source"] = source.splitlines(keepends=True)
    data["cells"] = [*map(cell, before), *data["cells"], *map(cell, after)]
    if change:
        change(data)
    return json.dumps(data, indent=1, sort_keys=True, ensure_ascii=False)


def as_bytes(files):
    return {name: d.encode() if isinstance(d, str) else d for name, d in files.items()}


def save(folder, files):
    for name, data in as_bytes(files).items():
        write(folder / name, data)
    return folder


def lost(result):
    assert result.status == "graded", result.all_doubts()
    return {question for question, answer in result.questions.items() if not answer.passed}


@contextlib.contextmanager
def inside(folder):
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def cli(folder, *arguments, status=0, **options):
    """Run the command in `folder`. A traceback fails the test."""
    with inside(folder):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )
    assert result.exit_code == status, result.output
    return result.output


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(folder):
    return {row["student"]: row for row in rows(folder / "grades.csv")}


def results(folder, student):
    return json.loads((folder / "students" / student / "results.json").read_text())


def visible(results):
    """All that Gradescope shows a student before grades are published."""
    shown = [test for test in results.get("tests", ()) if test["visibility"] == "visible"]
    return json.dumps([results["output"], shown], ensure_ascii=False)


TINY_MASTER = '''\
# %% [markdown]
# # Tiny

# %%
import numpy as np


def double(x):
    """Twice x."""
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION


# %%
def summed(x):
    """The sum of twice x."""
    # BEGIN SOLUTION
    return np.sum(double(x))
    # END SOLUTION


# %% [markdown]
# Why is $2x$ even?

# %% [markdown]
# **Answer (why):**
#
# Because it is a whole multiple of two, by construction.
'''
TINY_CHECKS = '''\
from autograder import check, mistake

for id in ("double", "summed"):

    @check(id, public=True)
    def three(rng):
        """Three numbers"""
        return dict(x=rng.uniform(1, 2, 3))

    @check(id, trials=3)
    def many(rng):
        """Many numbers"""
        return dict(x=rng.uniform(1, 2, 9))


mistake("double", "triples", replace=("2 *", "3 *"), hint="That is three times x.")
'''
TINY_CONFIG = """\
seed: a secret for tests
defaults:
  allowed_imports: [numpy]
  timezone: UTC
  limits:
    call_seconds: 0.4
assignments:
  tiny:
    questions:
      double: 4
      summed: 4
      why: 2
"""


def tiny_course(folder):
    files = {"solutions/tiny/tiny.py": TINY_MASTER, "solutions/tiny/checks.py": TINY_CHECKS}
    return save(folder, {**files, "grading_config.yaml": TINY_CONFIG})


def tiny(*edits):
    return edit(TINY_MASTER, *edits).encode()


def change(path, *edits):
    path.write_text(edit(path.read_text(), *edits))
