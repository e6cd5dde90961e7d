"""What a marker's action does to the mark of a group of answers, or to a comment on code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.errors import AutograderError
from autograder.gradebook.decisions import Decision, DecisionTarget, LineComment, maxima
from autograder.gradebook.store import EditConflict, Store
from autograder.gradebook.store.answers_to_mark import AnswerToMark
from autograder.gradebook.store.line_comments import save_line_comment
from autograder.gradebook.student import Student
from autograder.pages.listing import Place, place_comments, source_lines
from autograder.web.answers import version_of


@dataclass(frozen=True)
class MarkEdit:
    """What the marker changed. Everything else stays as it is."""

    comment: str | None = None
    sets_score: bool = False
    score: float | None = None
    """The typed score, if `sets_score`."""
    toggled_item: int | None = None
    drops_items: bool = False
    gives_again: bool = False
    """Whether the mark of an earlier answer is to count for this one."""

    @property
    def changes_score(self) -> bool:
        return self.sets_score or self.gives_again or self.toggled_item is not None


def latest_mark(store: Store, question: str, answer: AnswerToMark) -> Decision:
    return store.decisions.get(DecisionTarget("mark", answer.student, question))


def require_unchanged(
    store: Store, question: str, group: Sequence[AnswerToMark], seen: str
) -> None:
    """Raise EditConflict unless the group is as it was in the version that the marker has seen."""
    if seen == version_of(group):
        return
    cause = "This answer, or its group, has changed"
    if group[0].is_outdated:
        cause = "The student has handed in a new answer"
    elif who := latest_mark(store, question, group[0]).author:
        cause = f"{who} changed this mark first"
    raise EditConflict(f"{cause}. The page now shows it as it stands. Change it if you disagree.")


def save_mark(
    store: Store, question: str, group: Sequence[AnswerToMark], edit: MarkEdit, author: str
) -> None:
    """Make the edit to every answer of a group. A comment alone leaves any score as it was."""
    seen = {DecisionTarget("mark", each.student, question): each.version for each in group}
    mark = latest_mark(store, question, group[0])
    comment = mark.comment if edit.comment is None else edit.comment
    if not edit.changes_score:
        for target, version in seen.items():
            store.decisions.set_comment(target, version, author, comment)
        return
    if group[0].is_outdated and not edit.gives_again:
        mark = Decision(mark.target)
    items = set() if edit.drops_items else {item.id for item in mark.items}
    score = edit.score
    if edit.toggled_item is not None:
        items ^= {edit.toggled_item}
    elif not edit.sets_score and mark.typed_score is not None:
        score = mark.score(maxima(store.scheme(), "mark")[question])
    store.decisions.save(seen, author, score, comment, sorted(items))


def comment_on_line(
    store: Store, student: Student, place: Place, seen: str, text: str, author: str
) -> None:
    """Replace the comment on a line of code, whose text the marker has `seen`."""
    code = source_lines(student.result).get(place)
    if code is None:
        raise AutograderError("This student's code has no such line. Reload the page.")
    comments = store.decisions.of_student(student.person.id).line_comments
    old = place_comments(student.result, comments).get(place) or LineComment(*place, code, "")
    if old.text != seen:
        raise EditConflict("Someone else changed the comment on this line first.")
    if text != old.text:
        save_line_comment(store.database, student.person.id, replace(old, text=text, author=author))
