"""CSV and its relatives, read and written with `csv`."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_text
from autograder.gradebook.tables.cells import cell_text, csv_line, unguard

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'(?i)"?sep=([^"\n ])"?[,;\t]*\n')

csv.field_size_limit(2**31 - 1)  # Moodle's worksheet holds whole essays, pictures included

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


class CsvFile:
    """A text file's rows, as split by one separator."""

    title = ""

    def __init__(self, path: Path, data: bytes, text: str, separator: str) -> None:
        self._path, self._text, self.separator = path, text, separator
        self._encoding = json.detect_encoding(data)
        self._line_end = "\r\n" if b"\r" in data else "\n"

    def rows(self, limit: int | None = None) -> list[Record]:
        """Return the rows with their cells trimmed, or only the first `limit`."""
        # Those are read with every separator, and quotes need not pair up under the wrong ones.
        records = self._records if limit is None else islice(self._read(strict=False), limit)
        return [(line, [_trimmed(cell) for cell in cells]) for line, cells in records]

    def set(self, row: int, column: int, value: object, decimal: str) -> None:
        cells = self._records[row][1]
        cells.extend([""] * (column + 1 - len(cells)))
        cells[column] = cell_text(value, decimal)

    def append(self, values: Sequence[object], decimal: str) -> None:
        """Add a row at the end."""
        self._records.append((self._records[-1][0] + 1, [cell_text(v, decimal) for v in values]))

    def add_column(self, header_row: int, heading: str) -> None:
        """Add a column at the right, with an empty cell in each row below its heading."""
        width = len(self._records[header_row][1])
        for _, cells in self._records[header_row:]:
            if any(cells):
                cells.extend([""] * (width + 1 - len(cells)))
        self.set(header_row, width, heading, ".")

    def keep_only(self, rows: Sequence[int], columns: Sequence[int]) -> None:
        self._records[:] = [
            (line, [cells[column] if column < len(cells) else "" for column in columns])
            for line, cells in (self._records[row] for row in rows)
        ]

    def sort_rows(self, start: int, key: Callable[[list[str]], float]) -> None:
        """Sort the rows from `start` on by their cells."""
        rows = self._records[start:]
        self._records[start:] = sorted(rows, key=lambda row: key(list(map(_trimmed, row[1]))))

    def to_bytes(self) -> bytes:
        quote_all = self._text.startswith('"')
        lines = (csv_line(cells, self.separator, quote_all) for _, cells in self._records)
        return "".join(line + self._line_end for line in lines).encode(self._encoding)

    @cached_property
    def _records(self) -> list[Record]:
        return list(self._read(strict=True))

    def _read(self, strict: bool) -> Iterator[Record]:
        lines = io.StringIO(self._text)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise AutograderError(
                f"{self._path}, line {line}: a cell starts with a quotation mark, but does not "
                "end with one. Remove the mark, or put the whole cell between two."
            ) from None


def csv_readings(path: Path, data: bytes) -> list[CsvFile]:
    """Return the file as split by each usual separator, or by the one on its `sep=` line."""
    text = read_text(path).replace("\0", "")
    declared = _SEP_LINE.match(text)
    return [CsvFile(path, data, text, each) for each in (declared[1] if declared else _SEPARATORS)]


def _trimmed(cell: str) -> str:
    return unguard(cell.strip().strip("\ufeff\u200b"))
