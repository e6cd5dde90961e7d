"""Send a batch's submissions to a Gradescope programming assignment, each at most once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.intake.submission import Download, Submission
from autograder.lms.common.matching import RosterMatch
from autograder.lms.common.network import clean_token, only_sender
from autograder.lms.common.people import email_of
from autograder.lms.systems.gradescope.upload_client import endpoint, send
from autograder.lms.systems.gradescope.upload_record import NOT_SENT, SENDING, SENT, UploadLog

_MOST_UNANSWERED = 3


@dataclass
class UploadSummary:
    """Person ids; with the reason, for those skipped or failed."""

    sent: list[str] = field(default_factory=list)
    """In a dry run, those that would be."""
    already_sent: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)


def upload(
    download: Download,
    matching: RosterMatch,
    read: Callable[[Submission], dict[str, bytes]],
    *,
    course_id: str,
    assignment_id: str,
    record: Path,
    token: Callable[[], str],
    base_url: str = "https://www.gradescope.com",
    dry_run: bool = False,
    say: Callable[[str], None] = print,
) -> UploadSummary:
    """Send each student's files, and return who was sent, skipped or failed.

    Each member of a group gets a copy. `token` is called once, when there is something to send.
    """
    url = endpoint(base_url, course_id, assignment_id)
    if any(s.submitted or s.marked_late for s in download.submissions):
        say("Gradescope will date each submission now, not when the student handed it in.")
    summary = UploadSummary()
    secret, stopped, unanswered = "", "", 0
    with nullcontext() if dry_run else only_sender(record, Path(f"{record}.lock")):
        log = UploadLog(record, url)
        for id, email, files in _sendable(matching, read, summary, say):
            content = digest(*(part for item in sorted(files.items()) for part in item))
            state = log.state(email.lower(), content)
            cause = "an earlier upload was not confirmed"
            if state == SENT:
                summary.already_sent.append(id)
                continue
            if state == NOT_SENT and stopped:
                summary.failed.append((id, f"not tried, because {stopped}"))
                continue
            if state == NOT_SENT and not dry_run:
                secret = secret or clean_token(token(), "Gradescope")
                # Noted first, so that a crash in mid-request cannot lead to a second copy.
                log.note(email.lower(), content, SENDING)
                result = send(url, secret, email, files)
                state, cause = result.state, result.cause
                if state != SENDING:
                    log.note(email.lower(), content, state)
                unanswered = unanswered + 1 if state == SENDING else 0
                if result.stop or unanswered == _MOST_UNANSWERED:
                    stopped = cause
            if state == SENT or (dry_run and state == NOT_SENT):
                summary.sent.append(id)
                say(f"{id}: {'would send' if dry_run else 'sent'} {len(files)} file(s) as {email}")
                continue
            if state == SENDING:
                cause += (
                    ", so it may have arrived. Look on Gradescope; if it is not there, delete "
                    f"the lines for {email.lower()} from {record} and run this again"
                )
            summary.failed.append((id, cause))
            say(f"{id}: failed: {cause}")
    if stopped:
        say(f"Stopped early, because {stopped}. The same command carries on from here.")
    return summary


def _sendable(
    matching: RosterMatch,
    read: Callable[[Submission], dict[str, bytes]],
    summary: UploadSummary,
    say: Callable[[str], None],
) -> Iterator[tuple[str, str, dict[str, bytes]]]:
    """Yield each id, email and files that can be sent, and list the others as skipped."""
    owners = Counter(email_of(s.person).lower() for s in matching.students if s.submission)
    for student in matching.students:
        person, submission, email = student.person, student.submission, email_of(student.person)
        if submission is None:
            reason = "no submission"
        elif student.is_ambiguous:
            reason = student.doubts[0].reason
        elif not email:
            reason = "no email; give a --roster that has this student's"
        elif owners[email.lower()] > 1:
            reason = f"{email} has more than one submission; keep one"
        else:
            try:
                files, reason = read(submission), "no files"
            except AutograderError as error:
                files, reason = {}, str(error)
            if files:
                yield person.id, email, files
                continue
        summary.skipped.append((person.id, reason))
        say(f"{person.id}: skipped: {reason}")
