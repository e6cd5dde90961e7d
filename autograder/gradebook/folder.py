"""The grading folder on disk. docs/grading-folder.md describes the format."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import PARTIAL, digest, write
from autograder.gradebook.course_changes import follow_course
from autograder.gradebook.decisions import SHEETS
from autograder.gradebook.departed import hold_same_files
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.migrations import old_sheets, version1, version2
from autograder.gradebook.sheet_sync import sync_sheets
from autograder.gradebook.store import Store
from autograder.gradebook.store.database import Database
from autograder.gradebook.student import Student

STORE = "grading.sqlite"
_OUR_FILES = (
    *(STORE, "students", "marking", "report.html", "similarity.html", "reproduce.py"),
    *("grades.csv", "changes.csv", *SHEETS.values()),
)
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f/\\\ud800-\udfff]|^\."
    + (r'|[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)\b' if os.name == "nt" else ""),
    re.I,
)


class GradingFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._store = path / STORE
        self._unfinished = path / "unfinished.txt"

    def student(self, name: str) -> Path:
        """Return the folder of a student's results.json and feedback.html."""
        return self.path / "students" / name

    def is_writable(self) -> bool:
        return all(os.access(p, os.W_OK) for p in (self.path, self._store) if p.exists())

    def is_unfinished(self) -> bool:
        """Return whether a run is under way, or was stopped before it had every score."""
        return self._unfinished.exists()

    @contextlib.contextmanager
    def open(self, during_grading: bool = False) -> Iterator[Store]:
        """Open the store of a folder whose grading has finished, or also `during_grading`."""
        if self.is_unfinished() and not during_grading:
            raise AutograderError(
                f"{self.path}: grading has not finished. Run the same `autograder grade` "
                "command again first."
            )
        missing = AutograderError(
            f"{self._store} is missing or damaged. Give the folder that `autograder grade --out` "
            "wrote, or run that command again."
        )
        if not (self._store.is_file() or (self.path / version1.SUMMARY).is_file()):
            raise missing
        with self._connect() as store:
            if store.is_new():
                raise missing
            yield store

    @contextlib.contextmanager
    def open_for_grading(self) -> Iterator[Store]:
        """Open or make the store, and keep other runs out. Markers may go on working."""
        from filelock import FileLock, Timeout

        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.mkdir(
            0o770 if self.path.parent.stat().st_mode & stat.S_ISGID else 0o700, exist_ok=True
        )
        self.require_writable()
        (self.path / "students").mkdir(exist_ok=True)
        lock = FileLock(self.path / ".grading-lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise AutograderError(
                f"{self.path}: another run is using this folder. Wait for it to end, or choose "
                "another --out."
            ) from None
        try:
            with self.writing_files(), self._connect() as store:
                store.database.skip_disk_flushes()
                for leftover in self.path.rglob(f"*{PARTIAL}") if self.is_unfinished() else ():
                    leftover.unlink()
                yield store
        finally:
            lock.release()

    @contextlib.contextmanager
    def writing_files(self) -> Iterator[None]:
        """Wait until no other process is writing this folder's pages, and keep the others out."""
        from filelock import FileLock

        self.require_writable()
        with FileLock(self.path / ".writing-lock"):
            yield

    def require_writable(self) -> None:
        if not self.is_writable():
            raise AutograderError(f"{self.path} is read-only. Copy it, or choose another folder.")

    def set_unfinished(self) -> None:
        """Keep exports away until `set_finished`, also if this process is killed."""
        text = "Grading has not finished. Run the same command again to resume it.\n"
        write(self._unfinished, text)

    def set_finished(self) -> None:
        self._unfinished.unlink()

    def sync(self, store: Store) -> tuple[list[Student], list[str]]:
        """Take in the sheets and the course as they are now. Return the class and notices."""
        students = store.students.outlines()
        notices = sync_sheets(store, students)
        hold_same_files(store, students)
        followed = follow_course(self.path, store, students)
        if followed != students:  # a new deadline makes the sheets ask about some overrides
            sync_sheets(store, followed)
        if self.is_writable():
            self.keep_private()
        return followed, notices

    def gradebook(self) -> Gradebook:
        """Return the grades, with the sheets and the course as they stand now."""
        with self.open() as store:
            students, notices = self.sync(store)
            book = store.gradebook(students)
        book.notices.extend(notices)
        return book

    def keep_private(self) -> None:
        """Close what we wrote here to the machine's other users.

        The folder's group keeps its access if the folder is shared with it, by the setgid bit.
        """
        allowed = 0o7770 if self.path.stat().st_mode & stat.S_ISGID else 0o7700
        for path in (self.path / name for name in _OUR_FILES):
            with contextlib.suppress(OSError):  # it may be missing, or a colleague's
                path.chmod(stat.S_IMODE(path.stat().st_mode) & allowed)

    @contextlib.contextmanager
    def _connect(self) -> Iterator[Store]:
        with contextlib.ExitStack() as stack:
            path, writable = self._store, self.is_writable()
            if not writable:  # SQLite writes beside a file even to read it, so read a copy
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), STORE)
                sheets = (f for kind in ("marks", "overrides") for f in self.path.glob(f"{kind}.*"))
                for file in (self._store, self.path / f"{STORE}-wal", *sheets):
                    if file.is_file():
                        shutil.copyfile(file, path.with_name(file.name))
            else:
                if not path.exists():
                    path.touch()  # SQLite gives its side files the mode of this one
                self.keep_private()
            try:
                summary = version1.read_summary(self.path)
                store = Store(stack.enter_context(contextlib.closing(Database(path))))
                if summary or store.database.version() == 2:
                    old_sheets.convert_to_utf8(path.parent)
                if store.database.version() == 2:
                    version2.migrate(store)
                if summary:
                    version1.migrate(self.path, summary, store, remove_old_files=writable)
                yield store
            except sqlite3.OperationalError as error:
                raise AutograderError(
                    f"{self._store}: cannot be used ({error}). Free some space, check its "
                    "permissions and close other programs that have it open; then try again."
                ) from None
            except sqlite3.DatabaseError as error:
                raise AutograderError(
                    f"{self._store} is damaged ({error}). Restore it from a backup, or move it "
                    "away and grade again: marks.csv and overrides.csv are then read afresh."
                ) from None


def folder_names(ids: Iterable[str]) -> dict[str, str]:
    """Return a folder name for each id: the id itself where that is safe on any disk."""
    names, taken = {}, set()
    for student in sorted(ids):
        name = _UNSAFE.sub("_", student).encode()[:150].decode(errors="ignore")
        if name != student or not name or name.casefold() in taken:
            name = f"{name}-{digest(student)[:8]}"
        names[student] = name
        taken.add(name.casefold())
    return names
