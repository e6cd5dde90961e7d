"""Grading folders written by earlier releases still open. Never regenerate the stored ones.

version_1_course.zip is a course as release 1.0.0 left it: a Gradescope download of model-written
work, its grading folder with marks and overrides, and that release's own exports. version_2_course.zip
is the same for release 1.1.0, with a Canvas download, a rubric, flags and a resubmission.
version_2_answer.key is from the Gradescope zip that release 1.1.0 made of the tiny assignment.
"""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import autograder
from autograder.files import tree
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.settling import doubt_groups
from autograder.gradebook.store.students import StudentTable
from tests.support import change, cli, grades, rows, save, tiny

HERE = Path(__file__).parent
SCORES = ["double", "summed", "why", "raw", "penalty", "total", "status", "unmarked", "submitted"]
TOTALS = [9.5, 7, 4.6875, 5, 6]


TOTALS_2 = [9.5, 7.5, 9.5, 4.5, 4, 8, 10, 0]


def unpacked(version, folder):
    with zipfile.ZipFile(HERE / f"version_{version}_course.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def released(tmp_path):
    return unpacked(1, tmp_path)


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
    (released / "class.zip").unlink()
    monkeypatch.setattr(subprocess, "Popen", None)
    assert "lookup_table: It may be a lookup table (1)" in cli(released, "confirm", "graded")
    cli(released, "confirm", "graded", "--all")
    exports = {
        "csv": ("total", []),
        "otter": ("total_points_earned", []),
        "canvas": ("tiny (7001)", ["--template", "canvas.csv"]),
    }
    for to, (column, options) in exports.items():
        cli(released, "export", "graded", "--to", to, "--out", "now.csv", *options)
        old, now = (
            [row[column] for row in rows(released / file) if row[column][:1].isdigit()][-4:]
            for file in (f"exported/{to}.csv", "now.csv")
        )
        assert now == old and len(old) == 4
    assert (
        "Très bien"
        in (released / "graded/students/student-a@example.edu/feedback.html").read_text()
    )
    assert "triples" in cli(released, "explain", "graded", "Student B")
    assert "Très bien" in (released / "graded/marks.csv").read_text("utf-8-sig")
    assert not list(released.glob("graded/**/record.json"))


def test_it_regrades_to_the_same_grades(released, pool):
    output = cli(released, "grade", "tiny", "class.zip", "--out", "graded", "--jobs", 1)
    assert "Ran 5 in" in output and "has changed" not in output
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
    before.pop("marks.csv")  # it is now UTF-8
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


@pytest.mark.parametrize(("version", "expected"), [(1, TOTALS), (2, TOTALS_2)])
def test_a_read_only_folder_opens_and_is_left_alone(tmp_path, monkeypatch, version, expected):
    before = tree(unpacked(version, tmp_path) / "graded")
    monkeypatch.setattr(GradingFolder, "is_writable", lambda self: False)
    assert totals(tmp_path) == expected
    assert tree(tmp_path / "graded") == before


def test_version_2_keeps_its_totals_and_holds_what_was_flagged(tmp_path, monkeypatch):
    course = unpacked(2, tmp_path)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert totals(course) == TOTALS_2
    with GradingFolder(course / "graded").open() as store:
        held = {
            g.cause.value: [m.student.person.name for m in g.members] for g in doubt_groups(store)
        }
        assert [item.from_full for item in store.rubric.items()] == [True, True]
    assert held == {  # Student E's refusal had been ticked off
        "files": ["Student H"],
        "lateness": ["Student C"],
        "refusal": ["Student D"],
        "work_changed": ["Student F"],
    }
    cli(course, "confirm", "graded", "--all")
    cli(course, "export", "graded", "--to", "csv", "--out", "now.csv")
    then = [
        row["total"] or ("9" if row["unmarked"] else "")
        for row in rows(course / "exported/csv.csv")
    ]
    assert [row["total"] for row in rows(course / "now.csv")] == then


def test_version_2_takes_edits_to_its_sheets_and_regrades_to_the_same_totals(tmp_path, pool):
    course = unpacked(2, tmp_path)
    change(course / "graded/overrides.csv", "double,2", "double,3")
    assert "Ran 8 in" in cli(course, "grade", "tiny", "class.zip", "--out", "graded")
    assert totals(course) == [9.5, 8.5, *TOTALS_2[2:]]
    assert [row["question"] for row in rows(course / "graded/changes.csv")] == ["double", "total"]


def test_version_2_is_left_as_it_was_if_its_migration_stops(tmp_path, monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("autograder.gradebook.migrations.version2._migrate_sheets", stop)
        totals(unpacked(2, tmp_path))
    assert totals(tmp_path) == TOTALS_2


@pytest.mark.parametrize("length", [None, 100])
def test_an_old_or_damaged_key_in_a_gradescope_zip_is_named(tmp_path, length):
    with zipfile.ZipFile(tmp_path / "tiny-gradescope.zip", "w") as archive:
        archive.writestr("answer.key", (HERE / "version_2_answer.key").read_bytes()[:length])
    save(tmp_path, {"class/student-a.py": tiny()})
    said = cli(tmp_path, "grade", "tiny-gradescope.zip", "class", "--out", "graded", status=1)
    assert "tiny-gradescope.zip: The answer key is from another release" in said
