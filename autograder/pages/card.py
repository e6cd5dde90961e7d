"""All that is known about one student, as both of their pages need it."""

from __future__ import annotations

from dataclasses import dataclass

from autograder.gradebook.entry import Entry, Marks, grade_of
from autograder.gradebook.grades import Grade
from autograder.judging.result import SubmissionResult
from autograder.judging.scheme import Scheme


@dataclass(frozen=True)
class Card:
    scheme: Scheme
    result: SubmissionResult
    grade: Grade
    late: str
    comments: dict[str, str]
    """What staff said, by question id, `total` or `penalty`."""


def card_of(
    scheme: Scheme, entry: Entry, result: SubmissionResult, marks: Marks, overrides: Marks
) -> Card:
    student, columns = entry.person.id, [*scheme.questions, "total", "penalty"]
    comments = {q: marks[student, q].comment for q in scheme.written if (student, q) in marks}
    for column in columns:
        if override := overrides.get((student, column)):
            comments[column] = f"Set by staff: {override.comment}"
    grade = grade_of(entry, scheme, marks, overrides)
    return Card(scheme, result, grade, entry.late.note, comments)
