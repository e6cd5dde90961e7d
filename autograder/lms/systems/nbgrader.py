"""nbgrader: submitted/STUDENT/ASSIGNMENT/, with an optional timestamp.txt."""

from __future__ import annotations

from datetime import timezone

from autograder.errors import AutograderError
from autograder.files import decode
from autograder.intake.listing import DownloadEntry
from autograder.intake.submission import Download, Person, Submission
from autograder.intake.times import parse_time
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.system import System

_COURSE_FOLDERS = {"submitted", "source", "release", "autograded", "feedback"}


class Nbgrader(System):
    name = "nbgrader"

    def read_download(self, level: DownloadLevel) -> Download | None:
        return _read_download(level)


def _read_download(level: DownloadLevel) -> Download | None:
    submitted = level.folder.get("submitted")
    is_course = level.folder.get("nbgrader_config.py") or (
        len(level.entries) > 1 and {e.name for e in level.entries if e.is_folder} <= _COURSE_FOLDERS
    )
    if submitted and submitted.is_folder and is_course:
        entries = submitted.children
    elif _looks_like_submitted(level):
        entries = level.entries
    else:
        return None
    students = [entry for entry in entries if entry.is_folder]
    name = _folder_name(level, students)
    submissions, absent = [], []
    for student in students:
        if folder := student.get(name):
            submissions.append(_submission(level, student.name, folder))
        else:
            absent.append(student.name)
    if absent:
        level.notices.append(f"No {name}/ folder, so no submission: {', '.join(absent)}.")
    return level.download("nbgrader", submissions, (e for e in entries if not e.is_folder))


def _looks_like_submitted(level: DownloadLevel) -> bool:
    nested = [e for e in level.entries if e.is_folder and all(c.is_folder for c in e.children)]
    if not level.is_majority(len(nested)):
        return False
    if level.folder.name == "submitted":
        return any(student.children for student in nested)
    return level.is_majority(sum(any(c.get("timestamp.txt") for c in e.children) for e in nested))


def _folder_name(level: DownloadLevel, students: list[DownloadEntry]) -> str:
    """Return the name of the students' folder for this assignment."""
    wanted = level.assignment
    folders = [folder for student in students for folder in student.children if folder.is_folder]
    names = {folder.name for folder in folders}
    if wanted in names:
        return wanted
    likely = (
        {name for name in names if name.casefold() == wanted.casefold()}
        or {f.name for f in folders if f.get(f"{wanted}.ipynb") or f.get(f"{wanted}.py")}
        or names
    )
    if len(likely) != 1:
        raise AutograderError(
            f"{level.path}: no student has a folder called '{wanted}' (found: "
            f"{', '.join(sorted(names)) or 'none'}). Check the assignment's name, or grade a "
            "copy that holds only this assignment's folders."
        )
    name = likely.pop()
    level.notices.append(f"No student has a folder called {wanted}/, so {name}/ is graded.")
    return name


def _submission(level: DownloadLevel, student: str, folder: DownloadEntry) -> Submission:
    people, uploads = (Person(student),), tuple(folder.uploads())
    stamp = folder.get("timestamp.txt")
    data = stamp.head(200) if stamp else b""
    text = "?" if data is None else decode(data).strip()
    try:
        # nbgrader defines a timestamp without a zone as UTC.
        when = parse_time(text, timezone.utc, local=level.zone) if text else None
    except ValueError:
        level.notices.append(f"{student}: timestamp.txt does not hold a readable time.")
        when = None
    return Submission(people, uploads, when)
