"""Fetch an assignment's work from Canvas into a batch that `grade` reads."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from autograder.course.dates import due_of, zone_of
from autograder.errors import AutograderError
from autograder.files import digest, read_bytes, replacing, write
from autograder.gradebook.late import penalises
from autograder.intake.regrade import Regrade
from autograder.intake.submission import RosterRow
from autograder.lms.systems.canvas.api import ApiAttempt, ApiSubmission, CanvasAssignment
from autograder.lms.systems.canvas.client import CanvasError
from autograder.lms.systems.canvas.pulled import (
    FILES,
    MANIFEST,
    Manifest,
    PulledAttempt,
    PulledFile,
    PulledWork,
    dump_manifest,
    load_manifest,
)
from autograder.settings import Settings


def pull(canvas: CanvasAssignment, name: str, settings: Settings, out: Path) -> list[str]:
    """Bring the batch in `out` up to date, fetching only new files. Return notices for staff."""
    unfinished = Manifest(name, canvas.address)
    _check_folder(out, unfinished)
    rows = {user.id: user.as_row() for user in canvas.students}
    found = canvas.submissions("submission_history")
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    write(out / MANIFEST, dump_manifest(unfinished))
    fetcher = _Fetcher(canvas, out / FILES)
    work = []
    for members in _shared_work(list(found.values()), bool(canvas.details.group_category_id)):
        ids = [rows[member.user_id].id for member in members]
        try:
            attempts = fetcher.attempts(members[0])
        except CanvasError as error:
            raise AutograderError(
                f"The files of {ids[0]} could not be fetched. {error} Running the same command "
                "again carries on from here."
            ) from None
        deadlines = (member.cached_due_date for member in members)
        work.append(PulledWork(ids, attempts, max(filter(None, deadlines), default=None)))
    manifest = replace(
        unfinished,
        is_complete=True,
        due=canvas.details.due_at,
        roster=[_described(row, found.get(user)) for user, row in rows.items()],
        work=work,
        regrades=[r for user, s in found.items() for r in _requests(s, rows[user].id)],
    )
    write(out / MANIFEST, dump_manifest(manifest))
    return [
        *_deadline_notices(canvas.details.due_at, settings),
        f"Pulled '{canvas.details.name}'. Students: {len(rows)}. Submissions: {len(work)}. "
        f"New files: {fetcher.fetched}. Students' comments: {len(manifest.regrades)}.",
    ]


def _described(row: RosterRow, submission: ApiSubmission | None) -> RosterRow:
    if submission is None:
        return replace(row, assigned=False)
    return replace(row, excused=bool(submission.excused), extended_to=submission.cached_due_date)


def _check_folder(out: Path, wanted: Manifest) -> None:
    if (out / MANIFEST).exists():
        held = load_manifest(read_bytes(out / MANIFEST), out)
        if held.address != wanted.address:
            raise AutograderError(f"{out} was pulled from {held.address}. Choose another --out.")
    elif out.exists() and any(out.iterdir()):
        raise AutograderError(f"{out} holds other files. Choose a new folder as --out.")


def _shared_work(submissions: list[ApiSubmission], in_groups: bool) -> list[list[ApiSubmission]]:
    """Return those who share each piece of work, starting with one whose submission holds it."""

    def group_of(submission: ApiSubmission) -> tuple[str, int]:
        if in_groups and submission.group_id:
            return "group", submission.group_id
        return "user", submission.user_id

    groups = defaultdict(list)
    for submission in submissions:
        groups[group_of(submission)].append(submission)
    shared = []
    for members in groups.values():
        # A group's work is its latest, which a member who joined afterwards has no copy of.
        times = {m.user_id: m.submitted_at.timestamp() for m in members if m.submitted_at}
        if times:
            shared.append(sorted(members, key=lambda member: -times.get(member.user_id, 0)))
    return shared


class _Fetcher:
    """Saves submitted files under names that identify their content, so each comes only once."""

    def __init__(self, canvas: CanvasAssignment, folder: Path) -> None:
        self._client, self._folder = canvas.client, folder
        self.fetched = 0

    def attempts(self, submission: ApiSubmission) -> list[PulledAttempt]:
        """Return a submission's attempts, the latest first."""
        every = (*submission.submission_history, submission)
        by_time = {attempt.submitted_at: attempt for attempt in every if attempt.submitted_at}
        times = sorted(by_time, reverse=True)
        return [PulledAttempt(time, self._files(by_time[time])) for time in times]

    def _files(self, attempt: ApiAttempt) -> tuple[PulledFile, ...]:
        files = []
        for file in attempt.attachments or ():
            name = re.sub(r"[/\\]", "_", file.display_name) or "file"
            stored = f"{file.id}-{re.sub(r'[^A-Za-z0-9._-]', '_', name)[-100:]}"
            files.append(PulledFile(name, stored, file.id))
            if not (self._folder / stored).exists():
                with replacing(self._folder / stored) as target:
                    self._client.download(file.url, target)
                self.fetched += 1
        for name, typed in (("text.html", attempt.body), ("link.html", attempt.url)):
            if typed:
                files.append(PulledFile(name, f"{digest(typed)}-{name}"))
                write(self._folder / files[-1].stored, typed)
        return tuple(files)


def _requests(submission: ApiSubmission, student: str) -> list[Regrade]:
    """Return what a student wrote under their own submission."""
    return [
        Regrade(f"canvas-{comment.id}", student, "", comment.comment, comment.created_at or "")
        for comment in submission.submission_comments
        if comment.author_id == submission.user_id and comment.comment
    ]


def _deadline_notices(canvas_due: datetime | None, settings: Settings) -> list[str]:
    if canvas_due is None:
        return []
    ours, notices = due_of(settings), []
    shown = f"{canvas_due.astimezone(zone_of(settings) or canvas_due.tzinfo):%Y-%m-%d %H:%M %Z}"
    if ours and abs((ours - canvas_due).total_seconds()) > 60:
        notices.append(f"Canvas's deadline, {shown}, is used in place of the config's `due`.")
    if penalises(settings.late):
        notices.append(f"The config's `late` policy applies to work handed in after {shown}.")
    return notices
