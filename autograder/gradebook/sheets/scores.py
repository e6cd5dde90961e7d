"""Read marks.csv or overrides.csv, and write scores into it without disturbing the rest."""

from __future__ import annotations

import codecs
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from pathlib import Path

from autograder.errors import suggest
from autograder.files import write
from autograder.gradebook.decisions import EXCUSED, TOTAL, Kind, SheetScore
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.sheets.columns import STUDENT, StaffSheet
from autograder.gradebook.tables import Row, csv_bytes, number_text, parse_number
from autograder.records.doubts import Cause, Doubt

_SHARED = {"student": STUDENT, "question": "question questionid", "score": "score mark"}
_COLUMNS = {
    "mark": {**_SHARED, "max": "max maximum outof", "comment": "comment comments feedback"},
    "override": {**_SHARED, "reason": "reason comment"},
}
_CONFIRM = {"confirm": "confirm confirmed"}
_VERSION = re.compile(r"version ([0-9a-f]{10})", re.I)
_YES = ("yes", "y", "x", "true", "1", "ok", "confirm", "confirmed")
_MOST_GUESSES = 20  # each is compared with the whole class
_SLACK = 1e-6  # a maximum is written to six places

RowKey = tuple[str, str]
"""A student's id and a subject."""


@dataclass(frozen=True)
class Names:
    """What the first two columns of a sheet can name."""

    people: PersonIndex
    maxima: Mapping[str, float]
    former_students: Mapping[str, str] = field(default_factory=dict)
    former_subjects: Mapping[str, str] = field(default_factory=dict)
    """The present name, by an earlier one."""
    departed: PersonIndex = field(default_factory=lambda: PersonIndex(()))


@dataclass(frozen=True)
class TypedRow:
    """A row that has a score. Its range is checked only if it turns out to be an edit."""

    score: SheetScore
    out_of: float | None
    """Its `max` cell."""
    confirm: str
    row: Row

    @property
    def is_confirmed(self) -> bool:
        return self.confirm.casefold() in _YES


class ScoreSheet:
    """One CSV file or workbook of marks or of overrides. Only a CSV file is ever written."""

    def __init__(self, path: Path, kind: Kind, names: Names) -> None:
        self.path = path
        self.typed: dict[RowKey, TypedRow] = {}
        self.strays: list[tuple[str, Doubt]] = []
        """A student and a doubt for each score whose question or student seems mistyped."""
        self.notices: list[str] = []
        self.subjects = names.maxima.keys()
        self._kind, self._names = kind, names
        self._comment_column = "comment" if kind == "mark" else "reason"
        self._subjects = {
            _folded(name): subject
            for name, subject in (*names.former_subjects.items(), *zip(names.maxima, names.maxima))
            if subject in names.maxima
        }
        self._rows: dict[RowKey, list[Row]] = defaultdict(list)
        self._read()

    @property
    def exists(self) -> bool:
        """Whether there is a sheet. An empty file, as a failed save leaves, is none."""
        return self._sheet is not None

    @property
    def has_comments(self) -> bool:
        """Whether it has a column for them."""
        return self._sheet is not None and self._comment_column in self._sheet.columns

    def has_row(self, key: RowKey) -> bool:
        return key in self._rows

    def _bytes_on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def _read(self) -> None:
        self.content = self._bytes_on_disk()
        self._sheet: StaffSheet | None = None
        self.stamp = ""
        """The version in its heading. A sheet that was typed by hand has none."""
        self._stamp_column: int | None = None
        if self.content is None:
            return
        required = (*_SHARED, "reason") if self._kind == "override" else tuple(_SHARED)
        sheet = StaffSheet(self.path, _COLUMNS[self._kind] | _CONFIRM, required)
        self._sheet = sheet if sheet.table.header else None
        for column, heading in enumerate(sheet.table.header):
            if found := _VERSION.fullmatch(heading):
                self.stamp, self._stamp_column = found[1].lower(), column
        for row in sheet.rows:
            self._read_row(sheet, row)

    def _read_row(self, sheet: StaffSheet, row: Row) -> None:
        sheet.table.check_width(row)
        if spilt := row.get(self._stamp_column):
            raise sheet.table.error(
                row,
                f"has '{spilt[:40]}' in the version column, which must stay empty. Put quotes "
                "round any text or number that contains a comma, or move it to another column.",
            )
        key = self._key(sheet.text(row, "student"), sheet.text(row, "question"))
        if key:
            self._rows[key].append(row)
        if not sheet.text(row, "score"):
            if sheet.text(row, self._comment_column):
                message = f"has a {self._comment_column} but no score, so it is not used."
                self.notices.append(f"{sheet.table.where(row)}: {message}")
        elif key:
            self._add(sheet, row, key)
        else:
            self._explain_unknown(sheet, row)

    def _find(self, student: str) -> list[str]:
        people = self._names.people
        found = people.find(student) or people.find(self._names.former_students.get(student, ""))
        return [person.id for person in found]

    def _key(self, student: str, subject: str) -> RowKey | None:
        found = self._find(student)
        known = subject if subject in self._names.maxima else self._subjects.get(_folded(subject))
        return (found[0], known) if len(found) == 1 and known else None

    def _explain_unknown(self, sheet: StaffSheet, row: Row) -> None:
        """Raise an error, or add a notice, for a score whose student or question is not known."""
        student, subject = sheet.text(row, "student"), sheet.text(row, "question")
        found = self._find(student)
        if len(found) > 1:
            names = " or ".join(found)
            raise sheet.table.error(row, f"'{student}' could be {names}. Write one of those ids.")
        if (subject and not student) or (found and not subject):
            absent = "question" if found else "student"
            raise sheet.table.error(row, f"has a score but no {absent}. Fill in the {absent}.")
        gives = f"{self.path.name} gives {sheet.text(row, 'score')}"
        if found:
            cause = f"'{subject}' is not a question for this sheet"
            step = suggest(subject, self._names.maxima)
            self.strays.append(
                (found[0], Doubt(Cause.QUESTION_GONE, f"{gives}, but {cause}. {step}"))
            )
        else:
            cause, step = f"'{student}' is not a student in this run", "See grades.csv for ids."
            if meant := self._likely_meant(student):
                reason = f"{gives} to '{student}', who is not in the class. Is it this student?"
                self.strays.append((meant, Doubt(Cause.IDENTITY, reason)))
        self.notices.append(f"{sheet.table.where(row)}: {cause}, so the score is not used. {step}")

    def _likely_meant(self, typed: str) -> str:
        """Return the id of the one student whose details are nearly what was typed, if any."""
        if self._names.departed.find(typed) or len(self.notices) > _MOST_GUESSES:
            return ""
        ids = {
            detail.casefold(): person.id
            for person in self._names.people.people
            for detail in (person.id, person.email, person.name, person.username)
        }
        close = get_close_matches(typed.casefold(), ids, 2, 0.8)
        likeness = [SequenceMatcher(None, each, typed.casefold()).ratio() for each in close]
        is_tie = len(close) == 2 and likeness[0] == likeness[1] and ids[close[0]] != ids[close[1]]
        return ids[close[0]] if close and not is_tie else ""

    def _add(self, sheet: StaffSheet, row: Row, key: RowKey) -> None:
        most, comment = self._names.maxima[key[1]], sheet.text(row, self._comment_column)
        score: float | str = EXCUSED
        if key[1] != TOTAL or sheet.text(row, "score").upper() != EXCUSED:
            score = sheet.number(row, "score", most)
            if self._kind == "override" and not comment:
                raise sheet.table.error(row, "gives no reason. Say why the score is being changed.")
        if earlier := self.typed.get(key):
            if not SheetScore(score).agrees_with(other := SheetScore(earlier.score.score)):
                raise sheet.table.error(
                    row,
                    f"gives {key[0]} {SheetScore(score)} for {key[1]}, but "
                    f"{sheet.table.where(earlier.row)} gives {other}. Keep one.",
                )
            comment = "\n".join(filter(None, dict.fromkeys((earlier.score.comment, comment))))
        out_of = None
        with suppress(ValueError):  # max is only a reminder, and may be blank
            out_of = parse_number(sheet.text(row, "max"), most)
        self.typed[key] = TypedRow(
            SheetScore(score, comment), out_of, sheet.text(row, "confirm"), row
        )

    def given_out_of(self, key: RowKey, earlier_maximum: float | None) -> float:
        """Return what an edited score was given out of, or raise an error if it is out of range.

        `earlier_maximum` is what its subject was worth when the sheet was written.
        """
        assert self._sheet
        most, typed = self._names.maxima[key[1]], self.typed.get(key)
        if typed is None or not isinstance(score := typed.score.score, float):
            return most
        seen = typed.out_of or earlier_maximum or most
        is_ours = any(abs(seen - known) < 0.005 for known in (most, earlier_maximum or most))
        if abs(seen - most) < 0.005 or (is_ours and score > seen + _SLACK):
            seen = most
        if not 0 <= score <= seen + _SLACK:
            raise self._sheet.table.error(
                typed.row,
                f"the score {number_text(score)} is out of range for {key[1]}. Give a score "
                f"from 0 to {number_text(seen)}.",
            )
        return seen

    def update(
        self, scores: Mapping[RowKey, SheetScore], requests: Mapping[RowKey, str], stamp: str
    ) -> bool:
        """Make the file give these scores, with `requests` in its confirm column.

        If any row is added, the rows are put in the order of `scores`. Returns False, having
        written nothing, if someone has saved the file since it was read.
        """
        if self._bytes_on_disk() != self.content:
            return False
        if not self.exists:
            if self._kind == "mark" and not scores:
                return True
            # The byte-order mark makes Excel read and save it as UTF-8.
            header = csv_bytes([list(_COLUMNS[self._kind])]).removeprefix(codecs.BOM_UTF8)
            write(self.path, codecs.BOM_UTF8 + header)
            self._read()
        sheet = self._sheet
        assert sheet
        if any(score.comment for score in scores.values()):
            sheet.require_column(self._comment_column)
        if requests:
            sheet.require_column("confirm")
        self._set_stamp(sheet, stamp)
        for key, rows in self._rows.items():
            cells = self._cells(key, scores.get(key, SheetScore()), requests.get(key, ""))
            for row in rows:
                self._set_cells(sheet, row, cells)
        absent = [
            key
            for key, score in scores.items()
            if key not in self._rows and (self._kind == "mark" or score.score is not None)
        ]
        for key in absent:
            sheet.append({"student": key[0]} | self._cells(key, scores[key], requests.get(key, "")))
        if absent and self._kind == "mark":
            self._sort(sheet, {key: place for place, key in enumerate(scores)})
        if (content := sheet.table.to_bytes()) != self.content:
            write(self.path, content)
        return True

    def _set_stamp(self, sheet: StaffSheet, stamp: str) -> None:
        if self._stamp_column is None:
            sheet.table.add_column(f"version {stamp}")
        elif stamp != self.stamp:
            sheet.table.rename_column(self._stamp_column, f"version {stamp}")

    def _cells(self, key: RowKey, score: SheetScore, request: str) -> dict[str, object]:
        """Return what a row should hold, by column. A score that is right stays as it was typed."""
        most = self._names.maxima[key[1]]
        cells: dict[str, object] = {"question": key[1], "confirm": request, "max": most}
        typed = self.typed[key].score if key in self.typed else SheetScore()
        if not typed.agrees_with(score):
            cells["score"], cells[self._comment_column] = score.score, score.comment
        return cells

    def _set_cells(self, sheet: StaffSheet, row: Row, cells: Mapping[str, object]) -> None:
        for column, value in cells.items():
            if column not in sheet.columns or value == (text := sheet.text(row, column)):
                continue
            if not isinstance(value, float) or text.replace(",", ".") != number_text(value):
                sheet.table.set(row, sheet.columns[column], value)

    def _sort(self, sheet: StaffSheet, order: Mapping[RowKey, int]) -> None:
        def place(cells: list[str]) -> float:
            row = Row(0, 0, cells)
            key = self._key(sheet.text(row, "student"), sheet.text(row, "question"))
            return order.get(key, math.inf) if key else math.inf

        sheet.table.sort_rows(place)


@lru_cache(maxsize=256)
def _folded(subject: str) -> str:
    return unicodedata.normalize("NFKC", subject).casefold().rstrip(".")
