"""TEMPORARY: use autograder.run.link."""

from autograder.run.link import Link as Link
