"""results.json, in Gradescope's format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from autograder.checker.wording import report
from autograder.judging.scheme import rounded
from autograder.pages.otter_results import Part, gradescope_tests
from autograder.pages.student_view import StudentView
from autograder.sandbox.policy import GAPS

_WHEN = {
    "after_published": "You will see them when grades are published.",
    "after_due_date": "You will see them after the due date.",
    "hidden": "Their results are not shown.",
}


def results_of(view: StudentView) -> dict[str, Any]:
    """Whatever is visible at once comes from the public checks alone."""
    scheme, result, grade = view.scheme, view.result, view.grade
    later = scheme.settings.hidden_visibility
    early = result.public or result
    tests = []
    if result.status != "grader_error":
        tests = [dict(test) for q in scheme.automatic for test in _tests(view, q)]
        parts = []
        for question in scheme.written:
            if (score := grade.scores[question]) is not None:
                possible = rounded(scheme.questions[question].points)
                parts.append(
                    Part(
                        question, score, possible, view.comment(question), later, score >= possible
                    )
                )
        tests += gradescope_tests(parts)
    remarks = [
        *(result.notes if result.public else ()),
        *(view.comment(c) for c in ("penalty", "total")),
    ]
    if grade.penalty:
        remarks.append(f"Raw score {grade.raw:g}, less a late penalty of {grade.penalty:g}.")
    if any(remarks):
        tests.append(
            {"name": "Final score", "output": "\n".join(filter(None, remarks)), "visibility": later}
        )
    if staff := [*grade.flags, *(f"Not enforced: {GAPS[gap]}." for gap in result.gaps)]:
        tests.append({"name": "For staff", "output": "\n".join(staff), "visibility": "hidden"})
    return {
        "score": grade.total,
        "output": "\n".join(filter(None, [*early.notes, view.student.late.note, *_pending(view)])),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status, "not_enforced": result.gaps},
        "tests": tests,
    }


def _tests(view: StudentView, question: str) -> list[dict[str, Any]]:
    return gradescope_tests(list(_parts(view, question)))


def _parts(view: StudentView, question: str) -> Iterator[Part]:
    worth, later = view.scheme.questions[question], view.scheme.settings.hidden_visibility
    answer = view.result.questions.get(question)
    early = (view.result.public or view.result).questions.get(question)
    shown = early and early.before_publication()
    public, score = rounded(worth.earned(shown)), view.grade.scores[question] or 0.0
    if not all(worth.hidden):
        text = (
            report(shown.checks, shown.mistake.text if shown.mistake else "", shown.notes)
            if shown
            else "Not run."
        )
        passed = bool(shown and shown.passed)
        yield Part(
            f"{question}: public checks", public, rounded(worth.public), text, "visible", passed
        )
    hidden = 0.0
    if any(worth.hidden):
        outcomes = [outcome for outcome in answer.checks if outcome.hidden] if answer else []
        hidden = rounded(worth.earned_hidden(answer))
        new = (
            [note for note in answer.notes if not shown or note not in shown.notes]
            if answer
            else []
        )
        text = (
            report(outcomes, answer.mistake.text if answer.mistake else "", new)
            if answer
            else "Not run."
        )
        passed = bool(answer) and all(outcome.passed for outcome in outcomes)
        yield Part(
            f"{question}: hidden checks",
            hidden,
            rounded(worth.points - worth.public),
            text,
            later,
            passed,
        )
    if abs(difference := round(score - public - hidden, 5)) > 2e-5:
        reason = (
            view.comment(question)
            or "The public checks' points, corrected in the light of the hidden ones."
        )
        yield Part(f"{question}: adjustment", difference, 0, reason, later, difference > 0)


def _pending(view: StudentView) -> Iterator[str]:
    scheme = view.scheme
    if view.result.status != "graded":
        return
    hidden = scheme.possible - sum(worth.public for worth in scheme.automatic.values())
    if hidden and (when := _WHEN.get(scheme.settings.hidden_visibility)):
        yield (
            f"Hidden checks, worth {rounded(hidden):g} of the {rounded(scheme.possible):g} points, "
            f"try other inputs: passing the public ones does not mean full marks. {when}"
        )
    if view.grade.unmarked:
        yield f"Staff will mark these by hand: {', '.join(view.grade.unmarked)}."


def to_json(results: dict[str, Any]) -> str:
    return json.dumps(results, allow_nan=False) + "\n"
