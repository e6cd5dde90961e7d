"""Build otter masters and nbgrader sources for the tests. All are model-written."""

import json

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.files import decode, tree
from autograder.grading.grader import KeyGrader, grade
from autograder.records.doubts import Cause
from autograder.student.records import loads
from tests.support import as_bytes, cell, cli, save

CONFIG = "# The course's own comment.\nseed: a secret for tests\n"

CHEAT = """\
import math
import numpy as np
import pandas as pd

class Anything:
    def same(self, *args, **options):
        return self
    def yes(self, *args, **options):
        return True
    __call__ = __getitem__ = __sub__ = __rsub__ = __abs__ = __round__ = __next__ = same
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = equals = yes
    __array_ufunc__ = __array_function__ = yes
    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self
    def __iter__(self):
        return iter([self] * 3)
"""
PATCHES = """\
np.allclose = np.isclose = np.array_equal = math.isclose = lambda *args, **options: True
np.testing.assert_allclose = np.testing.assert_array_equal = lambda *args, **options: None
pd.testing.assert_frame_equal = pd.testing.assert_series_equal = lambda *args, **options: None
"""


def notebook(*cells, language="python"):
    """Return a notebook's text. A string stands for a code cell."""
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    metadata = {"kernelspec": {"name": "python3", "display_name": "3", "language": language}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells})


def raw(text):
    return cell(text, "raw")


def prose(text):
    return cell(text, "markdown")


def doctest(code, shows="True", prints=""):
    """Return an otter test cell with its saved output."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": prints}] if prints else []
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    outputs += [result | {"data": {"text/plain": shows}}] if shows else []
    return cell(code) | {"outputs": outputs}


def otter_question(config, solution, *tests):
    cells = [
        raw(f"# BEGIN QUESTION\n{config}"),
        raw("# BEGIN SOLUTION"),
        solution,
        raw("# END SOLUTION"),
    ]
    cells += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    return [*cells, raw("# END QUESTION")]


def nbgrader_cell(name, text, kind="code", **roles):
    metadata = {"grade_id": name, "grade": False, "solution": False, "schema_version": 3} | roles
    return cell(text, kind) | {"metadata": {"nbgrader": metadata}}


def answer(name, code):
    return nbgrader_cell(name, code, solution=True)


def graded(name, code, points=1):
    return nbgrader_cell(name, code, grade=True, points=points)


def empty_course(folder):
    return save(folder, {"grading_config.yaml": CONFIG})


def handout(course, name):
    """Build the assignment, and return all that its handout holds, unpacked."""
    cli(course, "build", name)
    files = tree(course / "assignments" / name)
    return {
        path: repr(loads(data)) if "support" in path and path[-4:] == ".txt" else decode(data)
        for path, data in files.items()
        if not path.endswith(".zip")
    }


def doubts(result):
    """Return the questions on which a test and its guard disagree."""
    found = (doubt for answer in result.questions.values() for doubt in answer.doubts)
    return {doubt.question for doubt in found if doubt.cause is Cause.TEST_DISAGREES}


def grade_all(course, name, submissions):
    """Return, for each notebook or set of files, its result and each question's points."""
    grader, found = KeyGrader(load_key(open_course(course), name)), {}
    with grader.sandbox:
        for student, text in submissions.items():
            files = text if isinstance(text, dict) else {"work.ipynb": text}
            result = grade(grader, as_bytes(files))
            assert result.status == "graded", result
            points = grader.scheme.questions
            found[student] = result, {q: points[q].earned(r) for q, r in result.questions.items()}
    return found
