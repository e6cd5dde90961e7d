"""A student's feedback on its way out, and when it may go."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from autograder.course.dates import due_of, zone_of
from autograder.files import digest
from autograder.gradebook.course_changes import find_course
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Grade
from autograder.gradebook.sheets.extensions import course_extensions, extensions_for_nobody
from autograder.gradebook.store import Store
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


class FeedbackPages:
    """A class's pages. They show no hidden check while any classmate can still hand in on time."""

    def __init__(
        self,
        folder: GradingFolder,
        store: Store,
        scores: OutgoingScores,
        lms_deadlines: Iterable[datetime | None] = (),
    ) -> None:
        self.store, self._scheme = store, store.scheme()
        settings, grades = self._scheme.settings, scores.book.grades
        deadlines = [*lms_deadlines, *(grade.due for grade in grades if not grade.excused)]
        class_due = due_of(settings) or min(filter(None, deadlines), default=None)
        if class_due and (course := find_course(folder.path, store)):
            # Without a roster, we know of those who have yet to hand in only from their extension.
            rows = course_extensions(course.root, zone_of(settings))
            rows = extensions_for_nobody(rows, [g.person for g in grades], self._scheme.name)
            deadlines += [row.deadline(class_due) for row in rows]
        last = max(filter(None, deadlines), default=None)
        if last and why_not_due(self._scheme, last) and settings.hidden_visibility != "hidden":
            self._scheme = replace(
                self._scheme, settings=replace(settings, hidden_visibility="hidden")
            )
            scores.notices.append(
                "The pages leave out the hidden checks until the last deadline in the class, "
                f"{last.astimezone(zone_of(settings)):%Y-%m-%d %H:%M %Z}. Run this again then, "
                "for the full pages."
            )

    def of(self, student_id: str) -> Feedback:
        view = replace(stored_view(self.store, student_id), scheme=self._scheme)
        replies = (r.reply for r in view.decisions.regrades if r.reply)
        return Feedback(feedback_page(view).encode("utf-8", "replace"), tuple(replies))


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
