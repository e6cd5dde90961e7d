"""What run_autograder runs: grade the one submission in a Gradescope container."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course.key import KEY_FILE, Key
from autograder.debugging import diagnose, needs_diagnosis
from autograder.files import write
from autograder.gradebook.late import Lateness, lateness, penalty_share
from autograder.gradebook.student import Student
from autograder.gradescope.attempts import (
    attempt_note,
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
from autograder.sandbox.policy import GAPS
from autograder.values.display import printable

DEADLINE_SHARE = 0.85
"""Of Gradescope's time limit. Past its own limit, Gradescope throws away the results."""

_PRIVATE = ("source", "submission", "results", "submission_metadata.json")


def main(root: Path, self_test: bool = False) -> int:
    """Grade the submission in `root`, which is laid out as /autograder. Return the exit status."""
    began = time.monotonic()
    private = [root / name for name in _PRIVATE]
    for path in private:
        # Gradescope makes these anew for each run, so permissions from set-up are gone.
        with contextlib.suppress(OSError):
            path.chmod(0o700 if path.is_dir() else 0o600)
    key = Key.from_bytes((root / "source" / KEY_FILE).read_bytes())
    grader = KeyGrader(key, tuple(map(os.path.realpath, private)), other_user=True)
    grader.sandbox.deadline = began + DEADLINE_SHARE * 60 * key.settings.gradescope_minutes
    with grader.sandbox:
        if self_test:
            return _self_test(grader)
        metadata = read_metadata(root / "submission_metadata.json")
        for results in _results_so_far(root, grader, metadata):
            results["extra_data"] |= _for_later(metadata)
            write(root / "results" / "results.json", to_json(results))
    # Only staff see the standard output.
    for flag in results["extra_data"].get("for_staff", ()):
        print(f"For staff: {printable(flag)}")
    _print_gaps(results["extra_data"].get("not_enforced", ()))
    return 0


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
    if needs_diagnosis(result):
        yield _results(scheme, diagnose(grader, uploads, result), late, metadata)


def _results(
    scheme: Scheme, result: SubmissionResult, late: Lateness, metadata: Metadata
) -> dict[str, Any]:
    """Return `results_of`, with what only Gradescope needs."""
    flags = tuple(_deadline_flags(scheme, late, metadata))
    student = Student(Person("student"), result, late=late, flags=flags)
    results = results_of(student_view(scheme, student))
    if results["score"] is None:
        results["score"] = 0  # Gradescope accepts nothing else; the text says what it means
    notes = [results["output"], replaced_note(metadata.earlier, result.status)]
    if limit := scheme.settings.attempts:
        notes.append(attempt_note(metadata.earlier, limit, result.status))
    results["output"] = "\n".join(filter(None, notes))
    return results


def _deadline_flags(scheme: Scheme, late: Lateness, metadata: Metadata) -> Iterator[str]:
    """Yield a flag if work that is on time for Gradescope loses points by the config's deadline."""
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


def _self_test(grader: KeyGrader) -> int:
    """Grade the master, so that a broken image fails when it is built. Return the exit status."""
    for library in grader.key.settings.allowed_imports:
        try:
            importlib.import_module(library)
        except ImportError as error:
            print(f"The assignment allows {library}, which this image cannot import ({error}).")
            return 1
    result = grade(grader, grader.key.solution)
    results = results_of(student_view(grader.scheme, Student(Person("reference"), result)))
    _print_gaps(result.gaps)
    failed = [c for question in result.questions.values() for c in question.checks if not c.passed]
    if result.status != "graded" or failed:
        print("The reference does not earn full marks in this image:")
        print(*result.all_flags(), *(check.detail for check in failed[:3]), sep="\n")
        return 1
    print(f"The reference earns all {results['score']:g} points.")
    return 0


def _print_gaps(gaps: list[str]) -> None:
    for gap in gaps:
        print(f"Not enforced: {GAPS[gap]}.")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), "--self-test" in sys.argv))
