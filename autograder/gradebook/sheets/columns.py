"""A staff sheet's columns by name, with errors that point at the cell."""

from __future__ import annotations

import math
import re
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.tables import Row, heading_key, parse_number, read_table

STUDENT = "student studentid id email emailaddress username sid name"


class StaffSheet:
    def __init__(self, path: Path, columns: dict[str, str], required: tuple[str, ...]) -> None:
        """`columns` gives the headings accepted for each column, best first."""
        fields = {name: field for field, names in columns.items() for name in names.split()}
        expected = f"the columns {', '.join(columns)}"
        self.table = read_table(path, lambda text: fields.get(heading_key(text)), expected)
        self.rows = self.table.rows
        self.columns: dict[str, int] = {}
        header = [heading_key(text) for text in self.table.header]
        for name, field in fields.items():
            if name in header and field not in self.columns:
                if header.count(name) > 1:
                    raise AutograderError(
                        f"{path}: two columns are called '{name}'. Rename or remove one."
                    )
                self.columns[field] = header.index(name)
        for field in required:
            if header and field not in self.columns:
                raise AutograderError(
                    f"{path}: has no '{field}' column (found: "
                    f"{', '.join(filter(None, self.table.header))}). Add or rename one."
                )

    def require_column(self, field: str) -> None:
        """Add a column at the right, unless the sheet has it."""
        if field not in self.columns:
            self.columns[field] = self.table.add_column(field)

    def append(self, values: dict[str, object]) -> None:
        """Add a row, with those of `values` that the sheet has a column for."""
        by_position = {self.columns[f]: value for f, value in values.items() if f in self.columns}
        self.table.append([by_position.get(at) for at in range(len(self.table.header))])

    def text(self, row: Row, field: str) -> str:
        return row.get(self.columns.get(field))

    def number(self, row: Row, field: str, most: float = math.inf) -> float:
        text, table = self.text(row, field), self.table
        following = self.columns[field] + 1
        if (
            table.source.separator == ","
            and len(row.cells) > len(table.header)
            and text.isdigit()
            and re.fullmatch(r"\d\d?", row.get(following))
            and (following != self.columns.get("max") or float(row.get(following)) != most)
        ):
            raise table.error(
                row,
                f"'{text},{row.get(following)}' could be one number or two cells. Write "
                f"{text}.{row.get(following)}, or remove the extra comma from the line.",
            )
        try:
            return parse_number(text, most)
        except ValueError as error:
            step = "Type a plain number, such as 2.5."
            if text.startswith("=") and table.is_workbook:
                step = "Open the workbook and save it, so that its formulas are calculated."
            raise table.error(row, f"{field} '{text}' {error}. {step}") from None
