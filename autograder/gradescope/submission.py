"""From the files and the metadata in a Gradescope container to its results.json."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from autograder.files import write
from autograder.gradebook.late import Lateness, lateness, penalty_share
from autograder.gradebook.student import Student
from autograder.gradescope.attempts import (
    attempt_note,
    fault_results,
    over_limit_results,
    replaced_note,
    used_attempts,
)
from autograder.gradescope.extensions import EXTENSIONS_FILE, load_extensions
from autograder.gradescope.metadata import STATUSES_BEFORE, Metadata, read_metadata
from autograder.grading.documents import Ungradable
from autograder.grading.grader import KeyGrader, grade
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme
from autograder.intake.guards import Refused
from autograder.intake.submission import Person, Upload
from autograder.intake.uploads import read_uploads
from autograder.pages.results import results_of, to_json, total_visibility
from autograder.pages.student_view import student_view
from autograder.records.doubts import Cause, Doubt
from autograder.sandbox.policy import GAPS
from autograder.values.display import printable


def write_results(root: Path, grader: KeyGrader) -> None:
    """Grade the submission in `root` and write its results. Only staff see what is printed."""
    metadata = read_metadata(root / "submission_metadata.json")
    for results in _results_so_far(root, grader, metadata):
        results["extra_data"] |= _for_later(metadata)
        write(root / "results" / "results.json", to_json(results))
    for text in results["extra_data"].get("for_staff", ()):
        print(f"For staff: {printable(text)}")
    print_gaps(results["extra_data"].get("not_enforced", ()))


def print_gaps(gaps: Sequence[str]) -> None:
    for gap in gaps:
        print(f"Not enforced: {GAPS[gap]}.")


def _results_so_far(root: Path, grader: KeyGrader, metadata: Metadata) -> Iterator[dict[str, Any]]:
    """Yield the results as soon as there is a score, and again once they have diagnoses."""
    scheme, limit = grader.scheme, grader.key.settings.attempts
    if limit and len(used_attempts(metadata.earlier)) >= limit:
        yield over_limit_results(metadata.earlier, limit, total_visibility(scheme))
        return
    extensions = load_extensions((root / "source" / EXTENSIONS_FILE).read_bytes())
    late = lateness(scheme, metadata.submission, extensions)
    folder = Upload("submission", root / "submission")
    submission = dataclasses.replace(metadata.submission, uploads=(folder,))
    try:
        uploads = read_uploads(submission, scheme.settings.limits)
    except Refused as refusal:
        yield _results(scheme, Ungradable("refused", str(refusal)).result, late, metadata)
        return
    result = grade(grader, uploads)
    yield _results(scheme, result, late, metadata)
    if all(question.passed for question in result.questions.values()):
        return
    from autograder.debugging import diagnose, needs_diagnosis  # late: right answers need none

    if needs_diagnosis(result):
        result = diagnose(grader, uploads, result)
        if result.diagnosis_fault:
            print(f"The score stands, but diagnosing failed: {printable(result.diagnosis_fault)}")
        yield _results(scheme, result, late, metadata)


def _results(
    scheme: Scheme, result: SubmissionResult, late: Lateness, metadata: Metadata
) -> dict[str, Any]:
    """Return `results_of`, with what only Gradescope needs."""
    for_staff = tuple(_deadline_notes(scheme, late, metadata))
    view = student_view(scheme, Student(Person("student"), result, late=late, notes=for_staff))
    results = results_of(view)
    if result.status == "grader_error":
        return results | fault_results(metadata.earlier, total_visibility(scheme))
    # Gradescope cannot hold a grade. What is said at once must not rest on a hidden check.
    public = result.public or result
    at_once = [d for q in public.questions.values() for d in q.before_publication().doubts]
    at_once += public.doubts if result.status == "graded" else ()
    later = [d for d in view.grade.doubts if d.cause is not Cause.UNMARKED and d not in at_once]
    if later and result.status == "graded":
        entry = {"name": "Not final", "output": _staff_will_look(later)}
        results["tests"].append(entry | {"visibility": total_visibility(scheme)})
    notes = [
        _staff_will_look(at_once),
        results["output"],
        replaced_note(metadata.earlier, result.status),
    ]
    if limit := scheme.settings.attempts:
        notes.append(attempt_note(metadata.earlier, limit, result.status))
    results["output"] = "\n".join(filter(None, notes))
    return results


def _staff_will_look(doubts: Sequence[Doubt]) -> str:
    """Return what a student reads of some doubts; their reasons are for staff alone."""
    if not doubts:
        return ""
    subjects = ", ".join(dict.fromkeys(doubt.question or "your submission" for doubt in doubts))
    return (
        f"Your score is not final: staff will look at {subjects}, which the grader could not "
        "decide by itself."
    )


def _deadline_notes(scheme: Scheme, late: Lateness, metadata: Metadata) -> Iterator[str]:
    """Yield a note if work that is on time for Gradescope loses points by the config's deadline."""
    due, submitted = metadata.due, metadata.submission.submitted
    if due and submitted and submitted <= due and penalty_share(late.days, scheme.settings.late):
        yield (
            f"This is late by the config's `due` ({scheme.settings.due}), but on time by "
            f"Gradescope's due date ({due:%Y-%m-%d %H:%M %z}). If you moved the deadline, change "
            "the config, bundle again and regrade."
        )


def _for_later(metadata: Metadata) -> dict[str, Any]:
    """Return the `extra_data` for the next attempt's run, and for grading Gradescope's export."""
    statuses = {attempt.time: attempt.status for attempt in metadata.earlier if attempt.status}
    extended_to = metadata.submission.extended_to
    extension = {"extended_to": extended_to.isoformat()} if extended_to else {}
    return {STATUSES_BEFORE: statuses, **extension}
