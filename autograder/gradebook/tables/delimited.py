"""Delimited text that can be edited cell by cell, leaving every other byte as it was.

The csv module forgets how each cell was quoted, so it cannot write a file back unchanged.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from autograder.files import decode
from autograder.gradebook.tables.cells import cell_text, quote, unguard

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_QUOTED = re.compile(r' *"([^"]*(?:""[^"]*)*)" *')
_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)')
_NEWLINE = re.compile(r"\r\n|\r|\n")


@dataclass
class _Record:
    line: int
    raw: list[str]
    end: str


class Delimited:
    """A file's text, read with one separator."""

    title = ""

    def __init__(self, preamble: str, text: str, encoding: str, separator: str) -> None:
        self.preamble, self.text = preamble, text
        self.encoding, self.separator = encoding, separator
        self._newline = found[0] if (found := _NEWLINE.search(text)) else "\n"

    def _scan(self) -> Iterator[_Record]:
        mark = re.escape(self.separator)
        # A quote that does not enclose the whole cell is ordinary text.
        cell = re.compile(rf'( *"[^"]*(?:""[^"]*)*" *|[^{mark}\r\n]*)({mark}|\r*\n|\r|\Z)')
        line, start = 1 + len(_NEWLINE.findall(self.preamble)), 0
        raw: list[str] = []
        for found in cell.finditer(self.text):
            raw.append(found[1])
            if found[2] != self.separator:
                if raw != [""] or found[2]:
                    yield _Record(line, raw, found[2])
                line += 1 + len(_NEWLINE.findall(self.text, start, found.end(1)))
                raw, start = [], found.end()

    @cached_property
    def _records(self) -> list[_Record]:
        return list(self._scan())

    def _value(self, raw: str) -> str:
        if '"' in raw and (quoted := _QUOTED.fullmatch(raw)):
            raw = quoted[1].replace('""', '"')
        if self.encoding == "latin-1" and not raw.isascii():
            raw = decode(raw.encode("latin-1"))
        return unguard(_NEWLINE.sub("\n", raw.replace("\0", "")).strip().strip("\ufeff\u200b"))

    def rows(self, limit: int | None = None) -> list[tuple[int, list[str]]]:
        records = self._records if limit is None else islice(self._scan(), limit)
        return [(record.line, [self._value(raw) for raw in record.raw]) for record in records]

    def _raw(self, value: object, decimal: str, quoted: bool) -> str:
        text = cell_text(value, decimal)
        if self.encoding == "latin-1":
            try:
                text = text.encode("cp1252").decode("latin-1")
            except UnicodeEncodeError:
                text = text.encode("utf-8", "replace").decode("latin-1")
        return quote(text, self.separator, quoted)

    def set(self, row: int, column: int, value: object, decimal: str) -> None:
        raw = self._records[row].raw
        quoted = all(cell.startswith('"') for cell in raw if cell)
        raw.extend([""] * (column + 1 - len(raw)))
        raw[column] = self._raw(value, decimal, quoted)

    def append(self, values: Sequence[object], decimal: str) -> None:
        last = self._records[-1]
        last.end = last.end or self._newline
        raw = [self._raw(value, decimal, False) for value in values]
        self._records.append(_Record(last.line + 1, raw, self._newline))

    def to_bytes(self) -> bytes:
        body = "".join(self.separator.join(record.raw) + record.end for record in self._records)
        return (self.preamble + body).encode(self.encoding, "replace")


def readings(data: bytes) -> list[Delimited]:
    """The file as each separator would have it, unless it declares its own."""
    encoding = _encoding(data)
    text = data.decode(encoding, "replace")
    start = len(text) - len(text.lstrip("\ufeff"))
    if encoding == "latin-1" and data.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    separators = ",;\t|"
    if declared := _SEP_LINE.match(text, start):
        start, separators = declared.end(), declared[1]
    return [Delimited(text[:start], text[start:], encoding, mark) for mark in separators]


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:400]
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"  # keeps every byte; each cell is decoded properly as it is read
    return "utf-8"
