"""Tables that need no LMS: our own, and otter's final_grades.csv."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from autograder.gradebook.exports.scores import ExportedScores
from autograder.gradebook.grades import Gradebook


def table(book: Gradebook) -> list[list[object]]:
    """Return the rows of grades.csv: a header, then one for each student. Unknown is None."""
    scores = ["raw", "penalty", "total", "status"]
    details = ["unmarked", "submitted", "name", "email", "sid", "file", "flags"]
    rows: list[list[object]] = [["student", *book.points, *scores, *details]]
    for grade in book.grades:
        person = grade.person
        submitted = grade.submitted.isoformat(timespec="seconds") if grade.submitted else None
        row: list[object] = [person.id, *(grade.scores.get(question) for question in book.points)]
        row += [grade.raw, grade.penalty, grade.total, grade.status, " ".join(grade.unmarked)]
        row += [submitted, person.name, person.email, person.sid, grade.file]
        rows.append([*row, "; ".join(grade.flags)])
    return rows


def final_table(scores: ExportedScores) -> list[list[object]]:
    """Return the rows of `table`, with every total that is not final left blank."""
    points, grades = scores.points, []
    for grade in scores.book.grades:
        if scores.auto_only:
            raw = None if grade.raw is None else sum(grade.scores.get(q) or 0.0 for q in points)
            grade = replace(grade, raw=raw, unmarked=())
        grades.append(replace(grade, total=scores.final(grade)))
    return table(replace(scores.book, points=points, grades=grades))


def otter_table(scores: ExportedScores) -> list[list[object]]:
    """Return the rows of otter's final_grades.csv."""
    points, most = scores.points, scores.maximum
    questions = sorted(points)
    rows: list[list[object]] = []
    for grade in scores.book.grades:
        total = scores.final(grade)
        status = "Completed" if grade.status == "graded" else grade.status
        if total is None and grade.status == "graded":
            status = "unmarked" if grade.unmarked and not scores.auto_only else "unconfirmed"
        # Otter's users tell students apart by this column, and most files share one name.
        file = grade.person.id + PurePosixPath(grade.file).suffix
        fraction = round(total / most, 4) if total is not None and most else None
        rows.append([file, *(grade.scores.get(q) for q in questions), total, fraction, status])
    return [
        ["file", *questions, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *(points[q] for q in questions), most, 1.0, "--"],
        *sorted(rows, key=lambda row: str(row[0])),
    ]
