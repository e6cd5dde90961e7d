"""The state of every answer to one written question.

It is read twice for each key that a marker presses. So SQLite returns the rows as one text, and
the answers are built again only when that text has changed.
"""

from __future__ import annotations

import json
from functools import cache, lru_cache
from typing import NamedTuple

from autograder.gradebook.store.store import Store

_STUDENTS = (
    "SELECT json_group_array(json_array(position, id, json(answers))) FROM students "
    "WHERE position NOT NULL"
)
_DECISIONS = (
    "SELECT json_group_array(json_array(version, kind, student, revision, score, comment, items)) "
    "FROM decisions WHERE subject = ?"
)
_NO_MARK = 0, "", None, "", "[]"


class AnswerToMark(NamedTuple):
    """One student's answer, without its content, and the latest mark that it was given."""

    student: str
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
    (students,) = store.database.execute(_STUDENTS).fetchone()
    (decisions,) = store.database.execute(_DECISIONS, (question,)).fetchone()
    rubric = frozenset(item.id for item in store.rubric.items(question))
    return list(_answers_in(students, decisions, rubric, question))


def read_text(store: Store, question: str, student_id: str) -> str:
    """Return the words of one answer, without reading its pictures into Python."""
    rows = store.database.execute(
        "SELECT json_extract(value, '$.text') FROM results, json_each(result, ?) WHERE student = ?",
        (f'$.written."{question}".cells', student_id),
    )
    return "\n".join(text for (text,) in rows)


@lru_cache(maxsize=8)
def _answers_in(
    students: str, decisions: str, rubric: frozenset[int], question: str
) -> list[AnswerToMark]:
    latest = {(row[1], row[2]): row for row in sorted(json.loads(decisions))}
    overridden = {
        (student, revision)
        for _, kind, student, revision, score, *_ in latest.values()
        if kind == "override" and score is not None
    }

    @cache
    def items_in(text: str) -> frozenset[int]:
        return frozenset(json.loads(text)) & rubric

    answers: list[AnswerToMark] = []
    for _, student, by_question in sorted(json.loads(students)):
        if question not in by_question:
            continue
        revision, content = by_question[question]
        version, *_, given_to, score, comment, item_ids = latest.get(("mark", student), _NO_MARK)
        items, is_overridden = items_in(item_ids), (student, revision) in overridden
        gives_score = score is not None or bool(items)
        is_outdated = gives_score and given_to != revision
        is_marked = not is_outdated and (gives_score or is_overridden)
        mark = version, score, comment, items, is_outdated, is_overridden, is_marked
        answers.append(AnswerToMark(student, revision, content, *mark))
    return answers
