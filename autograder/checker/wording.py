"""The text that a student reads about one question."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from .judge import Outcome

# All that a hidden check may say about how it failed.
_HIDDEN = {
    "wrong": "the result is not right",
    "missing": "not defined",
    "unfinished": "not written yet",
    "forbidden": "your code did something that is not allowed",
    "timeout": "over the time limit",
    "crash": "your code ended the Python process",
    "not_run": "not run",
}


def summary(outcome: Outcome) -> str:
    """One line, safe to show for a hidden check."""
    if outcome.kind == "restored":
        return f"[ok] {outcome.title} (with the earlier answer put right)"
    if outcome.passed:
        return f"[ok] {outcome.title}"
    how = _HIDDEN.get(outcome.kind, "your code raised an error")
    return f"[FAILED] {outcome.title}" + (f": {how}" if outcome.hidden else "")


def report(outcomes: Sequence[Outcome], hint: str = "", notes: Sequence[str] = ()) -> str:
    """Every check's verdict, the first public failure in full, and the likely mistake."""
    lines, kinds = [], set()
    for outcome in outcomes:
        lines.append(summary(outcome))
        if outcome.passed:
            continue
        if not outcome.hidden and outcome.kind not in kinds:
            kinds.add(outcome.kind)
            lines.append(indent(outcome.detail, "    "))
        if outcome.hint and not hint and outcome.kind in ("wrong", "error"):
            lines.append(f"    Hint: {outcome.hint}")
    if hint:
        lines.append(f"Likely mistake: {hint}")
    lines += [f"Note: {note}" for note in notes]
    return "\n".join(lines)
