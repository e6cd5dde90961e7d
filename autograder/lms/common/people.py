"""Read who each row of a roster or gradebook is about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.tables import Row, Spreadsheet, heading_key, read_table
from autograder.intake.submission import Person, RosterRow
from autograder.lms.common.headings import person_columns, person_heading

EXPECTED = "a column called Name, Email, Student ID or Username"

_STAFF = re.compile(
    r"(?i)\b(ta|teacher|teaching|instructor|reader|grader|marker|tutor|lecturer|professor|staff"
    r"|faculty|observer|designer|builder|manager|admin|administrator|guest|assistant)\b"
)
_FOOTERS = {"", "total", "totals", "average", "mean", "count"}
_ABSENT = {"-", "n/a", "#n/a", "null"}


@dataclass(frozen=True)
class PeopleTable:
    table: Spreadsheet
    students: list[tuple[Row, RosterRow]]
    """A student's id is their GitHub login, or else empty."""


def read_people_table(path: Path, expected: str = EXPECTED) -> Spreadsheet:
    """Read a roster or gradebook. `expected` describes its columns, for the error."""
    return read_table(path, person_heading, expected)


def people_in(table: Spreadsheet, columns: dict[str, int] | None = None) -> PeopleTable:
    """Return the rows that are students. By default, `columns` are found by their headings."""
    columns = columns or person_columns(table)
    found = []
    for row in table.rows:
        cells = {field: row.get(column) for field, column in columns.items()}
        cells = {field: text for field, text in cells.items() if text.lower() not in _ABSENT}
        person = _roster_row(cells)
        if _is_student(cells, person.person):
            table.check_width(row)
            if re.fullmatch(r"\d[.,]\d+E\+\d+", person.sid):
                raise table.error(
                    row,
                    f"the student number '{person.sid}' has been rounded by a spreadsheet. "
                    "Download the file again and use it without saving it, or format that "
                    "column as text.",
                )
            found.append((row, person))
    return PeopleTable(table, found)


def _roster_row(cells: dict[str, str]) -> RosterRow:
    name = cells.get("name", "")
    if parts := " ".join(filter(None, (cells.get("first"), cells.get("last")))):
        name = parts if cells.get("first") and cells.get("last") else name or parts
    elif name.count(",") == 1:
        last, first = name.split(",")
        name = f"{first} {last}"
    email, username = cells.get("email", ""), cells.get("username", "").lstrip("#")
    sid = re.sub(r"^(\d+)\.0+$", r"\1", cells.get("sid", "").lstrip("#"))
    lms_id, other = cells.get("lms_id", ""), cells.get("any", "")
    if "@" in other:
        email = email or other
    elif other.isdigit():
        sid = sid or other
    else:
        name = name or other
    if not email and "@" in username:
        email = username
    id, team = cells.get("github", ""), cells.get("team", "")
    return RosterRow(id, " ".join(name.split()), email, sid, username, lms_id, team)


def _is_student(cells: dict[str, str], person: Person) -> bool:
    """Return False for staff, and for rows such as "Total"."""
    if person == Person("", person.name) and heading_key(person.name) in _FOOTERS:
        return False
    role = cells.get("role", "")
    return not _STAFF.search(role) or "student" in re.split(r"\s*[,;]\s*", role.lower())


def email_of(person: Person) -> str:
    """Return a person's email, which in a plain folder may be the entry's name."""
    return person.email or (person.id if "@" in person.id and " " not in person.id else "")
