"""List the open doubts by cause, and settle any number of them in one step."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.decisions import TOTAL, Decision, DecisionTarget, Ruling, maxima
from autograder.gradebook.doubts import OpenDoubt, open_doubts
from autograder.gradebook.finality import HEADINGS
from autograder.gradebook.points import automatic_score, staff_scores, with_group_decisions
from autograder.gradebook.store import EditConflict, Store
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme, rounded
from autograder.records.doubts import Cause, Doubt


@dataclass(frozen=True)
class Choice:
    """One way to settle a doubt."""

    name: str
    label: str
    number: str = ""
    """What the number that it needs stands for, if it needs one."""


_SHARE = "share of the points, from 0 to 1"
KEEP = Choice("keep", "Keep the score as it stands")
_KEEP_OLD = Choice("keep", "Keep the score from staff")
_WITHDRAW = Choice("withdraw", "Withdraw the score from staff")
_FOR_QUESTION = (
    Choice("accept", "Give the question full points"),
    Choice("reject", "Give the question no points"),
    Choice("part", "Give the question part of its points", _SHARE),
)
_FOR_DECISION = {
    Cause.CLASH: (
        Choice("stored", "Keep the stored score"),
        Choice("sheet", "Take the sheet's score"),
    ),
    Cause.POINTS_CHANGED: (
        Choice("scale", "Scale the score to the new points"),
        Choice("keep", "Keep the number as it is"),
        _WITHDRAW,
    ),
    Cause.QUESTION_GONE: (Choice("keep", "Leave that score out of the total"), _WITHDRAW),
    Cause.WORK_CHANGED: (_KEEP_OLD, _WITHDRAW),
    Cause.OVERRIDE: (_KEEP_OLD, _WITHDRAW),
}
_FOR_CAUSE = {
    Cause.UNSURE: (
        Choice("accept", "Accept all equal answers"),
        Choice("reject", "Reject all equal answers"),
        Choice("part", "Give all equal answers part credit", _SHARE),
        KEEP,
    ),
    Cause.LATENESS: (
        Choice("late", "Count it as late", "days late"),
        Choice("keep", "Count it as on time"),
    ),
    Cause.EXTENSION: (Choice("keep", "Keep the late penalty"),),
    Cause.IDENTITY: (Choice("keep", "It is right as listed"),),
    Cause.COURSE_CHANGED: (Choice("keep", "Keep the grades without grading again"),),
    Cause.QUESTION_GONE: (Choice("keep", "Leave that score out of the total"),),
    Cause.UNMARKED: (),
}


@dataclass(frozen=True)
class Member:
    """One doubt in a group."""

    found: OpenDoubt

    @property
    def student(self) -> Student:
        return self.found.student

    @property
    def doubt(self) -> Doubt:
        return self.found.doubt

    @property
    def key(self) -> str:
        """Names it in the class, for as long as it stays as it was shown."""
        version = self.found.decision.version if self.found.decision else 0
        return digest(self.student.person.id, self.found.key, version)


@dataclass(frozen=True)
class DoubtGroup:
    """Doubts that have one cause and the same choices."""

    cause: Cause
    question: str
    """Only for unsure or unmarked answers, whose groups are each about one question."""
    choices: tuple[Choice, ...]
    members: list[Member]

    @property
    def heading(self) -> str:
        return HEADINGS[self.cause]


def doubt_groups(store: Store, students: Sequence[Student] | None = None) -> list[DoubtGroup]:
    """Return the open doubts of these students, or of the class: by cause, the largest first."""
    groups: dict[object, DoubtGroup] = {}
    for member in _members(store, students):
        doubt, choices = member.doubt, choices_for(member.found)
        by_question = doubt.cause in (Cause.UNSURE, Cause.UNMARKED)
        question, answers = (doubt.question, doubt.group) if by_question else ("", "")
        empty = DoubtGroup(doubt.cause, question, choices, [])
        groups.setdefault((doubt.cause, question, answers, choices), empty).members.append(member)
    order = list(HEADINGS)
    return sorted(groups.values(), key=lambda g: (order.index(g.cause), -len(g.members)))


def choices_for(found: OpenDoubt) -> tuple[Choice, ...]:
    doubt = found.doubt
    if found.decision:
        return _FOR_DECISION[doubt.cause]
    if doubt.cause in _FOR_CAUSE:
        return _FOR_CAUSE[doubt.cause]
    if found.student.result.status == "grader_error":
        return ()  # there is no score to keep: grade again, or give a total
    other = (
        "Count the earlier attempt" if doubt.cause is Cause.ATTEMPT else "Count the other answer"
    )
    others = [Choice("other", other)] if doubt.alternative else []
    scores = _FOR_QUESTION if doubt.question else [Choice("reject", "Give a total of 0")]
    return KEEP, *others, *scores


def settle(
    store: Store,
    keys: Collection[str],
    choice: str,
    author: str,
    number: float | None = None,
    comment: str = "",
) -> None:
    """Make one choice for the members with these keys, as a single change that undo takes back.

    Students read the `comment` beside any score that the choice gives.
    """
    with store.database.transaction():
        wanted = set(keys)
        members = [member for member in _members(store, None) if member.key in wanted]
        if len(members) < len(wanted):
            raise EditConflict("Some of these have changed or been settled. Look at them again.")
        for member in members:
            offered = {each.name: each for each in choices_for(member.found)}
            if choice not in offered:
                names = ", ".join(offered) or "none"
                raise AutograderError(f"'{choice}' does not settle this. Its choices are: {names}.")
            _check_number(offered[choice], number)
            _settle(store, member.found, choice, author, number or 0, comment.strip())


def _members(store: Store, students: Sequence[Student] | None) -> Iterator[Member]:
    scheme, everyone = store.scheme(), store.decisions.of_class()
    for stored in store.students.outlines() if students is None else students:
        decisions = everyone[stored.person.id]
        student = with_group_decisions(scheme, stored, decisions.groups)
        scored = staff_scores(scheme, student, decisions)
        yield from map(Member, open_doubts(scheme, student, decisions, scored))


def _check_number(choice: Choice, number: float | None) -> None:
    if not choice.number:
        return
    is_share = choice.number == _SHARE
    if number is None or not math.isfinite(number) or not 0 <= number <= (1 if is_share else 999):
        raise AutograderError(f"'{choice.name}' needs a number: the {choice.number}.")


def _settle(
    store: Store, found: OpenDoubt, choice: str, author: str, number: float, comment: str
) -> None:
    doubt, student_id = found.doubt, found.student.person.id
    share = {"accept": 1.0, "reject": 0.0, "part": number}.get(choice)
    if (
        found.decision
        and not found.clash
        and (choice, doubt.cause) != ("keep", Cause.QUESTION_GONE)
    ):
        _redecide(store, found.decision, choice, author)
        return
    if doubt.cause is Cause.UNSURE and share is not None and doubt.group:
        decided = store.group_decisions.all().get((doubt.question, doubt.group))
        if decided is None:  # another member of the group may have brought it
            store.group_decisions.save(doubt.question, doubt.group, share, comment, author)
        return
    days = math.ceil(number) if choice == "late" else None
    scheme, scores = store.scheme(), {}
    if found.clash and choice == "sheet":
        clash = found.clash
        store.decisions.append_row(author, clash.target, clash.typed, clash.revision, clash.out_of)
    elif choice == "other" and (other := doubt.alternative):
        scores, days = _scores_of_alternative(scheme, found), other.days_late
        comment = comment or f"This is the score of {other.label}."
    elif share is not None:
        subject = doubt.question or TOTAL
        scores = {subject: round(share * maxima(scheme, "override")[subject], 5)}
    for subject, score in scores.items():
        # Not the doubt's own reason, which is for staff and may speak of hidden checks.
        target = DecisionTarget("override", student_id, subject)
        store.decisions.append(
            author, target, score, comment or "Decided after a look at the work."
        )
    if share is None:  # otherwise the override settles it, and withdrawing that reopens it
        store.doubts.rule(student_id, found.key, doubt.text, Ruling(choice, days), author)


def _redecide(store: Store, decision: Decision, choice: str, author: str) -> None:
    target = decision.target
    if choice == "keep":
        store.decisions.confirm(target, decision.version, author)
    elif choice == "withdraw":
        store.decisions.save({target: decision.version}, author)
    else:
        share = (decision.score(decision.out_of) or 0) / (decision.out_of or 1)
        score = round(share * maxima(store.scheme(), target.kind)[target.subject], 5)
        items = [item.id for item in decision.items]
        store.decisions.save({target: decision.version}, author, score, decision.comment, items)


def _scores_of_alternative(scheme: Scheme, found: OpenDoubt) -> dict[str, float]:
    """Return the points of each question to which a doubt's alternative gives another score."""
    other = found.doubt.alternative
    points = {
        question: rounded(scheme.automatic[question].points_for(scores))
        for question, scores in (other.scores.items() if other else ())
        if question in scheme.automatic
    }
    return {q: p for q, p in points.items() if p != automatic_score(scheme, found.student, q)}
