"""Write each student's results.json and feedback.html from the store."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import replace

from autograder import __version__
from autograder.files import digest, write
from autograder.gradebook.decisions import StaffDecisions
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.pages.feedback import feedback_page
from autograder.pages.results import results_of, to_json
from autograder.pages.student_view import student_view

RESULTS, FEEDBACK = "results.json", "feedback.html"


def remove_student_files(folder: GradingFolder, name: str) -> None:
    """Remove the two files in students/NAME, and that folder unless it holds something else."""
    for file in (RESULTS, FEEDBACK):
        (folder.student(name) / file).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        folder.student(name).rmdir()


class StudentFiles:
    """Writes students' files, and notes in the store what each was written from."""

    def __init__(self, folder: GradingFolder, store: Store) -> None:
        self._folder, self._store, self._scheme = folder, store, store.scheme()
        self._scheme_digest = digest(__version__, self._scheme)

    def write(self, students: Iterable[Student]) -> None:
        """Write the files of these students, who must have their full results."""
        digests = {}
        for student in students:
            decisions = self._store.decisions.of_student(student.person.id)
            view = student_view(self._scheme, student, decisions)
            home = self._folder.student(student.folder)
            write(home / RESULTS, to_json(results_of(view)))
            write(home / FEEDBACK, feedback_page(view))
            digests[student.person.id] = self._digest(student, decisions)
        self._store.students.set_page_digests(digests)

    def refresh(self, students: Iterable[Student]) -> None:
        """Write the files that are missing, or older than a result, a decision or the points."""
        digests, decisions = self._store.students.page_digests(), self._store.decisions.of_class()
        for student in students:
            student_id, home = student.person.id, self._folder.student(student.folder)
            is_current = digests[student_id] == self._digest(
                student, decisions[student_id]
            ) and all((home / name).exists() for name in (RESULTS, FEEDBACK))
            if student.folder and not is_current:
                self.write([self._store.students[student_id]])

    def _digest(self, student: Student, decisions: StaffDecisions) -> str:
        """Return a digest that a decision on other students' answers leaves as it is."""
        if decisions.groups:
            own = {c.group for each in student.result.questions.values() for c in each.checks}
            groups = tuple(decision for decision in decisions.groups if decision.group in own)
            decisions = replace(decisions, groups=groups)
        return digest(self._scheme_digest, decisions)
