"""Read marks.csv and overrides.csv, and write scores into them without disturbing the rest."""

from __future__ import annotations

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autograder.errors import suggest
from autograder.files import write
from autograder.gradebook.decisions import Kind
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.sheets.columns import STUDENT, StaffSheet
from autograder.gradebook.tables import Row, csv_bytes, number_text, parse_number

_SHARED = {"student": STUDENT, "question": "question questionid", "score": "score mark"}
_COLUMNS = {
    "mark": {**_SHARED, "max": "max maximum outof", "comment": "comment comments feedback"},
    "override": {**_SHARED, "reason": "reason comment"},
}
_CONFIRM = {"confirm": "confirm confirmed"}
_ASK_TO_CONFIRM = "the work has changed: type yes here to keep this score"
_YES = ("yes", "y", "x", "true", "1", "ok", "confirm", "confirmed")
_SLACK = 1e-6  # a maximum is written to six places

RowKey = tuple[str, str]
"""A person's id and a subject."""


@dataclass(frozen=True)
class SheetScore:
    """What a sheet says about one subject of one student."""

    score: float | None = None
    comment: str = ""
    """For an override, its reason."""


class ScoreSheet:
    """marks.csv or overrides.csv, together with a workbook of the same name beside it."""

    def __init__(
        self, path: Path, kind: Kind, people: PersonIndex, maxima: dict[str, float]
    ) -> None:
        self.path = path
        self.scores: dict[RowKey, SheetScore] = {}
        self.confirmed: set[RowKey] = set()
        """The rows with a yes in the confirm column."""
        self.awaiting_yes: set[RowKey] = set()
        """The rows whose confirm cell still holds our request."""
        self.in_workbook: set[RowKey] = set()
        self.notices: list[str] = []
        self._kind, self._people, self._maxima = kind, people, maxima
        self._comment_column = "comment" if kind == "mark" else "reason"
        self._subjects = {_folded(subject): subject for subject in maxima}
        self._places: dict[RowKey, str] = {}
        self._rows: dict[RowKey, list[Row]] = defaultdict(list)
        self._bytes_read = self._bytes_on_disk()
        self._csv = self._read(path)
        self._read(path.with_suffix(".xlsx"))

    @property
    def exists(self) -> bool:
        """Whether there is a sheet. An empty file, as a failed save leaves, is none."""
        return self._csv is not None or self.path.with_suffix(".xlsx").exists()

    def _bytes_on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def _read(self, path: Path) -> StaffSheet | None:
        if not path.exists():
            return None
        required = (*_SHARED, "reason") if self._kind == "override" else tuple(_SHARED)
        sheet = StaffSheet(path, _COLUMNS[self._kind] | _CONFIRM, required)
        for row in sheet.rows:
            sheet.table.check_width(row)
            key = self._key(sheet.text(row, "student"), sheet.text(row, "question"))
            if key and path == self.path:
                self._rows[key].append(row)
            if not sheet.text(row, "score"):
                if sheet.text(row, self._comment_column):
                    message = f"has a {self._comment_column} but no score, so it is not used."
                    self._notice(sheet, row, message)
            elif key:
                self._add(sheet, row, key)
            else:
                self._explain_unknown(sheet, row)
        return sheet if sheet.table.header else None

    def _key(self, student: str, subject: str) -> RowKey | None:
        found = self._people.find(student)
        known = subject if subject in self._maxima else self._subjects.get(_folded(subject))
        return (found[0].id, known) if len(found) == 1 and known else None

    def _notice(self, sheet: StaffSheet, row: Row, message: str) -> None:
        self.notices.append(f"{sheet.table.where(row)}: {message}")

    def _explain_unknown(self, sheet: StaffSheet, row: Row) -> None:
        """Raise an error, or add a notice, for a score whose student or question is not known."""
        student, subject = sheet.text(row, "student"), sheet.text(row, "question")
        found = self._people.find(student)
        if len(found) > 1:
            names = " or ".join(person.id for person in found)
            raise sheet.table.error(row, f"'{student}' could be {names}. Write one of those ids.")
        if (subject and not student) or (found and not subject):
            absent = "question" if found else "student"
            raise sheet.table.error(row, f"has a score but no {absent}. Fill in the {absent}.")
        if found:
            cause = f"'{subject}' is not a question for this sheet"
            step = suggest(subject, self._maxima)
        else:
            cause, step = f"'{student}' is not a student in this run", "See grades.csv for ids."
        self._notice(sheet, row, f"{cause}, so the score is not used. {step}")

    def _score(self, sheet: StaffSheet, row: Row, subject: str) -> float:
        most = self._maxima[subject]
        score, worth = sheet.number(row, "score", most), number_text(most)
        if not 0 <= score <= most + _SLACK:
            raise sheet.table.error(
                row,
                f"the score {number_text(score)} is out of range for {subject}. Give a score "
                f"from 0 to {worth}.",
            )
        with suppress(ValueError):  # max is only a reminder, and may be blank
            if abs(parse_number(sheet.text(row, "max"), most) - most) > 0.005:
                self._notice(
                    sheet,
                    row,
                    f"max is {sheet.text(row, 'max')}, but {subject} is now worth {worth}. The "
                    "score is used as it stands: check it, then correct max.",
                )
        return min(score, most)

    def _add(self, sheet: StaffSheet, row: Row, key: RowKey) -> None:
        score, comment = self._score(sheet, row, key[1]), sheet.text(row, self._comment_column)
        if self._kind == "override" and not comment:
            raise sheet.table.error(row, "gives no reason. Say why the score is being changed.")
        if earlier := self.scores.get(key):
            if abs((earlier.score or 0) - score) > _SLACK:
                raise sheet.table.error(
                    row,
                    f"gives {key[0]} {number_text(score)} for {key[1]}, but "
                    f"{self._places[key]} gives {number_text(earlier.score or 0)}. Keep one.",
                )
            comment = "\n".join(filter(None, dict.fromkeys((earlier.comment, comment))))
        self.scores[key] = SheetScore(score, comment)
        self._places.setdefault(key, sheet.table.where(row))
        if sheet.text(row, "confirm").casefold() in _YES:
            self.confirmed.add(key)
        elif sheet.text(row, "confirm") == _ASK_TO_CONFIRM:
            self.awaiting_yes.add(key)
        if sheet.table.path != self.path:
            self.in_workbook.add(key)

    def update(
        self, scores: Mapping[RowKey, SheetScore], wanted: Sequence[RowKey], outdated: set[RowKey]
    ) -> bool:
        """Write `scores` into the CSV file, and ask to confirm the `outdated` ones.

        Each of `wanted` gets a row, and if any is added the rows are put in that order. Returns
        False, having written nothing, if someone has saved the file since it was read.
        """
        if self._bytes_on_disk() != self._bytes_read:
            return False
        if self._csv is None:
            if self._kind == "mark" and not (wanted or scores):
                return True
            write(self.path, csv_bytes([list(_COLUMNS[self._kind])]))
            self._bytes_read, self._csv = self._bytes_on_disk(), self._read(self.path)
        sheet = self._csv
        assert sheet
        if outdated:
            sheet.require_column("confirm")
        if any(score.comment for score in scores.values()):
            sheet.require_column(self._comment_column)
        for key, rows in self._rows.items():
            for row in rows:
                cells = self._cells(key, scores.get(key), key in outdated)
                for column, value in cells.items():
                    if column in sheet.columns and value != sheet.text(row, column):
                        sheet.table.set(row, sheet.columns[column], value)
        order = {key: place for place, key in enumerate(dict.fromkeys([*wanted, *scores]))}
        if absent := [key for key in order if key not in self._rows]:
            for key in absent:
                cells = {"student": key[0], "question": key[1], "max": self._maxima[key[1]]}
                sheet.append(cells | self._cells(key, scores.get(key), key in outdated))
            if wanted:
                self._sort(sheet, order)
        if (content := sheet.table.to_bytes()) != self._bytes_read:
            write(self.path, content)
        return True

    def _cells(self, key: RowKey, score: SheetScore | None, outdated: bool) -> dict[str, object]:
        """Return the cells to set in a row, by column. Without a `score`, only the confirm cell."""
        cells: dict[str, object] = {"confirm": _ASK_TO_CONFIRM if outdated else ""}
        if score:
            cells["score"], cells[self._comment_column] = score.score, score.comment
            cells["max"] = self._maxima[key[1]]
        return cells

    def _sort(self, sheet: StaffSheet, order: Mapping[RowKey, int]) -> None:
        def place(cells: list[str]) -> float:
            row = Row(0, 0, cells)
            key = self._key(sheet.text(row, "student"), sheet.text(row, "question"))
            return order.get(key, math.inf) if key else math.inf

        sheet.table.sort_rows(place)


@lru_cache(maxsize=256)
def _folded(subject: str) -> str:
    return unicodedata.normalize("NFKC", subject).casefold().rstrip(".")
