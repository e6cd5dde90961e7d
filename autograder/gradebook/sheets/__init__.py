"""The three sheets that staff edit: extensions, marks and overrides."""

from autograder.gradebook.sheets.extensions import (
    Extension,
    check_extensions,
    extension_for,
    read_extensions,
)

__all__ = ["Extension", "check_extensions", "extension_for", "read_extensions"]
