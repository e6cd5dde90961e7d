"""What an LMS's column heading says about an assignment, and which scores the LMS takes there."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from autograder.errors import AutograderError
from autograder.gradebook.tables import parse_number

_HEADINGS = {
    "canvas": re.compile(r"(?P<title>.+?) ?\((?P<id>\d+)\)"),
    "blackboard": re.compile(r"(?P<title>.+?) ?(?:\[(?P<details>[^\[\]]*)\])? ?\|(?P<id>\d+)"),
    "brightspace": re.compile(r"(?i)(?P<title>.+) Points Grade ?(?:<(?P<details>.*)>)?"),
}
_POINTS = r"(?P<points>\d+(?:[.,]\d+)*)"
_DETAILS = {
    "blackboard": re.compile(rf":\D*{_POINTS} ?(?P<display>.*)"),
    "brightspace": re.compile(rf"(?i)^(?P<display>.*?) ?MaxPoints: ?{_POINTS}"),
}
# Canvas drops these columns from an import, even where an assignment has such a title.
_CANVAS_TOTALS = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_TAKES_POINTS = re.compile(r"(?i)|score|points|numeric|text[eo]?|puntuaci.n|pontua..o|punktzahl")
_TAKES_PERCENT = re.compile(r"(?i)(per|pour|por|pro)[cz]ent\w*")

_ABOVE_MAXIMUM = {
    "canvas": "Canvas will accept",
    "blackboard": "Blackboard will accept",
    "moodle": "Moodle will skip, leaving them with no grade (raise the assignment's maximum grade "
    "and export with --no-scale, or enter these by hand)",
    "brightspace": "Brightspace will cap unless the grade item has 'Can Exceed' ticked",
}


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


def parse_heading(to: str, position: int, text: str) -> GradeColumn | None:
    """Return the assignment that a heading of this LMS describes, or None if it is not one."""
    found = _HEADINGS[to].fullmatch(" ".join(unicodedata.normalize("NFKC", text).split()))
    if not found:
        return None
    parts = found.groupdict()
    details = parts.get("details") or ""
    column = GradeColumn(position, parts["title"], parts.get("id", ""))
    if to == "canvas":
        return replace(column, is_calculated=bool(_CANVAS_TOTALS.search(column.title)))
    if not (described := _DETAILS[to].search(details)):
        return column
    points = described["points"]
    if details.startswith("Total Pts") and re.fullmatch(r"\d{1,3}(,\d{3})+", points):
        points = points.replace(",", "")  # in English, Blackboard writes a thousand as 1,000
    return replace(
        column,
        maximum=number_in(points),
        display=described["display"],
        is_calculated=details.startswith("Total Pts: up to"),
    )


def number_in(text: str) -> float | None:
    """Return the number that `text` is, or None."""
    try:
        return parse_number(text)
    except ValueError:
        return None


def check_takes_scores(to: str, column: GradeColumn, where: str, keep_points: bool) -> None:
    """Refuse a column that the LMS would ignore, or one of letters or ticks."""
    if column.is_calculated:
        raise AutograderError(
            f"{where}: {to.title()} takes '{column.title}' for a total that it calculates, and "
            "would ignore these scores. Make an ordinary column with another title, such as "
            "'Homework', and choose it with --column."
        )
    if column.unit == "other" and not keep_points:
        raise AutograderError(
            f"{where}: '{column.title}' is of the type '{column.display}', so {to.title()} may "
            "not read a number there as points. Make it a column of points (a Score, or Numeric) "
            "and download the file again, or add --no-scale to enter the points all the same."
        )


def above_maximum_notice(to: str, students: list[str]) -> list[str]:
    """Return a notice of what the LMS does with these students' extra credit, if there are any."""
    if not students:
        return []
    return [f"Above the maximum, which {_ABOVE_MAXIMUM[to]}: {', '.join(students)}."]
