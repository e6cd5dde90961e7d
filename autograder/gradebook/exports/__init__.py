"""Grades as a file for a gradebook or a spreadsheet."""

from autograder.gradebook.exports.export import FORMATS, check_destination, export
from autograder.gradebook.exports.plain import table

__all__ = ["FORMATS", "check_destination", "export", "table"]
