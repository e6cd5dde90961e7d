"""Markers' comments on single lines of students' code."""

from __future__ import annotations

from collections import defaultdict

from autograder.gradebook.decisions import LineComment
from autograder.gradebook.store.database import Database


def read_line_comments(
    database: Database, where: str, *values: str
) -> defaultdict[str, list[LineComment]]:
    """Return the comments of the students that the SQL condition selects, by student id."""
    rows = database.execute(
        "SELECT student, label, line, code, text, author, max(version) FROM line_comments "
        f"JOIN changes ON change = changes.id WHERE {where} GROUP BY student, label, line, code",
        values,
    )
    comments = defaultdict(list)
    for student, label, line, code, text, author, _ in rows:
        if text:
            comments[student].append(LineComment(label, line, code, text, author))
    return comments


def save_line_comment(database: Database, student_id: str, comment: LineComment) -> None:
    """Replace the comment on a line. One without text removes it."""
    with database.transaction():
        change = database.record_change(comment.author)
        row = student_id, comment.label, comment.line, comment.code, comment.text, change
        database.execute("INSERT INTO line_comments VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
