"""The SQLite file of a grading folder: results, the graded code, and staff's decisions."""

from autograder.gradebook.store.decision_log import EditConflict
from autograder.gradebook.store.store import GradingRun, Store

__all__ = ["EditConflict", "GradingRun", "Store"]
