"""Read Moodle's grading worksheet, whose headings are in the teacher's language.

Their order is the same in every language: the participant, the name, other details, then the
grade, its maximum, and whether the grade can be changed.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

from autograder.gradebook.tables import Row, Spreadsheet, heading_key
from autograder.intake.submission import RosterRow
from autograder.lms.common.dates import read_lms_time
from autograder.lms.common.gradebook_file import number_in
from autograder.lms.common.headings import person_columns
from autograder.lms.common.people import PeopleTable, people_in
from autograder.lms.systems.moodle.download import is_participant_word

_PARTICIPANT = re.compile(r"(?P<word>[^\d@]+?)\s*(?P<number>\d+)")
_GRADE_HEADINGS = "grade bewertung note calificacion qualificacio avaliacao nota valutazione cijfer"
_FEWEST_COLUMNS = 6
_STATUS_HEADINGS = ("status", "statut", "estado", "stato")
_DRAFT = re.compile(r"(?i)draft|reopened|entwurf|brouillon|borrador|rascunho|bozza|concept")
# In any language, the only date that a status gives is that of an extension.
_EXTENSION = re.compile(
    r"(?i)\b(?:\d\d?\.? [^\W\d]|[^\W\d]+ \d\d?,)[^-:]*?\d{4}\D+\d\d?:\d\d(?:\s?[AP]M)?"
)


def participant_rows(sheet: Spreadsheet) -> list[Row]:
    """Return the rows that start with one word and a number, as in "Participant 501"."""
    column = _participant_column(sheet)
    found = [(row, match["word"]) for row in sheet.rows if (match := _participant(row, column))]
    words = Counter(word for _, word in found)
    return [row for row, word in found if word == words.most_common(1)[0][0]]


def is_worksheet(sheet: Spreadsheet) -> bool:
    """Return whether this is a grading worksheet, not a list with numbers such as s1001."""
    rows = participant_rows(sheet)
    first = _participant(rows[0], _participant_column(sheet)) if rows else None
    if first is None or 2 * len(rows) < len(sheet.rows):
        return False
    if is_participant_word(first["word"]):
        return True
    # In a language that we do not know, no heading names the student, and the maximum is "10,00".
    maxima = (rows[0].get(column + 1) for column in grade_columns(sheet))
    return (
        len(sheet.header) >= _FEWEST_COLUMNS
        and not {"name", "first", "username"} & set(person_columns(sheet))
        and any(re.fullmatch(r"\d+[.,]\d\d", maximum) for maximum in maxima)
    )


def read_students(sheet: Spreadsheet) -> PeopleTable:
    """Return the participants, each with their team and the time and status of their work."""
    keys = [heading_key(text) for text in sheet.header]
    status = next((keys.index(key) for key in _STATUS_HEADINGS if key in keys), None)
    due = keys.index("duedate") if "duedate" in keys else None  # there if anyone has an override
    # "Last modified (submission)" is followed by "Last modified (grade)" in every language.
    modified = [at for at, text in enumerate(sheet.header) if text.endswith((")", "）"))][-2:]
    submitted = modified[0] if len(modified) == 2 else None
    if "lastmodifiedsubmission" in keys:
        submitted = keys.index("lastmodifiedsubmission")

    def described(row: Row, student: RosterRow) -> RosterRow:
        number, extension = (
            _PARTICIPANT.fullmatch(student.lms_id),
            _EXTENSION.search(row.get(status)),
        )
        return replace(
            student,
            lms_id=number["number"] if number else "",
            submitted=None if "No submission" in row.get(status) else _time(row.get(submitted)),
            extended_to=_time(extension[0] if extension else row.get(due)),
            marked_late=bool(re.search(r"\blate\b", row.get(status))),
            draft=bool(_DRAFT.match(row.get(status))),
        )

    found = people_in(sheet, _person_columns(sheet)).students
    students = ((row, described(row, student)) for row, student in found)
    return PeopleTable(sheet, [(row, student) for row, student in students if student.lms_id])


def _time(text: str) -> datetime | None:
    """Return a time such as "Tuesday, 15 January 2030, 9:00 PM", or None."""
    return read_lms_time(re.sub(r"^[^\d\s,]+(?:,|(?= \d\d?\.? [^\W\d]))", "", text))


def _person_columns(sheet: Spreadsheet) -> dict[str, int]:
    """Return `person_columns`, completed by place and content where a heading is not known."""
    first, rows = _participant_column(sheet), participant_rows(sheet)
    columns = {field: c for field, c in person_columns(sheet).items() if c != first}
    columns["lms_id"] = first
    for column in range(first + 1, len(sheet.header)):
        if _differ(rows, column) and all(re.fullmatch(r"\S+@\S+", r.get(column)) for r in rows):
            columns.setdefault("email", column)
    # With blind marking there are no names, and the second column is a status that many share.
    is_status = heading_key("".join(sheet.header[first + 1 : first + 2])) in _STATUS_HEADINGS
    has_names = not is_status and ("email" in columns or _differ(rows, first + 1))
    if has_names and "first" not in columns and first + 1 not in columns.values():
        columns.setdefault("name", first + 1)
    return columns


def grade_columns(sheet: Spreadsheet) -> list[int]:
    """Return the columns that could be the grade: each stands before one number for everybody."""
    rows = participant_rows(sheet)
    return [
        column
        for column in range(len(sheet.header))
        if len({row.get(column + 1) for row in rows}) == 1 and maximum_in(rows, column + 1)
    ]


def is_grade_heading(text: str) -> bool:
    return heading_key(text) in _GRADE_HEADINGS.split()


def maximum_in(rows: list[Row], column: int) -> float | None:
    """Return the first number in a column."""
    numbers = (number_in(row.get(column)) for row in rows)
    return next((number for number in numbers if number is not None), None)


def _participant_column(sheet: Spreadsheet) -> int:
    """Return the position of the participant's number."""
    keys = [heading_key(text) for text in sheet.header]
    if "identifier" in keys:
        return keys.index("identifier")
    return next((position for position, key in enumerate(keys) if key), 0)


def _participant(row: Row, column: int) -> re.Match[str] | None:
    return _PARTICIPANT.fullmatch(row.get(column))


def _differ(rows: list[Row], column: int) -> bool:
    """Return whether most rows have a value of their own in this column."""
    return 2 * len({row.get(column) for row in rows}) > len(rows)
