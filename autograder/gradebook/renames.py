"""Follow an assignment to its new name, and a question to its new id."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from autograder.course.config import Course
from autograder.gradebook.store import Store
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme

T = TypeVar("T")


def is_same_assignment(old: Scheme, new: Scheme, course: Course | None) -> bool:
    """Return whether two schemes are of one assignment, which may have been renamed."""
    if old.name == new.name:
        return True
    is_gone = course is not None and old.name not in course.names() and new.name in course.names()
    shared = old.questions.keys() & new.questions.keys()
    return is_gone and 2 * len(shared) > max(len(old.questions), len(new.questions))


def renamed_questions(
    old: Scheme, old_names: Mapping[str, str], new: Scheme, new_names: Mapping[str, str]
) -> dict[str, str]:
    """Return the new id of each question that has gone, if just one new question is the same.

    That is one which grades the same function or variable, or has the same prompt.
    """

    def subjects(scheme: Scheme, names: Mapping[str, str], other: Scheme) -> dict[str, str]:
        return {
            question: subject
            for question, subject in (*names.items(), *scheme.written.items())
            if subject and question not in other.questions
        }

    gone, added = subjects(old, old_names, new), subjects(new, new_names, old)
    before, after = list(gone.values()), list(added.values())
    return {
        old_id: new_id
        for old_id, subject in gone.items()
        for new_id in added
        if added[new_id] == subject and before.count(subject) == after.count(subject) == 1
    }


def rename_questions(store: Store, scheme: Scheme, new_ids: Mapping[str, str]) -> None:
    """Replace questions' ids throughout the store. `scheme` has the new ones."""

    def rekeyed(by_question: Mapping[str, T]) -> dict[str, T]:
        return {new_ids.get(question, question): each for question, each in by_question.items()}

    def renamed(result: SubmissionResult) -> SubmissionResult:
        return replace(result, questions=rekeyed(result.questions), written=rekeyed(result.written))

    for column in ("question", "subject"):
        store.database.rename(column, new_ids)
    for student_id in store.students.ids(ever=True):
        student = store.students[student_id]
        earlier = student.earlier and replace(
            student.earlier, scores=rekeyed(student.earlier.scores)
        )
        student = replace(
            student,
            result=renamed(student.result),
            unchanged_since=rekeyed(student.unchanged_since),
            earlier=earlier,
            graded_with="",
        )
        store.students.save(student, list(scheme.written))
    store.save_reported_scores({id: rekeyed(row) for id, row in store.reported_scores().items()})
