"""An assignment as read from another tool, and what reading either tool's notebooks shares."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.code.ids import question_id
from autograder.course.assignment import RESERVED
from autograder.errors import AutograderError
from autograder.files import read_text


@dataclass
class SourceTest:
    code: str
    cell_number: int
    hidden: bool
    points: float | None = None
    hint: str = ""
    title: str = ""
    doctest: tuple[str, str] | None = None
    """What an OK-format test must print, and the result that it must show."""
    is_function: bool = False
    """An exception-based test: one function, whose parameters are the notebook's names."""


@dataclass
class SourceQuestion:
    id: str
    points: float
    tests: list[SourceTest] = field(default_factory=list)
    """Empty for a question that staff mark."""
    all_or_nothing: bool = False
    visible_code: str = ""
    """What students saw of an nbgrader test cell."""


@dataclass
class SourceCell:
    kind: str
    """`code`, `markdown`, or `check` for the place where a question's tests stood."""
    text: str
    editable: bool = False
    """Students write in it, so a test must use their version of whatever it defines."""
    staff_only: bool = False
    explore: bool = False
    """Students get it, but grading does not run it."""
    may_fail: bool = False
    question: SourceQuestion | None = None
    """For a check, its question."""


@dataclass
class Source:
    path: Path
    tool: str
    cells: list[SourceCell] = field(default_factory=list)
    questions: list[SourceQuestion] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """Keys of the assignment's entry in the config."""
    files: list[str] = field(default_factory=list)
    grader_files: list[str] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What needs the instructor."""

    def error(self, cell_number: int, problem: str) -> AutograderError:
        return AutograderError(f"{self.path}, cell {cell_number}: {problem}")

    def add_question(self, name: str, points: float, cell_number: int) -> SourceQuestion:
        identifier = question_id(name)
        if identifier in RESERVED:
            identifier += "_question"
        if any(identifier == question.id for question in self.questions):
            raise self.error(cell_number, f"a second question is named '{name}'. Rename one.")
        self.questions.append(SourceQuestion(identifier, points))
        return self.questions[-1]

    def add_check(self, question: SourceQuestion) -> None:
        self.cells.append(SourceCell("check", f'grader.check("{question.id}")', question=question))

    def add_written_answer(self, question: SourceQuestion, model_answer: str) -> None:
        text = f"**Answer ({question.id}):**\n\n{model_answer.strip()}"
        self.cells.append(SourceCell("markdown", text.strip(), editable=True))


@dataclass(frozen=True)
class NotebookCell:
    number: int
    kind: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)


def read_notebook(path: Path) -> list[NotebookCell]:
    """Return the cells of a Python notebook, with pasted pictures written into their text."""
    import nbformat

    if path.suffix.lower() in (".rmd", ".qmd", ".r"):
        raise AutograderError(f"{path} is an R assignment. Only Python notebooks can be imported.")
    try:
        notebook = nbformat.convert(nbformat.reader.reads(read_text(path)), 4)
        cells = [
            NotebookCell(
                n, c.cell_type, _text(c), dict(c.get("metadata", {})), c.get("outputs", [])
            )
            for n, c in enumerate(notebook.cells, 1)
        ]
        kernel = notebook.metadata.get("kernelspec", {})
        language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        cause = (
            "it is not valid JSON" if isinstance(error.__cause__, json.JSONDecodeError) else error
        )
        raise AutograderError(
            f"{path} is not a notebook ({cause}). Give the .ipynb file that holds the solutions."
        ) from None
    if language and "python" not in str(language).lower():
        raise AutograderError(
            f"{path} is written in {language}. Only Python notebooks can be imported."
        )
    return cells


def _text(cell: Any) -> str:
    text = cell.source.replace("\r\n", "\n")
    for name, picture in (cell.get("attachments") or {}).items():
        for kind, data in picture.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(data.split())}")
    return text


def is_points(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")


def with_lookalikes_disarmed(code: str, keep: str = r"(?!)") -> str:
    """Add a colon to comments such as `# Solution`, which a master would take for markers.

    Lines in which the pattern `keep` is found are real markers.
    """
    lookalike = r"#\s*(?:(?:begin|end)?[ _]?solutions?|(?-i:SEED))\s*$"
    return "\n".join(
        line.rstrip() + ":"
        if re.search(lookalike, line, re.I) and not re.search(keep, line)
        else line
        for line in code.split("\n")
    )
