"""A group of doubts as a page shows it: one row for all who have the same evidence."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from autograder.files import digest
from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.evidence import evidence
from autograder.gradebook.grades import Grade
from autograder.gradebook.points import automatic_score
from autograder.gradebook.settling import DoubtGroup, Member, doubt_groups
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.pages.html import number
from autograder.records.doubts import Cause

MOST_WITH_EVIDENCE = 100
"""For one group. Its other members are named in one last row."""
SETTLED_ELSEWHERE = Cause.UNSURE, Cause.UNMARKED
"""These have pages of their own."""


@dataclass(frozen=True)
class DoubtRow:
    members: list[Member]
    reason: str
    evidence: dict[str, str] = field(default_factory=dict)
    standing: str = ""
    """What the checks give the question or the submission that is in doubt."""

    @property
    def keys(self) -> str:
        return " ".join(member.key for member in self.members)


@dataclass(frozen=True)
class ShownGroup:
    group: DoubtGroup
    rows: list[DoubtRow]

    @property
    def id(self) -> str:
        """It changes with the members, so a queued click settles none that were unseen."""
        return digest([row.keys for row in self.rows])[:12]


def shown_group(store: Store, group: DoubtGroup) -> ShownGroup:
    rows: dict[object, DoubtRow] = {}
    for member in group.members[:MOST_WITH_EVIDENCE]:
        row = DoubtRow(
            [], member.doubt.text, evidence(store, member.found), _standing(store, member)
        )
        same = row.reason, row.standing, *row.evidence.items()
        rows.setdefault(same, row).members.append(member)
    shown = sorted(rows.values(), key=lambda row: -len(row.members))
    if rest := group.members[MOST_WITH_EVIDENCE:]:
        shown.append(DoubtRow(rest, "Untick these to see their evidence afterwards."))
    return ShownGroup(group, shown)


def doubts_of(store: Store, student: Student) -> list[ShownGroup]:
    """Return one student's doubts, apart from their unmarked answers."""
    groups = doubt_groups(store, [student])
    return [shown_group(store, group) for group in groups if group.cause is not Cause.UNMARKED]


def doubts_about_mark(
    store: Store, student: Student, grade: Grade, question: str
) -> list[ShownGroup]:
    """Return a mark's clashes and changed points, for the page on which its answer is marked."""
    causes = Cause.CLASH, Cause.POINTS_CHANGED
    doubts = [d for d in grade.doubts if d.question == question and d.cause in causes]
    return [
        shown_group(store, replace(group, members=members))
        for group in (doubt_groups(store, [student]) if doubts else ())
        if (members := [member for member in group.members if member.doubt in doubts])
    ]


def _standing(store: Store, member: Member) -> str:
    scheme, question = store.scheme(), member.doubt.question
    earned = automatic_score(scheme, member.student, question or TOTAL)
    if earned is None or member.found.decision or member.doubt.cause is Cause.COURSE_CHANGED:
        return ""
    most = scheme.questions[question].points if question else scheme.scaled(scheme.possible)
    return f"{number(earned)} / {number(float(most))}"
