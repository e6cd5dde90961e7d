"""The two zips of an assignment: the students' handout, and the autograder for Gradescope."""

from __future__ import annotations

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.gradescope_libraries import check_installable
from autograder.authoring.gradescope_zip import SCRIPTS, gradescope_files
from autograder.authoring.handout import handout_files
from autograder.authoring.leaks import refuse_leaks
from autograder.authoring.support import checker_files, record_files
from autograder.authoring.templating import fill
from autograder.code.handout import Handout
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.key import Key
from autograder.course.lock import lock_notice, lock_of, save_lock
from autograder.course.master import read_master
from autograder.course.requirements import refuse_unlisted_libraries
from autograder.files import write, zipped
from autograder.grading.scheme import scheme_of

PUBLIC_SEED = "da2d6081f80e90a4cf9af480262c3efd"
"""The seed of the grader's own repository, which anyone can read."""
_UNCHECKED = (
    "No package index was asked whether the locked versions can be installed. If they cannot, "
    "the build on Gradescope fails and says why."
)


@dataclass(frozen=True)
class Bundle:
    """The zips that were written, and what their author should know."""

    key: Key
    handout: Path
    gradescope: Path
    notices: list[str]


def bundle(
    course: Course, name: str, out: Path, offline: bool = False, public_seed: bool = False
) -> Bundle:
    """Write both zips into `out`. `offline` leaves out the check that they can be installed."""
    folder = course.folder(name)
    if course.seed == PUBLIC_SEED and not public_seed:
        course.refuse(
            ("seed",),
            "this seed is published with the grader, so students could work out the hidden "
            f"inputs. Change the line to `seed: {secrets.token_hex(16)}`, or start a course of "
            "your own with `autograder init DIR`. For a mere trial, add --public-seed.",
        )
    key = load_key(course, name)
    refuse_unlisted_libraries(key)
    lock = lock_of(folder, key)
    handout = handout_files(read_master(folder), key)
    refuse_leaks(course, key, handout)
    members = {**gradescope_files(course, key, lock), **_otter_files(key)}
    is_checked = not offline and check_installable(name, lock)
    notices = [save_lock(folder, key), lock_notice(folder), "" if is_checked else _UNCHECKED]
    paths = out / f"{name}-handout.zip", out / f"{name}-gradescope.zip"
    write(paths[0], zipped(handout))
    write(paths[1], zipped(members, executable=SCRIPTS))
    paths[1].chmod(0o600)
    return Bundle(key, *paths, list(filter(None, notices)))


def _otter_files(key: Key) -> dict[str, bytes]:
    """Return what stock `otter run` reads: the same checks, run beside the student's code."""
    scheme = scheme_of(key)
    config = {"lang": "python", "show_hidden": key.settings.hidden_visibility != "hidden"}
    files = {"otter_config.json": json.dumps(config).encode()}
    files |= checker_files(scored=True) | record_files(key, scored=True)
    # Otter copies these over the submission, so the modules that students fill in stay out.
    handout = Handout((), key.files, ())
    answered = {handout.split(name).module for name in key.graded_names}
    for path, data in {**key.files, **key.grader_files}.items():
        if not any(module.partition(".")[0] == _top_name(path) for module in answered):
            files[f"files/{path}"] = data
    for question in key.questions:
        points = [float(share) for share in scheme.questions[question.id].checks]
        checks = [(c.title, share, c.hidden) for c, share in zip(question.checks, points)]
        test = fill("scored_test", id=question.id, checks=checks)
        files[f"tests/{question.id}.py"] = test.encode()
    return files


def _top_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")
