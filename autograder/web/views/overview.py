"""The views of the whole class: the report, the notes, and similar code."""

from __future__ import annotations

from collections import Counter

from flask import Blueprint, request, url_for
from werkzeug import Response

from autograder.gradebook.student import Student
from autograder.pages.class_results import ClassResults, class_results
from autograder.pages.report import report_values
from autograder.pages.review import CATEGORIES, review_items
from autograder.web.access import open_to_tas
from autograder.web.context import (
    author,
    form_text,
    go_back,
    render,
    services,
    store,
    student_as_seen,
    student_url,
)

MOST_ITEMS = 300

views = Blueprint("overview", __name__)


def _class_results(students: list[Student]) -> ClassResults:
    comparison = services().comparer.comparison(store(), students)
    return class_results(store(), students, store().gradebook(students), comparison)


@views.get("/")
@open_to_tas
def report() -> str:
    students, notices = services().updater.sync(store())
    results = _class_results(students)
    results.book.notices.extend([*notices, *store().run().notices])
    return render(
        "report",
        **report_values(results),
        student_url=lambda student: student_url(student.person.id),
        marking_url=lambda question: url_for("marking.start", question=question),
        review_url=url_for("overview.review"),
        doubts_url=url_for("doubts.index"),
        is_comparing=results.comparison is None,
        similarity_url="",
    )


@views.get("/review")
@open_to_tas
def review() -> str:
    results = _class_results(store().students.outlines())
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
@open_to_tas
def tick() -> Response:
    student = student_as_seen()
    reason = request.form.get("reason", "").replace("\r\n", "\n")
    store().set_reviewed(student, reason, author(), done=form_text("action") == "tick")
    return go_back()


@views.get("/similar")
@open_to_tas
def similar() -> str:
    comparison = services().comparer.comparison(store(), store().students.outlines())
    return render("similarity", assignment=store().scheme().name, comparison=comparison)
