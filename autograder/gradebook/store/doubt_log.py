"""The doubts that no result holds, and staff's rulings on all doubts.

Each reader takes an SQL condition on the column `student`, and its values.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pydantic import TypeAdapter

from autograder.gradebook.decisions import Clash, DecisionTarget, Ruling, SheetScore
from autograder.gradebook.store.database import Database
from autograder.grading.result import dump_record
from autograder.records.doubts import Doubt

_DOUBT = TypeAdapter(Doubt)


class DoubtLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rulings(self, where: str, *values: str) -> Iterator[tuple[str, str, Ruling]]:
        """Yield each ruling in force, after its student and its doubt's key."""
        rows = self._database.execute(
            "SELECT student, doubt, choice, days_late, max(version) FROM rulings "
            f"WHERE {where} GROUP BY student, doubt",
            values,
        )
        return ((row[0], row[1], Ruling(*row[2:4])) for row in rows if row[2])

    def rule(self, student_id: str, key: str, reason: str, ruling: Ruling, author: str) -> None:
        """Settle the doubt that has this key. Its `reason` is kept for the history."""
        with self._database.transaction():
            row = student_id, key, ruling.choice, ruling.days_late, reason
            self._database.execute(
                "INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (*row, self._database.record_change(author)),
            )

    def clashes(self, where: str, *values: str) -> list[Clash]:
        """Return every clash, settled or not, oldest first."""
        rows = self._database.execute(f"SELECT * FROM clashes WHERE {where} ORDER BY id", values)
        return [Clash(r[0], DecisionTarget(*r[1:4]), SheetScore(*r[4:6]), *r[6:]) for r in rows]

    def add_clash(self, clash: Clash) -> None:
        """Save a clash under a new id."""
        target, typed = clash.target, clash.typed
        row = target.kind, target.student, target.subject, typed.score, typed.comment
        self._database.execute(
            "INSERT INTO clashes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, clash.file, clash.revision, clash.out_of),
        )

    def found(self, where: str, *values: str) -> list[tuple[str, Doubt]]:
        """Return the doubts about files outside the store, each after its student's id."""
        query = f"SELECT student, doubt FROM found_doubts WHERE {where} ORDER BY source, rowid"
        rows = self._database.execute(query, values)
        return [(student, _DOUBT.validate_json(text)) for student, text in rows]

    def set_found(self, source: str, doubts: Iterable[tuple[str, Doubt]]) -> None:
        """Replace the doubts about one source. An empty id stands for every student."""
        rows = [(source, id, dump_record(_DOUBT, doubt).decode()) for id, doubt in doubts]
        with self._database.transaction():
            self._database.execute("DELETE FROM found_doubts WHERE source = ?", (source,))
            self._database.execute_many("INSERT INTO found_doubts VALUES (?, ?, ?)", rows)
