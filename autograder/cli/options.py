"""Arguments and options that several commands share."""

from __future__ import annotations

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use.  [default: all cores]",
)
roster = click.option("--roster", type=FILE, help="The class list or gradebook, as CSV or xlsx.")


def complete_name(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    """Return the assignments whose names begin with `start`, for the shell."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "grading_config.yaml").exists():
            return sorted(path.name for path in (folder / "solutions").glob(f"{start}*/"))
    return []


name = click.argument("name", shell_complete=complete_name)
names = click.argument("names", nargs=-1, shell_complete=complete_name)


def example(*lines: str) -> str:
    """Return an epilog that click will not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  autograder {line}" for line in lines)
