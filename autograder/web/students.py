"""The staff's page about one student, and the decisions that are made on it."""

from __future__ import annotations

from flask import Blueprint, abort, request
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.decisions import PENALTY, SHEETS, TOTAL, DecisionTarget, maxima
from autograder.gradebook.points import doubts
from autograder.gradebook.sheet_sync import settle_conflict
from autograder.gradebook.store import EditConflict
from autograder.gradebook.store.history import student_history
from autograder.pages.class_results import class_results
from autograder.pages.feedback import feedback_page, question_views, submission_notes
from autograder.pages.review import CATEGORIES, review_items
from autograder.pages.student_view import student_view
from autograder.web.context import (
    comparer,
    find_student,
    form_number,
    form_text,
    go_back,
    marker,
    render,
    store,
)
from autograder.web.listing import listings
from autograder.web.marking import answer_url

views = Blueprint("students", __name__, url_prefix="/student")


@views.get("")
def show() -> str:
    student = find_student(request.args.get("id", ""))
    scheme, decisions = store().scheme(), store().decisions.of_student(student.person.id)
    view = student_view(scheme, student, decisions)
    comparison = comparer().comparison(store(), store().students.outlines())
    alone = class_results(store(), [student], store().gradebook([student]), comparison)
    code = listings(student.result, store().run().names)
    return render(
        "student",
        student=student,
        grade=view.grade,
        maximum=alone.book.maximum_so_far(view.grade),
        maxima=maxima(scheme, "override"),
        notes=[note for note in submission_notes(student) if note not in view.grade.flags],
        whole=(TOTAL, PENALTY),
        questions=question_views(view, staff=True),
        decisions=decisions,
        in_force=view.decisions,
        to_confirm=[
            (doubt.text, store().decisions.get(doubt.target))
            for doubt in doubts(scheme, student, decisions)
            if not doubt.conflict
        ],
        history=student_history(store().database, student.person.id)[::-1],
        items=review_items(alone),
        categories=CATEGORIES,
        listings=code,
        defined={
            question for listing in code for ids in listing.definitions.values() for question in ids
        },
        answer_url=answer_url,
    )


@views.get("/feedback")
def feedback() -> str:
    """Show the page that the student will get."""
    student = find_student(request.args.get("id", ""))
    decisions = store().decisions.of_student(student.person.id)
    return feedback_page(student_view(store().scheme(), student, decisions))


@views.post("/decide")
def decide() -> Response:
    """Set or remove an override, confirm an earlier decision, or settle a conflict with a sheet."""
    target, action, author = _target(), request.form.get("action"), marker()
    version = request.form.get("version", 0, type=int)
    with store().database.transaction():
        if request.form.get("revision") != find_student(target.student).revision:
            raise EditConflict("This student has handed in new work. Look at it first.")
        if action == "confirm":
            store().decisions.confirm(target, version, author)
        elif action == "remove":
            store().decisions.save({target: version}, author)
        elif action in ("sheet", "browser"):
            _settle(target, version, action == "sheet", author)
        elif (score := form_number("score")) is None:
            raise AutograderError(f"Type the score that {target.subject} should have.")
        else:
            store().decisions.save({target: version}, author, score, form_text("reason"))
    return go_back()


def _target() -> DecisionTarget:
    for kind in SHEETS:
        subject = request.form.get("subject", "")
        if kind == request.form.get("kind") and subject in maxima(store().scheme(), kind):
            return DecisionTarget(kind, request.form.get("student", ""), subject)
    abort(404, "There is no such question.")


def _settle(target: DecisionTarget, version: int, keep_sheet: bool, author: str) -> None:
    conflicts = store().decisions.of_student(target.student).conflicts
    seen = target, form_number("sheet_score")
    conflict = next((c for c in conflicts if (c.target, c.score) == seen), None)
    if conflict is None or store().decisions.get(target).version != version:
        raise EditConflict("Someone else has settled or changed this first.")
    settle_conflict(store(), conflict, keep_sheet, author)
