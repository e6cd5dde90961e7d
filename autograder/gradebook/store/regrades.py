"""Regrade requests, and staff's replies to them."""

from __future__ import annotations

from collections.abc import Iterable

from autograder.gradebook.store.database import Database
from autograder.intake.regrade import Regrade

_SELECT = """
SELECT asked.id, student, question, asked.text, asked.time,
    coalesce(reply.text, ''), coalesce(author, ''), coalesce(version, 0)
FROM regrade_requests AS asked
LEFT JOIN regrade_replies AS reply
    ON version = (SELECT max(version) FROM regrade_replies WHERE request = asked.id)
LEFT JOIN changes ON change = changes.id
"""


class RegradeTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Regrade]:
        """Return every request, in the order in which they were taken in."""
        return self._select("TRUE")

    def of_student(self, student_id: str) -> list[Regrade]:
        return self._select("student = ?", student_id)

    def _select(self, condition: str, *values: str) -> list[Regrade]:
        query = f"{_SELECT} WHERE {condition} ORDER BY asked.rowid"
        return [Regrade(*row) for row in self._database.execute(query, values)]

    def add(self, requests: Iterable[Regrade]) -> int:
        """Save the requests that are new, and return how many there were."""
        query = "INSERT OR IGNORE INTO regrade_requests VALUES (?, ?, ?, ?, ?)"
        rows = ((r.id, r.student, r.question, r.text, r.time) for r in requests)
        with self._database.transaction():
            return sum(self._database.execute(query, row).rowcount for row in rows)

    def reply(self, request_id: str, version: int, text: str, author: str) -> bool:
        """Save a reply. Return False if the request's reply is no longer that of `version`."""
        with self._database.transaction():
            if [r.version for r in self._select("asked.id = ?", request_id)] != [version]:
                return False
            row = request_id, text.strip(), self._database.record_change(author)
            self._database.execute("INSERT INTO regrade_replies VALUES (NULL, ?, ?, ?)", row)
        return True
