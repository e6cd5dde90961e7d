"""Commands for grading a class."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.cli.options import example

SECONDS = click.FloatRange(min=0, min_open=True)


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
@click.option("--pictures", is_flag=True, help="Keep pictures of right figures too. It is slower.")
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
