"""Find, by their content, the files of a submission that could hold its answers."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.code.notebook import (
    DamagedNotebook,
    Document,
    notebook_of,
    read_document,
    source_text,
)
from autograder.grading.result import SubmissionResult, SubmissionStatus
from autograder.intake.archives import unpack
from autograder.intake.guards import MB, Refused, left_out
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Limits
from autograder.values.display import printable

_PYTHON = re.compile(r"^(?:import \w|from [\w.]+ import |def \w+\(|class \w+[(:])", re.M)
_BINARY = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x93NUMPY", b"\x80", b"{\\rtf")
_PICTURE = re.compile(rb'("image/(?:png|jpeg|gif)": ?")[^"]*"')
_DATA = (".csv", ".tsv", ".npy", ".npz", ".pkl", ".html", ".htm", ".pyc")


class Ungradable(Exception):
    """A submission with nothing that can be run. `result` tells the student and staff why."""

    def __init__(self, status: SubmissionStatus, message: str) -> None:
        message = printable(message)
        # An empty file has nothing that staff could give points to.
        doubts = [] if status == "empty" else [Doubt(Cause.FILES, message, group=status)]
        self.result = SubmissionResult(status, notes=[message], doubts=doubts)


@dataclass(frozen=True)
class SubmittedFiles:
    """A submission's unpacked files, and the notebooks and scripts among them."""

    files: dict[str, bytes]
    documents: list[Document]
    damaged: list[str]
    """Archives that could be read only in part."""
    left_out: list[str]
    """Data files that were too large to read."""


def find_documents(
    uploads: dict[str, bytes], assignment: str, names: Collection[str], limits: Limits
) -> SubmittedFiles:
    """Unpack a submission and return its notebooks and scripts, or raise Ungradable.

    `names` are the graded names, by which a file that holds answers is told from others.
    """
    advice = f"Submit {assignment}.ipynb or {assignment}.py with your answers in it."
    try:
        files, damaged = unpack(uploads, limits)
    except Refused as refusal:
        raise Ungradable("refused", str(refusal)) from None
    too_large = left_out(files)
    if not any(data.strip() for data in files.values()):
        what = f"{listing(files)} is empty (0 bytes)" if files else "The submission is empty"
        if damaged:
            raise Ungradable(
                "no_code", f"{listing(damaged)} is damaged and cannot be opened. {advice}"
            )
        raise Ungradable("empty", f"{what}. {advice}")
    documents, oversized, budget = [], [], 8 * limits.code_mb * MB
    damage = ""
    for name in sorted(files, key=lambda n: (assignment not in n.rpartition("/")[2], n)):
        try:
            document = _as_document(printable(name, 300), files[name])
        except DamagedNotebook as error:
            document = _recovered(printable(name, 300), source_text(files[name]))
            damage = f"{error} No answer could be recovered from it. Save it again from Jupyter."
        if document is None:
            continue
        size = len(document.code)
        if size > min(limits.code_mb * MB, budget):
            oversized.append((size, name))
        else:
            documents.append(document)
            budget -= size
    if oversized and not any(n in d.code for d in documents for n in names or [""]):
        size, name = max(oversized)
        raise Ungradable(
            "refused",
            f"{name} holds {size / MB:.1f} MB of code; the limit is {limits.code_mb:g} MB. "
            "Remove pasted data and submit it again.",
        )
    if damage and not any(n in d.code for d in documents for n in names or [""]):
        raise Ungradable("no_code", damage)
    if not documents:
        pdf = " A PDF cannot be run." * any(data.startswith(b"%PDF") for data in files.values())
        raise Ungradable(
            "no_code", f"No notebook or Python code was found in {listing(files)}.{pdf} {advice}"
        )
    current = [d for d in documents if ".ipynb_checkpoints" not in d.name]
    if not any(name in d.code for d in current for name in names or [""]):
        current = documents
    files = {name: data for name, data in files.items() if name not in too_large}
    return SubmittedFiles(files, current, damaged, too_large)


def _as_document(name: str, data: bytes) -> Document | None:
    """Return a file as a notebook or script, or None if it is data, a web page or other text."""
    named = name.lower().endswith((".py", ".ipynb"))
    if data.startswith(_BINARY) or not data.strip():
        return None
    if (
        name.lower().endswith(_DATA)
        and b'"cell' not in data[:2000]
        and b"import " not in data[:20_000]
    ):
        return None
    if len(data) > 40 * MB:
        data = _PICTURE.sub(rb'\1"', data)  # or the text alone could fill a small container
    text = source_text(data)
    if text.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        return None
    document = read_document(name, text)
    return document if document.notebook or named or _PYTHON.search(text) else None


def _recovered(name: str, text: str) -> Document | None:
    """Return the cells above the point at which a notebook is cut off or stops being JSON."""
    from pydantic_core import from_json  # late: hardly any notebook is damaged

    text = "".join(_our_side(text))
    try:
        try:
            data = json.loads(text, strict=False)
        except json.JSONDecodeError as error:
            data = from_json(text[: error.pos], allow_partial=True)
        document = notebook_of(name, data)
    except (ValueError, RecursionError):
        return None
    return replace(document, damaged=True) if document.code else None


def _our_side(text: str) -> Iterator[str]:
    """Yield the lines of a text, with only the first side of each of git's merge conflicts."""
    kept = True
    for line in text.splitlines(keepends=True):
        if line.startswith(("<<<<<<<", "|||||||", "=======", ">>>>>>>")):
            kept = line[0] in "<>"
        elif kept:
            yield line


def listing(names: Collection[str]) -> str:
    """Return the first few names as a phrase, such as "a, b, c, d and 2 more"."""
    shown = [name[:100] for name in sorted(names)[:4]]
    return ", ".join(shown) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
