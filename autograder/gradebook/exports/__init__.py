"""Grades as a file for a gradebook or a spreadsheet."""

from autograder.gradebook.exports.export import FORMATS, export
from autograder.gradebook.exports.plain import table

__all__ = ["FORMATS", "export", "table"]
