"""Explain a wrong answer from what it returned, in the grader and in students' own checks.

What needs the student's source or a sandbox is in `autograder.debugging`.
"""

from .hints import keep_fitting_hints
from .mistakes import alike, named_mistake, recognise
from .patterns import diagnose_observations

__all__ = ["alike", "diagnose_observations", "keep_fitting_hints", "named_mistake", "recognise"]
