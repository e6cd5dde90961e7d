"""Where each LMS's own file keeps its students, its assignments and their points."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.roster_columns import known, people_rows
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, parse_number, read_table
from autograder.intake.submission import Person

DOWNLOADS = {
    "canvas": "the gradebook from Canvas (Grades, Export)",
    "moodle": "the assignment's grading worksheet from Moodle",
    "blackboard": "the Grade Centre from Blackboard (Work Offline)",
    "brightspace": "the grades from Brightspace (Export, with points grades)",
}
_KEYS = {
    "canvas": {"id"},
    "blackboard": {"username"},
    "brightspace": {"orgdefinedid", "username"},
}
_HEADINGS = {
    "canvas": re.compile(r"(?s)(?P<title>.+) \((?P<id>\d+)\)"),
    "blackboard": re.compile(r"(?s)(?P<title>.+?)\s*(?:\[(?P<points>[^\[\]]*)\])?\s*\|(?P<id>\d+)"),
    "brightspace": re.compile(r"(?is)(?P<title>.+) Points Grade\s*(?:<(?P<points>.*)>)?"),
}
_POINTS = {
    "blackboard": re.compile(r":\D*(\d+(?:[.,]\d+)*)"),
    "brightspace": re.compile(r"(?i)MaxPoints:\s*(\d+(?:[.,]\d+)*)"),
}


@dataclass(frozen=True)
class Column:
    position: int
    title: str
    id: str = ""
    most: float | None = None


@dataclass(frozen=True)
class Layout:
    table: Spreadsheet
    students: list[tuple[Row, Person]]
    columns: list[Column]
    certain: bool = False
    """The file is for one assignment, and its grade column is known."""
    locked: frozenset[int] = frozenset()
    """Positions of rows that the LMS will not change."""


def read_layout(path: Path, to: str) -> Layout:
    layout = _moodle(path) if to == "moodle" else _gradebook(path, to)
    if not layout.columns or not layout.students:
        raise _not_template(path, to, "students" if layout.columns else "assignment column")
    return layout


def _not_template(path: Path, to: str, lacks: str) -> AutograderError:
    return AutograderError(
        f"{path}: has no {lacks} as {to.title()} writes it. Check --to, create the assignment in "
        f"{to.title()} if need be, and download {DOWNLOADS[to]}."
    )


def _number(text: str) -> float | None:
    try:
        return parse_number(text)
    except ValueError:
        return None


def _gradebook(path: Path, to: str) -> Layout:
    table = read_table(path, known, f"the columns of {DOWNLOADS[to]}")
    if _KEYS[to].isdisjoint(map(heading_key, table.header)):
        raise _not_template(path, to, "column that identifies students")
    points_row = next(
        (row for row in table.rows if "pointspossible" in map(heading_key, row.cells)), None
    )
    columns = []
    for position, text in enumerate(table.header):
        if found := _HEADINGS[to].fullmatch(" ".join(text.split())):
            if to == "canvas":
                points = points_row.get(position) if points_row else ""
            else:
                stated = _POINTS[to].search(found["points"] or "")
                points = stated[1] if stated else ""
            id = found.groupdict().get("id", "")
            columns.append(Column(position, found["title"], id, _number(points)))
    return Layout(table, people_rows(table), columns)


def _moodle(path: Path) -> Layout:
    # Headings are in the teacher's language, so the header is simply the fullest row.
    table = read_table(path, str, f"the columns of {DOWNLOADS['moodle']}")
    names = [heading_key(text) for text in table.header]

    def most(column: int) -> float | None:
        return next((n for row in table.rows if (n := _number(row.get(column))) is not None), None)

    if "identifier" in names and "grade" in names:
        if "scale" in names:
            raise AutograderError(
                f"{path}: this assignment is graded on a scale. Set its grade type to Point in "
                "Moodle, and download the worksheet again."
            )
        maximum = most(names.index("maximumgrade")) if "maximumgrade" in names else None
        changeable = names.index("gradecanbechanged") if "gradecanbechanged" in names else None
        locked = frozenset(r.position for r in table.rows if r.get(changeable).lower() == "no")
        column = Column(names.index("grade"), "Grade", most=maximum)
        return Layout(table, people_rows(table), [column], True, locked)

    students = []
    for row in table.rows:
        if participant := re.fullmatch(r"[^\d@]+(\d+)", row.get(0)):
            email = next((cell for cell in row.cells if re.fullmatch(r"\S+@\S+", cell)), "")
            students.append((row, Person("", email=email, lms_id=participant[1])))
    # The grade stands just before the maximum, which is the same number on every row.
    columns = [
        Column(position, text, most=most(position + 1))
        for position, text in enumerate(table.header)
        if most(position + 1) and len({row.get(position + 1) for row, _ in students}) == 1
    ]
    return Layout(table, students, columns)
