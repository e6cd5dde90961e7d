"""The late policy, which is the same locally and on Gradescope."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction

from autograder.course.dates import due_of, zone_of
from autograder.gradebook.sheets.extensions import Extension, extension_for
from autograder.grading.scheme import Scheme, exact
from autograder.intake.submission import Person, Submission
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Late

_MARKED_LATE = "Marked late in the download."


@dataclass(frozen=True)
class LmsTimes:
    """What the download said about a submission's deadline, as in Submission."""

    marked_late: bool | None = None
    due: datetime | None = None
    extended_to: datetime | None = None


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    """Days begun after the student's own deadline; 0 within the grace period."""
    note: str = ""
    """For the student."""
    flag: str = ""
    """For staff: why `days` is not certain."""
    due: datetime | None = None
    """The student's own deadline."""
    lms_times: LmsTimes | None = None
    """None if there is no deadline, or if release 1.1.0 or earlier stored this."""
    passed_over: datetime | None = None
    """The time of the latest attempt, if an earlier one was graded in its place."""

    def doubt(self, policy: Late) -> Doubt | None:
        """Return the doubt about this lateness, if there is one that could cost points."""
        if not (self.flag and penalises(policy)):
            return None
        return Doubt(Cause.LATENESS, self.flag, group=self.flag)


def penalises(policy: Late) -> bool:
    return bool(policy.percent_per_day) or policy.max_days is not None


def penalty_share(days_late: int, policy: Late) -> Fraction:
    """Return the share of the score that is taken off; all of it after `policy.max_days`."""
    if policy.max_days is not None and days_late > policy.max_days:
        return Fraction(1)
    return min(Fraction(1), days_late * exact(policy.percent_per_day) / 100)


def lateness(scheme: Scheme, submission: Submission, extensions: Sequence[Extension]) -> Lateness:
    """Return how late a submission is.

    The latest deadline counts: the class's, or that of any member of the group.
    """
    class_due, policy = submission.due or due_of(scheme.settings), scheme.settings.late
    if class_due is None:
        return Lateness(flag=_MARKED_LATE if submission.marked_late else "")
    # By the course's clocks, so that a day late ends at the same time when the clocks change.
    zone = zone_of(scheme.settings) if submission.due else None
    class_due = class_due.astimezone(zone or class_due.tzinfo)
    found = (extension_for(extensions, person, scheme.name) for person in submission.people)
    extended = [extension.deadline(class_due) for extension in found if extension]
    due = max([class_due, *extended, submission.extended_to or class_due], key=datetime.timestamp)
    due = due.astimezone(class_due.tzinfo)
    lms_times = LmsTimes(submission.marked_late, submission.due, submission.extended_to)
    on_time = Lateness(due=due, lms_times=lms_times)
    if submission.submitted is None:
        return replace(on_time, flag=_without_a_time(submission, due if due != class_due else None))
    if submission.submitted.timestamp() <= due.timestamp() + 60 * policy.grace_minutes:
        return on_time
    overdue = submission.submitted.astimezone(due.tzinfo) - due
    days = max(1, math.ceil(overdue / timedelta(days=1)))
    note = f"{days} day{'s' * (days != 1)} late (due {due:%Y-%m-%d %H:%M %Z})"
    share = float(100 * penalty_share(days, policy))
    return replace(on_time, days=days, note=f"{note}: {share:g}% is taken off.")


def with_extensions(
    scheme: Scheme,
    late: Lateness,
    people: Sequence[Person],
    submitted: datetime | None,
    extensions: Sequence[Extension],
) -> Lateness:
    """Return the stored lateness of the submission of `people`, under today's extensions."""
    times = late.lms_times or LmsTimes(marked_late=_MARKED_LATE in late.flag)
    now = lateness(scheme, Submission(tuple(people), (), submitted, **vars(times)), extensions)
    if late.lms_times is None:  # an extension from the LMS was not stored, so it can only improve
        return now if now.days < late.days else replace(late, due=now.due)
    if not (now.due and late.due) or now.due.timestamp() == late.due.timestamp():
        return late
    if late.passed_over:
        return replace(
            late, flag="The deadline has moved, so a later attempt may count. Grade again."
        )
    return now


def _without_a_time(submission: Submission, extended_to: datetime | None) -> str:
    if submission.marked_late is False:
        return ""
    sentences = [_MARKED_LATE] if submission.marked_late else []
    sentences.append("There is no submission time, so no penalty was applied.")
    if extended_to:
        sentences.append(f"Has an extension to {extended_to:%Y-%m-%d %H:%M}.")
    return " ".join(sentences)


def written_points_warning(scheme: Scheme) -> str:
    """Return a warning for staff if Gradescope's totals for late work will differ from ours."""
    settings = scheme.settings
    if not (settings.due and penalises(settings.late) and scheme.written):
        return ""
    return (
        "On Gradescope the late penalty comes off the automatic points only, because written "
        "answers are marked there afterwards. `autograder grade` takes it off the whole score. To "
        "make them agree, take the same percentage off a late student's written points on "
        "Gradescope; their entry 'Late penalty' gives it."
    )
