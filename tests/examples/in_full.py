"""The slow proofs of the examples of `new --like`. `make examples` runs this file."""

import os
import subprocess
import sys

import pytest

from tests.examples.classes import CLASSES, MAXIMUM
from tests.gradescope.container import submit, unpack, valid_results
from tests.support import cli, save


@pytest.fixture(scope="module", params=CLASSES)
def example(request, tmp_path_factory):
    course = save(tmp_path_factory.mktemp("course"), {"grading_config.yaml": "seed: for tests\n"})
    cli(course, "new", "work", "--like", request.param)
    return request.param, course


def test_no_mutant_keeps_full_marks(example):
    assert "work: ok" in cli(example[1], "verify", "work", "--mutants")


def test_the_zips_own_script_gives_the_deserved_scores(example):
    kind, course = example
    cli(course, "bundle", "work")
    root = unpack(course / "dist/work-gradescope.zip", course / "autograder")
    for files, lost in CLASSES[kind].values():
        submit(root, files)
        environment = {**os.environ, "AUTOGRADER_PYTHON": sys.executable}
        subprocess.run([root / "run_autograder"], cwd=root, env=environment, check=True)
        assert valid_results(root)["score"] == MAXIMUM[kind] - sum(lost.values())
