"""Grading folders written by earlier releases still open. Never regenerate the stored ones.

version_1_course.zip is a course as release 1.0.0 left it: a Gradescope download of model-written
work, its grading folder with marks and overrides, and that release's own exports.
"""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import autograder
from autograder.files import tree
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store.students import StudentTable
from tests.support import cli, grades, rows, save

HERE = Path(__file__).parent
SCORES = ["double", "summed", "why", "raw", "penalty", "total", "status", "unmarked", "submitted"]
TOTALS = [9.5, 7, 4.6875, 5, 6]


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(HERE / "version_1_course.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def totals(course):
    return autograder.load_grades(course / "graded")["total"].dropna().tolist()


def test_version_1(tmp_path):
    folder = shutil.copytree(HERE / "version_1", tmp_path / "graded")
    frame = autograder.load_grades(folder)
    assert frame["total"].dropna().to_dict() == {"student-a": 9.5, "student-b": 5}
    assert frame["status"].tolist() == ["graded", "graded", "missing"]
    with GradingFolder(folder).open() as store:
        answers = store.students["student-b"].result.questions
    assert answers["double"].mistake.name == "triples"
    assert answers["summed"].checks[0].status == "forgiven"


def test_it_exports_as_it_stands_without_running_anything(released, monkeypatch):
    sheets = [(released / "graded" / name).read_bytes() for name in ("marks.csv", "overrides.csv")]
    (released / "class.zip").unlink()
    monkeypatch.setattr(subprocess, "Popen", None)
    for to, options in {"csv": [], "otter": [], "canvas": ["--template", "canvas.csv"]}.items():
        cli(released, "export", "graded", "--to", to, "--out", "now.csv", *options)
        assert rows(released / "now.csv") == rows(released / f"exported/{to}.csv")
    cli(released, "export", "graded", "--to", "feedback", "--out", "pages.zip")
    with zipfile.ZipFile(released / "pages.zip") as pages:
        assert "Très bien" in pages.read("student-a@example.edu/feedback.html").decode()
    assert "triples" in cli(released, "explain", "graded", "Student B")
    assert sheets == [
        (released / "graded" / n).read_bytes() for n in ("marks.csv", "overrides.csv")
    ]
    assert not list(released.glob("graded/**/record.json"))


def test_it_regrades_to_the_same_grades(released):
    output = cli(released, "grade", "tiny", "class.zip", "--out", "graded", "--jobs", 1)
    assert "Ran 5 in" in output and "confirm" not in output
    now = grades(released / "graded")
    for old in rows(released / "exported/csv.csv"):
        old["total"] = "6" if old["unmarked"] else old["total"]  # an export leaves that blank
        assert [now[old["student"]][column] for column in SCORES] == [old[c] for c in SCORES]
    moved = {(row["student"], row["question"]) for row in rows(released / "graded/changes.csv")}
    assert moved == {("student-c@example.edu", column) for column in ("why", "penalty", "total")}


def test_the_old_files_stay_until_the_migration_has_succeeded(released, monkeypatch):
    before, save_student = tree(released / "graded"), StudentTable.save

    def fail_half_way(self, student, written):
        if student.person.name == "Student C":
            raise KeyboardInterrupt
        save_student(self, student, written)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StudentTable, "save", fail_half_way)
        totals(released)
    assert before.items() <= tree(released / "graded").items()
    assert totals(released) == TOTALS


def test_a_migration_that_stops_while_it_removes_the_old_files_loses_nothing(released, monkeypatch):
    allowed, unlink = iter([True, True, False]), Path.unlink

    def stop_at_the_third(path, missing_ok=False):
        if not next(allowed):
            raise KeyboardInterrupt
        unlink(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "unlink", stop_at_the_third)
        totals(released)
    assert totals(released) == TOTALS
    assert "triples" in cli(released, "explain", "graded", "Student B")
    assert not (released / "graded/grading.json").exists()


def test_a_lost_record_costs_no_grade(released):
    save(released / "graded/students", {"student-a@example.edu/record.json": '{"version": 1'})
    assert totals(released) == TOTALS


def test_a_read_only_folder_opens_and_is_left_alone(released, monkeypatch):
    before = tree(released / "graded")
    monkeypatch.setattr(GradingFolder, "is_writable", lambda self: False)
    assert totals(released) == TOTALS
    assert tree(released / "graded") == before
