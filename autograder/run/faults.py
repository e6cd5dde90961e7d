"""Put an exception into words, with only the student's own traceback lines."""

from __future__ import annotations

import linecache
import os
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any

from ..code.library_changes import is_about_a_version
from ..records.questions import Fault
from .shapes import shapes_on_line

STUDENT_MODULE = "__submission__"
"""A global that marks a helper module as the student's."""

_NOT_ABOUT_SHAPES = (NotImplementedError, ImportError, MemoryError, NameError, OSError, EOFError)


class NotAllowed(ModuleNotFoundError):
    """An import that the assignment does not allow."""


def explain(error: BaseException, namespace: dict[str, Any]) -> Fault:
    """Return the fault for an exception that the student's code raised."""
    stack = list(traceback.walk_tb(error.__traceback__))
    frames = own_lines(stack, namespace)
    own = [(frame, line) for frame, line in stack if is_students(frame, namespace)]
    has_shapes = own and not isinstance(error, _NOT_ABOUT_SHAPES)
    if has_shapes and (shapes := shapes_on_line(*own[-1])):
        frames += f"\n{shapes}"
    try:
        message = str(error)[:600]
    except BaseException:
        message = ""
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if isinstance(error, NotImplementedError):
        return Fault("unfinished", f"This is not written yet ({text}).", frames)
    if isinstance(error, NotAllowed):
        return Fault("forbidden", message, frames)
    if isinstance(error, OSError):
        rule = (
            "While it is graded, your code is not allowed to use the network, start programs, "
            "or touch files other than your own and the assignment's data."
        )
        kind = "forbidden" if isinstance(error, PermissionError) else "error"
        return Fault(kind, f"{text}\n{rule}", frames)
    if is_about_a_version(text):
        advice = "This is a version problem: another version of Python or of a library allows it."
        return Fault("version", f"{text}\n{advice}", frames)
    if isinstance(error, SystemExit):
        text = "Your code called exit(), which ends the program. Use `return` instead."
    elif isinstance(error, MemoryError):
        text = f"Your code asked for more memory than the limit allows ({text})."
    elif isinstance(error, RecursionError):
        text = "Endless recursion: a function kept calling itself, past the limit (RecursionError)."
    elif isinstance(error, EOFError):
        text += "\nNobody is there to answer input() while your code is graded."
    return Fault("error", text, frames)


def is_students(frame: FrameType, namespace: dict[str, Any]) -> bool:
    """Return whether a frame runs the student's notebook, script or one of their modules."""
    return frame.f_globals is namespace or STUDENT_MODULE in frame.f_globals


def own_lines(frames: Iterable[tuple[FrameType, int]], namespace: dict[str, Any]) -> str:
    """Return the innermost few frames of the student's code, outermost first."""
    places: list[tuple[str, int, str]] = []
    for frame, number in frames:
        if is_students(frame, namespace):
            place = (frame.f_code.co_filename, number or 0, frame.f_code.co_name)
            # A place that recurs is listed once, where it was last reached.
            places = [*(earlier for earlier in places[-4:] if earlier != place), place]
    lines = []
    for file, number, function in places[-4:]:
        in_kernel = "ipykernel" in file or file.startswith("<")
        where = f"line {number}" if in_kernel else f"{os.path.basename(file)}, line {number}"
        lines.append(where if function == "<module>" else f"{where}, in {function}")
        if source := linecache.getline(file, number).strip():
            lines.append(f"    {source[:160]}")
    return "\n".join(lines)
