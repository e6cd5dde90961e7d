"""The key for an assignment, recorded again only when something it rests on has changed."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.util
import json
from collections.abc import Collection
from pathlib import Path

from autograder.course.config import Course
from autograder.course.files_read import content_digest, watch_reads
from autograder.course.key import Key
from autograder.course.lock import LOCK_FILE
from autograder.course.reference import metrics_of
from autograder.course.requirements import listed_requirements, unrestricted_versions
from autograder.errors import AutograderError, GraderFault, suggest
from autograder.files import digest, tree, write
from autograder.settings import Settings
from autograder.version import build_id


def load_key(course: Course, name: str) -> Key:
    """Return an assignment's key, from the course's cache if nothing that it rests on changed."""
    folder, settings = course.folder(name), course.settings(name)
    _check_libraries(course, name, settings)
    listed_requirements(folder)  # raises for one that is not installed
    files = {n: data for n, data in tree(folder).items() if not n.startswith("right/")}
    files.pop(LOCK_FILE, None)  # the key rests on what is installed, not on what should be
    stamp = digest(_recorded_under(course, settings), list(files), *files.values())
    path = course.root / ".autograder" / f"{name}.{stamp}.key"
    key = _cached(path) or _record_and_cache(course, name, path, files)
    _check_questions(course, key, settings)
    _check_leaderboard(course, key)
    return dataclasses.replace(key, settings=settings)


def _recorded_under(course: Course, settings: Settings) -> tuple[object, ...]:
    """Return everything besides files that recording depends on."""
    own = {q: (s.rtol, s.atol) for q, s in settings.questions.items() if {s.rtol, s.atol} != {None}}
    tolerances = settings.rtol, settings.atol, own
    seeds = course.seed, settings.cell_seed, settings.cell_seed_variable
    versions = unrestricted_versions(settings.allowed_imports)
    return build_id(), versions, tolerances, seeds, settings.files, settings.grader_files


def _cached(path: Path) -> Key | None:
    try:
        other_files = json.loads(path.with_suffix(".json").read_bytes())
        if any(content_digest(file) != known for file, known in other_files.items()):
            return None
        return Key.from_bytes(path.read_bytes())
    except (OSError, ValueError, GraderFault):
        return None


def _record_and_cache(course: Course, name: str, path: Path, stamped: Collection[str]) -> Key:
    from autograder.course.assignment import read_assignment
    from autograder.course.record import record

    folder = course.folder(name)
    with watch_reads() as paths:
        key = record(read_assignment(folder), course.settings(name), course.seed)
    covered = {str(folder), *(str(folder / file) for file in stamped)}
    other_files = {file: content_digest(file) for file in paths if file not in covered}
    with contextlib.suppress(AutograderError, OSError):  # a read-only course still grades
        path.parent.mkdir(0o700, exist_ok=True)
        path.parent.chmod(0o700)  # an earlier release left it open to every user
        for stale in path.parent.glob(f"{name}.*.*"):
            stale.unlink()
        write(path.with_name(".gitignore"), "*\n")
        write(path, key.to_bytes())
        path.chmod(0o600)
        write(path.with_suffix(".json"), json.dumps(other_files))
    return key


def _check_questions(course: Course, key: Key, settings: Settings) -> None:
    place = ("assignments", key.name)
    for question in settings.questions.keys() - set(key.order):
        course.refuse(
            (*place, "questions", question),
            f"{key.name} has no question '{question}'. {suggest(question, key.order)}",
        )


def _check_leaderboard(course: Course, key: Key) -> None:
    place = ("assignments", key.name, "leaderboard")
    if place not in course.lines:  # one under `defaults` need not suit every assignment
        return
    metrics = sorted({name for question in key.questions for name in metrics_of(question)})
    for metric in course.settings(key.name).leaderboard.keys() - set(metrics):
        known = f" The judges give {', '.join(metrics)}." if metrics else ""
        course.refuse(
            place,
            f"no judge of {key.name} gives the metric '{metric}', so nobody would be ranked. "
            f"Return it as in credit(1, {metric}=0.9), or correct the name.{known}",
        )


def _check_libraries(course: Course, name: str, settings: Settings) -> None:
    place = ("assignments", name)
    for library in settings.allowed_imports:
        if not library.isidentifier() or not importlib.util.find_spec(library):
            own = (*place, "allowed_imports")
            course.refuse(
                own if own in course.lines else ("defaults", "allowed_imports"),
                f"'{library}' is not installed here, so answers that use it would fail. Install "
                "it, or give the name that it is imported by (sklearn, not scikit-learn).",
            )
