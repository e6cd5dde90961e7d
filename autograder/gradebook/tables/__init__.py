"""Read the CSV files and workbooks that people save, and write the ones that they open."""

from autograder.gradebook.tables.cells import csv_bytes, escape_controls, number_text, parse_number
from autograder.gradebook.tables.table import Row, Spreadsheet, heading_key, read_table
from autograder.gradebook.tables.workbook import xlsx_bytes

__all__ = [
    "Row",
    "Spreadsheet",
    "csv_bytes",
    "escape_controls",
    "heading_key",
    "number_text",
    "parse_number",
    "read_table",
    "xlsx_bytes",
]
