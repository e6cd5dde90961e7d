"""The figures that a class's code drew for one question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.records.result import CheckResult


@dataclass(frozen=True)
class Drawing:
    pictures: tuple[str, ...]
    """Each a PNG in base64. There are none if they were not kept."""
    students: list[Student]


def shown_check(checks: Sequence[CheckResult]) -> CheckResult:
    """Return the check to put beside the reference, which is drawn for the first hidden one."""
    return max(
        checks, key=lambda check: (bool(check.pictures), check.hidden and bool(check.pictures))
    )


def drawings(store: Store, students: Sequence[Student], question: str) -> list[Drawing]:
    """Return each different drawing once, with the commonest first."""
    found = defaultdict(list)
    for student in students:
        if question in student.result.questions:
            checks = store.students[student.person.id].result.questions[question].checks
            verdicts = tuple((check.status, check.group) for check in checks)
            found[tuple(shown_check(checks).pictures), verdicts].append(student)
    ranked = sorted(found.items(), key=lambda each: -len(each[1]))
    return [Drawing(pictures, own) for (pictures, _), own in ranked]
