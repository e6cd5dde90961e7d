"""Tables that need no LMS: our own, and otter's final_grades.csv."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from autograder.gradebook.grades_table import table
from autograder.lms.common.scores import OutgoingScores


def final_table(scores: OutgoingScores) -> list[list[object]]:
    """Return the rows of grades.csv, with every total that is not final left blank."""
    points, grades = scores.points, []
    for grade in scores.book.grades:
        if scores.auto_only:
            raw = None if grade.raw is None else sum(grade.scores.get(q) or 0.0 for q in points)
            grade = replace(grade, raw=raw, unmarked=())
        score = scores.final(grade)
        total = None if isinstance(score, str) else score
        grades.append(replace(grade, total=total, excused=isinstance(score, str)))
    return table(replace(scores.book, points=points, grades=grades))


def otter_table(scores: OutgoingScores) -> list[list[object]]:
    """Return the rows of otter's final_grades.csv."""
    points, most = scores.points, scores.maximum
    questions = sorted(points)
    rows: list[list[object]] = []
    for grade in scores.book.grades:
        total = scores.final(grade)
        status = "Completed" if grade.status == "graded" else grade.status
        if isinstance(total, str):
            total, status = None, "excused"
        elif total is None and grade.status == "graded":
            status = "unmarked" if grade.unmarked and not scores.auto_only else "unconfirmed"
        # Otter's users tell students apart by this column, and most files share one name.
        file = grade.person.id + PurePosixPath(grade.file).suffix
        fraction = round(total / most, 4) if total is not None and most else None
        parts = (None if total is None else grade.scores.get(q) for q in questions)
        rows.append([file, *parts, total, fraction, status])
    return [
        ["file", *questions, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *(points[q] for q in questions), most, 1.0, "--"],
        *sorted(rows, key=lambda row: str(row[0])),
    ]
