"""The rubric items that markers make. A mark holds its items' ids, so it follows their changes."""

from __future__ import annotations

import math

from autograder.errors import AutograderError
from autograder.gradebook.decisions import RubricItem
from autograder.gradebook.store.database import Database
from autograder.gradebook.store.decision_log import EditConflict


class RubricTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def items(self, question: str | None = None) -> list[RubricItem]:
        """Return the items of one question, or of all, in the order in which they were made."""
        rows = self._database.execute(
            "SELECT id, question, text, points, max(version), deleted FROM rubric_items "
            "GROUP BY id ORDER BY id"
        )
        items = (RubricItem(*fields) for *fields, deleted in rows if not deleted)
        return [item for item in items if question in (None, item.question)]

    def add(self, question: str, text: str, points: float, author: str) -> RubricItem:
        with self._database.transaction():
            (last,) = self._database.execute("SELECT max(id) FROM rubric_items").fetchone()
            return self._append(RubricItem((last or 0) + 1, question, text, points), author)

    def change(self, item_id: int, version: int, text: str, points: float, author: str) -> None:
        """Change an item for everyone who has it. `version` is the one that the marker saw."""
        with self._database.transaction():
            question = self._unchanged(item_id, version).question
            self._append(RubricItem(item_id, question, text, points), author)

    def delete(self, item_id: int, version: int, author: str) -> None:
        """Take an item from everyone. An answer that has nothing else becomes unmarked."""
        with self._database.transaction():
            self._append(self._unchanged(item_id, version), author, deleted=True)

    def _unchanged(self, item_id: int, version: int) -> RubricItem:
        for item in self.items():
            if (item.id, item.version) == (item_id, version):
                return item
        raise EditConflict("Someone else changed or deleted this rubric item first.")

    def _append(self, item: RubricItem, author: str, deleted: bool = False) -> RubricItem:
        text = item.text.strip()
        if not text or not math.isfinite(item.points):
            raise AutograderError("A rubric item needs a description and a number of points.")
        change = self._database.record_change(author)
        cursor = self._database.execute(
            "INSERT INTO rubric_items VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (item.id, item.question, text, item.points, deleted, change),
        )
        return RubricItem(item.id, item.question, text, item.points, cursor.lastrowid or 0)
