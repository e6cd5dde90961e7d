"""Take back a marker's last change, by saving the versions from before it once more."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.store.database import Database, EditConflict

# For each table: the columns that say which thing a row is about, and the values that make a row
# say that there is no such thing.
_TABLES: dict[str, tuple[str, dict[str, object]]] = {
    "decisions": ("kind, student, subject", dict(score=None, comment="", items="[]", excused=0)),
    "rulings": ("student, doubt", dict(choice="", days_late=None)),
    "group_decisions": ("question, answers", dict(credit=None, comment="")),
    "rubric_items": ("id", dict(deleted=True)),
    "rubric_starts": ("question", {}),
    "line_comments": ("student, label, line, code", dict(text="")),
    "regrade_replies": ("request", dict(text="")),
    "reviews": ("student, reason", dict(done=False)),
}
_IN_FORCE = "undoes IS NULL AND id NOT IN (SELECT undoes FROM changes WHERE undoes NOT NULL)"

Row = dict[str, Any]


@dataclass(frozen=True)
class Undone:
    """A change that has been taken back."""

    rows: dict[str, list[Row]]
    """The rows that it had added, by table."""

    @property
    def targets(self) -> list[DecisionTarget]:
        """What its marks and overrides were about."""
        rows = self.rows.get("decisions", ())
        return [DecisionTarget(row["kind"], row["student"], row["subject"]) for row in rows]


def undo_last_change(database: Database, author: str) -> Undone | None:
    """Take back the author's last change that is still in force. Return None if there is none.

    It raises EditConflict if someone else has since changed the same thing.
    """
    with database.transaction():
        query = f"SELECT id FROM changes WHERE author = ? AND {_IN_FORCE} ORDER BY id DESC"
        for (last,) in database.execute(query, (author,)).fetchall():
            added = {t: rows for t in _TABLES if (rows := _rows(database, t, "change = ?", last))}
            if added:
                change = database.record_change(author, undoes=last)
                for table, rows in added.items():
                    for row in rows:
                        _restore(database, table, row, change)
                return Undone(added)
    return None


def _restore(database: Database, table: str, row: Row, change: int) -> None:
    """Add a row that says what was in force before the change that added `row`."""
    identity, blank = _TABLES[table]
    same_thing = f"({identity}) = (SELECT {identity} FROM {table} WHERE version = ?1)"
    which = row["version"], row["change"]
    later = database.execute(
        f"SELECT author FROM changes WHERE {_IN_FORCE} "
        f"AND id IN (SELECT change FROM {table} WHERE {same_thing} AND change > ?2)",
        which,
    ).fetchone()
    if later:
        raise EditConflict(f"{later[0]} has changed this since, so it was not undone.")
    earlier = _rows(database, table, f"{same_thing} AND change < ?2", *which)
    restored = (earlier[-1] if earlier else row | blank) | dict(version=None, change=change)
    columns, values = ", ".join(row), ", ".join(f":{column}" for column in row)
    database.execute(f"INSERT INTO {table} ({columns}) VALUES ({values})", restored)


def _rows(database: Database, table: str, where: str, *values: int) -> list[Row]:
    cursor = database.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY version", values)
    columns = [column for column, *_ in cursor.description]
    return [dict(zip(columns, row)) for row in cursor]
