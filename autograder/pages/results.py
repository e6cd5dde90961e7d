"""results.json, in Gradescope's format.

Gradescope hides a student's total for as long as any entry is hidden. So what only staff may read
goes into `extra_data`, and never into an entry.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from autograder.gradebook.late import penalty_share
from autograder.gradebook.leaderboard import leaderboard_values
from autograder.grading.scheme import Scheme, rounded
from autograder.pages.result_entries import gradescope_tests, scored_entries
from autograder.pages.student_view import StudentView

TEXT_FORMATS = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")

_WHEN_SHOWN = {
    "after_published": "You will see them when grades are published.",
    "after_due_date": "You will see them after the due date.",
    "hidden": "Their results are not shown.",
}


def results_of(view: StudentView) -> dict[str, Any]:
    """Return a student's results. The text that is visible at once rests on public checks alone."""
    result, settings = view.result, view.scheme.settings
    entries = [] if result.status == "grader_error" else scored_entries(view)
    output = [*(result.public or result).notes, view.student.late.note, *_still_to_come(view)]
    results = {
        "score": view.grade.total,
        "output": "\n".join(filter(None, output)),
        **TEXT_FORMATS,
        "stdout_visibility": "hidden",
        "extra_data": {
            "status": result.status,
            "not_enforced": result.gaps,
            "for_staff": [*view.grade.flags, *view.grade.notes],
        },
        "tests": [*gradescope_tests(entries), *_unscored_entries(view)],
    }
    if settings.leaderboard:
        results["leaderboard"] = [
            {"name": metric, "value": value, "order": settings.leaderboard[metric]}
            for metric, value in leaderboard_values(settings, result).items()
        ]
    return results


def total_visibility(scheme: Scheme) -> str:
    """Return when students may see a figure that includes every check."""
    has_hidden = any(any(points.hidden) for points in scheme.automatic.values())
    return scheme.settings.hidden_visibility if has_hidden else "visible"


def to_json(results: dict[str, Any]) -> str:
    return json.dumps(results, allow_nan=False) + "\n"


def _unscored_entries(view: StudentView) -> Iterator[dict[str, str]]:
    """Yield the entries that explain the total."""
    scheme, result, grade = view.scheme, view.result, view.grade
    share = penalty_share(grade.days_late, scheme.settings.late)
    if share and grade.unmarked and not grade.penalty_set_by_staff:
        text = (
            f"{float(100 * share):g}% has been taken off the automatic points. Staff take the same "
            f"percentage off these when they are marked: {', '.join(grade.unmarked)}."
        )
        yield {"name": "Late penalty", "output": text, "visibility": "visible"}
    decided = [view.comment("penalty"), view.comment("total")]
    remarks = [*(result.notes if result.public else ()), *decided]
    if grade.penalty:
        remarks.append(f"Raw score {grade.raw:g}, less a late penalty of {grade.penalty:g}.")
    if text := "\n".join(filter(None, remarks)):
        later = scheme.settings.hidden_visibility if any(decided) else total_visibility(scheme)
        yield {"name": "Final score", "output": text, "visibility": later}


def _still_to_come(view: StudentView) -> Iterator[str]:
    """Yield a sentence each about the hidden checks and the unmarked answers."""
    scheme = view.scheme
    if view.result.status != "graded":
        return
    public = sum(points.public for points in scheme.automatic.values() if not points.extra)
    hidden, when = scheme.possible - public, _WHEN_SHOWN.get(scheme.settings.hidden_visibility)
    if hidden and when:
        yield (
            f"Hidden checks, worth {rounded(hidden):g} of the {rounded(scheme.possible):g} points, "
            f"try other inputs: passing the public ones does not mean full marks. {when}"
        )
    if view.grade.unmarked:
        yield f"Staff will mark these by hand: {', '.join(view.grade.unmarked)}."
