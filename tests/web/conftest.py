import shutil

import pytest

from tests.support import cli, save, tiny_course
from tests.web.support import app_of, sign_in, submissions


@pytest.fixture(scope="session")
def graded_course(tmp_path_factory):
    """The course with its class graded into out/. Tests change only copies of it."""
    home = tiny_course(tmp_path_factory.mktemp("web") / "course")
    save(home / "class", submissions())
    cli(home, "grade", "tiny", "class", "--out", "out", "--jobs", 1)
    return home


@pytest.fixture
def home(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


@pytest.fixture
def out(home):
    return home / "out"


@pytest.fixture
def app(out):
    return app_of(out)


@pytest.fixture
def page(app):
    """student-a's answer, as marker-a sees it."""
    return sign_in(app).go("/mark/why")
