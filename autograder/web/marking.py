"""The views for marking written answers, one at a time, and for editing a question's rubric."""

from __future__ import annotations

import contextlib
from collections import Counter
from dataclasses import replace

from flask import Blueprint, abort, current_app, flash, redirect, request, session, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.decisions import Decision, DecisionTarget, maxima
from autograder.gradebook.store import EditConflict
from autograder.gradebook.store.answers_to_mark import AnswerToMark, read_answers
from autograder.gradebook.student import Student
from autograder.grading.result import WrittenAnswer
from autograder.pages.html import counted
from autograder.pages.student_view import student_view
from autograder.web.answers import Presence, answer_key, group_answers, next_unmarked, version_of
from autograder.web.context import (
    find_student,
    form_number,
    form_text,
    go_back,
    marker,
    render,
    store,
)

_MARKING_ACTIONS = ("item", "add", "full", "zero", "clear", "confirm")
_FIELDS = ("score", "comment")

views = Blueprint("marking", __name__, url_prefix="/mark")


def answer_url(question: str, student_id: str, alone: bool = False) -> str:
    key = answer_key(student_id)
    return url_for("marking.show", question=question, key=key, alone=1 if alone else None)


@views.get("")
def index() -> str:
    progress = {}
    for question in store().scheme().written:
        answers = read_answers(store(), question)
        progress[question] = sum(answer.is_marked for answer in answers), len(answers)
    return render("questions", progress=progress)


@views.get("/<question>")
def start(question: str) -> Response:
    """Go to the first answer that needs a mark, or else to the first of all."""
    answers = _answers(question) or abort(404, "Nobody has submitted anything to mark.")
    first = next_unmarked(answers, -1, (), _others(question)) or answers[0]
    return redirect(answer_url(question, first.student))


@views.get("/<question>/<key>")
def show(question: str, key: str) -> str:
    scheme, answers = store().scheme(), _answers(question)
    answer, group = _find(answers, key)
    if "marker" in session:
        _presence().arrive(marker(), question, answer.content)
    student = find_student(answer.student)
    decisions = store().decisions.of_student(answer.student)
    view = student_view(scheme, student, decisions)
    latest = _latest_mark(question, answer)
    written = student.result.written.get(question) or WrittenAnswer()
    return render(
        "mark",
        question=question,
        points=maxima(scheme, "mark")[question],
        student=student,
        grade=view.grade,
        written=_without_names(written, student) if session.get("hide_names") else written,
        answer=answer,
        latest=latest,
        mark=Decision(latest.target) if answer.is_outdated else latest,
        override=view.decisions.overrides.get(question),
        conflicts=[c for c in decisions.conflicts if c.target == latest.target],
        group=group,
        apart=sum(each.content == answer.content for each in answers) - len(group),
        alone="alone" in request.args,
        seen=version_of(group),
        rubric=store().rubric.items(question),
        uses=Counter(item for each in answers for item in each.items),
        marked=sum(each.is_marked for each in answers),
        count=len(answers),
        also_here=_others(question).get(answer.content),
        answer_url=answer_url,
    )


@views.post("/<question>/<key>")
def change(question: str, key: str) -> Response:
    """Save what was typed and what the pressed button says, then go where that button leads."""
    action = request.form.get("action", "save")
    saves = action.partition(":")[0] in _MARKING_ACTIONS or any(map(_is_edited, _FIELDS))
    # Only a save waits for other writers, so moving on is never held up.
    with store().database.transaction() if saves else contextlib.nullcontext():
        answers = _answers(question)
        answer, group = _find(answers, key)
        if saves:
            _save(question, answer, group, action)
    if action == "names":
        session["hide_names"] = not session.get("hide_names")
    elif action == "unmarked":
        members = {each.student for each in group}
        if following := next_unmarked(answers, answer.position, members, _others(question)):
            return redirect(answer_url(question, following.student), 303)
        if all(each.is_marked for each in _answers(question)):
            flash(f"Every answer to {question} is marked.")
            return redirect(url_for("marking.index"), 303)
        flash("This is the last answer that has no mark.")
    elif action in ("next", "previous"):
        groups = group_answers(answers)
        at = next(n for n, members in enumerate(groups) if answer in members)
        neighbour = groups[(at + (1 if action == "next" else -1)) % len(groups)]
        return redirect(answer_url(question, neighbour[0].student), 303)
    return go_back()


@views.post("/<question>/rubric/<int:item_id>")
def change_item(question: str, item_id: int) -> Response:
    version = request.form.get("version", 0, type=int)
    with store().database.transaction():
        uses = counted(sum(item_id in answer.items for answer in _answers(question)), "answer")
        if request.form.get("action") == "delete":
            store().rubric.delete(item_id, version, marker())
            flash(f"The item is deleted, and taken off {uses}.")
        else:
            store().rubric.change(item_id, version, *_typed_item(), marker())
            flash(f"The item is changed, for {uses}.")
    return go_back()


def _is_edited(field: str) -> bool:
    return form_text(field) != form_text(f"shown_{field}")


def _save(question: str, answer: AnswerToMark, group: list[AnswerToMark], action: str) -> None:
    """Give the whole group the mark that the form describes."""
    comment, score_typed = form_text("comment"), _is_edited("score")
    verb, _, argument = action.partition(":")
    author, latest = marker(), _latest_mark(question, answer)
    if request.form.get("seen") != version_of(group):
        raise EditConflict(_conflict_message(answer, latest.author, comment))
    mark = Decision(latest.target) if answer.is_outdated else latest
    most = maxima(store().scheme(), "mark")[question]
    score = form_number("score") if score_typed else mark.typed_score
    if verb == "confirm":
        mark, comment = latest, comment or latest.comment
        score = score if score_typed or mark.typed_score is None else mark.score(most)
    items = {item.id for item in mark.items}
    if verb == "add":
        argument = str(store().rubric.add(question, *_typed_item(), author).id)
    if verb in ("item", "add") and argument.isdecimal():
        items, score = items ^ {int(argument)}, score if score_typed else None
    elif verb in ("full", "zero", "clear"):
        items, score = set(), {"full": most, "zero": 0.0, "clear": None}[verb]
    seen = {DecisionTarget("mark", each.student, question): each.version for each in group}
    store().decisions.save(seen, author, score, comment, sorted(items))


def _conflict_message(answer: AnswerToMark, who: str, comment: str) -> str:
    cause = f"{who} changed this mark first" if who else "This answer, or its group, has changed"
    if answer.is_outdated:
        cause = "The student has handed in a new answer"
    typed = f"\n\nYour comment was: {comment}" if _is_edited("comment") else ""
    return f"{cause}. The page now shows it as it stands; change it again if you disagree.{typed}"


def _typed_item() -> tuple[str, float]:
    text, points = " ".join(form_text("description").split()), form_number("points")
    if not text or points is None:
        raise AutograderError("A rubric item needs a description, and points such as 2 or -1.")
    return text, points


def _latest_mark(question: str, answer: AnswerToMark) -> Decision:
    return store().decisions.get(DecisionTarget("mark", answer.student, question))


def _answers(question: str) -> list[AnswerToMark]:
    if question not in store().scheme().written:
        abort(404, "There is no such written question.")
    return read_answers(store(), question)


def _find(answers: list[AnswerToMark], key: str) -> tuple[AnswerToMark, list[AnswerToMark]]:
    """Return the answer at an address, and all that are marked together with it."""
    for answer in answers:
        if answer_key(answer.student) == key:
            identical = [each for each in answers if each.content == answer.content]
            groups = [[answer]] if "alone" in request.args else group_answers(identical)
            return answer, next(group for group in groups if answer in group)
    abort(404, "This answer is not in the class any more.")


def _without_names(written: WrittenAnswer, student: Student) -> WrittenAnswer:
    """Return the answer without the graded file's name, which is often the student's own."""
    file = student.result.file
    problems = [text.replace(file, "the submission") if file else text for text in written.problems]
    return replace(written, problems=problems)


def _presence() -> Presence:
    return current_app.extensions["presence"]


def _others(question: str) -> dict[str, str]:
    return _presence().others(session.get("marker", ""), question)
