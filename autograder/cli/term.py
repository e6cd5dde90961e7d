"""The `term` command."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.cli.lms import FormatOption


@click.command(
    epilog=options.example(
        "term graded/svm graded/density --roster roster.csv --out term.csv",
        "term graded/* --to canvas --template gradebook.csv --column Homework --out upload.csv",
    )
)
@click.argument(
    "folders",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write: CSV, or a workbook if it ends in .xlsx.",
)
@options.roster
@click.option("--details", is_flag=True, help="Add names, dropped scores and where slip days went.")
@click.option("--to", cls=FormatOption, help="Write only the totals, for an LMS")
@click.option("--template", type=options.FILE, help="The LMS's own download, to fill in.")
@click.option("--column", metavar="HEADING", help="The LMS's column for the total.")
@click.option("--scale/--no-scale", default=None, help="What to do if it is not out of 100.")
def term(
    folders: tuple[Path, ...],
    out: Path,
    roster: Path | None,
    details: bool,
    to: str | None,
    **settings: Any,
) -> None:
    """Add up a term's grading folders, with weights, drops and slip days."""
    from autograder.cli.terminal import say
    from autograder.course.config import find_root, open_course
    from autograder.gradebook.folder import GradingFolder
    from autograder.lms.exports.options import ExportOptions, check_destination
    from autograder.lms.roster import read_roster
    from autograder.term.output import write_term
    from autograder.term.totals import term_of

    check_destination(out, [roster])
    course = open_course(find_root(Path.cwd()) or find_root(folders[0].resolve()))
    books = [GradingFolder(folder).gradebook() for folder in folders]
    grades = term_of(course, books, [row.person for row in read_roster(roster)] if roster else None)
    for notice in [
        *grades.notices,
        *write_term(grades, out, to, ExportOptions(**settings), details),
    ]:
        say(notice)
    if left_out := [n for n in course.assignments if n not in {b.assignment for b in books}]:
        say(f"Not counted, because no folder was given: {', '.join(left_out)}.")
    weights = ", ".join(f"{a.name} {a.weight:g}" for a in grades.assignments)
    say(
        f"Weights: {weights}. Slip days: {course.term.slip_days}. "
        f"Lowest scores dropped: {course.term.drop_lowest}."
    )
    finished = sum(row.total is not None or row.excused for row in grades.rows)
    say(f"Wrote {out}, with a total for {finished} of {len(grades.rows)} students.")
