"""The `tests/support` folder of a handout: the checker, and what it knows of the assignment."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from autograder.code.notebook import source_text
from autograder.course.key import Key
from autograder.files import tree, zipped
from autograder.grading.scoring_key import scoring_key, time_limits
from autograder.judging.forms import form_check
from autograder.records.questions import Question
from autograder.scoring.key import ScoringKey
from autograder.student.records import CHECKER, MANIFEST, SUPPORT, Manifest, checksum, dumps
from autograder.version import SHIPPED

_FOR_STOCK_OTTER = ("student/scored.py",)


def checker_files(scored: bool = False) -> dict[str, bytes]:
    """Return the checker as one zip, which Python imports from. `scored` is for stock otter."""
    code = {"checker/__init__.py": b""}
    for folder in SHIPPED:
        for name, data in tree(Path(__file__).parents[1] / folder).items():
            if scored or f"{folder}/{name}" not in _FOR_STOCK_OTTER:
                code[f"checker/{folder}/{name}"] = data.replace(b"\r\n", b"\n")
    return {CHECKER: zipped(code)}


def students_key(key: Key) -> ScoringKey:
    """Return the key as students get it."""
    public = scoring_key(key).public()
    questions = list(map(_students_question, key.questions))
    points = {q.id: (public.points[q.id] or [0.0])[: len(q.checks)] for q in questions}
    return replace(public, questions=questions, points=points)


def _students_question(question: Question) -> Question:
    public = question.public()
    if any(check.test and check.test.get("withheld") for check in public.checks):
        return replace(public, checks=[], spares=[], mistakes=[])
    if question.variable and question.name and not public.checks:
        return replace(public, checks=[form_check(question)])
    return public


def record_files(
    key: Key,
    cell_ids: Sequence[str] = (),
    script: str = "",
    scored: bool = False,
    versions: Mapping[str, str] | None = None,
) -> dict[str, bytes]:
    """Return the manifest and a record of each question, for a handout with these cells and script.

    `scored` is for stock otter, which gets the hidden checks and the references too.
    """
    shipped = scoring_key(key) if scored else students_key(key)
    plain = shipped.as_plain()
    files = {f"{SUPPORT}/{q['id']}.txt": dumps({"question": q}) for q in plain["questions"]}
    plain["questions"] = [question.id for question in shipped.questions]
    plain["files"] = {path: source_text(data) for path, data in sorted(shipped.files.items())}
    manifest = Manifest(
        name=key.name,
        limits=plain.pop("limits"),
        limits_checksum=checksum(repr(time_limits(replace(key, seconds={}))).encode()),
        key=plain,
        hidden=[q.id for q in key.questions if any(check.hidden for check in q.checks)],
        written={cell.written: cell.source for cell in key.cells if cell.written},
        cell_ids=list(cell_ids) if key.written else [],
        files={name: checksum(key.files[name]) for name in sorted(key.files)},
        script_checksum=checksum(script.encode()),
        scored=scored,
        versions=dict(versions or {}),
    )
    return files | {MANIFEST: json.dumps(asdict(manifest)).encode() + b"\n"}
