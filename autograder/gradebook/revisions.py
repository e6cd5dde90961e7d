"""Work out what a resubmission changed, so that only those marks and overrides need confirming."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from autograder.files import digest
from autograder.gradebook.decisions import PENALTY, TOTAL
from autograder.gradebook.doubts import as_attempt, attempt_points
from autograder.gradebook.late import Lateness, lateness
from autograder.gradebook.stored_code import statements_behind
from autograder.gradebook.student import Student, revision_id
from autograder.grading.result import SubmissionResult, WrittenAnswer
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Submission
from autograder.records.doubts import Alternative


def with_revision(
    scheme: Scheme, new: Student, old: Student | None, overridden: Mapping[str, Sequence[str]]
) -> Student:
    """Return `new` with its revision, and with the revision of each subject that is as in `old`.

    `overridden` gives the graded names of the questions for which the student has an override.
    """
    new = replace(new, earlier=_best_earlier(scheme, new, old))
    if not new.folder:
        return new
    if old and old.folder and not new.files and new.result.status == "grader_error":
        # The files could not be read this time, so nothing is known to have changed.
        return replace(new, revision=old.revision, unchanged_since=old.unchanged_since)
    new = replace(new, revision=revision_id(new.files, new.submitted))
    if old is None or not old.folder:
        return new
    subjects = [*scheme.questions, TOTAL, PENALTY]
    if new.revision == old.revision or (new.files and new.files == old.files):
        same = set(subjects) - _answers_found_since(scheme, old.result, new.result)
    else:
        same = _unchanged_subjects(scheme, old.result, new.result, overridden)
        if new.submitted and new.submitted == old.submitted:
            same.add(PENALTY)
    # Without a submission time, only the flag shows that an extension has been given.
    if (new.late.days, new.late.flag) != (old.late.days, old.late.flag):
        same -= {TOTAL, PENALTY}
    revisions = {subject: old.revision_of(subject) for subject in subjects if subject in same}
    if new.revision == old.revision:  # the same submission, so a change needs a name of its own
        changed = (subject for subject in subjects if subject not in same)
        revisions |= {subject: digest(old.revision_of(subject), "changed") for subject in changed}
    return replace(new, unchanged_since={s: r for s, r in revisions.items() if r != new.revision})


def _best_earlier(scheme: Scheme, new: Student, old: Student | None) -> Alternative | None:
    """Return the best attempt before `new` that the store has seen."""
    attempts = [new.earlier]
    if old:
        has_two_times = new.submitted and old.submitted and new.submitted != old.submitted
        is_other = not new.folder or (new.files and new.files != old.files) or has_two_times
        if is_other and old.result.status == "graded":
            attempts.append(as_attempt(old, old.late.days))
        attempts.append(old.earlier)
    return best_attempt(scheme, attempts, new.late)


def best_attempt(
    scheme: Scheme, attempts: Iterable[Alternative | None], late: Lateness
) -> Alternative | None:
    """Return the attempt that earns most, under the deadline in `late`."""
    timed = (_under_deadline(scheme, each, late) for each in attempts if each)
    return max(timed, key=lambda each: attempt_points(scheme, each), default=None)


def _under_deadline(scheme: Scheme, attempt: Alternative, late: Lateness) -> Alternative:
    """Return an attempt with its days late by the student's deadline, which may have moved."""
    if not (attempt.submitted and late.due):
        return attempt
    submission = Submission((), (), attempt.submitted, due=late.due)
    return replace(attempt, days_late=lateness(scheme, submission, ()).days)


def _answers_found_since(scheme: Scheme, old: SubmissionResult, new: SubmissionResult) -> set[str]:
    """Return the written answers that were blank, or another file's, when last graded."""
    if "grader_error" in (old.status, new.status):
        return set()
    return {
        question
        for question in scheme.written
        if _answer(old, question).cells != _answer(new, question).cells
        and (old.file != new.file or not _answer(old, question).cells)
    }


def _unchanged_subjects(
    scheme: Scheme,
    old: SubmissionResult,
    new: SubmissionResult,
    overridden: Mapping[str, Sequence[str]],
) -> set[str]:
    """Return the subjects that two different submissions answer alike."""
    if not old.status == new.status == "graded":
        return set()
    same = {
        question
        for question in scheme.written
        if _answer(old, question) == _answer(new, question) and not _answer(new, question).problems
    }
    same_code = list(old.code.values()) == list(new.code.values())
    for question in old.questions.keys() & new.questions.keys() if old.code else ():
        before, after = old.questions[question], new.questions[question]
        names = overridden.get(question)
        if (before.scores, before.fingerprint) == (after.scores, after.fingerprint) and (
            same_code or (names and _source_of(names, old) == _source_of(names, new))
        ):
            same.add(question)
    return same | {TOTAL} if same_code and same >= scheme.questions.keys() else same


def _answer(result: SubmissionResult, question: str) -> WrittenAnswer:
    return result.written.get(question) or WrittenAnswer()


def _source_of(names: Sequence[str], result: SubmissionResult) -> list[str]:
    return [statement.text for statement in statements_behind(names, result)]
