"""The two zips of an assignment: the students' handout, and the autograder for Gradescope."""

from __future__ import annotations

import json
from pathlib import Path

from autograder.authoring.gradescope_zip import SCRIPTS, gradescope_files
from autograder.authoring.handout import handout_files
from autograder.authoring.support import checker_files, manifest_file
from autograder.authoring.templating import fill
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.key import Key
from autograder.course.master import read_master
from autograder.course.requirements import refuse_unlisted_libraries
from autograder.files import write, zipped
from autograder.grading.scheme import scheme_of
from autograder.records.questions import as_plain
from autograder.student.records import SUPPORT, dumps


def bundle(course: Course, name: str, out: Path) -> tuple[Key, list[Path]]:
    """Write both zips into `out`, and return the key and their paths."""
    key = load_key(course, name)
    refuse_unlisted_libraries(key)
    members = {**gradescope_files(course, key), **_otter_files(key)}
    handout, autograder = out / f"{name}-handout.zip", out / f"{name}-gradescope.zip"
    write(handout, zipped(handout_files(read_master(course.folder(name)), key)))
    write(autograder, zipped(members, executable=SCRIPTS))
    return key, [handout, autograder]


def _otter_files(key: Key) -> dict[str, bytes]:
    """Return what stock `otter run` reads: the same checks, run beside the student's code."""
    scheme = scheme_of(key)
    config = {"lang": "python", "show_hidden": key.settings.hidden_visibility != "hidden"}
    files = {"otter_config.json": json.dumps(config).encode()}
    files |= checker_files(scored=True) | manifest_file(key, scored=True)
    # Otter copies these over the submission, so the modules that students fill in stay out.
    answered = {name.rpartition(".")[0] for name in key.graded_names}
    for path, data in {**key.files, **key.grader_files}.items():
        if not any(module.partition(".")[0] == _top_name(path) for module in answered):
            files[f"files/{path}"] = data
    for question in key.questions:
        points = [float(share) for share in scheme.questions[question.id].checks]
        checks = [(c.title, share, c.hidden) for c, share in zip(question.checks, points)]
        references = {n: key.references[n] for n in question.own_names if n in key.references}
        record = {"question": as_plain(question), "references": references, "points": points}
        test = fill("scored_test", id=question.id, checks=checks)
        files[f"tests/{question.id}.py"] = test.encode()
        files[f"{SUPPORT}/{question.id}.txt"] = dumps(record)
    return files


def _top_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")
