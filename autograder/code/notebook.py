"""A notebook or script as a list of cells."""

from __future__ import annotations

import contextlib
import importlib.util
import io
import json
import re
from dataclasses import dataclass, field
from typing import Any

_PERCENT = re.compile(r"^# ?%%(?![a-z]).*$", re.M)


class DamagedNotebook(ValueError):
    """A file that begins as a notebook does, but is not valid JSON with a list of cells."""


@dataclass(frozen=True)
class Cell:
    kind: str
    """code, markdown or raw."""
    source: str
    label: str
    """How feedback names it: 'cell 7', or a script's file name."""
    extras: dict[str, Any] = field(default_factory=dict, compare=False)
    """Its metadata, outputs and attachments, as the file has them."""

    def metadata(self, *keys: str) -> Any:
        """Return the value under these nested keys of its metadata, or None."""
        return _nested(self.extras, "metadata", *keys)


@dataclass(frozen=True)
class Document:
    """A notebook, or a script as one cell."""

    name: str
    cells: list[Cell]
    notebook: bool
    damaged: bool = False
    assignment: str = ""
    """The assignment that the notebook's metadata names."""

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.kind == "code")


def source_text(data: bytes) -> str:
    """Return text with LF line ends, as Python reads it. Other bytes become U+FFFD."""
    encoding = json.detect_encoding(data)
    if encoding == "utf-8":
        with contextlib.suppress(SyntaxError, LookupError, ValueError):
            return importlib.util.decode_source(data)  # it follows a `# coding:` line
    return io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read()


def read_document(name: str, content: str | bytes) -> Document:
    """Return a file as a notebook or a script, going by its content. Raises DamagedNotebook."""
    text = content if isinstance(content, str) else source_text(content)
    keys = ('"cell_type"', '"cells"', '"nbformat"')
    if text.lstrip()[:1] != "{" or not any(key in text for key in keys):
        label = name.rpartition("/")[2]
        return Document(name, [Cell("code", text.replace("\0", "").rstrip("\x1a"), label)], False)
    try:
        return notebook_of(name, json.loads(text, strict=False))
    except (ValueError, RecursionError) as error:
        raise DamagedNotebook(f"{name} is damaged ({error}).") from None


def notebook_of(name: str, data: Any) -> Document:
    """Return the notebook in JSON of nbformat's version 3 or 4. Raises ValueError for other JSON.

    nbformat itself is not used: importing it and validating cost more than grading does, and it
    refuses flaws that do not matter here.
    """
    try:
        entries = data["cells"] if "cells" in data else data["worksheets"][0]["cells"]
        cells = [_cell(entry, number) for number, entry in enumerate(entries, 1)]
    except (TypeError, LookupError, AttributeError):
        raise ValueError("it has no list of cells") from None
    assignment = _nested(data, "metadata", "otter", "assignment_name")
    return Document(name, cells, True, assignment=str(assignment or "")[:60])


def _cell(entry: dict[str, Any], number: int) -> Cell:
    kind, source = entry.get("cell_type"), entry.get("source", entry.get("input"))
    if isinstance(source, list):
        lines = [line for line in source if isinstance(line, str)]
        # Some converters write the lines without their ends.
        joined = "".join(lines)
        source = joined if "\n" in joined else "\n".join(lines)
    text = source if isinstance(source, str) else ""
    if "\r" in text or "\0" in text or not text.isascii():
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
        text = text.encode("utf-8", "replace").decode().lstrip("\ufeff")
    return Cell(kind if kind in ("markdown", "raw") else "code", text, f"cell {number}", entry)


def _nested(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def percent_cells(script: str) -> list[Cell]:
    """Return a script's `# %%` cells, with the prose of markdown cells uncommented."""
    headers = ["", *_PERCENT.findall(script)]
    cells = []
    for header, body in zip(headers, _PERCENT.split(script)):
        prose = "[markdown]" in header or "[md]" in header
        source = re.sub(r"^# ?", "", body, flags=re.M) if prose else body
        cells.append(Cell("markdown" if prose else "code", source.strip("\n"), ""))
    return cells
