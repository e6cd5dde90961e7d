"""Canvas, as a source of submissions."""

from __future__ import annotations

from pathlib import Path

from autograder.gradebook.identity import name_key
from autograder.gradebook.student import Student
from autograder.intake.submission import Download, Person
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.people import PeopleTable, read_people_table
from autograder.lms.common.system import System
from autograder.lms.systems.canvas import download, pulled
from autograder.lms.systems.canvas.gradebook import CanvasGradebook, is_gradebook, read_students


class Canvas(System):
    name = "canvas"
    gradebook = CanvasGradebook()
    has_user_ids = True
    has_unnamed_groups = True

    def read_download(self, level: DownloadLevel) -> Download | None:
        return pulled.read(level) or download.read(level)

    def read_roster(self, path: Path) -> PeopleTable | None:
        table = read_people_table(path)
        return read_students(table) if is_gradebook(table) else None

    def is_test_student(self, person: Person) -> bool:
        return name_key(person.name) in ("teststudent", "studenttest")

    def feedback_name(self, student: Student) -> str:
        return student.feedback_name
