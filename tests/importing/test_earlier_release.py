"""An assignment that release 1.1.0 imported still grades, and its leak now stops `build`."""

import shutil
from pathlib import Path

import pytest

from tests.importing.notebooks import grade_all, notebook
from tests.support import cli


@pytest.fixture
def course(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("imported_with_1_1.zip"), tmp_path)
    return tmp_path


def test_it_grades_as_before(course):
    bodies = {"right": "sum(xs)", "wrong": "xs[0]", "blank": "..."}
    work = {
        who: notebook("data = [3, 4]", f"def total(xs): return {b}") for who, b in bodies.items()
    }
    found = grade_all(course, "hidden_leak", work)
    assert [list(points.values()) for _, points in found.values()] == [[1, 1], [0, 1], [0, 0]]


def test_a_hidden_test_that_it_copied_into_a_public_one_is_not_handed_out(course):
    output = cli(course, "build", status=1)
    assert "t2.txt in the handout holds a hidden test's line `want = model_answer(" in output
