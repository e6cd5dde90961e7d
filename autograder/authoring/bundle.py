"""The two zips of an assignment: the students' handout, and the autograder for Gradescope."""

from __future__ import annotations

import json
from pathlib import Path

from autograder.authoring.gradescope_zip import SCRIPTS, gradescope_files
from autograder.authoring.handout import SUPPORT, checker_files, handout_files
from autograder.authoring.templating import fill
from autograder.checker.questions import as_plain
from autograder.checker.student import dumps
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.key import Key
from autograder.course.master import read_master
from autograder.files import write, zipped
from autograder.judging.scheme import scheme_of


def bundle(course: Course, name: str, out: Path) -> tuple[Key, list[Path]]:
    key = load_key(course, name)
    members = {**gradescope_files(course, key), **_otter_files(key)}
    handout, autograder = out / f"{name}-handout.zip", out / f"{name}-gradescope.zip"
    write(handout, zipped(handout_files(read_master(course.folder(name)), key)))
    write(autograder, zipped(members, executable=SCRIPTS))
    return key, [handout, autograder]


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
