"""Who has been asked to mark which written answers, and how many each has left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.store import Store
from autograder.gradebook.store.answers_to_mark import AnswerToMark, read_answers
from autograder.gradebook.store.markers import MarkerTable


@dataclass(frozen=True)
class Share:
    """One marker's part of one question."""

    question: str
    marker: str
    count: int
    left: int


def markers_by_content(answers: Sequence[AnswerToMark], markers: Sequence[str]) -> dict[str, str]:
    """Deal a question's answers out evenly. Identical ones stay together.

    Each marker gets a range of the sorted digests, so a late submission moves few of the others.
    """
    contents = sorted({answer.content for answer in answers}) if markers else []
    return {each: markers[n * len(markers) // len(contents)] for n, each in enumerate(contents)}


def workload(store: Store) -> list[Share]:
    """Return the shares of every question that has been shared out."""
    shares, asked = [], MarkerTable(store.database).shares()
    for question in filter(asked.get, store.scheme().written):
        answers = read_answers(store, question)
        dealt = markers_by_content(answers, asked[question])
        for marker in asked[question]:
            own = [answer for answer in answers if dealt[answer.content] == marker]
            shares.append(Share(question, marker, len(own), sum(not a.is_marked for a in own)))
    return shares
