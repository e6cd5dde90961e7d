"""What staff decided about groups of equal answers."""

from __future__ import annotations

from autograder.errors import AutograderError
from autograder.gradebook.store.database import Database, EditConflict
from autograder.judging.decisions import GroupDecision


class GroupDecisionTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[tuple[str, str], GroupDecision]:
        """Return the decisions that are in force, by question and group."""
        rows = self._database.execute(
            "SELECT question, answers, credit, comment, max(version) FROM group_decisions "
            "GROUP BY question, answers"
        )
        return {row[:2]: GroupDecision(*row[:4]) for row in rows if row[2] is not None}

    def version(self, question: str, group: str) -> int:
        """Return the version of the latest decision on a group, or 0 if there has been none."""
        query = "SELECT max(version) FROM group_decisions WHERE question = ? AND answers = ?"
        return self._database.execute(query, (question, group)).fetchone()[0] or 0

    def save(
        self,
        question: str,
        group: str,
        credit: float | None,
        comment: str,
        author: str,
        version: int | None = None,
    ) -> None:
        """Give a group this share of its checks' points, or withdraw the decision with None.

        `version` is the one that the author saw.
        """
        if credit is not None and not 0 <= credit <= 1:
            raise AutograderError("Give a share of the points from 0 to 1, such as 0.5.")
        with self._database.transaction():
            if version not in (None, self.version(question, group)):
                raise EditConflict("Someone else decided about these answers first.")
            row = question, group, credit, comment.strip(), self._database.record_change(author)
            self._database.execute("INSERT INTO group_decisions VALUES (NULL, ?, ?, ?, ?, ?)", row)
