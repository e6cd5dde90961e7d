"""Compare a class's stored code, and keep the outcome for as long as that code is unchanged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from autograder.files import digest
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.pages.html import page, person_name
from autograder.pages.similarity.functions import Function, comparable_code
from autograder.pages.similarity.groups import SimilarGroup, similar_groups


@dataclass(frozen=True)
class SimilarityReport:
    compared: int
    """How many submissions had code."""
    groups: list[SimilarGroup]
    names: dict[str, str]
    """What to call each student in the groups, by id."""


_REPORT = TypeAdapter(SimilarityReport)


def stored_comparison(store: Store, students: Sequence[Student]) -> SimilarityReport | None:
    """Return the last comparison, or None if there was none or any work has changed since."""
    if not store.is_current("similarity", _stamp(store, students)):
        return None
    return _REPORT.validate_json(store.database.get("similarity") or "")


def compare_class(store: Store, students: Sequence[Student]) -> SimilarityReport:
    """Return the comparison of the students' present code, making and saving it if need be."""
    if stored := stored_comparison(store, students):
        return stored
    run, compared = store.run(), dict[str, None]()
    for student in students:
        # The members of a group share one submission, so only the first is compared.
        if student.result.status == "graded" and compared.keys().isdisjoint(student.group):
            compared[student.person.id] = None

    def read(student_id: str) -> list[Function]:
        return comparable_code(store.students[student_id].result, run.names)

    groups = similar_groups([*compared], read, run.handed_out)
    members = {id for group in groups for id in group.students}
    names = {s.person.id: person_name(s.person) for s in students if s.person.id in members}
    comparison = SimilarityReport(len(compared), groups, names)
    with store.database.transaction():
        store.database.set("similarity", _REPORT.dump_json(comparison).decode())
        store.set_current("similarity", _stamp(store, students))
    return comparison


def similarity_page(assignment: str, comparison: SimilarityReport) -> str:
    return page("similarity", assignment=assignment, comparison=comparison, profile_url=None)


def _stamp(store: Store, students: Sequence[Student]) -> str:
    work = [(s.person.id, s.person.name, s.files, s.result.file, s.graded_with) for s in students]
    return digest(work, store.run().handed_out)
