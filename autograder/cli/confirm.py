"""The command that lists the doubts which hold grades, and settles them."""

from __future__ import annotations

import getpass
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent, shorten
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.errors import AutograderError
from autograder.records.doubts import Cause

if TYPE_CHECKING:
    from autograder.gradebook.settling import DoubtGroup, Member
    from autograder.gradebook.store import Store

MEMBERS_SHOWN, EVIDENCE_LINES = 12, 12
CHOICES = (
    "keep",
    "withdraw",
    "scale",
    "accept",
    "reject",
    "part",
    "late",
    "other",
    "sheet",
    "stored",
)


@click.command(
    epilog=options.example(
        "confirm graded",
        "confirm graded --cause timeout",
        "confirm graded --cause lateness --choose late=1",
        "confirm graded student-a choosing_gamma",
        "confirm graded student-b --withdraw",
        "confirm graded --all",
    )
)
@click.argument("folder", type=options.EXISTING)
@click.argument("student", required=False)
@click.argument("question", required=False)
@click.option("--cause", metavar="NAME", help="Only this group of doubts, as the list names it.")
@click.option("--all", "everyone", is_flag=True, help="Settle it for every student.")
@click.option(
    "--choose",
    metavar="CHOICE",
    help="One of the choices in the list.  [default with STUDENT or --all: keep]",
)
@click.option("--withdraw", is_flag=True, help="The same as --choose withdraw.")
@click.option(
    "--keep",
    type=click.Choice(["sheet", "browser"]),
    help="Settle a clash between a sheet and the stored score in favour of this side.",
)
@click.option("--comment", default="", help="For the students, beside the score that you give.")
@click.option("--show", is_flag=True, help="Show all the evidence, and settle nothing.")
@click.option("--save", is_flag=True, help="Save the decisions on equal answers in solutions/.")
@click.option("--by", default=getpass.getuser, metavar="NAME", help="Your name, for the history.")
def confirm(
    folder: Path,
    student: str | None,
    question: str | None,
    cause: str | None,
    everyone: bool,
    choose: str | None,
    withdraw: bool,
    keep: str | None,
    comment: str,
    show: bool,
    save: bool,
    by: str,
) -> None:
    """List the doubts that hold grades, or settle them.

    With only FOLDER, or FOLDER and --cause, it lists them and changes nothing.
    """
    from autograder.batch.outputs import refresh_outputs
    from autograder.cli.terminal import say
    from autograder.gradebook.folder import GradingFolder
    from autograder.gradebook.saved_decisions import save_with_assignment
    from autograder.gradebook.settling import doubt_groups, settle

    side = {"sheet": "sheet", "browser": "stored"}.get(keep or "")
    given = [each for each in (choose, "withdraw" * withdraw, side) if each]
    if len(given) + show > 1:
        raise click.UsageError("Give only one of --choose, --withdraw, --keep and --show.")
    if given and not (student or everyone or cause):
        raise click.UsageError("Name a student, or give --cause or --all.")
    settles = not show and bool(given or student or everyone)
    choice, number = _parse_choice(given[0] if given else "keep")
    home, keys, chosen = GradingFolder(folder), [], []
    if settles:
        home.require_writable()
    with home.open() as store:
        students, notices = home.sync(store)
        student_id = store.students.find(student).person.id if student else None
        with store.database.transaction():
            groups = _selected(doubt_groups(store, students), cause, student_id, question)
            if settles:
                chosen = [(g, each) for g in groups for each in g.choices if each.name == choice]
                keys = [member.key for group, _ in chosen for member in group.members]
                settle(store, keys, choice, by, number, comment)
                groups = _selected(doubt_groups(store, students), None, None, None)
        for group, made in chosen:
            say(f"Settled {len(group.members)} of {_name(group)}: {made.label}.")
        for notice in notices:
            say(f"Note: {notice}")
        for group in groups:
            _show_group(store, group, in_full=show or bool(cause and not settles))
        if save:
            say(f"Saved the decisions on equal answers in {save_with_assignment(home, store)}.")
    if keys:
        refresh_outputs(home)
    waiting = sum(len(group.members) for group in groups if group.cause is not Cause.UNMARKED)
    say(f"{len(keys)} settled, {waiting} waiting.")
    if any(group.choices for group in groups):
        say(f"Settle a group with `autograder confirm {folder} --cause NAME --choose CHOICE`.")
        say("Add STUDENT to settle part of it. Leave out --choose to see all its evidence.")
    if settles and waiting and not keys:
        raise click.ClickException("None of those that wait fits this command. Nothing changed.")


def _parse_choice(text: str) -> tuple[str, float | None]:
    """Return the name and the number of a choice such as `part=0.5`."""
    name, _, number = text.partition("=")
    try:
        if name in CHOICES:
            return name, float(number) if number else None
    except ValueError:
        pass
    raise click.UsageError(f"--choose takes one of {', '.join(CHOICES)}; for example part=0.5.")


def _name(group: DoubtGroup) -> str:
    """Return what --cause calls a group. Settling one group never renames another."""
    from autograder.files import digest

    if group.cause is not Cause.UNSURE:
        return group.cause.value
    return f"unsure-{digest(group.question, group.members[0].doubt.group)[:5]}"


def _selected(
    groups: Sequence[DoubtGroup], cause: str | None, student_id: str | None, question: str | None
) -> list[DoubtGroup]:
    """Return the groups with only the members that the command names."""
    from dataclasses import replace

    from autograder.errors import suggest

    names = [*(_name(group) for group in groups), *(each.value for each in Cause)]
    if cause and cause not in names:
        raise AutograderError(f"No group of doubts is called '{cause}'. {suggest(cause, names)}")

    def is_named(member: Member) -> bool:
        decision = member.found.decision
        subject = decision.target.subject if decision else member.doubt.question
        return student_id in (None, member.student.person.id) and question in (None, subject)

    return [
        replace(group, members=members)
        for group in groups
        if cause in (None, _name(group), group.cause.value)
        and (members := list(filter(is_named, group.members)))
    ]


def _show_group(store: Store, group: DoubtGroup, in_full: bool) -> None:
    """Print a group's doubts and choices. In brief, only its first doubt has its evidence."""
    from autograder.cli.terminal import say
    from autograder.gradebook.evidence import evidence
    from autograder.grading.documents import listing

    if group.cause is Cause.UNMARKED:
        say(f"{group.question}: {len(group.members)} to mark, in the app or in marks.csv.\n")
        return
    say(f"{_name(group)}: {group.heading} ({len(group.members)})")
    alike: dict[object, list[Member]] = {}
    for member in group.members:
        apart = in_full and group.cause not in (Cause.UNSURE, Cause.COURSE_CHANGED)
        alike.setdefault(member.key if apart else member.doubt.text, []).append(member)
    shown = list(alike.values())[: None if in_full else MEMBERS_SHOWN]
    for place, members in enumerate(shown):
        say(f"  {listing([m.student.person.id for m in members])}: {members[0].doubt.text}")
        facts = evidence(store, members[0].found) if in_full or not place else {}
        for label, text in facts.items():
            lines = [shorten(line, 200) if line[200:] else line for line in text.splitlines()]
            cut = (
                lines
                if in_full
                else lines[:EVIDENCE_LINES] + ["..."] * bool(lines[EVIDENCE_LINES:])
            )
            say(f"    {label}:\n" + indent("\n".join(cut), "      "))
    if len(alike) > len(shown):
        say(f"  ... and {len(alike) - len(shown)} more")
    for choice in group.choices:
        number = f" (N is the {choice.number})" if choice.number else ""
        say(f"  > {choice.name + '=N' * bool(number):<9} {choice.label}{number}")
    if not group.choices:
        say("  > Grade again, or give a total in overrides.csv.")
    say()
