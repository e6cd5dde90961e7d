"""The staff's page about one student, and the decisions that are made on it."""

from __future__ import annotations

from dataclasses import replace

from flask import Blueprint, abort, request
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.decisions import PENALTY, SHEETS, TOTAL, Target, maxima
from autograder.gradebook.points import is_outdated
from autograder.gradebook.sheet_sync import settle_conflict
from autograder.gradebook.store import EditConflict
from autograder.pages.feedback import feedback_page, question_views
from autograder.pages.review import CATEGORIES, review_items
from autograder.pages.student_view import student_view
from autograder.web.context import (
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
from autograder.web.overview import current_results

views = Blueprint("students", __name__, url_prefix="/student")


@views.get("")
def show() -> str:
    student, results = find_student(request.args.get("id", "")), current_results()
    scheme, student_id = results.scheme, student.person.id
    decisions = store().decisions.of_student(student_id)
    view = student_view(scheme, student, decisions)
    alone = replace(results, students=[student], book=replace(results.book, grades=[view.grade]))
    most = maxima(scheme, "override")
    return render(
        "student",
        student=student,
        grade=view.grade,
        maximum=results.book.maximum_so_far(view.grade),
        maxima=most,
        whole=(TOTAL, PENALTY),
        questions=question_views(view, staff=True),
        decisions=decisions,
        in_force=view.decisions,
        to_confirm=[
            decision
            for decision in decisions.all()
            if decision.gives_score
            and (subject := decision.target.subject) in most
            and (is_outdated(decision, student) or _is_doubted(subject, view.grade.flags))
        ],
        history=store().decisions.history(student_id)[::-1],
        items=review_items(alone),
        categories=CATEGORIES,
        listings=listings(student.result),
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


def _target() -> Target:
    for kind in SHEETS:
        subject = request.form.get("subject", "")
        if kind == request.form.get("kind") and subject in maxima(store().scheme(), kind):
            return Target(kind, request.form.get("student", ""), subject)
    abort(404, "There is no such question.")


def _settle(target: Target, version: int, keep_sheet: bool, author: str) -> None:
    conflicts = store().decisions.of_student(target.student).conflicts
    seen = target, form_number("sheet_score")
    conflict = next((c for c in conflicts if (c.target, c.score) == seen), None)
    if conflict is None or store().decisions.get(target).version != version:
        raise EditConflict("Someone else has settled or changed this first.")
    settle_conflict(store(), conflict, keep_sheet, author)


def _is_doubted(subject: str, flags: tuple[str, ...]) -> bool:
    """Return whether a flag asks staff to confirm the decision about a subject."""
    return any(f" {subject} " in flag and "Confirm or" in flag for flag in flags)
