"""Scores that staff give: marks for written answers, and overrides."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import suggest
from autograder.files import write
from autograder.gradebook.identity import PersonIndex, key
from autograder.gradebook.sheets.form import STUDENT, Form
from autograder.gradebook.tables import Row, csv_bytes, number_text, parse_number
from autograder.intake.submission import Person

_REQUIRED = ("student", "question", "score")
_SHARED = {"student": STUDENT, "question": "question questionid", "score": "score mark"}
_MARKS = {**_SHARED, "max": "max maximum outof", "comment": "comment comments feedback"}
_OVERRIDES = {**_SHARED, "reason": "reason comment"}
_SLACK = 1e-6  # a maximum is written to six places


@dataclass(frozen=True)
class Mark:
    score: float
    comment: str
    """For an override, its reason."""


@dataclass
class Sheet:
    entries: dict[tuple[str, str], Mark] = field(default_factory=dict)
    """By person id and question id."""
    notices: list[str] = field(default_factory=list)


def read_marks(path: Path, people: Sequence[Person], points: dict[str, float]) -> Sheet:
    """The marks in `path`, and in a workbook of the same name beside it."""
    reader = _Reader(people, points, "comment")
    for file in _saved_as(path):
        reader.read(Form(file, _MARKS, _REQUIRED))
    return reader.sheet


def read_overrides(path: Path, people: Sequence[Person], points: dict[str, float]) -> Sheet:
    """Besides a question, a row may set a student's `total` or `penalty`."""
    whole = sum(points.values())
    reader = _Reader(people, {"total": whole, "penalty": whole, **points}, "reason")
    for file in _saved_as(path):
        reader.read(Form(file, _OVERRIDES, (*_REQUIRED, "reason")))
    return reader.sheet


def _saved_as(path: Path) -> list[Path]:
    return [file for file in dict.fromkeys((path, path.with_suffix(".xlsx"))) if file.exists()]


def _plain(question: str) -> str:
    return unicodedata.normalize("NFKC", question).casefold().rstrip(".")


class _Reader:
    def __init__(self, people: Sequence[Person], points: dict[str, float], note: str) -> None:
        self.index, self.points, self.note = PersonIndex(people), points, note
        self.questions = {_plain(question): question for question in points}
        self.sheet = Sheet()
        self.places: dict[tuple[str, str], str] = {}

    def read(self, form: Form) -> None:
        for row in form.rows:
            form.table.check_width(row)
            if not form.text(row, "score"):
                if form.text(row, self.note):
                    self._notice(form, row, f"has a {self.note} but no score, so it is not used.")
            elif entry := self._subject(form, row):
                self._add(form, row, entry, self._score(form, row, entry[1]))

    def _notice(self, form: Form, row: Row, message: str) -> None:
        self.sheet.notices.append(f"{form.table.where(row)}: {message}")

    def _subject(self, form: Form, row: Row) -> tuple[str, str] | None:
        student, typed = form.text(row, "student"), form.text(row, "question")
        found = self.index.find(student)
        if len(found) > 1:
            names = " or ".join(person.id for person in found)
            raise form.table.error(row, f"'{student}' could be {names}. Write one of those ids.")
        if (typed and not student) or (found and not typed):
            absent = "question" if found else "student"
            raise form.table.error(row, f"has a score but no {absent}. Fill in the {absent}.")
        question = typed if typed in self.points else self.questions.get(_plain(typed))
        if found and question:
            return found[0].id, question
        if found:
            cause = f"'{typed}' is not a question for this sheet"
            step = suggest(typed, self.points)
        else:
            cause, step = f"'{student}' is not a student in this run", "See grades.csv for ids."
        self._notice(form, row, f"{cause}, so the score is not used. {step}")
        return None

    def _score(self, form: Form, row: Row, question: str) -> float:
        most = self.points[question]
        score, worth = form.number(row, "score", most), number_text(most)
        if not 0 <= score <= most + _SLACK:
            raise form.table.error(
                row,
                f"the score {number_text(score)} is out of range for {question}. Give a score "
                f"from 0 to {worth}.",
            )
        with suppress(ValueError):  # max is only a reminder, and may be blank
            if abs(parse_number(form.text(row, "max"), most) - most) > 0.005:
                self._notice(
                    form,
                    row,
                    f"max is {form.text(row, 'max')}, but {question} is now worth {worth}. The "
                    "score is used as it stands: check it, then correct max.",
                )
        return min(score, most)

    def _add(self, form: Form, row: Row, entry: tuple[str, str], score: float) -> None:
        note = form.text(row, self.note)
        if self.note == "reason" and not note:
            raise form.table.error(row, "gives no reason. Say why the score is being changed.")
        if earlier := self.sheet.entries.get(entry):
            if abs(earlier.score - score) > _SLACK:
                raise form.table.error(
                    row,
                    f"gives {entry[0]} {number_text(score)} for {entry[1]}, but "
                    f"{self.places[entry]} gives {number_text(earlier.score)}. Keep one.",
                )
            note = "\n".join(filter(None, dict.fromkeys((earlier.comment, note))))
        self.sheet.entries[entry] = Mark(score, note)
        self.places.setdefault(entry, form.table.where(row))


def extend_marks(path: Path, wanted: list[tuple[str, str, float]]) -> None:
    """Add a blank row for each (student id, question, max) that the sheet lacks."""
    if not wanted:
        return
    rows = {(student.strip(), question): most for student, question, most in wanted}
    form = Form(path, _MARKS, _REQUIRED) if path.exists() else None
    if form is None or not form.table.header:
        fresh = ([*entry, None, most, None] for entry, most in rows.items())
        write(path, csv_bytes([list(_MARKS), *fresh]))
        return
    ids = {student for student, _ in rows}
    present = set()
    for row in form.rows:
        # A spreadsheet may have stripped an id's leading zeros since we wrote it.
        typed, question = form.text(row, "student"), _plain(form.text(row, "question"))
        present.add((typed in ids, typed if typed in ids else key(typed), question))
    added = False
    for (student, question), most in rows.items():
        folded = _plain(question)
        if not {(True, student, folded), (False, key(student), folded)} & present:
            cells: list[object] = [None] * len(form.table.header)
            for name, value in (("student", student), ("question", question), ("max", most)):
                if name in form.columns:
                    cells[form.columns[name]] = value
            form.table.append(cells)
            added = True
    if added:
        write(path, form.table.to_bytes())
