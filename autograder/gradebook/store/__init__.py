"""The SQLite file of a grading folder: results, the graded code, and staff's decisions."""

from autograder.gradebook.store.database import EditConflict
from autograder.gradebook.store.store import CourseRecord, GradingRun, Store

__all__ = ["CourseRecord", "EditConflict", "GradingRun", "Store"]
