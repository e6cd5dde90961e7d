"""Put into words why a child gave no reply, and at which of the student's lines."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Mapping

from ..records.questions import Fault
from ..values.display import printable

OUT_OF_TIME = Fault("not_run", "The grader's time ran out before this check could finish.")
GARBLED = Fault("crash", "Your code interfered with the checker, so its answer could not be read.")

_WINDOWS_ACCESS_VIOLATION = 0xC0000005
_REPORTED_FRAME = re.compile(r'^  File "(.{1,500})", line (\d{1,9}) in (.{1,200})$', re.M)


def timeout(seconds: float | None, where: str) -> Fault:
    """Return the fault for running past a call's `seconds`, or with None, the question's limit."""
    limit = f"the time limit of {seconds:g} s" if seconds else "the time limit for this question"
    return Fault("timeout", f"Your code was still running at {limit}. Is a loop endless?", where)


def death(status: int, where: str) -> Fault:
    """Return the fault for a child that ended by itself with this exit status."""
    if 0 <= status < 256:
        how = "ended the Python process, as os._exit() does, or closed its open files"
    elif status in (-signal.SIGSEGV, _WINDOWS_ACCESS_VIOLATION):
        how = "crashed the Python interpreter (a segmentation fault)"
    else:
        names = {-int(number): f"signal {number.name}" for number in signal.Signals}
        how = f"crashed the Python process ({names.get(status, f'status {status}')})"
    return Fault("crash", f"Your code {how}, without returning a result.", where)


def lines_in_crash_report(report: bytes, sources: Mapping[str, str]) -> str:
    """Return the student's innermost frames in faulthandler's report, as `own_lines` words them."""
    # The report writes other characters than ASCII as escapes.
    labels = {label.encode("ascii", "backslashreplace").decode(): label for label in sources}
    frames = _REPORTED_FRAME.findall(report[:100_000].decode("ascii", "replace"))
    own = list(dict.fromkeys(frame for frame in frames if frame[0] in labels))
    lines = []
    for file, number, function in reversed(own[:4]):
        where = f"{os.path.basename(labels[file])}, line {number}"
        lines.append(where if function == "<module>" else f"{where}, in {function}")
        source = sources[labels[file]].split("\n")[int(number) - 1 : int(number)]
        lines += [f"    {text.strip()[:160]}" for text in source if text.strip()]
    return printable("\n".join(lines))
