"""Take back a marker's last change, by saving the versions from before it once more."""

from __future__ import annotations

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.store.database import Database
from autograder.gradebook.store.decision_log import EditConflict

# For each table: the columns that say which thing a row is about, the other columns, and what
# those hold for a thing that did not exist yet.
_TABLES = {
    "decisions": (
        "kind, student, subject",
        "score, comment, items, revision, out_of, replaced",
        "NULL, '', '[]', revision, out_of, replaced",
    ),
    "rubric_items": ("id", "question, text, points, deleted", "question, text, points, TRUE"),
    "reviews": ("student, reason", "revision, done", "revision, FALSE"),
}
_UNDONE = "SELECT undoes FROM changes WHERE undoes NOT NULL"


def undo_last_change(database: Database, author: str) -> list[DecisionTarget] | None:
    """Return the targets whose decisions were put back, or None if there is nothing to undo.

    Each call goes one change further back. It raises EditConflict if someone else has since
    changed the same thing.
    """
    with database.transaction():
        (last,) = database.execute(
            f"SELECT max(id) FROM changes WHERE author = ? AND undoes IS NULL "
            f"AND id NOT IN ({_UNDONE})",
            (author,),
        ).fetchone()
        if last is None:
            return None
        change = database.record_change(author, undoes=last)
        for table in _TABLES:
            query = f"SELECT version FROM {table} WHERE change = ?"
            for (version,) in database.execute(query, (last,)).fetchall():
                _restore(database, table, version, change)
        query = "SELECT kind, student, subject FROM decisions WHERE change = ?"
        return [DecisionTarget(*row) for row in database.execute(query, (last,))]


def _restore(database: Database, table: str, version: int, change: int) -> None:
    """Add a row that says what was in force before `version`."""
    identity, values, blank = _TABLES[table]
    same_thing = f"({identity}) = (SELECT {identity} FROM {table} WHERE version = ?1)"
    later = database.execute(
        f"SELECT author FROM changes WHERE undoes IS NULL AND id NOT IN ({_UNDONE}) "
        f"AND id IN (SELECT change FROM {table} WHERE {same_thing} AND version > ?1)",
        (version,),
    ).fetchone()
    if later:
        raise EditConflict(f"{later[0]} has changed this since, so it was not undone.")
    query = f"SELECT max(version) FROM {table} WHERE {same_thing} AND version < ?1"
    (before,) = database.execute(query, (version,)).fetchone()
    database.execute(
        f"INSERT INTO {table} ({identity}, {values}, change) "
        f"SELECT {identity}, {values if before else blank}, ? FROM {table} WHERE version = ?",
        (change, before or version),
    )
