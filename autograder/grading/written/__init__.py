"""Find the answers that staff mark by hand, and say what could not be found or shown."""

from autograder.grading.written.answers import WrittenWork, find_written_work

__all__ = ["WrittenWork", "find_written_work"]
