"""Notes: reasons for staff to look at a student, none of which holds a grade."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.gradebook.grades import Grade
from autograder.gradebook.student import Student
from autograder.grading.documents import listing
from autograder.pages.class_results import ClassResults
from autograder.records.result import Status

CATEGORIES = {
    "ungraded": "Could not be graded",
    "note": "Note",
    "similar": "Similar code",
    "untouched": "Nothing earned",
    "syntax": "Syntax error",
    "crash": "Crash",
    "timeout": "Time-out",
    "missing": "No submission",
}
"""Each category's heading, the most pressing first."""

_UNGRADED = {
    "empty": "The submission is empty.",
    "no_code": "The submission has no notebook or script.",
    "wrong_assignment": "The submission is of another assignment.",
    "refused": "The submission was refused.",
}


@dataclass(frozen=True)
class ReviewItem:
    """One reason to look at one student."""

    student: Student
    category: str
    reason: str
    reviewed_by: str
    """Who ticked it off. Empty while it is open."""
    similar_group: int | None = None
    """The position of the student's group in the comparison of the code."""


def review_items(results: ClassResults) -> list[ReviewItem]:
    """Return every reason to look at anyone, by category and then in the order of the class."""
    groups = results.comparison.groups if results.comparison else []
    names = results.comparison.names if results.comparison else {}
    group_of = {member: n for n, group in enumerate(groups) for member in group.students}
    items = []
    for student, grade in zip(results.students, results.book.grades):
        found = [*_from_grade(grade), *_from_checks(results, student)]
        if (number := group_of.get(student.person.id)) is not None:
            found.append(
                ("similar", _similar_reason([names[id] for id in groups[number].students]))
            )
        for category, reason in dict.fromkeys(found):
            reviewer = results.reviewed.get((student.person.id, reason), "")
            items.append(ReviewItem(student, category, reason, reviewer, number))
    order = list(CATEGORIES)
    return sorted(items, key=lambda item: order.index(item.category))


def _similar_reason(members: list[str]) -> str:
    more = f" and {len(members) - 5} more" if members[5:] else ""
    return f"These have similar code: {', '.join(members[:5])}{more}."


def _from_grade(grade: Grade) -> Iterator[tuple[str, str]]:
    if grade.status == "missing" and not grade.excused:
        yield "missing", "No submission."
    elif grade.status in _UNGRADED and not grade.flags:
        yield "ungraded", _UNGRADED[grade.status]
    yield from (("note", note) for note in grade.notes)


def _from_checks(results: ClassResults, student: Student) -> Iterator[tuple[str, str]]:
    answers = student.result.questions
    statuses = {
        question: {check.status for check in answer.checks}
        for question, answer in answers.items()
        if not answer.passed
    }

    def questions_with(status: Status) -> list[str]:
        return [question for question, found in statuses.items() if status in found]

    unreadable = results.syntax_errors(student)
    if unreadable:
        yield "syntax", f"A syntax error fails {listing(unreadable)}."
    if crashed := questions_with(Status.CRASH):
        yield "crash", f"Python itself stops in {listing(crashed)}."
    if raising := [q for q in statuses if statuses[q] == {Status.ERROR} and q not in unreadable]:
        yield "crash", f"Every check of {listing(raising)} ends in an exception."
    if slow := questions_with(Status.TIMEOUT):
        yield "timeout", f"Time runs out in {listing(slow)}."
    if answers and not any(any(answer.scores) for answer in answers.values()) and not unreadable:
        if all(Status.UNFINISHED in found for found in statuses.values()):
            yield "untouched", "The code is the untouched handout. Was the wrong file handed in?"
        else:
            yield "untouched", "No check passes."
