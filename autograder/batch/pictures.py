"""A worker's task for `grade --pictures`."""

from __future__ import annotations

from collections.abc import Mapping

from autograder.grading.grader import Grader, KeyGrader, Uploads, grade
from autograder.grading.result import SubmissionResult
from autograder.records.result import QuestionResult


def grade_with_pictures(
    grader: Grader, uploads: Uploads, known: Mapping[str, QuestionResult]
) -> SubmissionResult:
    """Grade a submission, and draw its right figures too."""
    if isinstance(grader, KeyGrader):
        grader.engine.all_pictures = True
    return grade(grader, uploads, known)
