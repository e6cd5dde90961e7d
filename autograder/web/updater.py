"""Keep the grading folder's sheets and pages in step with what is done in the browser.

A change is in the store as soon as it is made. The files follow when the markers pause, from a
process of their own, so that writing a large class's pages never slows the next answer.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from autograder.batch.outputs import refresh_outputs
from autograder.errors import AutograderError
from autograder.gradebook.decisions import SHEETS
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student

PAUSE_SECONDS, LONGEST_WAIT_SECONDS = 2.0, 60.0


def start_module(
    name: str, folder: GradingFolder, stderr: int | None = None
) -> subprocess.Popen[bytes]:
    """Run one of our modules as a program, with the folder as its argument."""
    # `-m` imports from the current folder first, which could hold a student's numpy.py.
    command = [sys.executable, "-m", name, str(folder.path)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=stderr)


class FileUpdater:
    def __init__(self, folder: GradingFolder) -> None:
        self._folder = folder
        self._changed, self._writing = threading.Event(), threading.Lock()
        self._changes = self._changes_written = 0
        self._sheets_read = self._sheet_times()
        self._sheet_problem = self._writing_problem = ""

    @property
    def problem(self) -> str:
        """Why the files are out of step, if they are."""
        return self._sheet_problem or self._writing_problem

    def note_change(self) -> None:
        self._changes += 1
        self._changed.set()

    def has_unread_sheets(self) -> bool:
        """Return whether someone else has saved marks.csv or overrides.csv since it was read."""
        return not self._writing.locked() and self._sheet_times() != self._sheets_read

    def sync(self, store: Store) -> tuple[list[Student], list[str]]:
        """Take in edits to the sheets and the course now. Return the class, and notices.

        A fault becomes `problem`.
        """
        if self._folder.is_unfinished():  # the run that is under way reads them
            return store.students.outlines(), []
        if self.has_unread_sheets():
            self.note_change()
        try:
            self._sheet_problem = ""
            return self._folder.sync(store)
        except AutograderError as error:
            self._sheet_problem = str(error)
            return store.students.outlines(), []
        finally:
            self._sheets_read = self._sheet_times()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Update the files in the background, and once more at the end if they are behind."""
        threading.Thread(target=self._follow_changes, daemon=True).start()
        yield
        if self._changes_written != self._changes and not self._folder.is_unfinished():
            refresh_outputs(self._folder)

    def _follow_changes(self) -> None:
        while self._changed.wait():
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            self._changed.clear()
            while time.monotonic() < deadline and self._changed.wait(PAUSE_SECONDS):
                self._changed.clear()
            began = time.monotonic()
            with self._writing:
                self._write_files()
            time.sleep(time.monotonic() - began)  # a large class must not keep a core busy

    def _write_files(self) -> None:
        changes = self._changes
        process = start_module(__name__, self._folder, stderr=subprocess.PIPE)
        errors = process.communicate()[1]
        if process.returncode:
            self._writing_problem = errors.decode(errors="replace").strip().split("\n")[-1]
        else:
            self._changes_written, self._writing_problem = changes, ""
            self._sheets_read = self._sheet_times()

    def _sheet_times(self) -> list[int]:
        times = []
        for name in SHEETS.values():
            for path in (self._folder.path / name, (self._folder.path / name).with_suffix(".xlsx")):
                with contextlib.suppress(FileNotFoundError):
                    times.append(path.stat().st_mtime_ns)
        return times


if __name__ == "__main__":
    try:
        refresh_outputs(GradingFolder(Path(sys.argv[1])))
    except AutograderError as failure:
        sys.exit(" ".join(str(failure).split()))
