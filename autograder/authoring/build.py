"""Write assignments/NAME from solutions/NAME, or say how it is out of date."""

from __future__ import annotations

import dataclasses
import zlib

from autograder.authoring.handout import SUPPORT, handout_files
from autograder.checker.diagnosis import alike
from autograder.checker.questions import (
    Observation,
    Question,
    parse_question,
)
from autograder.checker.student import loads
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.master import read_master
from autograder.files import tree, write


def build(course: Course, name: str, check: bool = False) -> list[str]:
    """The files that were out of date. With `check`, they stay so."""
    wanted = handout_files(read_master(course.folder(name)), load_key(course, name))
    folder = course.root / "assignments" / name
    present = tree(folder)
    changed = [path for path in wanted if not _current(path, present.get(path), wanted[path])]
    # Only what a build could have written: anything else in the folder is someone's own.
    stale = [p for p in present if p not in wanted and p.startswith(("tests/", "data/"))]
    if not check:
        for path in changed:
            write(folder / path, wanted[path])
        for path in stale:
            (folder / path).unlink()
    return sorted(changed + stale)


def _current(path: str, old: bytes | None, new: bytes) -> bool:
    if old is None or old.replace(b"\r\n", b"\n") == new.replace(b"\r\n", b"\n"):
        return old is not None
    if not (path.startswith(f"{SUPPORT}/") and path.endswith(".txt")):
        return False
    try:
        return _same(*(parse_question(loads(data)["question"]) for data in (old, new)))
    except (ValueError, LookupError, TypeError, zlib.error):
        return False


def _same(old: Question, new: Question) -> bool:
    """Within tolerance, since the last digits, and numpy's error messages, vary by machine."""
    if _outline(old) != _outline(new):
        return False
    for number, (before, check) in enumerate(zip(old.checks, new.checks)):
        pairs = [(before.inputs, check.inputs), (before.facts or [], check.facts or [])]
        if not check.judge or check.facts is None:
            pairs.append((before.expected, check.expected))
        for was, now in zip(old.mistakes, new.mistakes):
            first, second = was.observed[number], now.observed[number]
            if first and second:
                pairs.append((first.values, second.values))
        if not all(alike(check, Observation(a), Observation(b)) for a, b in pairs):
            return False
    return True


def _outline(question: Question) -> object:
    checks = [dataclasses.replace(c, inputs=[], expected=[], facts=None) for c in question.checks]
    mistakes = [(m.name, m.hint, [bool(o) for o in m.observed]) for m in question.mistakes]
    return question.name, question.variable, checks, mistakes
