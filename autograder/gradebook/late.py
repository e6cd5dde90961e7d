"""The late policy, which is the same locally and on Gradescope."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from autograder.course.dates import due_of
from autograder.gradebook.sheets import Extension, extension_for
from autograder.grading.scheme import Scheme, exact
from autograder.intake.submission import Submission
from autograder.settings import Late

_MARKED_LATE = "Marked late in the download."


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    """Days begun after the student's own deadline; 0 within the grace period."""
    note: str = ""
    """For the student."""
    flag: str = ""
    """For staff."""


def penalty_share(days_late: int, policy: Late) -> Fraction:
    """Return the share of the score that is taken off; all of it after `policy.max_days`."""
    if policy.max_days is not None and days_late > policy.max_days:
        return Fraction(1)
    return min(Fraction(1), days_late * exact(policy.percent_per_day) / 100)


def lateness(scheme: Scheme, submission: Submission, extensions: Sequence[Extension]) -> Lateness:
    """Return how late a submission is.

    The latest deadline counts: the class's, or that of any member of the group.
    """
    class_due, policy = due_of(scheme.settings), scheme.settings.late
    if class_due is None:
        return Lateness(flag=_MARKED_LATE if submission.marked_late else "")
    found = (extension_for(extensions, person, scheme.name) for person in submission.people)
    extended = [extension.deadline(class_due) for extension in found if extension]
    due = max([class_due, *extended, submission.extended_to or class_due], key=datetime.timestamp)
    due = due.astimezone(class_due.tzinfo)
    if submission.submitted is None:
        return _without_a_time(submission, due if due != class_due else None)
    if submission.submitted.timestamp() <= due.timestamp() + 60 * policy.grace_minutes:
        return Lateness()
    # By the course's clocks, so that a day late ends at the same time when the clocks change.
    overdue = submission.submitted.astimezone(due.tzinfo) - due
    days = max(1, math.ceil(overdue / timedelta(days=1)))
    note = f"{days} day{'s' * (days != 1)} late (due {due:%Y-%m-%d %H:%M %Z})"
    return Lateness(days, f"{note}: {float(100 * penalty_share(days, policy)):g}% is taken off.")


def _without_a_time(submission: Submission, extended_to: datetime | None) -> Lateness:
    if submission.marked_late is False:
        return Lateness()
    sentences = [_MARKED_LATE] if submission.marked_late else []
    sentences.append("There is no submission time, so no penalty was applied.")
    if extended_to:
        sentences.append(f"Has an extension to {extended_to:%Y-%m-%d %H:%M}.")
    return Lateness(flag=" ".join(sentences))


def written_points_warning(scheme: Scheme) -> str:
    """Return a warning for staff if Gradescope's totals for late work will differ from ours."""
    settings = scheme.settings
    penalises = settings.late.percent_per_day or settings.late.max_days is not None
    if not (settings.due and penalises and scheme.written):
        return ""
    return (
        "On Gradescope the late penalty comes off the automatic points only, because written "
        "answers are marked there afterwards. `autograder grade` takes it off the whole score. To "
        "make them agree, take the same percentage off a late student's written points on "
        "Gradescope; their entry 'Late penalty' gives it."
    )
