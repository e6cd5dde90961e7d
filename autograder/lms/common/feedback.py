"""A student's feedback on its way out, and when it may go."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone

from autograder.course.dates import due_of
from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Grade
from autograder.gradebook.store import Store
from autograder.gradebook.store.regrades import RegradeTable
from autograder.gradebook.student import Student
from autograder.gradebook.tables import number_text
from autograder.grading.scheme import Scheme
from autograder.lms.common.scores import OutgoingScores, Score
from autograder.pages.feedback import feedback_page
from autograder.pages.results import total_visibility
from autograder.pages.student_view import stored_view


@dataclass(frozen=True)
class Feedback:
    page: bytes
    replies: tuple[str, ...]
    """Staff's replies to the student's regrade requests."""

    @property
    def digest(self) -> str:
        return digest(self.page, self.replies)[:12]


def feedback_of(store: Store, student_id: str) -> Feedback:
    page = feedback_page(stored_view(store, student_id)).encode("utf-8", "replace")
    requests = RegradeTable(store.database).of_student(student_id)
    return Feedback(page, tuple(request.reply for request in requests if request.reply))


def why_not_due(scheme: Scheme, deadline: datetime | None) -> str | None:
    """Return why a student with this deadline may not see results yet, or None if they may."""
    if deadline is None or total_visibility(scheme) == "visible":
        return None
    if deadline <= datetime.now(timezone.utc):
        return None
    return f"hidden results wait for their deadline, {deadline:%Y-%m-%d %H:%M %Z}"


def due_scores(store: Store, scores: OutgoingScores) -> Iterator[tuple[Grade, Score]]:
    """Yield the final scores that their students may see by now, and leave out the others."""
    scheme = store.scheme()
    for grade, score in scores.all_final():
        if reason := why_not_due(scheme, grade.due or due_of(scheme.settings)):
            scores.leave_out(grade, reason)
        else:
            yield grade, score


def due_for_feedback(store: Store, scores: OutgoingScores) -> Iterator[tuple[Grade, Student]]:
    """Yield the students who have a feedback page and may see it, and leave out the others."""
    students = {student.person.id: student for student in store.students.outlines()}
    for grade, _ in due_scores(store, scores):
        if grade.excused or not students[grade.person.id].folder:
            scores.leave_out(grade, "excused" if grade.excused else "no submission")
        else:
            yield grade, students[grade.person.id]


def short_comment(grade: Grade, scores: OutgoingScores) -> str:
    """Return a sentence or two on a final score, and where points were lost."""
    book, points = scores.book, scores.points
    total = grade.automatic if scores.auto_only else grade.total
    sentences = [f"{book.assignment}: {number_text(total or 0)} of {number_text(scores.maximum)}."]
    lost = [
        f"{q} ({number_text(grade.scores[q] or 0)} of {number_text(points[q])})"
        for q in book.lost_points_on(grade)
        if q in points
    ]
    if grade.total_set_by_staff:
        return f"{sentences[0]} Staff set this total."
    if lost:
        sentences.append(f"Points were lost on {', '.join(lost)}.")
    if grade.penalty:
        sentences.append("A late penalty was taken off.")
    return " ".join(sentences)


@contextlib.contextmanager
def only_sender(folder: GradingFolder) -> Iterator[None]:
    """Keep other commands from sending from this folder, or both would send the same."""
    from filelock import FileLock, Timeout

    folder.require_writable()
    try:
        with FileLock(folder.path / ".sending-lock", timeout=0):
            yield
    except Timeout:
        raise AutograderError(
            f"{folder.path}: another command is sending from it. Let that finish."
        ) from None
