"""Grades or feedback as a file for an LMS or a spreadsheet."""
