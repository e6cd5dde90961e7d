"""The connection to the SQLite file, and its transactions."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path

from autograder.errors import AutograderError

VERSION = 3
BUSY_SECONDS = 60


class EditConflict(AutograderError):
    """Someone else changed this first. Nothing was saved."""


def newer_format(path: Path, version: object) -> AutograderError:
    return AutograderError(
        f"{path} has format version {version}; this grader reads up to version {VERSION}. "
        "Upgrade the grader."
    )


class Database:
    """One connection, for one thread. Any number of them may have the file open."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        self.execute, self.close = self._connection.execute, self._connection.close
        self.execute_many = self._connection.executemany
        self.folder = path.parent
        self._changes: dict[str, int] = {}
        try:
            self._prepare(path)
        except BaseException:
            self.close()
            raise

    def _prepare(self, path: Path) -> None:
        """Add the missing tables. An older store keeps its version until it has been migrated."""
        version = self.version()
        if version > VERSION:
            raise newer_format(path, version)
        if version < VERSION:
            self.execute("PRAGMA journal_mode = WAL")  # readers and a writer never block each other
            files = sorted(Path(__file__).parent.glob("*.sql"))
            schema = "\n".join(file.read_text(encoding="utf-8") for file in files)
            stamp = "" if version else f"PRAGMA user_version = {VERSION};"
            self._connection.executescript(f"BEGIN IMMEDIATE;\n{schema}\n{stamp} COMMIT;")

    def version(self) -> int:
        """Return the format's version, which is 0 in a new file."""
        return self.execute("PRAGMA user_version").fetchone()[0]

    def skip_disk_flushes(self) -> None:
        """Commit faster. A power cut may then lose the last results, which can be graded again."""
        self.execute("PRAGMA synchronous = NORMAL")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and save all of the block or none of it. Blocks may nest."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        self._changes.clear()
        with self._connection:
            yield

    def record_change(self, author: str, undoes: int | None = None) -> int:
        """Note who is changing something and when, and return the id for the rows that they add.

        All that one author does in one transaction is one change, so one undo takes it back.
        """
        if undoes or author not in self._changes or not self._connection.in_transaction:
            now = datetime.now(timezone.utc).isoformat(timespec="seconds")
            row = self.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?)", (author, now, undoes))
            self._changes[author] = row.lastrowid or 0
        return self._changes[author]

    def rename(self, column: str, names: Mapping[str, str]) -> None:
        """Replace each of `names` by its new name, in every table that has this column."""
        tables = self.execute(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.name = ? AND t.name != 'students'",
            (column,),
        ).fetchall()
        self.execute("CREATE TEMP TABLE renamed (old TEXT PRIMARY KEY, new TEXT)")
        self.execute_many("INSERT INTO renamed VALUES (?, ?)", names.items())
        for (table,) in tables:
            self.execute(
                f"UPDATE {table} SET {column} = (SELECT new FROM renamed WHERE old = {column}) "
                f"WHERE {column} IN (SELECT old FROM renamed)"
            )
        self.execute("DROP TABLE renamed")
        earlier = {old: names.get(new, new) for old, new in self.former_names(column).items()}
        self.set(f"former {column}s", json.dumps(earlier | dict(names)))

    def former_names(self, column: str) -> dict[str, str]:
        """Return the present name for each name that `rename` has replaced in this column."""
        return json.loads(self.get(f"former {column}s") or "{}")

    def get(self, name: str) -> str | None:
        """Return a property of the whole folder."""
        row = self.execute("SELECT value FROM properties WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set(self, name: str, value: str) -> None:
        self.execute("REPLACE INTO properties VALUES (?, ?)", (name, value))
