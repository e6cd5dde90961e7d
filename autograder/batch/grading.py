"""`grade`, from the download to the grading folder."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.batch import outputs
from autograder.batch.cores import cores
from autograder.batch.pool import LocalPool, Pool
from autograder.batch.run import Run
from autograder.batch.spec import Spec, load_assignment
from autograder.course.dates import zone_of
from autograder.course.key import Key
from autograder.errors import AutograderError
from autograder.gradebook.folder import Folder, State, gradebook_of
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.roster import match, read_roster
from autograder.gradebook.sheets import check_extensions, read_extensions
from autograder.intake.downloads import find_submissions
from autograder.sandbox.policy import GAPS

Progress = Callable[[Iterator[None], int], Iterable[None]]


@dataclass(frozen=True)
class Summary:
    state: State
    book: Gradebook
    graded: int
    """Submissions whose code was run; the others were unchanged or had none."""
    moved: list[outputs.Change]


def grade_class(
    name: str,
    path: Path,
    out: Path,
    *,
    course: Path | None = None,
    roster: Path | None = None,
    jobs: int | None = None,
    single: bool = False,
    similarity: bool = False,
    scheduler: str | None = None,
    limits: dict[str, Any] | None = None,
    progress: Progress = lambda steps, total: steps,
) -> Summary:
    if path.resolve() == out.resolve() or path.resolve().is_relative_to(out.resolve() / "students"):
        raise AutograderError(f"{out} is where the submissions are. Choose another --out.")
    assignment, home = load_assignment(name, course, limits or {})
    secret = [path, out, *([home.root] if home else [])]
    spec = Spec(assignment, tuple(os.path.realpath(place) for place in secret))
    grader = spec.grader()
    scheme, zone = grader.scheme, zone_of(assignment.settings)
    download = find_submissions(path, scheme.name, zone, single)
    listed = read_roster(roster) if roster else None
    extensions = read_extensions(home.root / "extensions.csv", zone) if home else []
    notices = [*download.notices]
    if not isinstance(assignment, Key) and assignment.config.get("plugins"):
        notices.append("This assignment's otter plugins are not run, so they change no score here.")
    if assignment.settings.due and download.system == "canvas":
        notices.append("Canvas gives no submission times. Those that it marks late are flagged.")
    folder = Folder(out)
    with folder.locked():
        before = folder.earlier(scheme)
        if listed is None and before.roster:
            # Without it, marks and extensions that name students by its details would lapse.
            listed = before.roster
            notices.append("Using the roster of the earlier run. Give --roster to replace it.")
        matching = match(download, listed)
        people = [person for person, _, _ in matching.students]
        notices += matching.notices
        if home:
            known = [*home.names(), *home.assignments]
            notices += check_extensions(extensions, people, scheme.name, known)
        staff = folder.staff(scheme, people)
        intact = folder.begin(before)
        run = Run(grader, folder, staff, before.entries if intact else [])
        work = run.jobs(matching, extensions)
        with contextlib.closing(_pool(spec, jobs, scheduler)) as pool:
            for _ in progress(run.work(work, pool), len(work)):
                pass
        entries = [run.entries[person.id] for person in people]
        state = State(scheme, download.system, str(path.resolve()), entries, roster=listed)
        book = gradebook_of(state, staff)
        book.notices.extend(notices + _notices(before, state))
        if similarity:
            count = outputs.write_similarity(folder, grader, work, run.entries)
            book.notices.append(
                f"{count} pair{'s' * (count != 1)} of submissions stand out in similarity.html."
            )
        scores = book.scores()
        moved = list(outputs.changes(before.scores, scores))
        pages = outputs.write_marking(folder, state, book, before.pages if intact else "")
        outputs.write_class(folder, state, book, moved)
        folder.finish(state := dataclasses.replace(state, scores=scores, pages=pages))
    return Summary(state, book, run.graded, moved)


def _pool(spec: Spec, jobs: int | None, scheduler: str | None) -> Pool:
    if scheduler is None:
        return LocalPool(spec, jobs or cores())
    from autograder.batch.cluster import ClusterPool

    return ClusterPool(spec, scheduler)


def _notices(before: State, state: State) -> list[str]:
    gaps = {gap for entry in state.entries for gap in entry.verdicts.gaps}
    notices = [
        f"Not enforced on this platform: {text}." for gap, text in GAPS.items() if gap in gaps
    ]
    gone = sorted({e.person.id for e in before.entries} - {e.person.id for e in state.entries})
    if gone:
        notices.append(
            f"{len(gone)} students of the earlier run are not in this one ({', '.join(gone[:5])}). "
            "They have no row now, but their folders and marks are kept."
        )
    return notices
