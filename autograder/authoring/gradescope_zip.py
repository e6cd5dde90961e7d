"""The files that Gradescope needs: its two scripts, the key, the grader and their libraries."""

from __future__ import annotations

import json
import re
from importlib import metadata

from autograder.authoring.builtin import PACKAGE, builtin
from autograder.authoring.templating import fill
from autograder.course.config import Course
from autograder.course.dates import zone_of
from autograder.course.key import KEY_FILE, Key
from autograder.course.requirements import distributions, listed_requirements
from autograder.errors import AutograderError
from autograder.files import tree
from autograder.gradebook.sheets import read_extensions
from autograder.gradescope.extensions import EXTENSIONS_FILE, dump_extensions
from autograder.grading.result import grader_error

MAX_MINUTES = 40
"""The longest time limit that Gradescope offers."""
SCRIPTS = ("setup.sh", "run_autograder")
GRADER_LIBRARIES = (
    "annotated-types",
    "ipython",
    "landlock",
    "otter-grader",
    "parso",
    "pillow",
    "psutil",
    "pydantic",
    "pyseccomp",
    "python-dateutil",
    "tzdata",
)
_LEFT_OUT = ("authoring/", "batch/", "builtin/", "cli/", "importing/", "web/")
_KILL_SHARE = 0.95


def gradescope_files(course: Course, key: Key) -> dict[str, bytes]:
    """Return the members of the zip by name, apart from those for stock otter."""
    minutes = key.settings.gradescope_minutes
    if minutes > MAX_MINUTES:
        raise AutograderError(
            f"grading_config.yaml: gradescope_minutes is {minutes:g} for '{key.name}', but "
            f"Gradescope stops a run after {MAX_MINUTES} minutes at most and scores it 0. Set it "
            f"to the time limit that you choose on Gradescope, up to {MAX_MINUTES}."
        )
    failed = {
        "score": 0,
        "output": grader_error("").notes[0],
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": "grader_error"},
    }
    seconds = int(60 * _KILL_SHARE * minutes) or 1
    constraints = (builtin() / "constraints.txt").read_text()
    listed = listed_requirements(course.folder(key.name))
    libraries = [*distributions(key), *listed, *GRADER_LIBRARIES]
    requirements = dict.fromkeys(_pinned(library, constraints) for library in libraries)
    texts = {
        "setup.sh": fill("setup.sh", key_file=KEY_FILE),
        "run_autograder": fill(
            "run_autograder", key_file=KEY_FILE, fallback=json.dumps(failed), seconds=seconds
        ),
        "constraints.txt": constraints,
        "requirements.txt": "".join(f"{line}\n" for line in requirements),
    }
    extensions = read_extensions(course.root / "extensions.csv", zone_of(key.settings))
    grader = {name: data for name, data in tree(PACKAGE).items() if not name.startswith(_LEFT_OUT)}
    return {
        KEY_FILE: key.to_bytes(),
        EXTENSIONS_FILE: dump_extensions(extensions),
        **{f"grader/autograder/{name}": data for name, data in grader.items()},
        **{name: text.encode() for name, text in texts.items()},
    }


def _pinned(library: str, constraints: str) -> str:
    """Return a requirement. What the grader does not pin gets the version installed here."""
    if re.search(rf"^{re.escape(library)}==", constraints, re.M | re.I):
        return library
    try:
        version = metadata.version(library)
    except metadata.PackageNotFoundError:
        return library
    return f"{library}=={version.partition('+')[0]}"  # a local build, such as +cpu, is not public
