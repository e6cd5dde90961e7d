"""Find, by their content, the files of a submission that could hold its answers."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from autograder.code.notebook import Document, read_document
from autograder.files import decode
from autograder.grading.result import SubmissionResult, SubmissionStatus
from autograder.intake.archives import unpack
from autograder.intake.guards import MB, Refused
from autograder.settings import Limits
from autograder.values.display import printable

_PYTHON = re.compile(r"^(?:import \w|from [\w.]+ import |def \w+\(|class \w+[(:])", re.M)
_BINARY = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x93NUMPY", b"\x80", b"{\\rtf")
_PICTURE = re.compile(rb'("image/(?:png|jpeg|gif)": ?")[^"]*"')
_DATA = (".csv", ".tsv", ".npy", ".npz", ".pkl", ".html", ".htm", ".pyc")


class Ungradable(Exception):
    """A submission with nothing that can be run. `result` tells the student and staff why."""

    def __init__(self, status: SubmissionStatus, message: str) -> None:
        self.result = SubmissionResult(
            status, notes=[printable(message)], flags=[printable(message)]
        )


@dataclass(frozen=True)
class SubmittedFiles:
    """A submission's unpacked files, and the notebooks and scripts among them."""

    files: dict[str, bytes]
    documents: list[Document]
    damaged: list[str]
    """Archives that could be read only in part."""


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
    if not any(data.strip() for data in files.values()):
        what = f"{listing(files)} is empty (0 bytes)" if files else "The submission is empty"
        if damaged:
            raise Ungradable(
                "no_code", f"{listing(damaged)} is damaged and cannot be opened. {advice}"
            )
        raise Ungradable("empty", f"{what}. {advice}")
    documents, oversized, budget = [], [], 8 * limits.code_mb * MB
    for name in sorted(files, key=lambda n: (assignment not in n.rpartition("/")[2], n)):
        document = _as_document(name, files[name])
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
    if not documents:
        pdf = " A PDF cannot be run." * any(data.startswith(b"%PDF") for data in files.values())
        raise Ungradable(
            "no_code", f"No notebook or Python code was found in {listing(files)}.{pdf} {advice}"
        )
    current = [d for d in documents if ".ipynb_checkpoints" not in d.name]
    if not any(name in d.code for d in current for name in names or [""]):
        current = documents
    return SubmittedFiles(files, current, damaged)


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
    text = decode(data)
    if text.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        return None
    document = read_document(printable(name, 300), text)
    if document.notebook:
        return document if document.cells or not document.damaged else None
    return document if named or _PYTHON.search(text) else None


def listing(names: Collection[str]) -> str:
    """Return the first few names as a phrase, such as "a, b, c, d and 2 more"."""
    shown = [name[:100] for name in sorted(names)[:4]]
    return ", ".join(shown) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def provenance(found: SubmittedFiles, document: Document) -> tuple[list[str], list[str]]:
    """Return the student's notes and the staff's flags about the file that was graded."""
    problems = [f"{name} is damaged; only part of it could be unpacked." for name in found.damaged]
    if document.damaged:
        count = sum(cell.kind == "code" for cell in document.cells)
        problems.append(
            f"{document.name} is damaged: it is cut off or is not valid JSON. "
            f"{count} code cells were recovered from it and graded."
        )
    problems = [printable(problem) for problem in problems[:5]]
    return [f"Graded file: {document.name}", *problems], problems
