"""Compare a class's code for the web app. A large class is compared by a process of its own."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.pages.similarity import SimilarityReport, compare_class, stored_comparison
from autograder.web.updater import start_module

COMPARED_AT_ONCE = 100
"""A class of up to this many is compared while the page loads."""


class Comparer:
    def __init__(self, folder: GradingFolder) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def comparison(self, store: Store, students: Sequence[Student]) -> SimilarityReport | None:
        """Return the comparison of the present code, or None while it is still being made."""
        if sum(bool(student.folder) for student in students) <= COMPARED_AT_ONCE:
            return compare_class(store, students)
        with self._lock:
            is_running = self._process is not None and self._process.poll() is None
            comparison = stored_comparison(store, students)
            if not (comparison or is_running):
                self._process = start_module(__name__, self._folder)
        return comparison

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # markers come first
    with GradingFolder(Path(sys.argv[1])).open(during_grading=True) as opened:
        compare_class(opened, opened.students.outlines())
