"""Which columns of a roster or gradebook say who a row is about."""

from __future__ import annotations

import re

from autograder.gradebook.tables import Row, Spreadsheet, heading_key
from autograder.intake.submission import Person

EXPECTED = "a column called Name, Email, Student ID or Username"

# In order of preference, where a file has several columns for one field.
_HEADINGS = {
    "name": "fullname studentname name displayname student",
    "first": "firstname first givenname givennames forename",
    "last": "lastname last surname familyname",
    "email": "email emailaddress studentemail mail",
    "sid": "sid sisuserid orgdefinedid studentid studentnumber studentno idnumber "
    "matriculationnumber id",
    "username": "username sisloginid loginid login netid userid",
    "participant": "identifier",
    "github": "githubusername githublogin github",
    "any": "rosteridentifier",
    "role": "role roles",
}
_FIELDS = {name: field for field, names in _HEADINGS.items() for name in names.split()}
_STAFF = re.compile(
    r"(?i)\b(ta|teacher|teaching|instructor|reader|grader|marker|tutor|lecturer|professor|staff"
    r"|faculty|observer|designer|builder|manager|admin|administrator|guest|assistant)\b"
)
_PLACEHOLDERS = {"teststudent", "studenttest", "pointspossible"}
_FOOTERS = {"", "total", "totals", "average", "mean", "count"}
_ABSENT = {"-", "n/a", "#n/a", "null"}


def known(text: str) -> str | None:
    name = heading_key(text)
    return name if name in _FIELDS else None


def people_rows(table: Spreadsheet) -> list[tuple[Row, Person]]:
    """The rows that are students. A Person's id is their GitHub login, if given, or empty."""
    names = [heading_key(text) for text in table.header]
    columns: dict[str, int] = {}
    for name, field in _FIELDS.items():
        if name in names:
            columns.setdefault(field, names.index(name))
    canvas_marks = {"section", "sisloginid", "sisuserid"} & set(names)
    lead = [name for name in names if name][:3]
    is_canvas = lead[:2] == ["student", "id"] or lead == ["lastname", "firstname", "id"]
    if "id" in names and (canvas_marks - {"section"} or (canvas_marks and is_canvas)):
        columns["lms_id"] = names.index("id")
        if columns["sid"] == columns["lms_id"]:
            del columns["sid"]
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")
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
    if participant := re.fullmatch(r"\D+\s(\d+)|Participant(\d+)", cells.get("participant", "")):
        lms_id = participant[1] or participant[2]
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
    if person == Person("", person.name) and heading_key(person.name) in _FOOTERS:
        return False
    role = cells.get("role", "")
    return not (
        (_STAFF.search(role) and "student" not in re.split(r"\s*[,;]\s*", role.lower()))
        or heading_key(person.name) in _PLACEHOLDERS
        or person.username.endswith("_previewuser")
    )
