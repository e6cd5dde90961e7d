"""What run_autograder runs: grade the one submission in a Gradescope container."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import json
import os
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from autograder.course.key import KEY_FILE, Key
from autograder.files import write
from autograder.gradebook.late import lateness
from autograder.gradebook.sheets import Extension
from autograder.gradebook.student import Student
from autograder.gradescope.metadata import Metadata, read_metadata
from autograder.intake.guards import Refused
from autograder.intake.submission import Person, Upload
from autograder.intake.uploads import read_uploads
from autograder.judging.documents import Ungradable
from autograder.judging.grader import KeyGrader, grade
from autograder.pages.results import results_of, to_json
from autograder.pages.student_view import student_view
from autograder.sandbox.policy import GAPS

DEADLINE_SHARE = 0.85
"""Of Gradescope's time limit. Past its own limit, Gradescope throws away the results."""


def main(root: Path, self_test: bool = False) -> int:
    began = time.monotonic()
    private = [
        root / name for name in ("source", "submission", "results", "submission_metadata.json")
    ]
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
        results = _results(root, grader, read_metadata(root / "submission_metadata.json"))
    write(root / "results" / "results.json", to_json(results))
    return 0


def _results(root: Path, grader: KeyGrader, metadata: Metadata) -> dict[str, Any]:
    scheme, settings = grader.scheme, grader.key.settings
    if settings.attempts and len(metadata.earlier) >= settings.attempts:
        return _over_limit(
            metadata.earlier[settings.attempts - 1], settings.attempts, settings.hidden_visibility
        )
    submission = dataclasses.replace(
        metadata.submission, uploads=(Upload("submission", root / "submission"),)
    )
    try:
        result = grade(grader, read_uploads(submission, settings.limits))
    except Refused as refusal:
        result = Ungradable("refused", str(refusal)).result
    late = lateness(
        scheme, submission, read_extensions(root / "source" / "extensions.json"), metadata.granted
    )
    results = results_of(student_view(scheme, Student(Person("student"), result, late=late)))
    if results["score"] is None:
        results["score"] = 0  # Gradescope accepts nothing else; the text says what it means
    if settings.attempts and result.status == "graded":
        results["output"] += (
            f"\nThis was attempt {len(metadata.earlier) + 1} of {settings.attempts}."
        )
    return results


def _over_limit(score: float, limit: int, visibility: str) -> dict[str, Any]:
    text = (
        f"You have used all {limit} attempts, so this one was not graded. The score of attempt "
        f"{limit} stands."
    )
    return {
        "score": score,
        "output": text,
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": "over_limit"},
        # While a test is hidden, so is the total, which includes hidden points.
        "tests": [{"name": f"Attempt {limit}", "score": score, "visibility": visibility}],
    }


def write_extensions(extensions: list[Extension]) -> bytes:
    """Without the reasons, which are nobody else's business."""
    rows = [
        [
            e.student,
            e.due and e.due.isoformat(),
            None if e.extra is None else e.extra.total_seconds(),
            e.assignment,
            e.line,
        ]
        for e in extensions
    ]
    return json.dumps(rows).encode()


def read_extensions(path: Path) -> list[Extension]:
    return [
        Extension(
            student,
            due and datetime.fromisoformat(due),
            None if extra is None else timedelta(seconds=extra),
            *rest,
        )
        for student, due, extra, *rest in json.loads(path.read_bytes())
    ]


def _self_test(grader: KeyGrader) -> int:
    """Grade the reference, so that a broken image fails when it is built."""
    key = grader.key
    for library in key.settings.allowed_imports:
        importlib.import_module(library)
    result = grade(grader, {"reference.py": "\n".join(key.references.values()).encode()})
    for gap in result.gaps:
        print(f"Not enforced while building: {GAPS[gap]}.")
    problems = [
        outcome.detail
        for a in result.questions.values()
        for outcome in a.checks
        if not outcome.passed
    ]
    if result.status != "graded" or problems:
        print(
            "The reference does not earn full marks in this image:",
            *result.flags,
            *problems[:3],
            sep="\n",
        )
        return 1
    print(f"The reference earns all {float(grader.scheme.possible):g} points.")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), "--self-test" in sys.argv))
