"""What a student's results.json and feedback.html are made from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from autograder.gradebook.decisions import StaffDecisions
from autograder.gradebook.grades import Grade
from autograder.gradebook.points import decisions_in_force, with_group_decisions
from autograder.gradebook.student import Student
from autograder.gradebook.totals import grade_of
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme

if TYPE_CHECKING:  # Gradescope has no store, and starts sooner without it
    from autograder.gradebook.store import Store


@dataclass(frozen=True)
class StudentView:
    scheme: Scheme
    student: Student
    grade: Grade
    decisions: StaffDecisions
    """Only the marks and overrides that are in force."""

    @property
    def result(self) -> SubmissionResult:
        return self.student.result

    def comment(self, subject: str) -> str:
        """Return what staff wrote about a question, "total" or "penalty": mark, then override."""
        mark, override = self.decisions.marks.get(subject), self.decisions.overrides.get(subject)
        lines = [
            mark.comment if mark else "",
            f"Set by staff: {override.comment}" if override else "",
        ]
        return "\n".join(filter(None, lines))


def student_view(
    scheme: Scheme, student: Student, decisions: StaffDecisions | None = None
) -> StudentView:
    """Return the view of a student with their full result, given their latest decisions."""
    decisions = decisions or StaffDecisions()
    grade = grade_of(scheme, student, decisions)
    student = with_group_decisions(scheme, student, decisions.groups)
    return StudentView(scheme, student, grade, decisions_in_force(student, decisions))


def stored_view(store: Store, student_id: str) -> StudentView:
    """Return the view of a student in a store."""
    decisions = store.decisions.of_student(student_id)
    return student_view(store.scheme(), store.students[student_id], decisions)
