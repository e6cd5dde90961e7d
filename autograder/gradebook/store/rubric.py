"""Each written question's rubric: its starting score, and the items that markers make.

A mark holds its items' ids, so it follows their changes.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.errors import AutograderError
from autograder.gradebook.decisions import Decision, DecisionTarget, RubricItem
from autograder.gradebook.store.database import Database, EditConflict


class RubricTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def items(self, question: str | None = None) -> list[RubricItem]:
        """Return the items of one question, or of all, in the order in which they were made."""
        starts = dict(
            self._database.execute("SELECT question, from_full FROM rubric_starts ORDER BY version")
        )
        rows = self._database.execute(
            "SELECT id, question, text, points, max(version), deleted FROM rubric_items "
            "GROUP BY id ORDER BY id"
        )
        items = (
            RubricItem(item_id, about, text, points, version, bool(starts.get(about)))
            for item_id, about, text, points, version, deleted in rows
            if not deleted
        )
        return [item for item in items if question in (None, item.question)]

    def add(self, question: str, text: str, points: float, author: str) -> RubricItem:
        """Add an item. If a rubric's first item is a deduction, it starts from full points."""
        with self._database.transaction():
            if not self.items(question):
                self.set_start(question, points < 0, author)
            (last,) = self._database.execute("SELECT max(id) FROM rubric_items").fetchone()
            self._append(RubricItem((last or 0) + 1, question, text, points), author)
            return self.items(question)[-1]

    def set_start(self, question: str, from_full: bool, author: str) -> None:
        """Make every mark of a question start from full points, or from 0."""
        with self._database.transaction():
            row = question, from_full, self._database.record_change(author)
            self._database.execute("INSERT INTO rubric_starts VALUES (NULL, ?, ?, ?)", row)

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

    def _append(self, item: RubricItem, author: str, deleted: bool = False) -> None:
        text = item.text.strip()
        if not text or not math.isfinite(item.points):
            raise AutograderError("A rubric item needs a description and a number of points.")
        change = self._database.record_change(author)
        self._database.execute(
            "INSERT INTO rubric_items VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (item.id, item.question, text, item.points, deleted, change),
        )


def adopt_starting_scores(database: Database, points: Mapping[str, float]) -> None:
    """Give each rubric of a version 2 store one starting score, and move no mark's total.

    There, a mark started from full points if it had only deductions. The start that most marks had
    is kept, and each other mark gets its total as a typed score. `points` is by question.
    """
    table = RubricTable(database)
    rubric = table.items()
    for question in dict.fromkeys(item.question for item in rubric):
        own = [item for item in rubric if item.question == question]
        rows = database.execute(
            "SELECT version, items, out_of FROM decisions WHERE subject = ? AND score IS NULL",
            (question,),
        )
        marks = [
            (version, items, points.get(question, out_of))
            for version, ids, out_of in rows
            if (items := [item for item in own if item.id in json.loads(ids)])
        ]
        starts = [_only_deducts(items) for _, items, _ in marks] or [_only_deducts(own)]
        from_full = 2 * sum(starts) > len(starts)
        table.set_start(question, from_full, "upgrade")
        for version, items, most in marks:
            total = _total(items, _only_deducts(items), most)
            if total != _total(items, from_full, most):
                database.execute(
                    "UPDATE decisions SET score = ? WHERE version = ?", (total, version)
                )


def _only_deducts(items: Sequence[RubricItem]) -> bool:
    points = [item.points for item in items]
    return min(points) < 0 and max(points) <= 0


def _total(items: Sequence[RubricItem], from_full: bool, maximum: float) -> float | None:
    started = tuple(replace(item, from_full=from_full) for item in items)
    return Decision(DecisionTarget("mark", "", items[0].question), items=started).score(maximum)
