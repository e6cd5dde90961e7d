"""Describe the arrays on the line where a student's code raised an exception."""

from __future__ import annotations

import linecache
import re
from types import FrameType
from typing import Any

SHAPES_LABEL = "    Here "
"""Starts the line that follows the last frame of a student's traceback."""
MAX_NAMES = 5

_NAME = re.compile(r"(?<![\w.])(?:self\.)?[A-Za-z_]\w*")


def shapes_on_line(frame: FrameType, line_number: int) -> str:
    """Return a line such as 'Here `A` has shape (2, 4).', or nothing if it names no array."""
    source = linecache.getline(frame.f_code.co_filename, line_number).partition("#")[0]
    variables = {**frame.f_globals, **frame.f_locals}
    found = []
    for name in dict.fromkeys(_NAME.findall(source)):
        try:
            size = _size(_look_up(name, variables))
        except Exception:  # a student's object may raise anything
            continue
        if size:
            found.append(f"`{name}` has {size}")
    found = found[:MAX_NAMES]
    if len(found) > 1:
        found[-2:] = [" and ".join(found[-2:])]
    return f"{SHAPES_LABEL}{', '.join(found)}." if found else ""


def _look_up(name: str, variables: dict[str, Any]) -> Any:
    owner, _, attribute = name.partition(".")
    return vars(variables[owner])[attribute] if attribute else variables[owner]


def _size(value: Any) -> str:
    if type(value) in (list, tuple):
        return f"{len(value)} item{'s' * (len(value) != 1)}"
    shape = getattr(value, "shape", None)
    return f"shape {tuple(map(int, shape))}" if isinstance(shape, tuple) and shape else ""
