"""What a student reads about one question, and the same as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from ..records.feedback import Diagnosis, Failure
from ..records.questions import Observation
from ..records.result import CheckResult, QuestionResult, Status

DIAGNOSIS_LABELS = {
    "mistake": "Likely mistake",
    "line": "Look here",
    "crash": "Crash",
    "example": "Example",
    "condition": "Pattern",
    "relation": "How it differs",
}

# All that a hidden check may say about how it failed.
_HIDDEN_FAILURES = {
    Status.WRONG: "the result is not right",
    Status.MISSING: "not defined",
    Status.UNFINISHED: "not written yet",
    Status.FORBIDDEN: "your code did something that is not allowed",
    Status.TIMEOUT: "over the time limit",
    Status.CRASH: "your code ended the Python process",
    Status.UNJUDGED: "staff will look at this result",
    Status.NOT_RUN: "not run",
}


@dataclass(frozen=True)
class ShownCheck:
    """One check, with what a student may see of it and has not been told already."""

    check: CheckResult
    failure: Failure | None
    hint: str
    remarks: str
    """Why staff will look at it, and the judge's comment and metrics."""


def title(check: CheckResult) -> str:
    """Return a check's heading, which is safe to show for a hidden check too."""
    if check.status is Status.FORGIVEN:
        return f"{check.title} (with the earlier answer put right)"
    if check.passed or check.score or check.unsure or not check.hidden:
        return check.title
    return f"{check.title}: {_HIDDEN_FAILURES.get(check.status, 'your code raised an error')}"


def mark(check: CheckResult) -> str:
    """Return 'ok', 'unsure', 'FAILED', or the share that a partly right answer earns."""
    if check.passed or check.unsure:
        return "ok" if check.passed else "unsure"
    return f"{min(99, max(1, round(100 * check.score)))}%" if check.score else "FAILED"


def symbol(check: CheckResult) -> str:
    """Return `mark` as one character."""
    return {"ok": "✓", "unsure": "?", "FAILED": "✗"}.get(mark(check), "◐")


def is_unsure(result: QuestionResult) -> bool:
    """Return whether the answer is right but for checks that staff must decide."""
    return not result.passed and all(check.passed or check.unsure for check in result.checks)


def shown_checks(result: QuestionResult) -> list[ShownCheck]:
    """Return each check with the failure, the hint and the remarks that a student may see.

    A failure comes only from a public check, once for each way to fail. Each hint comes once, and
    not at all if a mistake was recognised.
    """
    statuses, shown = set(), []
    told = {"", *(diagnosis.text for diagnosis in result.diagnoses)}
    for check in result.checks:
        failure, hint = None, ""
        if not (check.passed or check.unsure or check.hidden or check.status in statuses):
            statuses.add(check.status)
            failure = _not_yet_told(check.failure, result.diagnoses)
        may_hint = not (result.mistake or check.unsure)
        if may_hint and check.status in (Status.WRONG, Status.ERROR) and check.hint not in told:
            told.add(hint := check.hint)
        remarks = [text for text in _remarks(check) if not any(text in each for each in told)]
        told.add(_doubt(check))
        shown.append(ShownCheck(check, failure, hint, "\n".join(remarks)))
    return shown


def _doubt(check: CheckResult) -> str:
    reason = check.unsure[:1].lower() + check.unsure[1:]
    return reason and f"Staff will look at this, because {reason}"


def _remarks(check: CheckResult) -> list[str]:
    metrics = ", ".join(f"{name} = {value:.6g}" for name, value in check.metrics.items())
    return [_doubt(check), "" if check.comment == check.unsure else check.comment, metrics]


def _not_yet_told(failure: Failure | None, diagnoses: Sequence[Diagnosis]) -> Failure | None:
    """Return a failure without what the diagnoses say, or None if they say it all."""
    if not failure or any(diagnosis.failure == failure for diagnosis in diagnoses):
        return None
    if any(diagnosis.text == failure.problem for diagnosis in diagnoses):
        return replace(failure, problem="") if failure.returned else None
    error, _, advice = failure.problem.partition("\n")
    crashes = [diagnosis.text for diagnosis in diagnoses if diagnosis.kind == "crash"]
    if not failure.call or not any(error.rstrip(".") in text for text in crashes):
        return failure
    places = [line for line in failure.where.split("\n") if not line.startswith(" ")]
    return replace(failure, problem=advice, where=failure.where if len(places) > 1 else "")


def diagnosis_text(diagnosis: Diagnosis) -> str:
    """Return a diagnosis with its label, and the student's own line below it."""
    code = "\n" + indent(diagnosis.code, "    ") if diagnosis.code else ""
    return f"{DIAGNOSIS_LABELS[diagnosis.kind]}: {diagnosis.text}{code}"


def listed(items: Sequence[str]) -> str:
    """Return 'a', 'a and b' or 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def first_notes(seen: Sequence[Observation]) -> list[str]:
    """Return the first note of each sort in these observations."""
    notes = {note[:16]: note for got in reversed(seen) for note in got.notes}
    return sorted(notes.values())[:5]


def report(result: QuestionResult) -> str:
    """Return the feedback on a question: its diagnoses, then each check, then the notes."""
    lines = list(map(diagnosis_text, result.diagnoses))
    for shown in shown_checks(result):
        lines.append(f"[{mark(shown.check)}] {title(shown.check)}")
        failure = shown.failure.text() if shown.failure else ""
        below = [shown.hint and f"Hint: {shown.hint}", shown.remarks, failure]
        lines += [indent(text, "    ") for text in below if text]
    return "\n".join(lines + [f"Note: {note}" for note in result.notes])
