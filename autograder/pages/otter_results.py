"""Moved to result_entries.py."""

from autograder.pages.result_entries import gradescope_tests

__all__ = ["gradescope_tests"]
