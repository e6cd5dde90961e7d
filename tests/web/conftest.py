import pytest

from tests.support import cli, save, tiny_course
from tests.web.support import submissions


@pytest.fixture(scope="session")
def graded_course(tmp_path_factory):
    """The course with its class graded into out/. Tests change only copies of it."""
    home = tiny_course(tmp_path_factory.mktemp("web") / "course")
    save(home / "class", submissions())
    cli(home, "grade", "tiny", "class", "--out", "out", "--jobs", 1)
    return home
