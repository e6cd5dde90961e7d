"""Read who each row of a roster or gradebook is about."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.headings import person_columns, person_heading
from autograder.gradebook.moodle_worksheet import (
    PARTICIPANT,
    is_worksheet,
    worksheet_person_columns,
)
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, read_table
from autograder.intake.submission import Person

EXPECTED = "a column called Name, Email, Student ID or Username"

_STAFF = re.compile(
    r"(?i)\b(ta|teacher|teaching|instructor|reader|grader|marker|tutor|lecturer|professor|staff"
    r"|faculty|observer|designer|builder|manager|admin|administrator|guest|assistant)\b"
)
_PLACEHOLDERS = {"teststudent", "studenttest", "pointspossible"}
_FOOTERS = {"", "total", "totals", "average", "mean", "count"}
_ABSENT = {"-", "n/a", "#n/a", "null"}


def read_people_table(path: Path, expected: str = EXPECTED) -> Spreadsheet:
    """Read a roster or gradebook. `expected` describes its columns, for the error."""
    # A worksheet's headings may be in any language, so its header is simply the fullest row.
    with suppress(AutograderError):
        if is_worksheet(sheet := read_table(path, str, expected)):
            return sheet
    return read_table(path, person_heading, expected)


def people_rows(table: Spreadsheet, as_worksheet: bool = False) -> list[tuple[Row, Person]]:
    """Return the rows that are students. A Person's id is their GitHub login, or else empty."""
    columns = person_columns(table)
    if as_worksheet or is_worksheet(table):
        columns = worksheet_person_columns(table)
    found = []
    for row in table.rows:
        cells = {field: row.get(column) for field, column in columns.items()}
        cells = {field: text for field, text in cells.items() if text.lower() not in _ABSENT}
        person = _person(cells)
        if _is_student(cells, person):
            table.check_width(row)
            if re.fullmatch(r"\d[.,]\d+E\+\d+", person.sid):
                raise table.error(
                    row,
                    f"the student number '{person.sid}' has been rounded by a spreadsheet. "
                    "Download the file again and use it without saving it, or format that "
                    "column as text.",
                )
            found.append((row, person))
    return found


def _person(cells: dict[str, str]) -> Person:
    name = cells.get("name", "")
    if parts := " ".join(filter(None, (cells.get("first"), cells.get("last")))):
        name = parts if cells.get("first") and cells.get("last") else name or parts
    elif name.count(",") == 1:
        last, first = name.split(",")
        name = f"{first} {last}"
    email, username = cells.get("email", ""), cells.get("username", "").lstrip("#")
    sid = re.sub(r"^(\d+)\.0+$", r"\1", cells.get("sid", "").lstrip("#"))
    lms_id = cells.get("lms_id", "")
    other = cells.get("any", "")
    if participant := PARTICIPANT.fullmatch(cells.get("moodle_id", "")):
        lms_id = participant["number"]
    elif participant := re.fullmatch(r"(?:\D+\s|Participant)(\d+)", cells.get("participant", "")):
        lms_id = participant[1]
    else:
        other = other or cells.get("participant", "")
    if "@" in other:
        email = email or other
    elif other.isdigit():
        sid = sid or other
    else:
        name = name or other
    if not email and "@" in username:
        email = username
    return Person(cells.get("github", ""), " ".join(name.split()), email, sid, username, lms_id)


def _is_student(cells: dict[str, str], person: Person) -> bool:
    """Return False for staff, test students, and rows such as "Total" or "Points Possible"."""
    if person == Person("", person.name) and heading_key(person.name) in _FOOTERS:
        return False
    role = cells.get("role", "")
    return not (
        (_STAFF.search(role) and "student" not in re.split(r"\s*[,;]\s*", role.lower()))
        or heading_key(person.name) in _PLACEHOLDERS
        or person.username.endswith("_previewuser")
    )
