"""Read a class list."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.intake.submission import RosterRow
from autograder.lms.common.matching import default_id, unique_id
from autograder.lms.common.people import EXPECTED, people_in, read_people_table
from autograder.lms.systems import SYSTEMS


def read_roster(path: Path) -> list[RosterRow]:
    """Return the students in a roster or gradebook, each with an id of their own."""
    own = next(filter(None, (system.read_roster(path) for system in SYSTEMS)), None)
    rows: list[RosterRow] = []
    seen: set[RosterRow] = set()
    taken: set[str] = set()
    for _, row in (own or people_in(read_people_table(path))).students:
        # A student in two sections is listed twice; two bare names may be two people.
        is_repeat = row in seen and row != RosterRow("", row.name)
        if not (is_repeat or any(system.is_test_student(row) for system in SYSTEMS)):
            seen.add(row)
            rows.append(replace(row, id=unique_id(row.id or default_id(row), taken)))
    if not rows:
        raise AutograderError(
            f"{path}: lists no students. Give a roster or gradebook with {EXPECTED}, and a row "
            "for each student."
        )
    return rows
