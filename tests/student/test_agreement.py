"""The grader, the student's pytest and the hand-in cell say the same of random notebooks."""

import re
import shutil
import subprocess
import sys

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from tests.scoring.notebooks import random_notebook, state_course
from tests.student.test_script import pytest_in
from tests.support import cli, examples, save

HAND_IN = (
    "import sys; sys.path.insert(0, 'tests/support/checker.zip');"
    "from checker.student.notebook import open_grader; open_grader().export('state.ipynb')"
)


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    """The handout's folder, and a grader."""
    course = state_course(tmp_path_factory.mktemp("state"))
    cli(course, "build")
    grader = KeyGrader(load_key(open_course(course), "state"))
    with grader.sandbox:
        yield course / "assignments/state", grader


def passing(grader, name, data):
    results = grade(grader, {name: data}).questions
    return {question for question, result in results.items() if result.before_publication().passed}


@pytest.mark.parametrize("seed", range(examples(4)))
def test_all_three_agree(state, tmp_path, seed):
    (handout, grader), notebook = state, random_notebook(seed)
    folder = shutil.copytree(handout, tmp_path / "work")
    save(folder, {"state.ipynb": notebook.ipynb, "state.py": notebook.script})

    said = subprocess.check_output([sys.executable, "-c", HAND_IN], cwd=folder, text=True)
    listed = re.search(r"^Passing the public checks: (.*)\.$|\Z", said, re.M)[1] or ""
    handed_in = (folder / "state-submission.zip").read_bytes()
    assert set(re.findall(r"\w+", listed)) == passing(grader, "state.zip", handed_in), said

    by_pytest = set(re.findall(r"^PASSED \S+::(\w+)", pytest_in(folder), re.M))
    assert by_pytest == passing(grader, "state.py", notebook.script.encode())
