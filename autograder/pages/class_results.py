"""What the pages about a whole class are made from."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.gradebook.decisions import RubricItem, StaffDecisions
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.points import with_group_decisions
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme
from autograder.pages.similarity import SimilarityReport
from autograder.pages.workload import Share, workload
from autograder.records.result import QuestionResult, Status

_SYNTAX_ERROR = re.compile(r"\b(?:Syntax|Indentation|Tab)Error\b")
_MAY_BE_SYNTAX = (Status.ERROR, Status.MISSING, Status.UNFINISHED)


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
    comparison: SimilarityReport | None
    """None unless the code as it is now has been compared."""
    names: Mapping[str, str]
    """By question id: the function or class that it grades."""
    rubric: list[RubricItem]
    shares: list[Share]
    _syntax_errors: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def graded(self) -> list[tuple[Student, Grade]]:
        """The students whose code could be run."""
        return [pair for pair in zip(self.students, self.book.grades) if pair[1].status == "graded"]

    def syntax_errors(self, student: Student) -> list[str]:
        """Return the questions that failed because Python could not read code that they need."""
        if student.person.id not in self._syntax_errors:
            self._syntax_errors[student.person.id] = [
                question
                for question, outline in student.result.questions.items()
                if self._may_have_syntax_error(outline)
                and _has_syntax_error(self.full_result(student), question)
            ]
        return self._syntax_errors[student.person.id]

    def _may_have_syntax_error(self, outline: QuestionResult) -> bool:
        if not self.names:  # otter's tests only pass or fail
            return not outline.passed
        return any(check.status in _MAY_BE_SYNTAX for check in outline.checks)


def _has_syntax_error(submission: SubmissionResult, question: str) -> bool:
    result = submission.questions[question]
    texts = [*result.notes, *(check.failure.problem for check in result.checks if check.failure)]
    if any("NameError" in text for text in texts):  # the cell that defines the name may be broken
        texts += submission.notes
    return any(map(_SYNTAX_ERROR.search, texts))


def class_results(
    store: Store, students: list[Student], book: Gradebook, comparison: SimilarityReport | None
) -> ClassResults:
    """Gather a class from its store, which must stay open while the results are used."""

    scheme, groups = store.scheme(), tuple(store.group_decisions.all().values())

    @lru_cache(maxsize=8)
    def read(student_id: str) -> SubmissionResult:
        return with_group_decisions(scheme, store.students[student_id], groups).result

    return ClassResults(
        scheme,
        book,
        [with_group_decisions(scheme, student, groups) for student in students],
        lambda student: read(student.person.id),
        store.decisions.of_class(),
        store.reviewed(),
        comparison,
        store.run().names,
        store.rubric.items(),
        workload(store),
    )
