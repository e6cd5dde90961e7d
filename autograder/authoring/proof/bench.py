"""Grade variants of an assignment's solution, as a student's submission would be graded."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.checker.result import CheckResult, QuestionResult, Status
from autograder.course.assignment import Assignment
from autograder.course.key import Key
from autograder.errors import AutograderError
from autograder.files import tree
from autograder.judging.documents import Ungradable
from autograder.judging.grader import KeyGrader, grade
from autograder.judging.result import SubmissionResult


@dataclass
class Findings:
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)


class Bench:
    def __init__(self, assignment: Assignment, key: Key) -> None:
        self.assignment, self.key = assignment, key
        self.grader = KeyGrader(key)
        folder = assignment.folder
        self.right = _right_solutions(folder / "right")

    def with_key(self, key: Key) -> Bench:
        """The same warm sandbox, judging by another key."""
        other = Bench(self.assignment, key)
        other.grader.sandbox = self.grader.sandbox
        return other

    def grade(
        self, files: dict[str, bytes], only: Collection[str] | None = None
    ) -> SubmissionResult:
        """With `only`, the other questions are taken as passed."""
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
            raise AutograderError(
                f"{self.assignment.folder / min(files)}: {' '.join(result.flags)}"
            )
        return result

    def covered(self, name: str) -> list[str]:
        """A right solution may answer only some of the questions."""
        files = self.right[name]
        try:
            code = self.grader.student_code(files, "")
        except Ungradable:
            return []
        return [q.id for q in self.key.questions if any(map(code.is_written, q.own_names))]

    def losses(self, name: str) -> list[tuple[str, CheckResult]]:
        """The first check that a right solution fails in each question."""
        covered = self.covered(name)
        if not covered:
            raise AutograderError(
                f"{self.assignment.folder / name} answers none of the questions. "
                "Write another right solution in it, or delete it."
            )
        answers = self.grade(self.right[name]).questions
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
    failed = {q: [o for o in answer.checks if not o.passed] for q, answer in answers.items()}
    return [(question, outcomes[0]) for question, outcomes in failed.items() if outcomes]


def scaled(key: Key, factor: float) -> Key:
    """The key with every tolerance multiplied."""
    questions = [
        dataclasses.replace(
            q,
            checks=[
                dataclasses.replace(c, rtol=c.rtol * factor, atol=c.atol * factor) for c in q.checks
            ],
        )
        for q in key.questions
    ]
    return dataclasses.replace(key, questions=questions)
