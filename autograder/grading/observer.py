"""TEMPORARY: use autograder.scoring.observer."""

from autograder.scoring.observer import Task as Task
