"""Write assignments/NAME from solutions/NAME, or say how it is out of date."""

from __future__ import annotations

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Callable

from autograder.authoring.handout import handout_files
from autograder.authoring.leaks import refuse_leaks
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.lock import save_lock
from autograder.course.master import read_master
from autograder.diagnosis import alike
from autograder.files import tree, write
from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation, Question, parse_question
from autograder.student.records import CHECKER, MANIFEST, SUPPORT, loads


def build(
    course: Course,
    name: str,
    check: bool = False,
    tell: Callable[[str], None] = lambda notice: None,
) -> list[str]:
    """Write the lock and the handout, unless `check` is set; return the handout's stale files."""
    key = load_key(course, name)
    wanted = handout_files(read_master(course.folder(name)), key)
    refuse_leaks(course, key, wanted)
    if not check and (notice := save_lock(course.folder(name), key)):
        tell(notice)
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
    try:
        if path == CHECKER:  # zlib's bytes vary by machine
            return _listing(old) == _listing(new)
        if path == MANIFEST:  # its time limits were measured on the author's machine
            return json.loads(old) | {"limits": None} == json.loads(new) | {"limits": None}
        if path.startswith(f"{SUPPORT}/") and path.endswith(".txt"):
            return _same(*(parse_question(loads(data)["question"]) for data in (old, new)))
    except (ValueError, LookupError, TypeError, zlib.error, zipfile.BadZipFile):
        pass
    return False


def _listing(archive: bytes) -> dict[str, int]:
    return {info.filename: info.CRC for info in zipfile.ZipFile(io.BytesIO(archive)).infolist()}


def _same(old: Question, new: Question) -> bool:
    """Return whether two recordings agree within tolerance: last digits vary by machine."""
    if _outline(old) != _outline(new):
        return False
    both = list(zip([*old.checks, *old.spares], [*new.checks, *new.spares]))
    # Last digits can send a solver down another path, and the mistakes made from it too.
    on_another_path = any(_are_other_right_answers(before, check) for before, check in both)
    for number, (before, check) in enumerate(both):
        pairs = [(before.inputs, check.inputs), (before.facts or [], check.facts or [])]
        if (not check.judge or check.facts is None) and not _are_other_right_answers(before, check):
            pairs.append((before.expected, check.expected))
        for was, now in zip(old.mistakes, new.mistakes):
            first, second = ([*m.observed, *m.on_spares][number] for m in (was, now))
            if first and second and not (check.judge and on_another_path):
                pairs.append((first.values, second.values))
        if not all(alike(check, Observation(a), Observation(b)) for a, b in pairs):
            return False
    return True


def _are_other_right_answers(old: Check, new: Check) -> bool:
    """Return whether the reference's values differ, though each recording's judge accepts both."""
    before, now = Observation(old.expected), Observation(new.expected)
    if not new.judge or alike(new, before, now):
        return False
    return judge(new, before).passed and judge(old, now).passed


def _outline(question: Question) -> object:
    recorded = [*question.checks, *question.spares]
    checks = [dataclasses.replace(c, inputs=[], expected=[], facts=None) for c in recorded]
    mistakes = [
        (m.name, m.hint, [bool(seen) for seen in (*m.observed, *m.on_spares)])
        for m in question.mistakes
    ]
    return dataclasses.replace(question, checks=[], spares=[], mistakes=[]), checks, mistakes
