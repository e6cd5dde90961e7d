"""The views for marking written answers, one at a time."""

from __future__ import annotations

import contextlib
from collections import Counter
from dataclasses import replace

from flask import Blueprint, abort, flash, redirect, request, session, url_for
from werkzeug import Response

from autograder.gradebook.decisions import Decision, maxima
from autograder.gradebook.store.answers_to_mark import AnswerToMark, read_answers
from autograder.gradebook.store.markers import MarkerTable
from autograder.gradebook.student import Student
from autograder.grading.result import WrittenAnswer
from autograder.pages.student_view import student_view
from autograder.pages.workload import markers_by_content, workload
from autograder.web.access import open_to_tas
from autograder.web.answers import answer_key, group_answers, next_unmarked, version_of
from autograder.web.context import (
    answer_url,
    author,
    find_student,
    form_number,
    form_text,
    go_back,
    marker,
    render,
    services,
    store,
)
from autograder.web.doubt_rows import doubts_about_mark
from autograder.web.marks import MarkEdit, latest_mark, require_unchanged, save_mark
from autograder.web.views.rubric import require_written, typed_item

views = Blueprint("marking", __name__, url_prefix="/mark")


@views.get("")
@open_to_tas
def index() -> str:
    progress = {}
    for question in store().scheme().written:
        answers = read_answers(store(), question)
        progress[question] = sum(answer.is_marked for answer in answers), len(answers)
    return render("questions", progress=progress, shares=workload(store()))


@views.get("/<question>")
@open_to_tas
def start(question: str) -> Response:
    """Go to the first answer that needs a mark, in the marker's own share if they have one."""
    answers = _answers(question) or abort(404, "Nobody has submitted anything to mark.")
    waiting = [answer for answer in _own_share(question, answers) if not answer.is_marked]
    first = next_unmarked(waiting or answers, -1, (), _others(question)) or answers[0]
    return redirect(answer_url(question, first.student))


@views.get("/<question>/<key>")
@open_to_tas
def show(question: str, key: str) -> str:
    scheme, answers = store().scheme(), _answers(question)
    answer, group = _find(answers, key)
    if marker().name:
        services().presence.arrive(marker().name, question, answer.content)
    student = find_student(answer.student)
    decisions = store().decisions.of_student(answer.student)
    view = student_view(scheme, student, decisions)
    latest = latest_mark(store(), question, answer)
    written = student.result.written.get(question) or WrittenAnswer()
    return render(
        "mark",
        question=question,
        points=maxima(scheme, "mark")[question],
        student=student,
        grade=view.grade,
        written=_without_names(written, student) if session.get("hide_names") else written,
        answer=answer,
        number=answers.index(answer) + 1,
        latest=latest,
        mark=Decision(latest.target, comment=latest.comment) if answer.is_outdated else latest,
        override=view.decisions.overrides.get(question),
        doubts=doubts_about_mark(store(), student, view.grade, question),
        group=group,
        people=[find_student(each.student).person for each in group[:6]] if group[1:] else [],
        apart=sum(each.content == answer.content for each in answers) - len(group),
        alone="alone" in request.args,
        seen=version_of(group),
        rubric=store().rubric.items(question),
        uses=Counter(item for each in answers for item in each.items),
        marked=sum(each.is_marked for each in answers),
        count=len(answers),
        own=_own_share(question, answers),
        also_here=_others(question).get(answer.content),
    )


@views.post("/<question>/<key>")
@open_to_tas
def change(question: str, key: str) -> Response:
    """Save what was typed and what the pressed button says, then go where that button leads."""
    action = request.form.get("action", "save")
    edit = _edit(question, action)
    saves = edit != MarkEdit() or action == "add"
    # Only a save waits for other writers, so moving on is never held up.
    with store().database.transaction() if saves else contextlib.nullcontext():
        answers = _answers(question)
        answer, group = _find(answers, key)
        if saves:
            require_unchanged(store(), question, group, request.form.get("seen", ""))
            if action == "add":
                item = store().rubric.add(question, *typed_item(), author())
                edit = replace(edit, toggled_item=item.id)
            save_mark(store(), question, group, edit, author())
    if action == "names":
        session["hide_names"] = not session.get("hide_names")
    elif action == "unmarked":
        return _go_to_unmarked(question, answers, answer, group)
    elif action in ("next", "previous"):
        groups = group_answers(answers)
        at = next(n for n, members in enumerate(groups) if answer in members)
        neighbour = groups[(at + (1 if action == "next" else -1)) % len(groups)]
        return redirect(answer_url(question, neighbour[0].student), 303)
    return go_back()


def _edit(question: str, action: str) -> MarkEdit:
    require_written(question)
    verb, _, item = action.partition(":")
    scores = {"full": maxima(store().scheme(), "mark")[question], "zero": 0.0, "clear": None}
    comment = form_text("comment") if _is_edited("comment") else None
    if verb in scores:
        return MarkEdit(comment, sets_score=True, score=scores[verb], drops_items=True)
    return MarkEdit(
        comment,
        sets_score=_is_edited("score"),
        score=form_number("score") if _is_edited("score") else None,
        toggled_item=int(item) if verb == "item" and item.isdecimal() else None,
        gives_again=verb == "confirm",
    )


def _is_edited(field: str) -> bool:
    return form_text(field) != form_text(f"shown_{field}")


def _go_to_unmarked(
    question: str, answers: list[AnswerToMark], answer: AnswerToMark, group: list[AnswerToMark]
) -> Response:
    """Go on within the marker's share, or among all the answers if this one is outside it."""
    own = _own_share(question, answers)
    among, members = own if answer in own else answers, {each.student for each in group}
    if following := next_unmarked(among, among.index(answer), members, _others(question)):
        return redirect(answer_url(question, following.student), 303)
    if not all(each.is_marked for each in _answers(question) if each.student in members):
        flash("This is the last answer that has no mark.")
        return go_back()
    done = f"Your share of {question}" if among is own else f"Every answer to {question}"
    flash(f"{done} is marked.")
    return redirect(url_for("marking.index"), 303)


def _answers(question: str) -> list[AnswerToMark]:
    require_written(question)
    return services().order.answers(store(), question)


def _own_share(question: str, answers: list[AnswerToMark]) -> list[AnswerToMark]:
    name, markers = marker().name, MarkerTable(store().database).shares().get(question, [])
    dealt = markers_by_content(answers, markers) if name in markers else {}
    return [answer for answer in answers if dealt.get(answer.content) == name] if dealt else []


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


def _others(question: str) -> dict[str, str]:
    return services().presence.others(marker().name, question)
