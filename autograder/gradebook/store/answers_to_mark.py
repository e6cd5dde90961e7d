"""The state of every answer to one written question.

It is read for each key that a marker presses, so it builds only a tuple for each student.
"""

from __future__ import annotations

import json
from functools import cache
from typing import NamedTuple

from autograder.gradebook.store.store import Store

_ANSWERS = (
    "SELECT students.id, json_extract(value, '$[0]'), json_extract(value, '$[1]') "
    "FROM students, json_each(answers) WHERE position NOT NULL AND key = ? ORDER BY position"
)
# With max(), SQLite takes the other columns from the row that has the maximum.
_DECISIONS = (
    "SELECT student, max(version), revision, score, comment, items FROM decisions "
    "WHERE kind = ? AND subject = ? GROUP BY student"
)


class AnswerToMark(NamedTuple):
    """One student's answer, without its content, and the latest mark that it was given."""

    student: str
    position: int
    revision: str
    content: str
    """A digest that is equal for identical answers, and empty for a blank one."""
    version: int
    """That of the mark, or 0 if there has been none."""
    typed_score: float | None
    comment: str
    items: frozenset[int]
    is_outdated: bool
    """Whether the mark was given to an earlier version of the answer."""
    is_overridden: bool
    is_marked: bool


def read_answers(store: Store, question: str) -> list[AnswerToMark]:
    """Return the answers of everyone who submitted, in the order of the class."""
    execute, rubric = store.database.execute, {item.id for item in store.rubric.items(question)}
    marks = {row[0]: row[1:] for row in execute(_DECISIONS, ("mark", question))}
    overridden = {
        (student, revision)
        for student, _, revision, score, *_ in execute(_DECISIONS, ("override", question))
        if score is not None
    }

    @cache
    def items_in(text: str) -> frozenset[int]:
        return frozenset(json.loads(text)) & rubric

    answers = []
    for position, (student, revision, content) in enumerate(execute(_ANSWERS, (question,))):
        version, given_to, score, comment, item_ids = marks.get(student, (0, "", None, "", "[]"))
        items, is_overridden = items_in(item_ids), (student, revision) in overridden
        gives_score = score is not None or bool(items)
        is_outdated = gives_score and given_to != revision
        is_marked = not is_outdated and (gives_score or is_overridden)
        mark = version, score, comment, items, is_outdated, is_overridden, is_marked
        answers.append(AnswerToMark(student, position, revision, content, *mark))
    return answers
