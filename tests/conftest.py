import os

import pytest
from hypothesis import HealthCheck, settings

from autograder.grading.grader import KeyGrader
from tests import support

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")
os.environ["UV_OFFLINE"] = "1"  # so that `bundle` asks no package index

# FUZZ=50 runs fifty times as many examples, drawn afresh.
settings.register_profile(
    "project",
    derandomize="FUZZ" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("project")

SLOW_FILES = (
    "tests/batch/test_survival.py",
    "tests/otter/test_otter.py",
    "tests/student/test_notebook.py",
    "tests/rough/test_scores.py",
    "tests/rough/test_ordinary_user.py",
    "tests/test_docs.py",
    "tests/examples/test_examples.py",
    "tests/web/test_in_browser.py",
)


def pytest_collection_modifyitems(items):
    """Start the slow files first, so that no core waits for another at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FILES))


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
