"""The cells of a notebook or script, including what a damaged notebook still holds."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_NEXT_STRING = re.compile(rf"[\s,]*({_STRING})")
_KEYS = re.compile(r'(?<!\\)"(cell_type|source|input)"\s{0,99}:\s*')
_KIND = re.compile(r'"(\w{1,20})"')
_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7}).*\n", re.M)
_PERCENT = re.compile(r"^# ?%%(?![a-z]).*$", re.M)
_SCAN = json.JSONDecoder(strict=False).raw_decode


@dataclass(frozen=True)
class Cell:
    kind: str
    """code, markdown or raw."""
    source: str
    label: str
    """How feedback names it: 'cell 7', or a script's file name."""
    extras: dict[str, Any] = field(default_factory=dict, compare=False)
    """Its metadata, outputs and attachments, as the file has them."""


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


def read_document(name: str, text: str) -> Document:
    """Return a file as a notebook or a script, going by its content and not by its name."""
    if not _looks_like_notebook(text):
        label = name.rpartition("/")[2]
        return Document(name, [Cell("code", text.replace("\0", "").rstrip("\x1a"), label)], False)
    try:
        return _intact_notebook(name, json.loads(text, strict=False))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return Document(name, _recover_cells(text), True, damaged=True)


def _looks_like_notebook(text: str) -> bool:
    if text.lstrip()[:1] == "{":
        return any(key in text for key in ('"cell_type"', '"cells"', '"nbformat"'))
    # A notebook whose start was lost, rather than a script that merely mentions these keys.
    keys = re.search(r'^\s{0,12}"cell_type": "\w+",?$', text, re.M) and '"source": [' in text
    return bool(keys) and not re.search(r"^(def|import|class) ", text, re.M)


def _intact_notebook(name: str, data: dict[str, Any]) -> Document:
    entries = data["cells"] if "cells" in data else data["worksheets"][0]["cells"]
    cells = [
        _cell(entry.get("cell_type"), entry.get("source", entry.get("input")), number, entry)
        for number, entry in enumerate(entries, 1)
    ]
    try:
        assignment = str(data["metadata"]["otter"]["assignment_name"])[:60]
    except (KeyError, TypeError):
        assignment = ""
    return Document(name, cells, True, assignment=assignment)


def _cell(kind: Any, source: Any, number: int, extras: dict[str, Any]) -> Cell:
    if isinstance(source, list):
        lines = [line for line in source if isinstance(line, str)]
        # Some converters write the lines without their ends.
        joined = "".join(lines)
        source = joined if "\n" in joined else "\n".join(lines)
    text = source if isinstance(source, str) else ""
    if "\r" in text or "\0" in text or not text.isascii():
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
        text = text.encode("utf-8", "replace").decode().lstrip("\ufeff")
    return Cell(kind if kind in ("markdown", "raw") else "code", text, f"cell {number}", extras)


def _recover_cells(text: str) -> list[Cell]:
    """Return a cell for every `"source"` in broken JSON, of the nearest `"cell_type"`."""
    # json-repair mends syntax, not content: it recovers under half as many cells unchanged from
    # notebooks that are cut off or hold a merge conflict, and none if the start is lost.
    text = _CONFLICT.sub("", text)
    sources: list[list[str]] = []
    kinds: dict[int, str] = {}
    type_first, position = None, 0
    while match := _KEYS.search(text, position):
        position = match.end()
        if type_first is None:
            type_first = match[1] == "cell_type"
        if match[1] != "cell_type":
            lines, position = _leading_strings(text, position)
            sources.append(lines)
        elif kind := _KIND.match(text, position):
            kinds[len(sources) - (not type_first)] = kind[1]
    # Code is the safe guess: prose that is taken for code is merely a syntax error.
    known = kinds if type_first or len(kinds) == len(sources) else {}
    return [_cell(known.get(i), lines, i + 1, {}) for i, lines in enumerate(sources)]


def _leading_strings(text: str, position: int) -> tuple[list[str], int]:
    """Return the whole strings of a JSON string or list that may be cut off, and where they end."""
    in_list = text[position : position + 1] == "["
    position += in_list
    lines: list[str] = []
    while match := _NEXT_STRING.match(text, position):
        position = match.end()
        try:
            lines.append(_SCAN(match[1])[0])
        except ValueError:
            lines.append(match[1][1:-1].replace("\\n", "\n").replace('\\"', '"'))
        if not in_list:
            break
    return lines, position


def percent_cells(script: str) -> list[Cell]:
    """Return a script's `# %%` cells, with the prose of markdown cells uncommented."""
    headers = ["", *_PERCENT.findall(script)]
    cells = []
    for header, body in zip(headers, _PERCENT.split(script)):
        prose = "[markdown]" in header or "[md]" in header
        source = re.sub(r"^# ?", "", body, flags=re.M) if prose else body
        cells.append(Cell("markdown" if prose else "code", source.strip("\n"), ""))
    return cells
