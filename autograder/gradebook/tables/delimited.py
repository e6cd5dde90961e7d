"""CSV and its relatives, read with `csv` and edited so that every other byte stays as it was."""

from __future__ import annotations

import codecs
import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from autograder.files import decode, unicode_encoding
from autograder.gradebook.tables.cells import cell_text, csv_line, unguard

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
_SEP_LINE = re.compile(r'(?i)"?sep=([^"\r\n ])"?[,;\t]*[\r\n]+')

csv.field_size_limit(2**31 - 1)  # Moodle's worksheet holds whole essays, pictures included


@dataclass
class _CsvRecord:
    line: int
    values: list[str]
    spellings: list[str]
    """Each cell as the file has it, with its quotes and padding."""
    line_end: str


class CsvFile:
    """A text file's rows, as split by one separator."""

    title = ""

    def __init__(self, preamble: str, lines: list[str], encoding: str, separator: str) -> None:
        self._preamble, self._lines, self._encoding = preamble, lines, encoding
        self.separator = separator

    def rows(self, limit: int | None = None) -> list[tuple[int, list[str]]]:
        """Return the line number and the trimmed cells of each row, or of the first `limit`."""
        records = self._records if limit is None else islice(self._read_records(), limit)
        return [(record.line, [_trimmed(value) for value in record.values]) for record in records]

    def set(self, row: int, column: int, value: object, decimal: str) -> None:
        """Replace one cell, in quotes if the rest of its row is quoted."""
        spellings = self._records[row].spellings
        quoted = all(cell.startswith('"') for cell in spellings if cell)
        spellings.extend([""] * (column + 1 - len(spellings)))
        spellings[column] = self._spell(value, decimal, quoted)

    def append(self, values: Sequence[object], decimal: str) -> None:
        """Add a row at the end."""
        line_end, last = self._records[0].line_end or "\n", self._records[-1]
        last.line_end = last.line_end or line_end
        texts = [cell_text(value, decimal) for value in values]
        spellings = [self._spell(value, decimal, False) for value in values]
        self._records.append(_CsvRecord(last.line + 1, texts, spellings, line_end))

    def add_column(self, header_row: int, heading: str) -> None:
        """Add a column at the right, with an empty cell in each row below its heading."""
        width = len(self._records[header_row].values)
        for record in self._records[header_row:]:
            if any(record.values):
                record.spellings.extend([""] * (width + 1 - len(record.spellings)))
        self._records[header_row].values.append(heading)
        self.set(header_row, width, heading, ".")

    def sort_rows(self, start: int, key: Callable[[list[str]], float]) -> None:
        """Sort the rows from `start` on by their cells. The last row must end its line."""
        rows = self._records[start:]
        self._records[start:] = sorted(rows, key=lambda r: key(list(map(_trimmed, r.values))))

    def to_bytes(self) -> bytes:
        body = "".join(self.separator.join(r.spellings) + r.line_end for r in self._records)
        return (self._preamble + body).encode(self._encoding, _error_handler(self._encoding))

    @cached_property
    def _records(self) -> list[_CsvRecord]:
        return list(self._read_records())

    def _read_records(self) -> Iterator[_CsvRecord]:
        start = 0
        while start < len(self._lines):
            record, line_count = self._record_at(start, quotes=True)
            if not all(map(_is_closed, record.spellings)):
                # A quote that nobody closed would swallow the rows below, so it is plain text.
                record, line_count = self._record_at(start, quotes=False)
            yield record
            start += line_count

    def _record_at(self, start: int, quotes: bool) -> tuple[_CsvRecord, int]:
        """Return the record that begins on a line, and how many lines it takes."""
        reader = csv.reader(
            (self._lines[i].replace("\0", "") for i in range(start, len(self._lines))),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
        )
        values = next(reader) or [""]
        source = "".join(self._lines[start : start + reader.line_num])
        text = source.rstrip("\r\n")
        # csv forgets how a cell was quoted, but the separators inside it show where it ends.
        pieces = iter(text.split(self.separator))
        spellings = [
            self.separator.join(islice(pieces, value.count(self.separator) + 1)) for value in values
        ]
        line = start + 1 + bool(self._preamble.strip("\ufeff"))
        return _CsvRecord(line, values, spellings, source[len(text) :]), reader.line_num

    def _spell(self, value: object, decimal: str, quoted: bool) -> str:
        text = cell_text(value, decimal)
        if self._is_windows_1252 and text.encode("cp1252", "ignore").decode("cp1252") == text:
            text = text.encode("cp1252").decode("ascii", "surrogateescape")
        return csv_line([text], self.separator, quoted) if text or quoted else ""

    @cached_property
    def _is_windows_1252(self) -> bool:
        return any(map(_has_undecoded_bytes, self._lines))


def csv_readings(data: bytes) -> list[CsvFile]:
    """Return the file as split by each usual separator, or by the one on its `sep=` line."""
    encoding = unicode_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # with the byte order named, the mark is written back
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    text = data.decode(encoding, _error_handler(encoding))
    lines = _LINE.findall(text.lstrip("\ufeff"))
    preamble = text[: len(text) - len(text.lstrip("\ufeff"))]
    separators = _SEPARATORS
    if lines and (declared := _SEP_LINE.fullmatch(lines[0])):
        preamble, separators = preamble + lines.pop(0), declared[1]
    return [CsvFile(preamble, lines, encoding, separator) for separator in separators]


def _error_handler(encoding: str) -> str:
    """Return the handler under which the bytes of a legacy encoding are written back unchanged."""
    return "surrogateescape" if encoding == "utf-8" else "replace"


def _has_undecoded_bytes(text: str) -> bool:
    return not text.isascii() and bool(re.search("[\udc80-\udcff]", text))


def _is_closed(spelling: str) -> bool:
    """Return False for a cell that opens a quote and never closes it, or only by accident."""
    text = spelling.strip(" ")
    spans_lines = "\n" in text or "\r" in text
    is_paired = text.count('"') % 2 == 0 and (text.endswith('"') or not spans_lines)
    return is_paired or not text.startswith('"')


def _trimmed(value: str) -> str:
    if _has_undecoded_bytes(value):
        value = decode(value.encode("utf-8", "surrogateescape"))
    return unguard(value.replace("\r\n", "\n").replace("\r", "\n").strip().strip("\ufeff\u200b"))
