"""Find the columns of Moodle's grading worksheet, whose headings are in the teacher's language.

Their order is the same in every language: the participant, the name, other details, then the
grade, its maximum, and whether the grade can be changed.
"""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress

from autograder.gradebook.headings import person_columns
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, parse_number
from autograder.intake.downloads.moodle import is_participant_word

PARTICIPANT = re.compile(r"(?P<word>[^\d@]+?)\s*(?P<number>\d+)")
_GRADE_HEADINGS = "grade bewertung note calificacion qualificacio avaliacao nota valutazione cijfer"
_FEWEST_COLUMNS = 6


def participant_rows(sheet: Spreadsheet) -> list[Row]:
    """Return the rows that start with one word and a number, as in "Participant 501"."""
    column = _first_column(sheet)
    found = [(row, match["word"]) for row in sheet.rows if (match := _participant(row, column))]
    words = Counter(word for _, word in found)
    return [row for row, word in found if word == words.most_common(1)[0][0]]


def is_worksheet(sheet: Spreadsheet) -> bool:
    """Return whether this is a grading worksheet, not a list with numbers such as s1001."""
    rows = participant_rows(sheet)
    first = _participant(rows[0], _first_column(sheet)) if rows else None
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


def worksheet_person_columns(sheet: Spreadsheet) -> dict[str, int]:
    """Return `person_columns`, completed by place and content where a heading is not known."""
    first, rows = _first_column(sheet), participant_rows(sheet)
    columns = {field: c for field, c in person_columns(sheet).items() if c != first}
    columns["moodle_id"] = first
    for column in range(first + 1, len(sheet.header)):
        if _differ(rows, column) and all(re.fullmatch(r"\S+@\S+", r.get(column)) for r in rows):
            columns.setdefault("email", column)
    # With blind marking there are no names, and the second column is a status that many share.
    has_names = "email" in columns or _differ(rows, first + 1)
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
    for row in rows:
        with suppress(ValueError):
            return parse_number(row.get(column))
    return None


def _first_column(sheet: Spreadsheet) -> int:
    return next((position for position, text in enumerate(sheet.header) if text), 0)


def _participant(row: Row, column: int) -> re.Match[str] | None:
    return PARTICIPANT.fullmatch(row.get(column))


def _differ(rows: list[Row], column: int) -> bool:
    """Return whether most rows have a value of their own in this column."""
    return 2 * len({row.get(column) for row in rows}) > len(rows)
