"""The marks and overrides that wait for staff to confirm, withdraw or choose between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.points import DoubtfulDecision, doubts
from autograder.gradebook.sheet_sync import settle_conflict
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student

Side = Literal["sheet", "browser"]


@dataclass(frozen=True)
class ConfirmationChoice:
    """What staff chose to do about the doubts."""

    author: str
    withdraw: bool = False
    keep: Side | None = None
    """The side that wins a conflict. If it is given, only conflicts are settled."""


def open_doubts(store: Store, students: Sequence[Student]) -> list[DoubtfulDecision]:
    """Return the doubts about these students' marks and overrides, in class order."""
    scheme, decisions = store.scheme(), store.decisions.of_class()
    found = (doubts(scheme, student, decisions[student.person.id]) for student in students)
    # A student's total comes last, so that confirming it covers their other scores.
    return [d for own in found for d in sorted(own, key=lambda d: d.target.subject == TOTAL)]


def settle(store: Store, doubt: DoubtfulDecision, choice: ConfirmationChoice) -> bool:
    """Settle one doubt, and return True; or return False if the choice is not for its kind."""
    if bool(doubt.conflict) != bool(choice.keep):
        return False
    if doubt.conflict:
        settle_conflict(store, doubt.conflict, choice.keep == "sheet", choice.author)
    elif choice.withdraw:
        store.decisions.save({doubt.target: doubt.version}, choice.author)
    else:
        store.decisions.confirm(doubt.target, doubt.version, choice.author)
    return True
