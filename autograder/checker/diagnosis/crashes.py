"""Say where a student's code raised an exception, hung or crashed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..questions import Fault
from ..result import Diagnosis
from ..shapes import SHAPES_LABEL
from .trials import RAISED, Trial

STOPPING = (*RAISED, "timeout", "crash")
"""The kinds of fault that a crash diagnosis describes."""

_FRAME = re.compile(r"(?:(?P<label>\S.*?), )?line (?P<line>\d{1,7})(?:, in .*)?")


@dataclass(frozen=True)
class Frame:
    """The innermost of the student's own frames in a traceback."""

    label: str
    """The cell or file. Empty in a running notebook."""
    line: int
    code: str
    shapes: str

    @property
    def place(self) -> str:
        return f"{self.label}, line {self.line}" if self.label else f"line {self.line}"


def last_frame(fault: Fault) -> Frame | None:
    """Return the last frame in the fault's traceback text, if it has one."""
    rows = fault.frames.split("\n")
    shapes = rows.pop().strip() if rows[-1].startswith(SHAPES_LABEL) else ""
    code = rows.pop().strip() if rows and rows[-1].startswith(" ") else ""
    found = _FRAME.fullmatch(rows[-1]) if rows else None
    return Frame(found["label"] or "", int(found["line"]), code, shapes) if found else None


def find_crash(trials: Sequence[Trial]) -> Diagnosis | None:
    """Return the first fault that has a line. It quotes the fault, so pass no scored hidden one."""
    for trial in trials:
        if trial.fault and trial.fault.kind in STOPPING and (frame := last_frame(trial.fault)):
            return describe_crash(trial.fault.kind, frame, trial.fault.text)
    return None


def describe_crash(kind: str, frame: Frame, error: str) -> Diagnosis:
    """Return the diagnosis for a fault of this kind at `frame`. `error` may be empty."""
    error = error.partition("\n")[0].strip().rstrip(".")
    if kind == "timeout":
        text, name = f"Your code was still running at {frame.place} when time ran out.", "time-out"
    elif kind == "crash":
        text, name = f"Python itself stopped while your code was at {frame.place}.", "crash"
    else:
        text = f"Your code stops at {frame.place}, with " + (error or "an exception") + "."
        name = re.sub(r"\([\d, ]*\)|\d+", "_", error)[:80] or "exception"
    return Diagnosis("crash", f"{text} {frame.shapes}".strip(), frame.code, f"crash: {name}")
