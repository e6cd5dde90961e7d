"""What `grade` shows. Students' text never reaches the terminal as markup or control codes."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from textwrap import indent

import click

from autograder.batch.grading import Summary
from autograder.checker.display import printable
from autograder.checker.wording import report
from autograder.gradebook.folder import Folder
from autograder.judging.documents import listing
from autograder.judging.scheme import rounded
from autograder.pages.html import number

ROWS = 40
LINES = 15


def say(text: str = "") -> None:
    click.echo(printable(text, 20_000))


def progress(steps: Iterator[None], total: int) -> Iterable[None]:
    if not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(
        steps, "Grading", total, console=Console(stderr=True), transient=True, refresh_per_second=4
    )


def show(
    summary: Summary, out: Path, seconds: float, remarks: Mapping[str, str] | None = None
) -> None:
    book, scheme = summary.book, summary.state.scheme
    if len(book.grades) == 1 and summary.state.entries[0].folder:
        _one(summary, out)
    if len(book.grades) <= ROWS:
        _table(summary, remarks or {})
    counts = Counter(grade.status for grade in book.grades).most_common()
    statuses = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts)
    say(f"{scheme.name}: {statuses}. Ran {summary.graded} in {seconds:.1f} s.")
    _listed("Note", book.notices, "report.html")
    flagged = defaultdict(list)
    for grade in book.grades:
        for flag in grade.flags:
            flagged[flag].append(grade.person.id)
    looks = [
        f"{listing(who)}: {flag}" for flag, who in sorted(flagged.items(), key=lambda p: len(p[1]))
    ]
    _listed("Look", looks, "grades.csv")
    moved = [
        f"{who}, {what}: {number(old)} -> {number(new)}" for who, what, old, new in summary.moved
    ]
    _listed("Moved", moved, "changes.csv")
    say(f"\nGrades    {out / 'grades.csv'}\nReport    {out / 'report.html'}")
    say(f"Feedback  {out / 'students' / 'ID' / 'feedback.html'}, beside results.json")
    if unmarked := sum(len(grade.unmarked) for grade in book.grades):
        say(
            f"To mark   {unmarked} written answers: read {out / 'marking'}, fill in "
            f"{out / 'marks.csv'}"
        )


def _listed(label: str, lines: list[str], rest: str) -> None:
    for line in lines[:LINES]:
        say(f"{label}: {' '.join(line.split())[:400]}")
    if len(lines) > LINES:
        say(f"{label}: {len(lines) - LINES} more, in {rest}")


def _one(summary: Summary, out: Path) -> None:
    record = Folder(out).record(summary.state.entries[0].folder)
    for note in record.result.notes if record else ():
        say(note)
    for question, answer in record.result.questions.items() if record else ():
        score = (
            f"{number(summary.book.grades[0].scores[question])} / "
            f"{number(summary.book.points[question])}"
        )
        say(f"{question}: {score}")
        if not answer.passed:
            say(
                indent(
                    report(
                        answer.checks, answer.mistake.text if answer.mistake else "", answer.notes
                    ),
                    "  ",
                )
            )


def _table(summary: Summary, remarks: Mapping[str, str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    scheme, grades = summary.state.scheme, summary.book.grades
    marked = any(grade.scores[q] is not None for grade in grades for q in scheme.written)
    possible = rounded(scheme.total if marked else scheme.scaled(scheme.possible))
    headings = [
        Column("student", overflow="fold"),
        Column(f"of {number(possible)}", justify="right"),
        "status",
        "lost points on",
    ]
    table = Table(*headings, *(["the sample"] if remarks else []), box=box.SIMPLE_HEAD)  # type: ignore[arg-type]
    for entry, grade in zip(summary.state.entries, grades):
        lost = [question for question, bits in entry.verdicts.passed.items() if "0" in bits]
        cells = [grade.person.id, number(grade.total), grade.status]
        cells.append(", ".join(lost) if len(lost) < 4 else f"{len(lost)} questions")
        cells += [remarks.get(grade.person.id, "")] if remarks else []
        table.add_row(*(Text(printable(cell, 100).replace("\n", " ")) for cell in cells))
    Console(width=None if sys.stdout.isatty() else 120).print(table)
