"""Compare the class that is about to be graded with that of the last run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.identity import pair
from autograder.gradebook.student import Student
from autograder.grading.documents import listing


@dataclass(frozen=True)
class ClassChanges:
    new_ids: dict[str, str]
    """By old id: a late student's once they hand in, or everyone's in another kind of download."""
    gone: list[str]
    """The students who are no longer in the class."""
    without_work: list[str]
    """The students who had a submission, and now have none."""
    stale_folders: list[str]
    """The folders in students/ that belonged to a student who now has another, or none."""

    def notices(self) -> list[str]:
        messages = (
            (
                self.gone,
                "In the earlier run, but not in this one ({count}): {ids}. They have no row now, "
                "but their folders and marks are kept.",
            ),
            (
                self.without_work,
                "Had a submission in the earlier run, but none in this one ({count}): {ids}. If "
                "that is wrong, grade the whole download again. Their marks are kept.",
            ),
        )
        return [text.format(count=len(ids), ids=listing(ids)) for ids, text in messages if ids]


def class_changes(before: Sequence[Student], now: Sequence[Student]) -> ClassChanges:
    """Return who has left, has another id, or has lost their submission."""
    old_ids, current = {s.person.id for s in before}, {s.person.id: s for s in now}
    left = [student.person for student in before if student.person.id not in current]
    joined = [student.person for student in now if student.person.id not in old_ids]
    pairings = pair(left, joined) if left else []
    new_ids = {
        person.id: joined[pairing.position].id
        for person, pairing in zip(left, pairings)
        if pairing.position is not None
    }
    staying = [
        (old, new)
        for old in before
        if (new := current.get(new_ids.get(old.person.id, old.person.id)))
    ]
    return ClassChanges(
        new_ids,
        gone=[person.id for person in left if person.id not in new_ids],
        without_work=[new.person.id for old, new in staying if old.folder and not new.folder],
        stale_folders=[old.folder for old, new in staying if old.folder not in ("", new.folder)],
    )
