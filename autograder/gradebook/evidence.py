"""What staff need to see to settle a doubt, as plain text under labels."""

from __future__ import annotations

import re

from autograder.gradebook.doubts import OpenDoubt, as_attempt, attempt_points
from autograder.gradebook.store import Store
from autograder.gradebook.stored_code import statements_behind
from autograder.gradebook.tables import number_text
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme, rounded
from autograder.records.doubts import Alternative, Cause, Doubt

MAX_CHARACTERS = 4000
_DOCSTRING = re.compile(r'(?<=:\n) +r?"""[^"]*(?:"(?!"")[^"]*)*"""\n')


def evidence(store: Store, found: OpenDoubt) -> dict[str, str]:
    """Return the evidence for one doubt, read from the student's full result."""
    scheme, doubt, student_id = store.scheme(), found.doubt, found.student.person.id
    result, shown = store.students[student_id].result, dict(doubt.evidence)
    answer = result.questions.get(doubt.question)
    for full in result.all_doubts():  # an outline's doubts have no evidence
        if _identity(full) == _identity(doubt):
            shown |= full.evidence
    has_its_own = bool(shown)
    if (decision := found.decision) and decision.version:
        score = decision.score(decision.out_of)
        given = "no score" if score is None else f"{score:g} of {number_text(decision.out_of)}"
        shown[f"From {decision.author}"] = f"{given}\n{decision.comment}".strip()
        if doubt.cause is Cause.WORK_CHANGED:
            if old := store.students.replaced_result(student_id, decision.revision):
                shown["Then"] = _work(store, old, doubt.question)
            shown["Now"] = _work(store, result, doubt.question)
    if found.clash:
        shown[f"In {found.clash.file}"] = str(found.clash.typed)
    if doubt.alternative:
        shown |= _both_scores(scheme, found)
    if answer and not decision:
        failed = (check for check in answer.checks if check.failure)
        if check := next((c for c in failed if doubt.group in ("", c.group)), None):
            shown.setdefault(f"Check '{check.title}'", check.detail)
        if not has_its_own:
            shown.setdefault("Code", _work(store, result, doubt.question))
    if answer:  # the handout's docstrings would come before the student's own lines
        shown = {label: _DOCSTRING.sub("", text) for label, text in shown.items()}
    return {label: text[:MAX_CHARACTERS] for label, text in shown.items() if text}


def _identity(doubt: Doubt) -> tuple[object, ...]:
    return doubt.cause, doubt.question, doubt.group or doubt.reason


def _work(store: Store, result: SubmissionResult, question: str) -> str:
    """Return a written answer, the code behind a question, or for no question what each earns."""
    scheme = store.scheme()
    if result.status != "graded":
        return f"({result.status.replace('_', ' ')})"
    if question in scheme.written:
        cells = result.written[question].cells if question in result.written else []
        return "\n\n".join(cell.text for cell in cells) or "(blank)"
    if name := store.run().names.get(question):
        return "\n".join(statement.text for statement in statements_behind([name], result))
    points = [
        f"{each}: {number_text(rounded(worth.earned(result.questions.get(each))))}"
        for each, worth in scheme.automatic.items()
        if question in ("", each)
    ]
    return "\n".join([result.file, *points])


def _both_scores(scheme: Scheme, found: OpenDoubt) -> dict[str, str]:
    student, other = found.student, found.doubt.alternative
    assert other
    now = as_attempt(student, student.late.days)
    days = now.days_late if other.days_late is None else other.days_late
    readings = {
        "As graded": now,
        f"With {other.label}": Alternative("", now.scores | other.scores, days),
    }
    return {
        label: f"{number_text(rounded(attempt_points(scheme, each)))} points from the checks"
        + (f", after the penalty for {each.days_late} late days" if each.days_late else "")
        for label, each in readings.items()
    }
