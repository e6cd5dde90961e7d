"""The questions that we ask about the file through which an LMS takes grades."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade
from autograder.gradebook.tables import Row, Spreadsheet, parse_number
from autograder.intake.submission import Person, RosterRow
from autograder.lms.common.people import PeopleTable
from autograder.lms.common.scores import OutgoingScores, Score

Rows = list[Sequence[object]]

_TAKES_POINTS = re.compile(r"(?i)|score|points|numeric|text[eo]?|puntuaci.n|pontua..o|punktzahl")
_TAKES_PERCENT = re.compile(r"(?i)(per|pour|por|pro)[cz]ent\w*")


@dataclass(frozen=True)
class GradeColumn:
    position: int
    title: str
    id: str = ""
    maximum: float | None = None
    display: str = ""
    """The column's type in the LMS's own word, such as Score, Percentage or Letter."""
    is_calculated: bool = False
    """The LMS takes it for a total of its own, and ignores what is imported into it."""

    @property
    def unit(self) -> Literal["points", "percent", "other"]:
        if _TAKES_PERCENT.fullmatch(self.display):
            return "percent"
        return "points" if _TAKES_POINTS.fullmatch(self.display) else "other"


@dataclass(frozen=True)
class Template:
    """The LMS's own download, which we fill in."""

    table: Spreadsheet
    students: list[tuple[Row, RosterRow]]
    columns: list[GradeColumn]
    identifying: list[int] | None = None
    """The columns that the LMS needs besides the scores. None if it needs the whole file."""
    certain: bool = False
    """The file is for one assignment, and its grade column is known."""
    locked: frozenset[int] = frozenset()
    """Positions of rows that the LMS will not change."""
    comments: int | None = None
    """The column for a comment to the student."""


class GradebookFile:
    title: str
    """The LMS's name."""
    download: str
    """What staff should download as the template."""
    identifier: str
    """What a file that is made without a template needs to know of each student."""
    above_maximum = "accept"
    """What the LMS will do with a score above the maximum."""
    takes_excused = False
    """Whether the LMS reads EX in a file as an excusal."""

    def parse_heading(self, position: int, text: str) -> GradeColumn | None:
        """Return the assignment that a heading describes, or None if it is not one."""
        return None

    def read_template(self, path: Path) -> Template:
        raise NotImplementedError

    def check_students(self, template: Template, people: Sequence[Person]) -> None:
        """Refuse a template that is not for these people, who come from the LMS's own download."""

    def is_identified(self, person: Person) -> bool:
        """Return whether a person has the `identifier`."""
        raise NotImplementedError

    def import_rows(
        self, scores: OutgoingScores, found: list[tuple[Person, Score]], title: str
    ) -> Rows:
        """Return a file made without a template, and add notices to `scores`."""
        raise NotImplementedError

    def template_of(self, people: PeopleTable, identifying: list[int]) -> Template:
        """Return the template for a gradebook that has a column for each assignment."""
        parsed = (self.parse_heading(*heading) for heading in enumerate(people.table.header))
        return Template(people.table, people.students, [c for c in parsed if c], identifying)

    def importable(self, scores: OutgoingScores) -> list[tuple[Grade, Score]]:
        """Return the final scores, and leave out the excused if the file has no mark for them."""
        found = []
        for grade, score in scores.all_final():
            if grade.excused and not self.takes_excused:
                scores.leave_out(grade, f"excused, which has to be entered in {self.title} itself")
            else:
                found.append((grade, score))
        return found

    def above_maximum_notice(self, found: list[tuple[Person, Score]], maximum: float) -> list[str]:
        """Return a notice of what the LMS does with extra credit, if anyone has some."""
        ids = [p.id for p, score in found if not isinstance(score, str) and score > maximum + 1e-6]
        notice = f"Above the maximum, which {self.title} will {self.above_maximum}: "
        return [f"{notice}{', '.join(ids)}."] if ids else []

    def not_a_template(self, path: Path, lacks: str) -> AutograderError:
        return AutograderError(
            f"{path}: has no {lacks} as {self.title} writes it. Check --to, create the assignment "
            f"in {self.title} if need be, and download {self.download}."
        )

    def needs_template(self, cause: str) -> AutograderError:
        return AutograderError(
            f"A {self.title} file needs --template here, because {cause}. Download "
            f"{self.download} and give it as --template."
        )

    def check_takes_scores(self, column: GradeColumn, where: str, scale: bool | None) -> None:
        """Refuse a column that the LMS would ignore, or one of letters or ticks."""
        if column.is_calculated:
            raise AutograderError(
                f"{where}: {self.title} takes '{column.title}' for a total that it calculates, and "
                "would ignore these scores. Make an ordinary column with another title, such as "
                "'Homework', and choose it with --column."
            )
        if column.unit == "other" and scale is not False:
            raise AutograderError(
                f"{where}: '{column.title}' is of the type '{column.display}', so {self.title} may "
                "not read a number there as points. Make it a column of points (a Score, or "
                "Numeric) and download the file again, or add --no-scale to enter the points all "
                "the same."
            )


def plain_heading(text: str) -> str:
    """Return a heading with ordinary characters and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def number_in(text: str) -> float | None:
    """Return the number that `text` is, or None."""
    try:
        return parse_number(text)
    except ValueError:
        return None
