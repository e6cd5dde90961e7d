"""The command that settles marks and overrides whose work has changed, and sheet conflicts."""

from __future__ import annotations

import getpass
from pathlib import Path
from typing import Literal

import click

from autograder.cli import options


@click.command(
    epilog=options.example(
        "confirm graded",
        "confirm graded student-a choosing_gamma",
        "confirm graded student-b --withdraw",
        "confirm graded --all --keep browser",
    )
)
@click.argument("folder", type=options.EXISTING)
@click.argument("student", required=False)
@click.argument("question", required=False)
@click.option("--all", "everyone", is_flag=True, help="Settle it for every student.")
@click.option("--withdraw", is_flag=True, help="Remove the old score instead of keeping it.")
@click.option(
    "--keep",
    type=click.Choice(["sheet", "browser"]),
    help="Settle a conflict between a sheet and the browser in favour of this side.",
)
@click.option("--by", default=getpass.getuser, metavar="NAME", help="Your name, for the history.")
def confirm(
    folder: Path,
    student: str | None,
    question: str | None,
    everyone: bool,
    withdraw: bool,
    keep: Literal["sheet", "browser"] | None,
    by: str,
) -> None:
    """Keep or withdraw a score whose work has changed.

    With only FOLDER, it lists the marks and overrides that wait for you, and changes none.
    """
    from autograder.batch.outputs import refresh_outputs
    from autograder.cli.terminal import say
    from autograder.gradebook.confirmation import ConfirmationChoice, open_doubts, settle
    from autograder.gradebook.folder import GradingFolder

    if withdraw and keep:
        raise click.UsageError("Give either --withdraw or --keep, not both.")
    if (withdraw or keep) and not (student or everyone):
        raise click.UsageError("Name a student, or give --all.")
    home, settled = GradingFolder(folder), 0
    if student or everyone:
        home.require_writable()
    with home.open() as store:
        students = store.students.outlines()
        home.sync_sheets(store, students)
        with store.database.transaction():
            doubts = open_doubts(store, [store.students.find(student)] if student else students)
            for doubt in doubts if student or everyone else ():
                if question in (None, doubt.target.subject):
                    settled += settle(store, doubt, ConfirmationChoice(by, withdraw, keep))
        waiting = open_doubts(store, students)
    if settled:
        refresh_outputs(home)
    for doubt in waiting:
        say(f"{doubt.target.student}: {doubt.text}")
    say(f"{settled} settled, {len(waiting)} waiting.")
    if any(not doubt.conflict for doubt in waiting):
        say(f"Keep a score with `autograder confirm {folder} STUDENT QUESTION`, or add --withdraw.")
    if any(doubt.conflict for doubt in waiting):
        say(f"Settle a conflict with `autograder confirm {folder} STUDENT --keep sheet|browser`.")
    if (student or everyone) and waiting and not settled:
        raise click.ClickException("None of those that wait fits this command. Nothing changed.")
