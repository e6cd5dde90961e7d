"""An assignment as it was read from another tool."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.code.ids import question_id
from autograder.course.assignment import RESERVED
from autograder.errors import AutograderError


@dataclass
class SourceTest:
    kind: Literal["cell_test", "output_test", "function_test", "suite_test"]
    """The function that declares it in the checks."""
    code: str
    """Its text; for a test of a suite, its id."""
    place: str
    """Where its author finds it, such as `cell 7`."""
    hidden: bool = False
    points: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """Further arguments of its declaration."""
    saved_output: str | None = None
    """What an otter master showed for it, if it is still to be compared with a fresh run."""


@dataclass
class SourceQuestion:
    id: str
    points: float
    tests: list[SourceTest] = field(default_factory=list)
    """Public ones come first. A question that staff mark has none."""
    all_or_nothing: bool = False


@dataclass
class SourceCell:
    kind: str
    """`code` or `markdown`."""
    text: str
    staff_only: bool = False
    explore: bool = False
    """Students get it, but grading does not run it."""
    may_fail: bool = False
    locked: str = ""
    """The id by which a read-only cell is found in a submission, and restored."""


@dataclass
class Source:
    path: Path
    tool: str
    cells: list[SourceCell] = field(default_factory=list)
    questions: list[SourceQuestion] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """Keys of the assignment's entry in the config."""
    handed_out: dict[str, bytes] = field(default_factory=dict)
    """Files that the old tool released. Modules among them may have their solutions marked."""
    grader_only: dict[str, bytes] = field(default_factory=dict)
    suite: dict[str, bytes] = field(default_factory=dict)
    """Files of tests, and the modules that only they import."""
    notes: list[str] = field(default_factory=list)
    """What the instructor should look at."""
    failures: list[str] = field(default_factory=list)
    """The tests that the instructor's own solution fails, and why."""
    errors: list[str] = field(default_factory=list)
    """What the instructor must mend."""

    @property
    def tests(self) -> list[tuple[SourceQuestion, SourceTest]]:
        return [(question, test) for question in self.questions for test in question.tests]

    def error(self, place: str, problem: str) -> AutograderError:
        return AutograderError(f"{self.path}, {place}: {problem}")

    def free_id(self, name: str, taken: tuple[str, ...] = ()) -> str:
        """Return an id for `name` that no question has, by numbering it if need be."""
        base, used = id_for(name), {*taken, *(question.id for question in self.questions)}
        numbered = (f"{base}_{number}" for number in range(2, len(used) + 3))
        return next(each for each in (base, *numbered) if each not in used)

    def add_question(self, name: str, points: float, place: str) -> SourceQuestion:
        if self.free_id(name) != id_for(name):
            raise self.error(place, f"a second question is named '{name}'. Rename one.")
        self.questions.append(SourceQuestion(id_for(name), points))
        return self.questions[-1]

    def add_check(self, question: SourceQuestion) -> None:
        question.tests.sort(key=lambda test: test.hidden)
        self.cells.append(SourceCell("code", f'grader.check("{question.id}")'))

    def add_written_answer(self, question: SourceQuestion, model_answer: str) -> None:
        text = f"**Answer ({question.id}):**\n\n{model_answer.strip()}"
        self.cells.append(SourceCell("markdown", text.strip()))


def id_for(name: str) -> str:
    identifier = question_id(name)
    return f"{identifier}_question" if identifier in RESERVED else identifier


def is_points(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")
