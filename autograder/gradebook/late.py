"""The late policy, which is the same locally and on Gradescope."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from autograder.course.dates import due_of
from autograder.gradebook.sheets import Extension, extension_for
from autograder.intake.submission import Submission
from autograder.judging.scheme import Scheme, exact


@dataclass(frozen=True)
class Lateness:
    share: str = "0"
    """The fraction of the score that is taken off."""
    note: str = ""
    """For the student."""
    flag: str = ""
    """For staff."""


def lateness(
    scheme: Scheme,
    submission: Submission,
    extensions: Sequence[Extension],
    granted: Sequence[datetime] = (),
) -> Lateness:
    """`granted` are further personal due dates. A group has the latest of its members'."""
    due, policy = due_of(scheme.settings), scheme.settings.late
    if due is None:
        return Lateness(flag="Marked late in the download." if submission.marked_late else "")
    found = [extension_for(extensions, person, scheme.name) for person in submission.people]
    own = [(e.due or due + (e.extra or timedelta())) if e else due for e in found]
    due = max([*(own or [due]), *granted], key=datetime.timestamp).astimezone(due.tzinfo)
    if submission.submitted is None:
        if submission.marked_late is False:
            return Lateness()
        flag = "There is no submission time, so no penalty was applied."
        flag = "Marked late in the download. " * bool(submission.marked_late) + flag
        return Lateness(flag=flag + f" Has an extension to {due:%Y-%m-%d %H:%M}." * any(found))
    if submission.submitted.timestamp() <= due.timestamp() + 60 * policy.grace_minutes:
        return Lateness()
    # By the course's clocks, so that a day late ends at the same time when the clocks change.
    days = max(
        1, math.ceil((submission.submitted.astimezone(due.tzinfo) - due) / timedelta(days=1))
    )
    share = min(Fraction(1), days * exact(policy.percent_per_day) / 100)
    if policy.max_days is not None and days > policy.max_days:
        share = Fraction(1)
    note = f"{days} day{'s' * (days != 1)} late (due {due:%Y-%m-%d %H:%M %Z})"
    return Lateness(str(share), f"{note}: {float(100 * share):g}% is taken off.")
