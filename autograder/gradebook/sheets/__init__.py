"""The three sheets that staff edit: extensions, marks and overrides."""

from autograder.gradebook.sheets.extensions import (
    Extension,
    check_extensions,
    extension_for,
    read_extensions,
)
from autograder.gradebook.sheets.marks import (
    Mark,
    Sheet,
    extend_marks,
    read_marks,
    read_overrides,
)

__all__ = [
    "Extension",
    "Mark",
    "Sheet",
    "check_extensions",
    "extend_marks",
    "extension_for",
    "read_extensions",
    "read_marks",
    "read_overrides",
]
