"""The text that a student reads about one question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import indent

from .result import CheckResult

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


def title(outcome: CheckResult) -> str:
    """Safe to show for a hidden check."""
    if outcome.status == "forgiven":
        return f"{outcome.title} (with the earlier answer put right)"
    if outcome.passed or not outcome.hidden:
        return outcome.title
    return f"{outcome.title}: {_HIDDEN.get(outcome.status.value, 'your code raised an error')}"


def shown(outcomes: Sequence[CheckResult], hint: str) -> Iterator[tuple[CheckResult, str, str]]:
    """Each outcome, with the detail and the hint that a student may see.

    Detail comes only from public checks, and once for each kind of failure.
    """
    kinds = set()
    for outcome in outcomes:
        first = not (outcome.passed or outcome.hidden or outcome.status in kinds)
        if first:
            kinds.add(outcome.status)
        hinted = not hint and outcome.status in ("wrong", "error")
        yield outcome, outcome.detail if first else "", outcome.hint if hinted else ""


def report(outcomes: Sequence[CheckResult], hint: str = "", notes: Sequence[str] = ()) -> str:
    lines = []
    for outcome, detail, own_hint in shown(outcomes, hint):
        lines.append(f"[{'ok' if outcome.passed else 'FAILED'}] {title(outcome)}")
        lines += [
            indent(text, "    ") for text in (detail, own_hint and f"Hint: {own_hint}") if text
        ]
    if hint:
        lines.append(f"Likely mistake: {hint}")
    return "\n".join(lines + [f"Note: {note}" for note in notes])
