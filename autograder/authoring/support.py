"""The `tests/support` folder of a handout: the checker, and what it knows of the assignment."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.code.handout import Handout
from autograder.course.key import Key
from autograder.files import tree, zipped
from autograder.student.records import CHECKER, MANIFEST, Manifest, QuestionEntry, checksum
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


def manifest_file(
    key: Key,
    cell_ids: Sequence[str] = (),
    script: str = "",
    scored: bool = False,
    versions: Mapping[str, str] | None = None,
) -> dict[str, bytes]:
    """Return the manifest of a handout whose notebook has these cells and whose script is this."""
    settings, handout = key.settings, Handout(key.cells, key.files, key.functions)
    questions = {
        question.id: QuestionEntry(
            names=[name for name in question.own_names if name in key.references],
            variable=question.variable,
            seconds=settings.call_seconds(question.id),
            public=any(not check.hidden for check in question.checks),
            hidden=any(check.hidden for check in question.checks),
            helpers=key.helpers[question.id],
            forbid=question.forbid,
            landmarks=[] if question.name in key.functions else handout.landmarks[question.id],
        )
        for question in key.questions
    }
    code = [cell.source for cell in key.cells if cell.kind == "code" and not cell.written]
    code += [data.decode(errors="replace") for n, data in key.files.items() if n.endswith(".py")]
    limits = settings.limits
    manifest = Manifest(
        name=key.name,
        questions={id: questions[id] for id in key.order if id in questions},
        written={cell.written: cell.source for cell in key.cells if cell.written},
        cell_ids=list(cell_ids) if key.written else [],
        allowed_imports=None if settings.imported_from else list(settings.allowed_imports),
        statement_seconds=limits.load_seconds if settings.load == "needed" else limits.cell_seconds,
        files={name: checksum(key.files[name]) for name in sorted(key.files)},
        script_checksum=checksum(script.encode()),
        code=code if scored or any(question.forbid for question in key.questions) else [],
        scored=scored,
        versions=dict(versions or {}),
    )
    return {MANIFEST: json.dumps(dataclasses.asdict(manifest)).encode() + b"\n"}
