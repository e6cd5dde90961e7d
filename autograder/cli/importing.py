"""The command that imports an assignment from another tool."""

from __future__ import annotations

from pathlib import Path

import click

from autograder.cli.options import example


@click.command(
    "import",
    epilog=example(
        "import hw1.ipynb", "import source/ps1 --name ps1", "import hw2 --starter hw2-starter"
    ),
)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The assignment's name here. The default is the file's or folder's.")
@click.option(
    "--starter",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="For a folder of solutions and tests: the folder that students got.",
)
def import_assignment(path: Path, name: str | None, starter: Path | None) -> None:
    """Bring in an otter master, an nbgrader source, or a folder of solutions and tests.

    The tests may be for unittest, gradescope-utils or pytest, in the OK format, or functions that
    a notebook calls. This runs them, on a copy of their files, both the old way and the new.
    """
    from autograder.course.config import open_course
    from autograder.importing.account import account_of
    from autograder.importing.run import import_path
    from autograder.values.display import printable

    imported = import_path(open_course(), path, name, starter)
    for assignment in imported:
        click.echo(printable(account_of(assignment), 20_000))
    names = " ".join(assignment.name for assignment in imported)
    click.echo(f"Next: `autograder verify {names}` checks the result.")
    if any(assignment.source.errors for assignment in imported):
        raise SystemExit(1)
    if any(assignment.source.tests for assignment in imported):
        click.echo("Add `--mutants` to list wrong answers that the old tests give full marks.")
