"""Find the written answers in a notebook or script."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from autograder.course.key import PLACEHOLDER, Key
from autograder.intake.notebook import Cell, Document, percent_cells
from autograder.judging.result import AnswerCell, WrittenAnswer

MAX_CELLS, MAX_TEXT, MAX_IMAGE = 12, 20_000, 1_500_000
_HEADING = re.compile(r"[*_#\s]*Answer \((\w+)\):?[*_]*:?")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


def written_answers(key: Key, documents: Iterable[Document]) -> dict[str, WrittenAnswer]:
    """For each question: its answer cell, and the student's own cells that follow it.

    The first document that has an answer supplies it.
    """
    answers: dict[str, list[AnswerCell]] = {}
    for document in documents if key.written else ():
        cells = document.cells if document.notebook else percent_cells(document.code)
        own: dict[str, list[AnswerCell]] = {}
        current = None
        for cell in cells:
            heading = _HEADING.match(cell.source)
            named = heading[1] if heading else _tagged(cell)
            if named in key.written:
                current = own.setdefault(named, [])
            elif cell.source.startswith((*key.prose, "## Hand in", "grader.")):
                current = None
            if current is not None and len(current) < MAX_CELLS:
                text = (
                    cell.source[heading.end() if heading else 0 :].replace(PLACEHOLDER, "").strip()
                )
                if text and (cell.kind != "code" or named or text[:60] not in key.skeleton):
                    kind: Any = "code" if cell.kind == "code" and not named else "markdown"
                    current.append(AnswerCell(kind, text[:MAX_TEXT], _images(cell)))
        answers = {**{question: found for question, found in own.items() if found}, **answers}
    return {question: WrittenAnswer(cells) for question, cells in answers.items()}


def _tagged(cell: Cell) -> str:
    metadata = cell.extras.get("metadata")
    return str(metadata.get("answer", "")) if isinstance(metadata, dict) else ""


def _images(cell: Cell) -> list[tuple[str, str]]:
    """Plots and pasted pictures, as media type and base64."""
    outputs, attachments = cell.extras.get("outputs"), cell.extras.get("attachments")
    bundles = (
        [o.get("data") for o in outputs if isinstance(o, dict)] if isinstance(outputs, list) else []
    )
    bundles += attachments.values() if isinstance(attachments, dict) else []
    images = []
    for bundle in bundles:
        for media in ("image/png", "image/jpeg"):
            data = bundle.get(media) if isinstance(bundle, dict) else None
            data = "".join(map(str, data)) if isinstance(data, list) else data
            if isinstance(data, str) and len(data) < MAX_IMAGE and _BASE64.fullmatch(data):
                images.append((media, "".join(data.split())))
    return images[:3]
