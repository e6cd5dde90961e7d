"""The connection to the SQLite file, and its transactions."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from autograder.errors import AutograderError

VERSION = 2
BUSY_SECONDS = 60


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
        try:
            self._prepare(path)
        except BaseException:
            self.close()
            raise

    def _prepare(self, path: Path) -> None:
        (version,) = self.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise newer_format(path, version)
        if version < VERSION:
            self.execute("PRAGMA journal_mode = WAL")  # readers and a writer never block each other
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {VERSION}; COMMIT;"
            )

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
        with self._connection:
            yield

    def record_change(self, author: str, undoes: int | None = None) -> int:
        """Note who is changing something and when, and return the id for the rows that they add."""
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        cursor = self.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?)", (author, now, undoes))
        return cursor.lastrowid or 0

    def get(self, name: str) -> str | None:
        """Return a property of the whole folder."""
        row = self.execute("SELECT value FROM properties WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set(self, name: str, value: str) -> None:
        self.execute("REPLACE INTO properties VALUES (?, ?)", (name, value))
