"""What `grade` shows. Students' text never reaches the terminal as markup or control codes."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from textwrap import indent

import click

from autograder.batch.grading import Summary
from autograder.diagnosis.wording import report
from autograder.gradebook.grades import Gradebook
from autograder.grading.documents import listing
from autograder.grading.result import SubmissionResult
from autograder.pages.html import counted, number
from autograder.values.display import printable

ROWS = 40
LINES = 15


def say(text: str = "") -> None:
    """Print a line, with any control characters made visible."""
    click.echo(printable(text, 20_000))


def progress(steps: Iterator[None], total: int, stage: str) -> Iterable[None]:
    """Return the steps, with a progress bar if this is a terminal."""
    if not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(
        steps, stage, total, console=Console(stderr=True), transient=True, refresh_per_second=4
    )


def show(
    summary: Summary, out: Path, seconds: float, remarks: Mapping[str, str] | None = None
) -> None:
    """Print what a run did. `remarks` adds a column to the table, by student id."""
    book = summary.book
    if summary.only_student:
        _show_feedback(book, summary.only_student.result)
    if len(book.grades) <= ROWS:
        _show_table(book, remarks or {})
    counts = Counter(grade.status for grade in book.grades).most_common()
    statuses = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts)
    say(f"{book.assignment}: {statuses}. Ran {summary.graded} in {seconds:.1f} s.")
    _show_some("Note", book.notices, "report.html")
    _show_some("Held", _by_text((g.person.id, g.flags) for g in book.grades), "grades.csv")
    _show_some("Note", _by_text((g.person.id, g.notes) for g in book.grades), "grades.csv")
    moved = [
        f"{who}, {what}: {number(old)} -> {number(new)}" for who, what, old, new in summary.changes
    ]
    _show_some("Moved", moved, "changes.csv")
    say(f"\nGrades    {out / 'grades.csv'}\nReport    {out / 'report.html'}")
    say(f"Feedback  {out / 'students' / 'ID' / 'feedback.html'}, beside results.json")
    if unmarked := sum(len(grade.unmarked) for grade in book.grades):
        say(f"To mark   {counted(unmarked, 'written answer')}: autograder serve {out}")
    if held := sum(bool(grade.flags) for grade in book.grades):
        say(f"Held      {counted(held, 'grade')} in doubt: autograder confirm {out}")


def _by_text(remarks: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Return a line for each text with the students whom it is about, the rarest first."""
    students = defaultdict(list)
    for student, texts in remarks:
        for text in texts:
            students[text].append(student)
    ordered = sorted(students.items(), key=lambda pair: len(pair[1]))
    return [f"{listing(who)}: {text}" for text, who in ordered]


def _show_some(label: str, lines: list[str], rest: str) -> None:
    for line in lines[:LINES]:
        say(f"{label}: {' '.join(line.split())[:400]}")
    if len(lines) > LINES:
        say(f"{label}: {len(lines) - LINES} more, in {rest}")


def _show_feedback(book: Gradebook, result: SubmissionResult) -> None:
    for note in result.notes:
        say(note)
    for question, answer in result.questions.items():
        score, points = book.grades[0].scores[question], book.points[question]
        say(f"{question}: {number(score)} / {number(points)}")
        if not answer.passed:
            say(indent(report(answer), "  "))


def _show_table(book: Gradebook, remarks: Mapping[str, str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headings = [Column("student", overflow="fold"), Column("score", justify="right", no_wrap=True)]
    headings += map(Column, ["status", "lost points on", *["the sample"] * bool(remarks)])
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for grade in book.grades:
        lost, score = book.lost_points_on(grade), "EX" if grade.excused else number(grade.total)
        if grade.total is not None:
            score += f" / {number(book.maximum_so_far(grade))}"
        cells = [grade.person.id, score, grade.status]
        cells.append(", ".join(lost) if len(lost) < 4 else f"{len(lost)} questions")
        cells += [remarks.get(grade.person.id, "")] if remarks else []
        table.add_row(*(Text(printable(cell, 100).replace("\n", " ")) for cell in cells))
    Console(width=None if sys.stdout.isatty() else 120).print(table)
