"""The two zips of an assignment: the students' handout, and the autograder for Gradescope."""

from __future__ import annotations

import json
import re
from importlib import metadata
from pathlib import Path

from autograder.authoring.builtin import PACKAGE, builtin
from autograder.authoring.handout import SUPPORT, checker_files, distributions, handout_files
from autograder.authoring.templating import fill
from autograder.checker.questions import as_plain
from autograder.checker.student import dumps
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.dates import zone_of
from autograder.course.key import KEY_FILE, Key
from autograder.course.master import read_master
from autograder.files import tree, write, zipped
from autograder.gradebook.sheets import read_extensions
from autograder.gradescope.run import write_extensions
from autograder.judging.result import grader_error
from autograder.judging.scheme import scheme_of

_RUNTIME = (
    "annotated-types",
    "ipython",
    "landlock",
    "parso",
    "psutil",
    "pydantic",
    "pyseccomp",
    "python-dateutil",
    "tzdata",
)
_KILL_SHARE = 0.95


def bundle(course: Course, name: str, out: Path) -> tuple[Key, list[Path]]:
    key = load_key(course, name)
    extensions = read_extensions(course.root / "extensions.csv", zone_of(key.settings))
    members = {
        **_gradescope_files(key),
        **_otter_files(key),
        "extensions.json": write_extensions(extensions),
    }
    handout, autograder = out / f"{name}-handout.zip", out / f"{name}-gradescope.zip"
    write(handout, zipped(handout_files(read_master(course.folder(name)), key)))
    write(autograder, zipped(members, executable=("setup.sh", "run_autograder")))
    return key, [handout, autograder]


def _gradescope_files(key: Key) -> dict[str, bytes]:
    failed = {
        "score": 0,
        "output": grader_error("").notes[0],
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": "grader_error"},
    }
    seconds = int(60 * _KILL_SHARE * key.settings.gradescope_minutes) or 1
    constraints = (builtin() / "constraints.txt").read_text()
    requirements = [
        _pinned(library, constraints) for library in dict.fromkeys([*distributions(key), *_RUNTIME])
    ]
    texts = {
        "setup.sh": fill("setup.sh", key_file=KEY_FILE),
        "run_autograder": fill(
            "run_autograder", key_file=KEY_FILE, fallback=json.dumps(failed), seconds=seconds
        ),
        "constraints.txt": constraints,
        "requirements.txt": "".join(f"{line}\n" for line in requirements),
    }
    code = {
        f"grader/autograder/{name}": data
        for name, data in tree(PACKAGE).items()
        if not name.startswith(("builtin/", "authoring/", "batch/", "cli/"))
    }
    return {
        KEY_FILE: key.to_bytes(),
        **code,
        **{name: text.encode() for name, text in texts.items()},
    }


def _pinned(library: str, constraints: str) -> str:
    """A library that the grader does not pin gets the version that is installed here."""
    if re.search(rf"^{re.escape(library)}==", constraints, re.M | re.I):
        return library
    name = metadata.packages_distributions().get(library, [library])[0]
    try:
        return f"{name}=={metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return name


def _otter_files(key: Key) -> dict[str, bytes]:
    """What stock `otter run` reads: the same checks, run beside the student's code."""
    scheme = scheme_of(key)
    config = {"lang": "python", "show_hidden": key.settings.hidden_visibility != "hidden"}
    files = {"otter_config.json": json.dumps(config).encode(), **checker_files()}
    files |= {f"files/{name}": data for name, data in key.files.items()}
    for number, question in enumerate(key.questions):
        points = map(float, scheme.questions[question.id].checks)
        checks = [
            (check.title, worth, check.hidden) for check, worth in zip(question.checks, points)
        ]
        record = {
            "question": as_plain(question),
            "earlier": [earlier.id for earlier in key.questions[:number]],
            "reference": key.references[question.name],
        }
        files[f"tests/{question.id}.py"] = fill(
            "scored_test", id=question.id, checks=checks
        ).encode()
        files[f"{SUPPORT}/{question.id}.txt"] = dumps(record)
    return files
