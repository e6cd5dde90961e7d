"""The key for an assignment, recorded again only when something it rests on has changed."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.util
import zlib

import numpy as np

from autograder.course.config import Course
from autograder.course.key import Key
from autograder.errors import AutograderError, GraderFault, suggest
from autograder.files import digest, tree, write
from autograder.settings import Settings
from autograder.version import build_id


def load_key(course: Course, name: str) -> Key:
    folder, settings = course.folder(name), course.settings(name)
    files = {n: data for n, data in tree(folder).items() if not n.startswith("right/")}
    own = {q: (s.rtol, s.atol) for q, s in settings.questions.items() if {s.rtol, s.atol} != {None}}
    facts = build_id(), np.__version__, course.seed, settings.rtol, settings.atol, own
    stamp = digest(facts, list(files), *files.values())
    path = course.root / ".autograder" / f"{name}.{stamp}.key"
    try:
        key = Key.from_bytes(path.read_bytes())
    except (OSError, ValueError, zlib.error, GraderFault):
        from autograder.course.assignment import read_assignment
        from autograder.course.record import record

        key = record(read_assignment(folder), settings, course.seed)
        with contextlib.suppress(AutograderError, OSError):  # a read-only course still grades
            for stale in path.parent.glob(f"{name}.*.key"):
                stale.unlink()
            write(path.with_name(".gitignore"), "*\n")
            write(path, key.to_bytes())
    _check_settings(course, key, settings)
    return dataclasses.replace(key, settings=settings)


def _check_settings(course: Course, key: Key, settings: Settings) -> None:
    place = ("assignments", key.name)
    for question in settings.questions.keys() - set(key.order):
        course.refuse(
            (*place, "questions", question),
            f"{key.name} has no question '{question}'. {suggest(question, key.order)}",
        )
    for library in settings.allowed_imports:
        if not library.isidentifier() or not importlib.util.find_spec(library):
            own = (*place, "allowed_imports")
            course.refuse(
                own if own in course.lines else ("defaults", "allowed_imports"),
                f"'{library}' is not installed here, so answers that use it would fail. Install "
                "it, or give the name that it is imported by (sklearn, not scikit-learn).",
            )
