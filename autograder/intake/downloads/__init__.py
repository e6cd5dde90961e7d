"""Recognise a bulk download, and list who handed in what."""

from autograder.intake.downloads.recognise import find_submissions

__all__ = ["find_submissions"]
