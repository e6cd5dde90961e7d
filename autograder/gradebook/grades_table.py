"""The rows of grades.csv."""

from __future__ import annotations

from autograder.gradebook.decisions import EXCUSED
from autograder.gradebook.grades import Gradebook


def table(book: Gradebook) -> list[list[object]]:
    """Return a header, then a row for each student. What is unknown is None."""
    scores = ["raw", "penalty", "total", "status"]
    details = ["unmarked", "submitted", "name", "email", "sid", "file", "flags", "staff_notes"]
    rows: list[list[object]] = [["student", *book.points, *scores, *details]]
    for grade in book.grades:
        person, total = grade.person, EXCUSED if grade.excused else grade.total
        submitted = grade.submitted.isoformat(timespec="seconds") if grade.submitted else None
        row: list[object] = [person.id, *(grade.scores.get(question) for question in book.points)]
        row += [grade.raw, grade.penalty, total, grade.status, " ".join(grade.unmarked)]
        row += [submitted, person.name, person.email, person.sid, grade.file]
        rows.append([*row, "; ".join(grade.flags), "; ".join(grade.notes)])
    return rows
