import shutil

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from tests.support import tiny_course


@pytest.fixture(scope="session")
def recorded_course(tmp_path_factory):
    folder = tiny_course(tmp_path_factory.mktemp("recorded"))
    load_key(open_course(folder), "tiny")
    return folder


@pytest.fixture
def course(recorded_course, tmp_path, monkeypatch):
    """The tiny course with its key recorded. Without --jobs, one worker grades it."""
    monkeypatch.setattr("autograder.batch.grading.cores", lambda: 1)
    return shutil.copytree(recorded_course, tmp_path / "course")
