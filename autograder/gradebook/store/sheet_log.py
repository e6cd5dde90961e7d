"""What each version of a sheet said when it was written, and what has been read from it since."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.files import digest
from autograder.gradebook.decisions import Kind, SheetScore
from autograder.gradebook.store.database import Database

RowKey = tuple[str, str]
"""A student's id and a subject."""
_BLANK = SheetScore()


class WrittenRow(NamedTuple):
    score: SheetScore = _BLANK
    decision: int = 0
    """The version of the decision that it shows."""


class ReadRow(NamedTuple):
    score: SheetScore
    confirmed: bool


@dataclass(frozen=True)
class SheetVersion:
    stamp: str = ""
    rows: dict[RowKey, WrittenRow] = field(default_factory=dict)
    maxima: dict[str, float] = field(default_factory=dict)
    revisions: dict[str, str] = field(default_factory=dict)
    """By student: the `revisions_json` of their work at the time."""


class SheetLog:
    """The versions of marks.csv, or those of overrides.csv."""

    def __init__(self, database: Database, kind: Kind) -> None:
        self._database, self._kind = database, kind

    def find(self, stamp: str) -> SheetVersion | None:
        """Return the version with this stamp, or None if this store never wrote it."""
        query = "SELECT max(id) FROM sheet_versions WHERE kind = ? AND stamp = ?"
        (number,) = self._database.execute(query, (self._kind, stamp)).fetchone()
        if number is None:
            return None
        version = SheetVersion(stamp)
        rows = self._database.execute(
            "SELECT student, subject, score, comment, decision, revision, out_of "
            "FROM written_rows WHERE kind = ? AND since <= ? ORDER BY since",
            (self._kind, number),
        )
        for student, subject, score, comment, decision, revision, out_of in rows:
            if not subject:
                version.revisions[student] = revision
            elif student:
                said = _BLANK if score is None else SheetScore(score, comment)
                version.rows[student, subject] = WrittenRow(said, decision)
            else:
                version.maxima[subject] = out_of
        return version

    def latest(self) -> SheetVersion:
        """Return the last version that was written; an empty one if there is none."""
        query = "SELECT stamp, max(id) FROM sheet_versions WHERE kind = ?"
        stamp, _ = self._database.execute(query, (self._kind,)).fetchone()
        return self.find(stamp) or SheetVersion()

    def add(self, latest: SheetVersion, new: SheetVersion) -> str:
        """Return the stamp for `new`. It becomes the next version if it differs from `latest`."""
        gone = dict.fromkeys(latest.rows.keys() - new.rows.keys(), WrittenRow())
        changed: list[tuple[object, ...]] = [
            (*key, row.score.score, row.score.comment, row.decision, "", None)
            for key, row in sorted({**gone, **new.rows}.items())
            if row != latest.rows.get(key, WrittenRow())
        ]
        changed += [
            ("", subject, None, "", 0, "", most)
            for subject, most in new.maxima.items()
            if most != latest.maxima.get(subject)
        ]
        changed += [
            (student, "", None, "", 0, revisions, None)
            for student, revisions in new.revisions.items()
            if revisions != latest.revisions.get(student)
        ]
        if latest.stamp and not changed:
            return latest.stamp
        stamp = digest(self._kind, latest.stamp, changed)[:10]
        query = "INSERT INTO sheet_versions VALUES (NULL, ?, ?)"
        number = self._database.execute(query, (self._kind, stamp)).lastrowid
        self._database.execute_many(
            "INSERT INTO written_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((number, self._kind, *row) for row in changed),
        )
        return stamp

    def edits_in(self, file: str, stamp: str) -> dict[RowKey, ReadRow]:
        """Return the edits that have been read from a file since we last wrote it."""
        rows = self._database.execute(
            "SELECT student, subject, score, comment, confirmed FROM read_rows "
            "WHERE file = ? AND stamp = ? AND in_file ORDER BY rowid",
            (file, stamp),
        )
        return {row[:2]: ReadRow(SheetScore(*row[2:4]), bool(row[4])) for row in rows}

    def was_read(self, stamp: str, key: RowKey, score: SheetScore) -> bool:
        """Return whether this edit has been read before, from any copy of this version."""
        query = "SELECT score, comment FROM read_rows WHERE (stamp, student, subject) = (?, ?, ?)"
        rows = self._database.execute(query, (stamp, *key))
        return any(score.agrees_with(SheetScore(*row)) for row in rows)

    def add_edit(self, file: str, stamp: str, key: RowKey, row: ReadRow) -> None:
        self._database.execute(
            "INSERT INTO read_rows VALUES (?, ?, ?, ?, ?, ?, ?, TRUE)",
            (file, stamp, *key, row.score.score, row.score.comment, row.confirmed),
        )

    def set_written(self, file: str) -> None:
        query = "UPDATE read_rows SET in_file = FALSE WHERE file = ? AND in_file"
        self._database.execute(query, (file,))
