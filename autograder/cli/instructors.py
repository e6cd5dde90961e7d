"""Commands for grading a class."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.cli.options import example

SECONDS = click.FloatRange(min=0, min_open=True)
FORMATS = ("canvas", "moodle", "blackboard", "brightspace", "otter", "csv", "xlsx", "feedback")
TOKEN = "GRADESCOPE_TOKEN"


@click.command(
    epilog=example(
        "grade svm submissions.zip --out graded --roster roster.csv",
        "grade hw1-autograder.zip submissions --out graded",
    )
)
@options.name
@click.argument("path", type=options.EXISTING)
@click.option(
    "--out", "-o", type=options.FOLDER, help="The grading folder.  [default: graded/NAME]"
)
@options.roster
@options.jobs
@click.option("--single", is_flag=True, help="PATH is one student's folder or zip.")
@click.option("--similarity", is_flag=True, help="Also write similarity.html.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option(
    "--cell-seconds", type=SECONDS, metavar="S", help="For each cell of an otter assignment."
)
@click.option(
    "--test-seconds", type=SECONDS, metavar="S", help="For each test case of an otter assignment."
)
@click.option("--memory-mb", type=click.IntRange(min=32), metavar="MB", help="For each submission.")
def grade(name: str, path: Path, out: Path | None, **settings: Any) -> None:
    """Grade one file, a folder, or a download.

    NAME is an assignment of this course, or the zip of an otter assignment. Running the same
    command again resumes it, and redoes only what has changed.
    """
    began = time.monotonic()
    from autograder.batch.default_folder import default_folder
    from autograder.batch.grading import grade_class
    from autograder.cli import terminal

    limits = {limit: settings.pop(limit) for limit in ("cell_seconds", "test_seconds", "memory_mb")}
    out = out or default_folder(name)
    try:
        given = {limit: value for limit, value in limits.items() if value}
        summary = grade_class(name, path, out, limits=given, progress=terminal.progress, **settings)
    except KeyboardInterrupt:
        click.echo(
            "\nStopped. Finished submissions are saved: run the same command to resume.", err=True
        )
        raise SystemExit(130) from None
    terminal.show(summary, out, time.monotonic() - began)


@click.command(
    epilog=example("export graded --to canvas --template gradebook.csv --out upload.csv")
)
@click.argument("folder", type=options.EXISTING)
@click.option(
    "--to",
    type=click.Choice(FORMATS),
    required=True,
    help="feedback is a zip of the students' pages.",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)
@click.option("--template", type=options.FILE, help="The system's own download, to fill in.")
@click.option("--column", metavar="HEADING", help="The template's column for this assignment.")
@click.option(
    "--scale/--no-scale", default=None, help="What to do if the template has another total."
)
@click.option("--auto-only", is_flag=True, help="Leave the written questions out of the score.")
def export(folder: Path, to: str, out: Path, **settings: Any) -> None:
    """Write the grades for a gradebook."""
    from autograder.api import export as export_grades
    from autograder.cli.terminal import say

    for notice in export_grades(folder, to, out, **settings):
        say(notice)
    say(f"Wrote {out}")


@click.command(epilog=example("explain graded student-a rbf_kernel --check 3"))
@click.argument("folder", type=options.EXISTING)
@click.argument("student")
@click.argument("question", required=False)
@click.option("--check", help="Its number, or part of its title.  [default: the first that failed]")
@click.option(
    "--script",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it.  [default: FOLDER/reproduce.py]",
)
def explain(
    folder: Path, student: str, question: str | None, check: str | None, script: Path | None
) -> None:
    """Show why a student lost points, hidden inputs included."""
    from autograder.batch.explain import explain as explain_loss
    from autograder.cli.terminal import say
    from autograder.course.cache import load_key
    from autograder.course.config import find_root, open_course
    from autograder.files import write
    from autograder.gradebook.folder import GradingFolder

    with GradingFolder(folder).open() as store:
        scheme, found = store.scheme(), store.students.find(student)
    name, root = scheme.name, find_root(folder) or find_root(Path.cwd())
    course = open_course(root) if root else None
    key = load_key(course, name) if course and name in course.names() else None
    explanation = explain_loss(scheme, found, key, question, check)
    say(explanation.text)
    if explanation.script:
        write(script := script or folder / "reproduce.py", explanation.script)
        say(f"\nTo reproduce it, read {script} and run it with Python. It has no sandbox.")


@click.command(
    epilog=example(
        "upload svm submissions.zip --roster roster.csv --course-id 1 --assignment-id 2 --dry-run"
    )
)
@options.name
@click.argument("path", type=options.EXISTING)
@click.option(
    "--course-id", required=True, help="The number after /courses/ in Gradescope's address."
)
@click.option("--assignment-id", required=True, help="The number after /assignments/.")
@options.roster
@click.option("--dry-run", is_flag=True, help="List what would be sent.")
@click.option(
    "--url", default="https://www.gradescope.com", show_default=True, help="Your Gradescope site."
)
def upload(
    name: str,
    path: Path,
    course_id: str,
    assignment_id: str,
    roster: Path | None,
    dry_run: bool,
    url: str,
) -> None:
    """Send a batch's submissions to Gradescope, matched by email.

    The token comes from GRADESCOPE_TOKEN, or from a prompt.
    """
    from autograder.cli.terminal import say
    from autograder.course.config import open_course
    from autograder.course.dates import zone_of
    from autograder.gradebook.roster import match, read_roster
    from autograder.gradescope.upload import upload as send
    from autograder.intake.downloads import find_submissions
    from autograder.intake.uploads import read_uploads

    course = open_course()
    settings = course.settings(name)
    download = find_submissions(path, name, zone_of(settings))
    summary = send(
        download,
        match(download, read_roster(roster) if roster else None),
        lambda submission: read_uploads(submission, settings.limits),
        course_id=course_id,
        assignment_id=assignment_id,
        record=course.root / "uploads.json",
        token=lambda: os.environ.get(TOKEN) or click.prompt("Gradescope token", hide_input=True),
        base_url=url,
        dry_run=dry_run,
        say=say,
    )
    done = "would be sent" if dry_run else "sent"
    say(
        f"{len(summary.sent)} {done}, {len(summary.already_sent)} sent before, "
        f"{len(summary.skipped)} skipped, {len(summary.failed)} failed."
    )
    if summary.failed:
        raise SystemExit(1)
