"""Grade variants of an assignment's solution, as a student's submission would be graded."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.key import Key
from autograder.errors import AutograderError
from autograder.files import tree
from autograder.grading.documents import Ungradable
from autograder.grading.grader import KeyGrader, grade
from autograder.grading.result import SubmissionResult
from autograder.records.result import CheckResult, QuestionResult, Status


class Verifier:
    """An assignment, its key, and a warm grader for trying answers against them."""

    def __init__(self, assignment: Assignment, key: Key) -> None:
        self.assignment, self.key = assignment, key
        self.grader = KeyGrader(key)
        self.right_solutions = _right_solutions(assignment.folder / "right")
        self.is_imported = key.settings.imported_from is not None

    def with_key(self, key: Key) -> Verifier:
        """Return a verifier that judges by another key and shares this one's sandbox."""
        other = Verifier(self.assignment, key)
        other.grader.host.sandbox = self.grader.sandbox
        return other

    def grade(
        self, files: dict[str, bytes], only: Collection[str] | None = None
    ) -> SubmissionResult:
        """Grade a submission. With `only`, the other questions are taken as passed."""
        known = {
            q.id: QuestionResult(
                [CheckResult(c.title, c.hidden, Status.PASSED, 1.0) for c in q.checks],
                self.grader.digests[q.id],
            )
            for q in self.key.questions
            if only is not None and q.id not in only
        }
        result = grade(self.grader, files, known)
        if result.status != "graded":
            why = [doubt.text for doubt in result.doubts] or result.notes
            raise AutograderError(f"{self.assignment.folder / min(files)}: {' '.join(why)}")
        return result

    def questions_answered(self, name: str) -> list[str]:
        """Return the ids of the questions that a right solution answers."""
        files = self.right_solutions[name]
        try:
            code = self.grader.student_code(files, "")
        except Ungradable:
            return []
        return [q.id for q in self.key.questions if any(map(code.is_written, q.own_names))]

    def failures_of(self, name: str) -> list[tuple[str, CheckResult]]:
        """Return the first check that a right solution fails in each question."""
        covered = self.questions_answered(name)
        if not covered:
            raise AutograderError(
                f"{self.assignment.folder / name} answers none of the questions. "
                "Write another right solution in it, or delete it."
            )
        answers = self.grade(self.right_solutions[name]).questions
        return first_failures({q: answers[q] for q in covered})


def _right_solutions(folder: Path) -> dict[str, dict[str, bytes]]:
    """Return each right solution's files by its name. One that is a package is a folder."""
    solutions: dict[str, dict[str, bytes]] = {}
    for path, data in tree(folder).items():
        solutions.setdefault(f"right/{path.partition('/')[0]}", {})[f"right/{path}"] = data
    return {
        name: files
        for name, files in solutions.items()
        if any(path.endswith((".py", ".ipynb")) for path in files)
    }


def first_failures(answers: dict[str, QuestionResult]) -> list[tuple[str, CheckResult]]:
    """Return each failed question's id with its first failed check."""
    failed = {q: [c for c in answer.checks if not c.passed] for q, answer in answers.items()}
    return [(question, checks[0]) for question, checks in failed.items() if checks]
