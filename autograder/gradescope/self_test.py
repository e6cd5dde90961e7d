"""What setup.sh runs last, so that a broken image fails when it is built."""

from __future__ import annotations

import importlib

from autograder.gradescope.submission import print_gaps
from autograder.grading.grader import KeyGrader, grade
from autograder.grading.scheme import rounded


def grade_reference(grader: KeyGrader) -> int:
    """Grade the master, and return the exit status."""
    for module in ("autograder.debugging", *grader.key.settings.allowed_imports):
        try:
            importlib.import_module(module)
        except ImportError as error:
            print(f"This image cannot import {module} ({error}).")
            return 1
    result = grade(grader, grader.key.solution)
    print_gaps(result.gaps)
    failed = [c for question in result.questions.values() for c in question.checks if not c.passed]
    if result.status != "graded" or failed:
        print("The reference does not earn full marks in this image:")
        reasons = [doubt.text for doubt in result.all_doubts()] + [
            check.detail for check in failed[:3]
        ]
        print(*reasons, sep="\n")
        return 1
    print(f"The reference earns all {rounded(grader.scheme.earned(result.questions)):g} points.")
    return 0
