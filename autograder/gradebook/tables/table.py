"""Find the table in a file: its separator or sheet, its header, and its rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_bytes
from autograder.gradebook.tables.delimited import CsvFile, csv_readings
from autograder.gradebook.tables.workbook import Worksheet, worksheets

_HEADER_WITHIN = 50


def heading_key(text: str) -> str:
    """Return a column's heading without case, spaces, accents or punctuation."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


@dataclass(frozen=True)
class Row:
    position: int
    line: int
    cells: list[str]

    def get(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass
class Spreadsheet:
    """The table found in a CSV file or a workbook."""

    path: Path
    header: list[str]
    rows: list[Row]
    """The rows below the header, without blank ones and repeats of the header."""
    source: CsvFile | Worksheet
    header_position: int = 0

    def error(self, row: Row, message: str) -> AutograderError:
        return AutograderError(f"{self.where(row)}: {message}")

    def where(self, row: Row) -> str:
        """Return the file and the line or row, for a message."""
        return f"{self.path}, {'row' if self.is_workbook else 'line'} {row.line}"

    @property
    def is_workbook(self) -> bool:
        return isinstance(self.source, Worksheet)

    def check_width(self, row: Row) -> None:
        """Refuse a row with cells beyond the header: a stray separator has shifted it."""
        if not self.is_workbook and any(row.cells[len(self.header) :]):
            raise self.error(
                row,
                f"has more cells than the header. Put quotes round any text or number that "
                f"contains {self.source.separator!r}, or give the extra column a heading.",
            )

    @cached_property
    def decimal(self) -> str:
        """Return the decimal mark that the file uses, or that goes with its separator."""
        cells = (cell for row in self.rows for cell in row.cells)
        marks = [found[1] for c in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", c))]
        if marks:
            return max(".,", key=marks.count)
        return "," if self.source.separator == ";" else "."

    def set(self, row: Row, column: int, value: object) -> None:
        self.source.set(row.position, column, value, self.decimal)

    def append(self, values: Sequence[object]) -> None:
        self.source.append(values, self.decimal)

    def add_column(self, heading: str) -> int:
        """Add a column at the right of a CSV file, and return its position."""
        assert isinstance(self.source, CsvFile)
        self.source.add_column(self.header_position, heading)
        self.header.append(heading)
        return len(self.header) - 1

    def rename_column(self, column: int, heading: str) -> None:
        self.source.set(self.header_position, column, heading, self.decimal)
        self.header[column] = heading

    def keep_only(self, rows: Sequence[Row], columns: Sequence[int]) -> None:
        """Drop all but the header and these rows and columns. No cell can be set afterwards."""
        self.source.keep_only([self.header_position, *(row.position for row in rows)], columns)

    def sort_rows(self, key: Callable[[list[str]], float]) -> None:
        """Sort a CSV file's rows after appending to it. No cell can be set afterwards."""
        assert isinstance(self.source, CsvFile)
        self.source.sort_rows(self.header_position + 1, key)

    def to_bytes(self) -> bytes:
        """Return the edited file, in the format and encoding that it came in."""
        return self.source.to_bytes()


def read_table(path: Path, known: Callable[[str], str | None], expected: str) -> Spreadsheet:
    """Read a CSV file or workbook. Its header is the row with the most cells that `known` names.

    `expected` describes those columns, for the error. A blank file has no header and no rows.
    """
    sources = _sources(path)
    headers = [_best_header(source, known) for source in sources]
    most = max(count for count, _ in headers)
    best = [(source, at) for source, (count, at) in zip(sources, headers) if count == most]
    if not most:
        if any(any(cells) for source in sources for _, cells in source.rows(_HEADER_WITHIN)):
            raise AutograderError(f"{path}: no header row was found. Add one with {expected}.")
        return Spreadsheet(path, [], [], sources[0])
    if isinstance(sources[0], Worksheet):
        best = [(sheet, at) for sheet, at in best if len(sheet.rows()) > at + 1] or best[:1]
        if len(best) > 1:
            names = ", ".join(f"'{sheet.title}'" for sheet, _ in best)
            raise AutograderError(
                f"{path}: the sheets {names} all have these columns. Put the rows on one sheet "
                "and hide or delete the others."
            )
    source, at = best[0]
    rows = [Row(position, *row) for position, row in enumerate(source.rows())]
    header = rows[at].cells
    body = [row for row in rows[at + 1 :] if any(row.cells) and row.cells != header]
    return Spreadsheet(path, header, body, source, at)


def _best_header(
    source: CsvFile | Worksheet, known: Callable[[str], str | None]
) -> tuple[int, int]:
    """Return the most headings that any of the first rows has, and that row's position."""
    counts = [
        len({name for cell in cells if cell and (name := known(cell))})
        for _, cells in source.rows(_HEADER_WITHIN)
    ]
    return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _sources(path: Path) -> Sequence[CsvFile | Worksheet]:
    data = read_bytes(path)
    if not data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        return csv_readings(path, data)
    try:
        sheets = worksheets(data)
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
        sheets = []
    if not sheets:
        raise AutograderError(
            f"{path}: is not CSV or a readable .xlsx workbook (it may be damaged, protected by "
            "a password, or in another format). Save it as CSV or .xlsx."
        )
    return sheets
