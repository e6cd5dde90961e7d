"""What run_autograder runs: grade the one submission in a Gradescope container."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import time
from pathlib import Path

DEADLINE_SHARE = 0.85
"""Of Gradescope's time limit. Past its own limit, Gradescope throws away the results."""

_PRIVATE = ("source", "submission", "results", "submission_metadata.json")


def main(root: Path, self_test: bool = False) -> int:
    """Grade the submission in `root`, which is laid out as /autograder. Return the exit status.

    Most of the time goes to imports, so the sandbox starts as early as it can, beside them.
    """
    began = time.monotonic()
    private = [root / name for name in _PRIVATE]
    for path in private:
        # Gradescope makes these anew for each run, so permissions from set-up are gone.
        with contextlib.suppress(OSError):
            path.chmod(0o700 if path.is_dir() else 0o600)

    from autograder.course.key import KEY_FILE, Key
    from autograder.errors import GraderFault
    from autograder.grading.key_sandbox import sandbox_for

    key = Key.from_bytes((root / "source" / KEY_FILE).read_bytes())
    with sandbox_for(key, tuple(map(os.path.realpath, private)), other_user=True) as sandbox:
        sandbox.deadline = began + DEADLINE_SHARE * 60 * key.settings.gradescope_minutes
        with contextlib.suppress(GraderFault):  # grading meets it again, and reports it
            sandbox.start()

        from autograder.gradescope.self_test import grade_reference
        from autograder.gradescope.submission import write_results
        from autograder.grading.grader import KeyGrader

        grader = KeyGrader(key, sandbox=sandbox)
        if self_test:
            return grade_reference(grader)
        write_results(root, grader)
    return 0


if __name__ == "__main__":
    gc.set_threshold(500_000)  # most runs end before a collection could pay
    status = main(Path(sys.argv[1]), "--self-test" in sys.argv)
    sys.stdout.flush()
    os._exit(status)  # without searching every library's objects for garbage
