import pickle
import shutil
from concurrent.futures import Future

import pytest

from autograder.batch import grading
from autograder.course.cache import load_key
from autograder.course.config import open_course
from tests.support import tiny_course


class RememberingPool:
    """A pool without workers, which gives a task's result again if any test has asked for it."""

    size = 1

    def __init__(self):
        self.graders, self.results, self.tasks = {}, {}, []

    def use(self, spec, jobs, scheduler):
        grader = spec.grader()
        self.grader = self.graders.setdefault(grader.stamp, grader)
        return self

    def submit(self, task, *arguments):
        self.tasks.append((task.__name__, *arguments))
        key = self.grader.stamp, repr(self.tasks[-1])
        if key not in self.results:
            self.results[key] = pickle.dumps(task(self.grader, *arguments))
        future = Future()
        future.set_result(pickle.loads(self.results[key]))
        return future

    def close(self):
        pass


@pytest.fixture(scope="session")
def remembering_pool():
    yield (pool := RememberingPool())
    for grader in pool.graders.values():
        grader.sandbox.close()


@pytest.fixture
def pool(remembering_pool, monkeypatch):
    """Makes `grade` quick, for tests that are not about its workers. `tasks` has what it ran."""
    monkeypatch.setattr(grading, "_pool", remembering_pool.use)
    remembering_pool.tasks.clear()
    return remembering_pool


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
