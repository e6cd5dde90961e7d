"""The files that Gradescope needs: its two scripts, the key, the grader and their libraries."""

from __future__ import annotations

import json
import shlex

from autograder.authoring.builtin import PACKAGE
from autograder.authoring.gradescope_libraries import INSTALLERS, library_files
from autograder.authoring.templating import fill
from autograder.course.config import Course
from autograder.course.dates import zone_of
from autograder.course.key import KEY_FILE, Key
from autograder.course.lock import Lock
from autograder.errors import AutograderError
from autograder.files import tree
from autograder.gradebook.sheets.extensions import course_extensions
from autograder.gradescope.attempts import fault_results
from autograder.gradescope.extensions import EXTENSIONS_FILE, dump_extensions

MAX_MINUTES = 40
"""The longest time limit that Gradescope offers."""
SCRIPTS = ("setup.sh", "run_autograder")
_LEFT_OUT = ("authoring/", "batch/", "builtin/", "cli/", "importing/", "web/")
_KILL_SHARE = 0.95


def gradescope_files(course: Course, key: Key, lock: Lock) -> dict[str, bytes]:
    """Return the members of the zip by name, apart from those for stock otter."""
    minutes = key.settings.gradescope_minutes
    if minutes > MAX_MINUTES:
        raise AutograderError(
            f"grading_config.yaml: gradescope_minutes is {minutes:g} for '{key.name}', but "
            f"Gradescope stops a run after {MAX_MINUTES} minutes at most and scores it 0. Set it "
            f"to the time limit that you choose on Gradescope, up to {MAX_MINUTES}."
        )
    failed = {
        **fault_results([], "visible"),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": "grader_error"},
    }
    seconds = int(60 * _KILL_SHARE * minutes) or 1
    texts = {
        "setup.sh": fill(
            "setup.sh", key_file=KEY_FILE, python=lock.python, installers=shlex.join(INSTALLERS)
        ),
        "run_autograder": fill(
            "run_autograder", key_file=KEY_FILE, fallback=json.dumps(failed), seconds=seconds
        ),
        **library_files(lock),
    }
    extensions = course_extensions(course.root, zone_of(key.settings))
    grader = {name: data for name, data in tree(PACKAGE).items() if not name.startswith(_LEFT_OUT)}
    return {
        KEY_FILE: key.to_bytes(),
        EXTENSIONS_FILE: dump_extensions(extensions),
        **{f"grader/autograder/{name}": data for name, data in grader.items()},
        **{name: text.encode() for name, text in texts.items()},
    }
