"""Say where a student's code raised an exception, hung or crashed."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from textwrap import shorten

from ..records.feedback import Diagnosis
from ..records.questions import Fault
from ..run.shapes import SHAPES_LABEL
from .trials import RAISED, Trial, is_out_of_memory

STOPPING = (*RAISED, "timeout", "crash")
"""The kinds of fault that a crash diagnosis describes."""
MAX_ERROR_LENGTH = 240

_FRAME = re.compile(
    r"^(?:(?P<label>\S.*?), )?line (?P<line>\d{1,7})(?:, in (?P<function>.*))?$"
    rf"(?:\n(?!{SHAPES_LABEL}`) +(?P<code>.*))?",
    re.MULTILINE,
)
_EXCEPTION = re.compile(r"\w+(:|$)")


@dataclass(frozen=True)
class Frame:
    """One of the student's own frames in a traceback."""

    label: str
    """The cell or file. Empty in a running notebook."""
    line: int
    code: str
    function: str = ""

    @property
    def place(self) -> str:
        return f"{self.label}, line {self.line}" if self.label else f"line {self.line}"


def answer_frames(fault: Fault, others: Collection[str] = ()) -> tuple[list[Frame], str]:
    """Return a fault's frames, outermost first, down to the first call of one of `others`.

    `others` names the functions that are no part of this answer. The one that was called, if any,
    is returned too.
    """
    frames = [
        Frame(found["label"] or "", int(found["line"]), found["code"] or "", found["function"])
        for found in _FRAME.finditer(fault.frames)
    ]
    for index, frame in enumerate(frames):
        if index and frame.function in others and frames[index - 1].function not in others:
            return frames[:index], frame.function
    return frames, ""


def find_crash(trials: Sequence[Trial], others: Collection[str] = ()) -> Diagnosis | None:
    """Return the first exception with a line. It is quoted, so pass no scored hidden trial."""
    for fault in (trial.fault for trial in trials if trial.fault and trial.fault.kind in RAISED):
        frames, called = answer_frames(fault, others)
        if frames:
            shapes = fault.frames.partition(f"\n{SHAPES_LABEL}")[2]
            return describe_crash(fault.kind, frames[-1], fault.text, called, shapes)
    return None


def describe_crash(
    kind: str, frame: Frame, error: str = "", called: str = "", shapes: str = ""
) -> Diagnosis:
    """Return the diagnosis for a fault of this kind at `frame`, or in the function it `called`."""
    place = f"{frame.place}, in a call of `{called}`" if called else frame.place
    if kind == "timeout":
        text, name = f"Time ran out while your code was at {place}.", "time-out"
    elif kind == "crash":
        text, name = f"Python itself stopped while your code was at {place}.", "crash"
    elif is_out_of_memory(error):
        text, name = f"Your code runs out of memory at {place}.", "out of memory"
    else:
        error = shorten(error.partition("\n")[0], MAX_ERROR_LENGTH, placeholder=" [...]")
        error = error.rstrip(".") or "an exception"
        joint = ", with" if error == "an exception" or _EXCEPTION.match(error) else "."
        text = f"Your code stops at {place}{joint} {error}."
        name = re.sub(r"\([\d, ]*\)|\d+", "_", error)[:80]
    if shapes:
        text += f" {'Inside that call,' if called else 'Here'} {shapes}"
    return Diagnosis("crash", text, frame.code, f"crash: {name}")
