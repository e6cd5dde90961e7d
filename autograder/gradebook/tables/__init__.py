"""The one reader of tables that people save, and the one writer of tables that they open."""

from autograder.gradebook.tables.cells import csv_bytes, number_text, parse_number
from autograder.gradebook.tables.table import Row, Table, heading, read_table
from autograder.gradebook.tables.workbook import xlsx_bytes

__all__ = [
    "Row",
    "Table",
    "csv_bytes",
    "heading",
    "number_text",
    "parse_number",
    "read_table",
    "xlsx_bytes",
]
