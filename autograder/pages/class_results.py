"""What the pages about a whole class are made from."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autograder.checker.result import Status
from autograder.gradebook.decisions import StaffDecisions
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.judging.result import SubmissionResult
from autograder.judging.scheme import Scheme
from autograder.pages.similarity import Comparison, stored_comparison

_SYNTAX_ERROR = re.compile(r"\b(?:Syntax|Indentation|Tab)Error\b")


@dataclass(frozen=True)
class ClassResults:
    scheme: Scheme
    book: Gradebook
    students: list[Student]
    """With the outlines of their results, in the order of `book.grades`."""
    full_result: Callable[[Student], SubmissionResult]
    """Reads one student's code and failing trials too."""
    decisions: Mapping[str, StaffDecisions]
    reviewed: Mapping[tuple[str, str], str]
    """Who ticked off each (student id, reason)."""
    comparison: Comparison | None
    """None unless the code as it is now has been compared."""
    names: Mapping[str, str]
    """By question id: the function or class that it grades."""

    @cached_property
    def graded(self) -> list[tuple[Student, Grade]]:
        """The students whose code could be run."""
        return [pair for pair in zip(self.students, self.book.grades) if pair[1].status == "graded"]

    def has_syntax_error(self, student: Student, question: str) -> bool:
        """Return whether a question failed because Python could not read code that it needs."""
        outline = student.result.questions.get(question)
        statuses = {check.status for check in outline.checks} if outline else set()
        if not statuses & {Status.ERROR, Status.MISSING, Status.UNFINISHED}:
            return False
        result = self.full_result(student).questions[question]
        problems = [check.failure.problem for check in result.checks if check.failure]
        return any(map(_SYNTAX_ERROR.search, [*result.notes, *problems]))


def class_results(store: Store, students: list[Student], book: Gradebook) -> ClassResults:
    """Gather a class from its store, which must stay open while the results are used."""

    @lru_cache(maxsize=8)
    def read(student_id: str) -> SubmissionResult:
        return store.students[student_id].result

    return ClassResults(
        store.scheme(),
        book,
        students,
        lambda student: read(student.person.id),
        store.decisions.of_class(),
        store.reviewed(),
        stored_comparison(store, students),
        store.run().names,
    )
