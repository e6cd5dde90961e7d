"""Tests that came from another tool: how an author declares them, and how they are recorded."""

from .declaring import cell_test, function_test, output_test, suite_test
from .recording import record_test

__all__ = ["cell_test", "function_test", "output_test", "record_test", "suite_test"]
