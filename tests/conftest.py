import os

import pytest
from hypothesis import HealthCheck, settings

from autograder.judging.grader import KeyGrader
from tests import support

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

# FUZZ=50 runs fifty times as many examples, drawn afresh.
settings.register_profile(
    "project",
    derandomize="FUZZ" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("project")


@pytest.fixture(scope="session")
def svm():
    """A warm grader for the svm assignment."""
    grader = KeyGrader(support.svm_key())
    with grader.sandbox:
        yield grader


@pytest.fixture
def course(tmp_path):
    """A course with one small assignment, `tiny`."""
    return support.tiny_course(tmp_path / "course")
