"""Spend each student's slip days, drop their lowest scores, and weigh the rest."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from autograder.course.config import Course
from autograder.course.dates import due_of
from autograder.errors import AutograderError
from autograder.gradebook.finality import IS_EXCUSED, why_not_final
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.late import penalty_share
from autograder.grading.scheme import exact
from autograder.intake.submission import Person
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Term
from autograder.term.students import TermStudent, join_students


@dataclass(frozen=True)
class TermAssignment:
    book: Gradebook
    weight: float = 1
    due: datetime | None = None
    """The class's deadline in the config."""

    @property
    def name(self) -> str:
        return self.book.assignment


@dataclass(frozen=True)
class TermScore:
    """One student's result in one assignment."""

    percent: Fraction | None
    """After slip days. None if it is not final, or if the student is excused."""
    slip_days: int = 0
    remark: str = ""
    """For staff: why there is no score, or why it is zero."""
    excused: bool = False
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class TermRow:
    person: Person
    scores: dict[str, TermScore]
    dropped: list[str]
    total: Fraction | None
    """A percentage. None while any score that counts is not final."""
    excused: bool = False
    """From every assignment that counts."""
    doubts: tuple[Doubt, ...] = ()
    """Those that keep the total from being final."""

    @property
    def slip_days_used(self) -> int:
        return sum(score.slip_days for score in self.scores.values())


@dataclass(frozen=True)
class TermGrades:
    assignments: list[TermAssignment]
    """In the order of their deadlines."""
    rows: list[TermRow]
    notices: list[str]


def term_of(
    course: Course, books: Sequence[Gradebook], roster: Sequence[Person] | None = None
) -> TermGrades:
    """Return the term under the course's rules of today, so that new weights need no regrade."""
    settings = (course.settings(book.assignment) for book in books)
    assignments = [TermAssignment(b, s.weight, due_of(s)) for b, s in zip(books, settings)]
    return term_grades(assignments, course.term, roster)


def term_grades(
    assignments: Sequence[TermAssignment], policy: Term, roster: Sequence[Person] | None = None
) -> TermGrades:
    """Return every student's scores and total for the term."""
    ordered = sorted(assignments, key=_deadline)
    _check_assignments(ordered)
    weights = {a.name: exact(a.weight) for a in ordered if a.weight}
    drops = min(policy.drop_lowest, len(weights) - 1)
    students = join_students([assignment.book for assignment in ordered], roster)
    rows = []
    for student in students:
        scores, days_left = {}, policy.slip_days
        for assignment in ordered:
            spendable = days_left if assignment.weight else 0
            scores[assignment.name] = score = _term_score(student, assignment.book, spendable)
            days_left -= score.slip_days
        rows.append(_term_row(student.person, scores, weights, drops))
    notices = _remarks(ordered, rows)
    if drops < policy.drop_lowest:
        notices.append(f"drop_lowest is {policy.drop_lowest}, but one score has to be kept.")
    if roster and (unlisted := [s.person.id for s in students if not s.on_roster]):
        notices.append(
            f"Not on the roster, so in rows of their own ({len(unlisted)}): {', '.join(unlisted)}. "
            "Correct the roster if that is wrong."
        )
    return TermGrades(ordered, rows, notices)


def _deadline(assignment: TermAssignment) -> float:
    """Return the class's deadline; if only the LMS has one, that of the most students."""
    own = [grade.due for grade in assignment.book.grades if grade.due]
    due = assignment.due or (statistics.mode(own) if own else None)
    return due.timestamp() if due else math.inf


def _check_assignments(assignments: list[TermAssignment]) -> None:
    names = [assignment.name for assignment in assignments]
    for assignment in assignments:
        if names.count(assignment.name) > 1:
            raise AutograderError(
                f"Two of these folders hold the grades of '{assignment.name}'. Give only one."
            )
        if not assignment.book.maximum:
            raise AutograderError(
                f"'{assignment.name}' is out of 0 points, so it has no percentage. Leave its "
                "folder out, or give it points that are not extra credit and grade it again."
            )
    if not any(assignment.weight for assignment in assignments):
        raise AutograderError("Every assignment has weight 0. Give one of them a `weight`.")


def _term_score(student: TermStudent, book: Gradebook, days_left: int) -> TermScore:
    """Return the student's score, with as many late days excused as `days_left` covers."""
    grade = student.grades.get(book.assignment)
    if reason := student.uncertain.get(book.assignment):
        doubt = Doubt(Cause.IDENTITY, reason)
        return TermScore(None, remark=f"no score yet, {reason}", doubts=(doubt,))
    if grade is None:
        return TermScore(Fraction(), remark="given 0, no submission")
    reason = why_not_final(grade, book)
    if reason == IS_EXCUSED:
        return TermScore(None, remark=reason, excused=True)
    settled = grade.total_set_by_staff or grade.penalty_set_by_staff or grade.excused
    slip_days = 0 if settled else min(grade.days_late, days_left)
    if reason:
        doubts = grade.doubts or (Doubt(Cause.GRADER_FAULT, reason),)
        return TermScore(None, slip_days, f"no score yet, {reason}", doubts=doubts)
    percent = 100 * _points_after_slip_days(grade, book, slip_days) / exact(book.maximum)
    return TermScore(percent, slip_days)


def _points_after_slip_days(grade: Grade, book: Gradebook, slip_days: int) -> Fraction:
    if not slip_days:
        return exact(grade.total or 0)
    share = penalty_share(grade.days_late - slip_days, book.settings.late)
    return exact(grade.raw or 0) * (1 - share)


def _term_row(
    person: Person, scores: dict[str, TermScore], weights: dict[str, Fraction], drops: int
) -> TermRow:
    """Return the row with its drops and the weighted mean of the rest, without any excusal."""
    counted = [name for name in weights if not scores[name].excused]
    percents = {name: p for name in counted if (p := scores[name].percent) is not None}
    if not counted or len(percents) < len(counted):
        doubts = tuple(doubt for name in counted for doubt in scores[name].doubts)
        return TermRow(person, scores, [], None, not counted, doubts)
    # Of two equally low scores, dropping the heavier helps the student more.
    lowest_first = sorted(percents, key=lambda name: (percents[name], -weights[name]))
    drops = min(drops, len(counted) - 1)
    dropped, kept = lowest_first[:drops], lowest_first[drops:]
    weighted = sum((percents[name] * weights[name] for name in kept), Fraction())
    return TermRow(person, scores, dropped, weighted / sum(weights[name] for name in kept))


def _remarks(assignments: list[TermAssignment], rows: list[TermRow]) -> list[str]:
    """Return a notice for each remark on each assignment, naming the students that have it."""
    notices = []
    for assignment in assignments:
        notices += assignment.book.notices
        students = defaultdict(list)
        for row in rows:
            if remark := row.scores[assignment.name].remark:
                students[remark].append(row.person.id)
        notices += [
            f"{assignment.name}: {remark} ({len(ids)}): {', '.join(ids)}."
            for remark, ids in students.items()
        ]
    return notices
