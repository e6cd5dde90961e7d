"""Notice where the course's rules have changed since a folder was graded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from autograder.course.config import Course
from autograder.course.dates import due_of, zone_of
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.late import lateness
from autograder.gradebook.sheets import Extension, read_extensions
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Submission


def outdated_notices(course: Course, books: Sequence[Gradebook]) -> Iterator[str]:
    """Yield a notice for each change that counts only once its assignment is graded again."""
    for book in books:
        then, now = book.settings, course.settings(book.assignment)
        if (due_of(then), then.late) != (due_of(now), now.late):
            yield (
                f"{book.assignment}: its deadline or late policy has changed since it was graded, "
                "and the earlier one is used. Grade it again."
            )
        if any(then.of(q).extra != now.of(q).extra for q in book.points):
            yield (
                f"{book.assignment}: which questions are extra credit has changed since it was "
                "graded, and the earlier choice is used. Grade it again."
            )
        extensions = read_extensions(course.root / "extensions.csv", zone_of(now))
        if ids := [g.person.id for g in book.grades if _is_less_late(g, book, extensions)]:
            yield (
                f"{book.assignment}: an extension was added or lengthened after it was graded, "
                f"and does not count yet: {', '.join(ids)}. Grade it again."
            )


def _is_less_late(grade: Grade, book: Gradebook, extensions: Sequence[Extension]) -> bool:
    """Return whether these extensions would take late days off this grade."""
    if not grade.days_late or not grade.submitted:
        return False
    scheme = Scheme(book.assignment, {}, {}, book.settings)
    submission = Submission((grade.person,), (), grade.submitted)
    return lateness(scheme, submission, extensions).days < grade.days_late
