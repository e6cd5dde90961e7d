"""Everything that staff did to one student's scores, each as it stood at the time."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.gradebook.decisions import Decision, DecisionTarget, RubricItem
from autograder.gradebook.store.database import Database

_DECISIONS = (
    "SELECT change, kind, subject, score, comment, items, revision, out_of, excused "
    "FROM decisions WHERE student = ? ORDER BY version"
)
_ITEMS = "SELECT change, id, question, text, points, deleted FROM rubric_items ORDER BY version"
_RULINGS = "SELECT change, choice, reason FROM rulings WHERE student = ? ORDER BY version"
_STARTS = "SELECT change, question, from_full FROM rubric_starts ORDER BY version"


@dataclass(frozen=True)
class HistoryEntry:
    """A mark, an override, a settled doubt, or a change to a rubric that the student's mark had."""

    author: str
    time: datetime
    is_undo: bool
    decision: Decision | None = None
    """With its rubric items as they were then."""
    old_item: RubricItem | None = None
    new_item: RubricItem | None = None
    """None if the item was deleted; `old_item` is None if it was brought back."""
    new_start: tuple[str, bool] | None = None
    """A question, and whether its rubric now starts from full points."""
    ruling: tuple[str, str] | None = None
    """The choice that settled a doubt, and the doubt's reason."""


def student_history(database: Database, student_id: str) -> list[HistoryEntry]:
    """Return the entries about one student, oldest first."""
    rows = [(row[0], "item", row[1:]) for row in database.execute(_ITEMS)]
    rows += [(row[0], "start", row[1:]) for row in database.execute(_STARTS)]
    rows += [(row[0], "decision", row[1:]) for row in database.execute(_DECISIONS, (student_id,))]
    rows += [(row[0], "ruling", row[1:]) for row in database.execute(_RULINGS, (student_id,))]
    rubric: dict[int, RubricItem] = {}
    # Marks from before a rubric's first recorded start are shown with that start.
    starts = {row[0]: bool(row[1]) for _, table, row in reversed(rows) if table == "start"}
    applied: dict[DecisionTarget, list[int]] = {}
    entries = []
    for change, table, row in sorted(rows, key=lambda each: each[0]):
        query = "SELECT author, time, undoes NOT NULL FROM changes WHERE id = ?"
        author, time, is_undo = database.execute(query, (change,)).fetchone()
        entry = HistoryEntry(author, datetime.fromisoformat(time), bool(is_undo))
        if table == "decision":
            kind, subject, score, comment, item_ids, revision, out_of, excused = row
            target = DecisionTarget(kind, student_id, subject)
            applied[target] = json.loads(item_ids)
            own = (rubric[n] for n in applied[target] if n in rubric)
            items = tuple(replace(item, from_full=starts.get(subject, False)) for item in own)
            decision = Decision(
                target, score, comment, items, revision, out_of, excused=bool(excused)
            )
            entries.append(replace(entry, decision=decision))
        elif table == "ruling":
            entries.append(replace(entry, ruling=row))
        elif table == "start":
            question, from_full = row[0], bool(row[1])
            has_items = applied.get(DecisionTarget("mark", student_id, question))
            if has_items and starts[question] != from_full:
                entries.append(replace(entry, new_start=(question, from_full)))
            starts[question] = from_full
        else:
            item_id, question, text, points, deleted = row
            old = rubric.pop(item_id, None)
            if not deleted:
                rubric[item_id] = RubricItem(item_id, question, text, points)
            if any(item_id in ids for ids in applied.values()):
                entries.append(replace(entry, old_item=old, new_item=rubric.get(item_id)))
    return entries
