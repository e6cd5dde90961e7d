"""What run_autograder runs: grade the one submission in a Gradescope container."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import time
from pathlib import Path

from autograder.course.key import KEY_FILE, Key
from autograder.errors import GraderFault
from autograder.grading.grader import KeyGrader, grade
from autograder.grading.scheme import rounded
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
        with contextlib.suppress(GraderFault):  # `grade` meets it again, and reports it
            grader.sandbox.start()
        # Late, so that the sandbox starts meanwhile.
        from autograder.gradescope.submission import write_results

        for_staff = write_results(root, grader)["extra_data"]
    # Only staff see the standard output.
    for text in for_staff.get("for_staff", ()):
        print(f"For staff: {printable(text)}")
    _print_gaps(for_staff.get("not_enforced", ()))
    return 0


def _self_test(grader: KeyGrader) -> int:
    """Grade the master, so that a broken image fails when it is built. Return the exit status."""
    # All that a real run may need, and every allowed library.
    modules = "autograder.gradescope.submission", "autograder.debugging"
    for module in (*modules, *grader.key.settings.allowed_imports):
        try:
            importlib.import_module(module)
        except ImportError as error:
            print(f"This image cannot import {module} ({error}).")
            return 1
    result = grade(grader, grader.key.solution)
    _print_gaps(result.gaps)
    failed = [c for question in result.questions.values() for c in question.checks if not c.passed]
    if result.status != "graded" or failed:
        print("The reference does not earn full marks in this image:")
        reasons = [doubt.text for doubt in result.all_doubts()] + [
            check.detail for check in failed[:3]
        ]
        print(*reasons, sep="\n")
        return 1
    print(f"The reference earns all {rounded(grader.scheme.earned(result.questions)):g} points.")
    return 0


def _print_gaps(gaps: list[str]) -> None:
    for gap in gaps:
        print(f"Not enforced: {GAPS[gap]}.")


if __name__ == "__main__":
    status = main(Path(sys.argv[1]), "--self-test" in sys.argv)
    sys.stdout.flush()
    os._exit(status)  # without searching every library's objects for garbage
