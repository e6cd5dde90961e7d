"""All that is known about one student, as both of their pages need it."""

from __future__ import annotations

from dataclasses import dataclass

from autograder.gradebook.entry import Entry, Marks, grade_of
from autograder.gradebook.grades import Grade
from autograder.judging.result import Result
from autograder.judging.rubric import Rubric


@dataclass(frozen=True)
class Card:
    rubric: Rubric
    result: Result
    grade: Grade
    late: str
    comments: dict[str, str]
    """What staff said, by question id, `total` or `penalty`."""


def card_of(rubric: Rubric, entry: Entry, result: Result, marks: Marks, overrides: Marks) -> Card:
    student, columns = entry.person.id, [*rubric.questions, "total", "penalty"]
    comments = {q: marks[student, q].comment for q in rubric.written if (student, q) in marks}
    for column in columns:
        if override := overrides.get((student, column)):
            comments[column] = f"Set by staff: {override.comment}"
    grade = grade_of(entry, rubric, marks, overrides)
    return Card(rubric, result, grade, entry.late.note, comments)
