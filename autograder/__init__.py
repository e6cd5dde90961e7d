"""Auto-graded numpy assignments for machine-learning courses."""

__version__ = "1.0.0"
