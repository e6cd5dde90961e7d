"""The command that imports an assignment from otter or nbgrader."""

from __future__ import annotations

from pathlib import Path

import click

from autograder.cli.options import example


@click.command("import", epilog=example("import hw1.ipynb", "import source/ps1 --name ps1"))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The assignment's name here. The default is the file's or folder's.")
def import_assignment(path: Path, name: str | None) -> None:
    """Bring in an otter master, or an nbgrader source notebook or folder.

    This runs the notebook, on a copy of its files, to try out the imported tests.
    """
    from autograder.course.config import open_course
    from autograder.importing.account import account_of
    from autograder.importing.run import import_path
    from autograder.values.display import printable

    imported = import_path(open_course(), path, name)
    for assignment in imported:
        click.echo(printable(account_of(assignment), 20_000))
    names = " ".join(assignment.name for assignment in imported)
    click.echo(f"Next: `autograder verify {names}` checks the result.")
    if any(assignment.tests for assignment in imported):
        click.echo("Add `--mutants` to list wrong answers that the old tests give full marks.")
