"""The views of the whole class: the report, who needs a look, and similar code."""

from __future__ import annotations

from collections import Counter

from flask import Blueprint, request, url_for
from werkzeug import Response

from autograder.gradebook.store import EditConflict
from autograder.pages.class_results import ClassResults, class_results
from autograder.pages.report import report_values
from autograder.pages.review import CATEGORIES, review_items
from autograder.web.context import (
    comparer,
    find_student,
    form_text,
    go_back,
    marker,
    render,
    store,
    student_url,
    updater,
)

MOST_ITEMS = 300

views = Blueprint("overview", __name__)


def _class_results() -> ClassResults:
    students = store().students.outlines()
    comparison = comparer().comparison(store(), students)
    return class_results(store(), students, store().gradebook(students), comparison)


@views.get("/")
def report() -> str:
    notices = updater().sync_sheets(store(), store().students.outlines())
    results = _class_results()
    results.book.notices.extend([*notices, *store().run().notices])
    return render(
        "report",
        **report_values(results),
        student_url=lambda student: student_url(student.person.id),
        marking_url=lambda question: url_for("marking.start", question=question),
        review_url=url_for("overview.review"),
        similarity_url="",
    )


@views.get("/review")
def review() -> str:
    results = _class_results()
    items = review_items(results)
    category, text = request.args.get("category", ""), request.args.get("find", "").strip()
    only_open = "open" in request.args
    matching = [
        item
        for item in items
        if category in ("", item.category)
        and not (only_open and item.reviewed_by)
        and text.casefold()
        in f"{item.student.person.id} {item.student.person.name} {item.reason}".casefold()
    ]
    # Of a long list, ticked items give way first, so that working through it reaches the end.
    room = {id(item) for item in sorted(matching, key=lambda i: bool(i.reviewed_by))[:MOST_ITEMS]}
    return render(
        "review",
        items=[item for item in matching if id(item) in room],
        more=len(matching) - len(room),
        categories=CATEGORIES,
        present={item.category for item in items},
        still_open=Counter(item.category for item in items if not item.reviewed_by),
        count=len(items),
        category=category,
        text=text,
        only_open=only_open,
        compared=results.comparison is not None,
    )


@views.post("/review")
def tick() -> Response:
    student = find_student(request.form.get("student", ""))
    if request.form.get("revision") != student.revision:
        raise EditConflict("This student has handed in new work. Look at it first.")
    reason = request.form.get("reason", "").replace("\r\n", "\n")
    store().set_reviewed(student, reason, marker(), done=form_text("action") == "tick")
    return go_back()


@views.get("/similar")
def similar() -> str:
    comparison = comparer().comparison(store(), store().students.outlines())
    return render("similarity", assignment=store().scheme().name, comparison=comparison)
