"""What an LMS's column heading says about an assignment, and which scores the LMS takes there."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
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
    details = _DETAILS[to].search(parts["details"]) if parts.get("details") else None
    maximum, display = (number_in(details["points"]), details["display"]) if details else (None, "")
    return GradeColumn(position, parts["title"], parts.get("id", ""), maximum, display)


def number_in(text: str) -> float | None:
    """Return the number that `text` is, or None."""
    try:
        return parse_number(text)
    except ValueError:
        return None


def not_numeric(to: str, column: GradeColumn, where: str) -> AutograderError:
    """Return the error for a column of letters or ticks, in which a number could mean anything."""
    return AutograderError(
        f"{where}: '{column.title}' is of the type '{column.display}', so {to.title()} may not "
        "read a number there as points. Make it a column of points (a Score, or Numeric) and "
        "download the file again, or add --no-scale to enter the points all the same."
    )


def above_maximum_notice(to: str, students: list[str]) -> list[str]:
    """Return a notice of what the LMS does with these students' extra credit, if there are any."""
    if not students:
        return []
    return [f"Above the maximum, which {_ABOVE_MAXIMUM[to]}: {', '.join(students)}."]
