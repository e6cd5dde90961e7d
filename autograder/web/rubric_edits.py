"""A change to a rubric, and whose scores it would move."""

from __future__ import annotations

from dataclasses import dataclass, replace

from autograder.gradebook.decisions import Decision, DecisionTarget, RubricItem, maxima
from autograder.gradebook.store import EditConflict, Store
from autograder.gradebook.store.answers_to_mark import read_answers

Moves = dict[tuple[float | None, float | None], list[str]]
"""The students' ids, by their score before and after. None means no mark."""


@dataclass(frozen=True)
class RubricEdit:
    """Changes or deletes an item, or with no item, changes the starting score."""

    question: str
    old: RubricItem | None = None
    new: RubricItem | None = None
    from_full: bool = False

    def moves(self, store: Store) -> Moves:
        """Return the marks whose score would change, the largest group first."""
        before = store.rubric.items(self.question)
        after = self._applied_to(before)
        most = maxima(store.scheme(), "mark")[self.question]
        moves: Moves = {}
        for answer in read_answers(store, self.question):
            mark = Decision(DecisionTarget("mark", answer.student, self.question))
            old, new = (
                replace(mark, items=tuple(i for i in rubric if i.id in answer.items)).score(most)
                for rubric in (before, after)
            )
            if old != new and answer.typed_score is None:
                moves.setdefault((old, new), []).append(answer.student)
        return dict(sorted(moves.items(), key=lambda move: -len(move[1])))

    def save(self, store: Store, author: str) -> None:
        old, new = self.old, self.new
        if old and new:
            store.rubric.change(old.id, old.version, new.text, new.points, author)
        elif old:
            store.rubric.delete(old.id, old.version, author)
        else:
            store.rubric.set_start(self.question, self.from_full, author)

    def _applied_to(self, rubric: list[RubricItem]) -> list[RubricItem]:
        if self.old is None:
            return [replace(item, from_full=self.from_full) for item in rubric]
        kept = [item for item in rubric if item.id != self.old.id]
        return [*kept, self.new] if self.new else kept


def item_as_seen(store: Store, question: str, version: int) -> RubricItem:
    """Return the rubric item whose latest version this is, or raise EditConflict."""
    for item in store.rubric.items(question):
        if item.version == version:
            return item
    raise EditConflict("Someone else changed or deleted this rubric item first.")
