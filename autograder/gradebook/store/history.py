"""Everything that staff did to one student's scores, each as it stood at the time."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import datetime

from autograder.gradebook.decisions import Decision, DecisionTarget, RubricItem
from autograder.gradebook.store.database import Database

_DECISIONS = (
    "SELECT change, kind, subject, score, comment, items, revision, out_of "
    "FROM decisions WHERE student = ? ORDER BY version"
)
_ITEMS = "SELECT change, id, question, text, points, deleted FROM rubric_items ORDER BY version"


@dataclass(frozen=True)
class HistoryEntry:
    """A mark or an override, or a change to a rubric item that the student had."""

    author: str
    time: datetime
    is_undo: bool
    decision: Decision | None = None
    """With its rubric items as they were then."""
    old_item: RubricItem | None = None
    new_item: RubricItem | None = None
    """None if the item was deleted; `old_item` is None if it was brought back."""


def student_history(database: Database, student_id: str) -> list[HistoryEntry]:
    """Return the entries about one student, oldest first."""
    rows = [(row[0], False, row[1:]) for row in database.execute(_ITEMS)]
    rows += [(row[0], True, row[1:]) for row in database.execute(_DECISIONS, (student_id,))]
    rubric: dict[int, RubricItem] = {}
    applied: dict[DecisionTarget, list[int]] = {}
    entries = []
    for change, is_decision, row in sorted(rows, key=lambda each: each[:2]):
        query = "SELECT author, time, undoes NOT NULL FROM changes WHERE id = ?"
        author, time, is_undo = database.execute(query, (change,)).fetchone()
        made = author, datetime.fromisoformat(time), bool(is_undo)
        if is_decision:
            kind, subject, score, comment, item_ids, revision, out_of = row
            target = DecisionTarget(kind, student_id, subject)
            applied[target] = json.loads(item_ids)
            items = tuple(rubric[n] for n in applied[target] if n in rubric)
            decision = Decision(target, score, comment, items, revision, out_of)
            entries.append(HistoryEntry(*made, decision))
            continue
        item_id, question, text, points, deleted = row
        old = rubric.pop(item_id, None)
        if not deleted:
            rubric[item_id] = RubricItem(item_id, question, text, points)
        if any(item_id in ids for ids in applied.values()):
            entries.append(HistoryEntry(*made, old_item=old, new_item=rubric.get(item_id)))
    return entries
