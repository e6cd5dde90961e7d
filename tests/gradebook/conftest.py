import pytest

from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import GradingRun
from tests.gradebook.stores import SCHEME, hand_in, work


@pytest.fixture
def folder(tmp_path):
    folder = GradingFolder(tmp_path / "graded")
    with folder.open_for_grading() as store:
        store.save_run(SCHEME, GradingRun())
        hand_in(store, work("student-a"))
        hand_in(store, work("student-b"))
        store.students.set_class(["student-a", "student-b"])
    folder.gradebook()
    return folder


@pytest.fixture
def store(folder):
    with folder.open() as store:
        yield store
