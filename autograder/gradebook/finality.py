"""Whether a grade is final. Every way out of the gradebook asks here."""

from __future__ import annotations

from autograder.gradebook.grades import Grade, Gradebook
from autograder.records.doubts import Cause

IS_EXCUSED, NO_SUBMISSION = "excused", "no submission"
UNMARKED = "written answers are unmarked"
_NEEDS_A_RUN = (Cause.GRADER_FAULT, Cause.COURSE_CHANGED)

HEADINGS = {
    Cause.GRADER_FAULT: "The grader failed",
    Cause.COURSE_CHANGED: "The course has changed since it was graded",
    Cause.IDENTITY: "It is unclear whose work it is",
    Cause.NOT_SUBMITTED: "The LMS does not count it as handed in",
    Cause.FILES: "The files could not be graded as they are",
    Cause.ATTEMPT: "Another attempt may be the one that counts",
    Cause.LATENESS: "It is unknown how late it is",
    Cause.EXTENSION: "It is late, and an extension may be meant for it",
    Cause.UNSURE: "A marker might go either way",
    Cause.REFUSAL: "The sandbox refused something",
    Cause.TIMEOUT: "Time ran out",
    Cause.RULE: "It breaks a question's rule",
    Cause.TWO_GUESSES: "There are two answers to one question",
    Cause.LIBRARY_ANSWER: "It passes only with a library's function",
    Cause.LOOKUP_TABLE: "It may be a lookup table",
    Cause.LEAKAGE: "A model may have learned from the test set",
    Cause.VERSION: "It may work with other library versions",
    Cause.TEST_DISAGREES: "An imported test and our comparison disagree",
    Cause.SHARED_FAULT: "One fault may have cost two questions",
    Cause.WEAK_CHECKS: "An answer that passed made a later one fail",
    Cause.CLASH: "A sheet and the stored score disagree",
    Cause.WORK_CHANGED: "The work changed after staff scored it",
    Cause.POINTS_CHANGED: "The points changed after staff scored it",
    Cause.QUESTION_GONE: "Staff scored a question that is not there",
    Cause.OVERRIDE: "An override hides a newer score",
    Cause.UNMARKED: "Written answers are unmarked",
}
"""Each cause in words, in the order in which they are best settled."""


def why_not_final(grade: Grade, book: Gradebook, auto_only: bool = False) -> str | None:
    """Return why a grade cannot go on a record, or None if it is final.

    With `auto_only`, the grade is the total without the written questions.
    """
    skipped = book.written if auto_only else ()
    causes = {doubt.cause for doubt in grade.doubts if doubt.question not in skipped}
    if causes == {Cause.UNMARKED}:
        return UNMARKED
    for cause, heading in HEADINGS.items():
        if cause in causes:
            step = "it is graded again" if cause in _NEEDS_A_RUN else "`autograder confirm`"
            return f"held until {step} ({heading[0].lower()}{heading[1:]})"
    if grade.excused:
        return IS_EXCUSED
    if (grade.automatic if auto_only else grade.total) is None:
        return NO_SUBMISSION if grade.status == "missing" else "the grader failed"
    return None
