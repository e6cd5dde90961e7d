"""Whether an answer may have lost points only because the student has other versions."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..records.doubts import Cause, Doubt
from ..values.display import printable
from .library_changes import chained_assignment, is_about_a_version
from .notebook import Document
from .versions import (
    PYTHON,
    RECORD_FILE,
    RECORD_TYPE,
    VersionRecord,
    describe,
    differing,
)

_MAX_RECORD_BYTES = 100_000
_DEPENDS_ON_PYTHON = re.compile(r"SyntaxError|ImportError|AttributeError|keyword argument")


def recorded_versions(files: Mapping[str, bytes], document: Document) -> VersionRecord:
    """Return what the hand-in, or else the notebook's set-up cell, recorded; it may be empty."""
    records = map(VersionRecord.parse, _records(files, document))
    return next(filter(None, records), VersionRecord({}))


def _records(files: Mapping[str, bytes], document: Document) -> Iterator[Any]:
    for name, data in files.items():
        if name.rpartition("/")[2] == RECORD_FILE and len(data) < _MAX_RECORD_BYTES:
            with contextlib.suppress(ValueError, RecursionError):
                yield json.loads(data)
    for cell in document.cells:
        with contextlib.suppress(TypeError, AttributeError):
            outputs = (output.get("data", {}) for output in cell.extras.get("outputs", ()))
            yield from (data[RECORD_TYPE] for data in outputs if RECORD_TYPE in data)


def version_doubt(
    question: str,
    errors: Sequence[str],
    failed_in_public: bool,
    source: str,
    theirs: VersionRecord,
    ours: Mapping[str, str],
) -> Doubt | None:
    """Return a doubt about a question that lost points, if versions may be why.

    `errors` are the texts of the exceptions that its checks, and the statements that it needs,
    ended with. `source` is the code that it needs.
    """
    names = differing(ours, theirs.versions)
    known = [error for error in errors if is_about_a_version(error)]
    if names == [PYTHON]:
        errors = [error for error in errors if _DEPENDS_ON_PYTHON.search(error)]
    if known:
        reason, found = "The answer fails on something that another version allows.", known[0]
    elif names and errors:
        reason, found = "The answer crashes here, and the student has other versions.", errors[0]
    elif names and failed_in_public and question in theirs.passed:
        reason = "The answer passed its public checks under the student's versions, and not here."
        found = ""
    elif _only_we_copy_on_write(theirs.versions, ours) and (found := chained_assignment(source)):
        reason = "The answer uses chained assignment, which changed a table only before pandas 3."
    else:
        return None
    found = printable(found.partition("\n")[0], 300)
    evidence = {
        "What failed": found,
        "The student's versions": printable(describe(theirs.versions, names)),
        "The grader's versions": describe(ours, names or None),
    }
    shown = {label: text for label, text in evidence.items() if text}
    return Doubt(Cause.VERSION, reason, question, shown, group=found)


def _only_we_copy_on_write(theirs: Mapping[str, str], ours: Mapping[str, str]) -> bool:
    """Return whether the grader has pandas 3 or later, and the student may have an older one."""
    older = ("1.", "2.")
    return not (ours.get("pandas") or "1.").startswith(older) and (
        theirs.get("pandas") or "2."
    ).startswith(older)
