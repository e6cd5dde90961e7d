"""The three sheets that staff edit: extensions, marks and overrides."""

from autograder.gradebook.sheets.extensions import (
    Extension,
    check_extensions,
    extension_for,
    extensions_by_student,
    extensions_of_assignment,
    read_extensions,
)

__all__ = [
    "Extension",
    "check_extensions",
    "extension_for",
    "extensions_by_student",
    "extensions_of_assignment",
    "read_extensions",
]
