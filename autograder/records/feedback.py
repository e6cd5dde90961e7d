"""What a student is told about a wrong answer: a failing trial, and diagnoses."""

from __future__ import annotations

from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal

RETURNED, EXPECTED = "Returned", "Expected"
RUN_THIS = "To see it, run this"


@dataclass(frozen=True)
class Grid:
    """A few rows and columns of a table, as text. The first row and column hold the labels."""

    caption: str
    rows: list[list[str]]
    marked: list[tuple[int, int]] = field(default_factory=list)
    """The positions in `rows` of the cells that differ."""


@dataclass(frozen=True)
class Failure:
    """The first trial that failed, as text. For a hidden check, only staff may see it."""

    problem: str
    trial: int = 0
    call: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    returned: str = ""
    expected: str = ""
    where: str = ""
    """The student's own traceback lines."""
    code: str = ""
    """The trial as Python that can be pasted and run, if that is short."""
    grids: dict[str, Grid] = field(default_factory=dict)
    """Those of the values that are tables: by an input's name, RETURNED or EXPECTED."""

    def text(self) -> str:
        """Return the fields as labelled lines; without a call, just the problem and its place."""
        if not self.call:
            return f"{self.problem}\n{self.where}".strip()
        inputs = [_labelled(f"{name} = ", value) for name, value in self.inputs.items()]
        rows = {
            "Problem": self.problem,
            "Where": self.where,
            "Call": self.call if self.code else "\n".join([self.call, *inputs]),
            RETURNED: self.returned,
            EXPECTED: self.expected,
        }
        lines = [_labelled(f"{label + ':':<10}", text) for label, text in rows.items() if text]
        if self.code:
            lines += [f"{RUN_THIS}:", indent(self.code, "    ")]
        return "\n".join(lines)


def _labelled(label: str, text: str) -> str:
    return label + indent(text, " " * len(label))[len(label) :]


@dataclass(frozen=True)
class Diagnosis:
    """One true statement about why an answer is wrong."""

    kind: Literal["mistake", "line", "crash", "example", "condition", "relation"]
    text: str
    code: str = ""
    """The student's own line, for `line` and `crash`."""
    name: str = ""
    """Equal for students with the same diagnosis. For a mistake, the author's name for it."""
    edit: str = ""
    """For staff only: the changed line that makes the question pass."""
    failure: Failure | None = None
    """For an example: its trial, which `text` also gives below its first line."""
    pictures: list[str] = field(default_factory=list)
    """For an example: what the student's code drew, each a PNG in base64."""
