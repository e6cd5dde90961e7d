"""Moodle's download and its grading worksheet."""
