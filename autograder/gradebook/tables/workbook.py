"""Excel workbooks. openpyxl is imported only when there is one."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from functools import cached_property
from typing import Any

from autograder.gradebook.tables.cells import cell_text, escape_controls, number_text, unguard


class Worksheet:
    """One sheet. Cells are read from its saved values; its formulas survive writing it back."""

    separator = ""

    def __init__(self, values: Any, formulas: Any) -> None:
        self._values, self._sheet, self.title = values, formulas, str(values.title)

    @cached_property
    def _rows(self) -> list[tuple[int, list[str]]]:
        rows = [
            (line, [_shown_text(value, formula) for value, formula in zip(*pair)])
            for line, pair in enumerate(zip(self._values.rows, self._sheet.rows), 1)
        ]
        while rows and not any(rows[-1][1]):
            rows.pop()
        return rows

    def rows(self, limit: int | None = None) -> list[tuple[int, list[str]]]:
        return self._rows[:limit]

    def set(self, row: int, column: int, value: object, decimal: str) -> None:
        _set_cell(self._sheet.cell(row + 1, column + 1), value)

    def append(self, values: Sequence[object], decimal: str) -> None:
        for column, value in enumerate(values):
            if value is not None:
                self.set(len(self._rows), column, value, decimal)
        self._rows.append((len(self._rows) + 1, [cell_text(value) for value in values]))

    def keep_only(self, rows: Sequence[int], columns: Sequence[int]) -> None:
        for row in sorted(set(range(self._sheet.max_row)) - set(rows), reverse=True):
            self._sheet.delete_rows(row + 1)
        for column in sorted(set(range(self._sheet.max_column)) - set(columns), reverse=True):
            self._sheet.delete_cols(column + 1)

    def to_bytes(self) -> bytes:
        return _workbook_bytes(self._sheet.parent)


def worksheets(data: bytes) -> list[Worksheet]:
    """Return the visible sheets of an .xlsx file."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, never about values
        values = load_workbook(io.BytesIO(data), data_only=True)
        formulas = load_workbook(io.BytesIO(data))
    pairs = zip(values.worksheets, formulas.worksheets)
    return [Worksheet(sheet, twin) for sheet, twin in pairs if sheet.sheet_state == "visible"]


def _shown_text(cell: Any, formula: Any) -> str:
    """Return a cell's text as the spreadsheet shows it: with its leading zeros or percent sign."""
    value = cell.value
    if value is None:
        # A formula that was never calculated must not pass for an empty cell.
        return str(formula.value) if formula.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, datetime):
        date_only = value.time() == time.min and "h" not in cell.number_format.lower()
        precision = "seconds" if value.second else "minutes"
        return value.date().isoformat() if date_only else value.isoformat(" ", precision)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return number_text(100 * value) + "%"
        width = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return (str(value) if isinstance(value, int) else number_text(value)).zfill(width)
    return unguard(str(value).strip())


def _set_cell(cell: Any, value: object) -> None:
    if isinstance(value, datetime):
        value = cell_text(value)  # Excel has no time zones
    if isinstance(value, str):
        cell.value = escape_controls(value) or None
        if value:
            cell.data_type = "s"
            if cell_text(value) != cell.value:
                cell.quotePrefix = True  # still text after someone edits the cell
    else:
        cell.value = round(value, 6) if isinstance(value, float) else value


def _workbook_bytes(book: Any) -> bytes:
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def xlsx_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Return the rows as a workbook in which no text is a formula."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Grades", "B2"
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            _set_cell(sheet.cell(line, column), value)
    return _workbook_bytes(book)
