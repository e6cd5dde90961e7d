import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader
from tests.student.practice import practice_course


@pytest.fixture(scope="session")
def practice(tmp_path_factory):
    """The course that holds the assignment `practice`, with its zips in dist/."""
    return practice_course(tmp_path_factory.mktemp("practice"))


@pytest.fixture(scope="session")
def grader(practice):
    grader = KeyGrader(load_key(open_course(practice), "practice"))
    with grader.sandbox:
        yield grader
