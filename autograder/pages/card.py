"""All that is known about one student, as both of their pages need it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from autograder.gradebook.entry import Entry, Marks, grade_of
from autograder.gradebook.grades import Grade
from autograder.judging.result import Result
from autograder.judging.rubric import Rubric

T = TypeVar("T")


@dataclass(frozen=True)
class Card:
    rubric: Rubric
    result: Result
    grade: Grade
    late: str
    comments: dict[str, str]
    """What staff said, by question id, `total` or `penalty`."""

    def remembered(self, make: Callable[[Card, str], T], question: str) -> T:
        """`make(self, question)`, done once for all who have that question simply right."""
        answer = self.result.answers.get(question)
        special = self.result.early or question in self.comments
        if special or not answer or "0" in answer.bits or answer.notes or answer.public:
            return make(self, question)
        kept = self.rubric.questions[question].rendered
        identity = make, answer.digest, tuple(outcome.kind for outcome in answer.outcomes)
        if identity not in kept:
            kept[identity] = make(self, question)
        return kept[identity]


def card_of(rubric: Rubric, entry: Entry, result: Result, marks: Marks, overrides: Marks) -> Card:
    student, columns = entry.person.id, [*rubric.questions, "total", "penalty"]
    comments = {q: marks[student, q].comment for q in rubric.written if (student, q) in marks}
    for column in columns:
        if override := overrides.get((student, column)):
            comments[column] = f"Set by staff: {override.comment}"
    grade = grade_of(entry, rubric, marks, overrides)
    return Card(rubric, result, grade, entry.late.note, comments)
