"""Grading folders written by earlier releases still open. Never regenerate the stored ones."""

import shutil
from pathlib import Path

import autograder
from autograder.gradebook.folder import Folder


def test_version_1(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "graded")
    grades = autograder.load_grades(folder)
    assert grades["total"].dropna().to_dict() == {"student-a": 9.5, "student-b": 5}
    assert grades["status"].tolist() == ["graded", "graded", "missing"]
    answers = Folder(folder).record("student-b").result.questions
    assert (answers["double"].mistake.name, answers["summed"].checks[0].status) == (
        "triples",
        "forgiven",
    )
