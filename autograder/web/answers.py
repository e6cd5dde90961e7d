"""The answers to one written question, in the groups and the order in which they are marked."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from autograder.files import digest
from autograder.gradebook.store import Store
from autograder.gradebook.store.answers_to_mark import AnswerToMark, read_answers, read_text
from autograder.web.similar_answers import similar_together

PRESENT_SECONDS = 180


@lru_cache(maxsize=50_000)
def answer_key(student_id: str) -> str:
    """Return what stands for a student in a marking page's address, so that names can be hidden."""
    return digest(student_id)[:12]


class MarkingOrder:
    """Each question's answers with similar ones together, and blank ones last."""

    def __init__(self) -> None:
        self._ranks: dict[str, dict[str, int]] = {}

    def answers(self, store: Store, question: str) -> list[AnswerToMark]:
        answers, ranks = read_answers(store, question), self._ranks.get(question, {})
        if any(answer.content not in ranks for answer in answers):
            writers = {each.content: each.student for each in answers if each.content}
            contents = list(writers)
            texts = [read_text(store, question, student) for student in writers.values()]
            ordered = [*(contents[n] for n in similar_together(texts)), ""]
            self._ranks[question] = ranks = {content: n for n, content in enumerate(ordered)}
        return sorted(answers, key=lambda answer: ranks[answer.content])


def group_answers(answers: list[AnswerToMark]) -> list[list[AnswerToMark]]:
    """Group the answers that are identical and have the same mark so far.

    One that was marked differently stands apart, so marking a group never overwrites it unseen.
    """
    groups = defaultdict(list)
    for answer in answers:
        state = (
            answer.typed_score,
            answer.comment,
            answer.items,
            answer.is_outdated,
            answer.is_overridden,
        )
        groups[answer.content, state].append(answer)
    return list(groups.values())


def version_of(group: Sequence[AnswerToMark]) -> str:
    """Return a digest that changes whenever a member, their answer or their mark does."""
    return digest([(each.student, each.revision, each.version) for each in group])


def next_unmarked(
    answers: list[AnswerToMark], after: int, skip: Collection[str], taken: Collection[str]
) -> AnswerToMark | None:
    """Return the first unmarked answer past position `after`, going round to the start.

    The students in `skip` are left out. Contents that other markers have `taken` come last.
    """
    in_turn = answers[after + 1 :] + answers[: after + 1]
    waiting = [answer for answer in in_turn if not answer.is_marked and answer.student not in skip]
    return min(waiting, key=lambda answer: answer.content in taken, default=None)


class Presence:
    """Which answer each marker opened last, so that two of them are not sent to the same one."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, str, float]] = {}

    def arrive(self, marker: str, question: str, content: str) -> None:
        self._latest[marker] = question, content, time.monotonic()

    def others(self, marker: str, question: str) -> dict[str, str]:
        """Return who else is on this question now, by the content of the answer they have open."""
        recently = time.monotonic() - PRESENT_SECONDS
        return {
            content: name
            for name, (where, content, when) in list(self._latest.items())
            if name != marker and where == question and when > recently
        }
