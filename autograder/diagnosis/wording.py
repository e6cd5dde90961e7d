"""The text that a student reads about one question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import indent

from ..records.questions import Observation
from ..records.result import CheckResult, Diagnosis, QuestionResult, Status

DIAGNOSIS_LABELS = {
    "mistake": "Likely mistake",
    "line": "Look here",
    "crash": "Crash",
    "example": "Example",
    "condition": "Pattern",
    "relation": "Pattern",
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


def title(check: CheckResult) -> str:
    """Return a check's heading, which is safe to show for a hidden check too."""
    if check.status is Status.FORGIVEN:
        return f"{check.title} (with the earlier answer put right)"
    if check.passed or check.score or not check.hidden:
        return check.title
    return f"{check.title}: {_HIDDEN_FAILURES.get(check.status, 'your code raised an error')}"


def mark(check: CheckResult) -> str:
    """Return 'ok', 'FAILED', or the share that a partly right answer earns."""
    if check.passed:
        return "ok"
    return f"{min(99, max(1, round(100 * check.score)))}%" if check.score else "FAILED"


def remarks(check: CheckResult) -> str:
    """Return the judge's comment and metrics, one to a line."""
    if not check.metrics:
        return check.comment
    metrics = ", ".join(f"{name} = {value:.6g}" for name, value in check.metrics.items())
    return "\n".join(filter(None, [check.comment, metrics]))


def diagnosis_text(diagnosis: Diagnosis) -> str:
    """Return a diagnosis with its label, and the student's own line below it."""
    code = f"\n    {diagnosis.code}" if diagnosis.code else ""
    return f"{DIAGNOSIS_LABELS[diagnosis.kind]}: {diagnosis.text}{code}"


def shown(checks: Sequence[CheckResult], mistake: object) -> Iterator[tuple[CheckResult, str, str]]:
    """Yield each check with the detail and the hint that a student may see.

    Detail comes only from public checks, once for each kind of failure. Each hint comes once, and
    not at all if a `mistake` was recognised.
    """
    statuses, hints = set(), set()
    for check in checks:
        detail = hint = ""
        if not (check.passed or check.hidden or check.status in statuses):
            statuses.add(check.status)
            detail = check.detail
        if not mistake and check.status in (Status.WRONG, Status.ERROR) and check.hint not in hints:
            hints.add(hint := check.hint)
        yield check, detail, hint


def first_notes(seen: Sequence[Observation]) -> list[str]:
    """Return the first note of each sort in these observations."""
    notes = {note[:16]: note for got in reversed(seen) for note in got.notes}
    return sorted(notes.values())[:5]


def report(
    result: QuestionResult | Sequence[CheckResult], hint: str = "", notes: Sequence[str] = ()
) -> str:
    """Return the feedback on a question: its diagnoses, then each check, then the notes."""
    if not isinstance(result, QuestionResult):
        mistakes = [Diagnosis("mistake", hint)] if hint else []
        result = QuestionResult(list(result), diagnoses=mistakes, notes=list(notes))
    lines = list(map(diagnosis_text, result.diagnoses))
    diagnosed = {diagnosis.text for diagnosis in result.diagnoses}
    for check, detail, own_hint in shown(result.checks, result.mistake):
        lines.append(f"[{mark(check)}] {title(check)}")
        if not (own_hint or detail or check.comment or check.metrics):
            continue
        repeats = check.failure and check.failure.problem in diagnosed
        remark = "" if remarks(check) in diagnosed else remarks(check)
        below = [own_hint and f"Hint: {own_hint}", remark, "" if repeats else detail]
        lines += [indent(text, "    ") for text in below if text]
    return "\n".join(lines + [f"Note: {note}" for note in result.notes])
