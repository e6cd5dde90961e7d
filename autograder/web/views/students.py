"""The staff's page about one student, and the decisions that are made on it."""

from __future__ import annotations

from flask import Blueprint, abort, request
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.decisions import EXCUSED, PENALTY, TOTAL, DecisionTarget, maxima
from autograder.gradebook.store.history import student_history
from autograder.pages.class_results import class_results
from autograder.pages.feedback import feedback_page, question_views, submission_notes
from autograder.pages.listing import listings
from autograder.pages.review import CATEGORIES, review_items
from autograder.pages.student_view import stored_view, student_view
from autograder.web.access import open_to_tas
from autograder.web.context import (
    author,
    find_student,
    form_number,
    form_text,
    go_back,
    render,
    services,
    store,
    student_as_seen,
)
from autograder.web.doubt_rows import doubts_of
from autograder.web.marks import comment_on_line

views = Blueprint("students", __name__, url_prefix="/student")


@views.get("")
@open_to_tas
def show() -> str:
    student = find_student(request.args.get("id", ""))
    scheme, decisions = store().scheme(), store().decisions.of_student(student.person.id)
    view = student_view(scheme, student, decisions)
    comparison = services().comparer.comparison(store(), store().students.outlines())
    alone = class_results(store(), [student], store().gradebook([student]), comparison)
    code = listings(student.result, store().run().names, decisions.line_comments)
    return render(
        "student",
        student=student,
        grade=view.grade,
        maximum=alone.book.maximum_so_far(view.grade),
        maxima=maxima(scheme, "override"),
        notes=[
            note
            for note in submission_notes(student)
            if note not in (*view.grade.flags, *view.grade.notes)
        ],
        whole=(TOTAL, PENALTY),
        questions=question_views(view, staff=True),
        decisions=decisions,
        in_force=view.decisions,
        doubts=doubts_of(store(), student),
        requests=decisions.regrades,
        history=student_history(store().database, student.person.id)[::-1],
        items=review_items(alone),
        categories=CATEGORIES,
        listings=code,
        defined={id for listing in code for line in listing.lines for id in line.defines},
    )


@views.get("/feedback")
@open_to_tas
def feedback() -> str:
    """Show the page that the student will get."""
    student = find_student(request.args.get("id", ""))
    return feedback_page(stored_view(store(), student.person.id))


@views.post("/override")
def override() -> Response:
    subject, reason = form_text("subject"), form_text("reason")
    if subject not in maxima(store().scheme(), "override"):
        abort(404, "There is no such question.")
    with store().database.transaction():
        target = DecisionTarget("override", student_as_seen().person.id, subject)
        seen = {target: request.form.get("version", 0, type=int)}
        if form_text("action") == "remove":
            store().decisions.save(seen, author())
        elif subject == TOTAL and form_text("score").upper() == EXCUSED:
            store().decisions.save(seen, author(), comment=reason, excused=True)
        elif (score := form_number("score")) is None:
            raise AutograderError(f"Type the score that {subject} should have.")
        else:
            store().decisions.save(seen, author(), score, reason)
    return go_back()


@views.post("/comment")
@open_to_tas
def comment() -> Response:
    place = request.form.get("label", ""), request.form.get("line", 0, type=int)
    text = "" if form_text("action") == "remove" else form_text("text")
    with store().database.transaction():
        comment_on_line(store(), student_as_seen(), place, form_text("shown"), text, author())
    return go_back()
