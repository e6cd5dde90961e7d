"""Students' requests to look again. Each is answered on its student's page, beside their work."""

from __future__ import annotations

from flask import Blueprint, flash, redirect, request, url_for
from werkzeug import Response

from autograder.gradebook.store import EditConflict
from autograder.gradebook.store.regrades import RegradeTable
from autograder.web.access import open_to_tas
from autograder.web.context import author, form_text, go_back, render, store

views = Blueprint("regrades", __name__, url_prefix="/regrades")


@views.get("")
@open_to_tas
def index() -> str:
    requests = sorted(RegradeTable(store().database).all(), key=lambda each: bool(each.reply))
    people = {student.person.id: student.person for student in store().students.outlines()}
    return render(
        "regrades", requests=[(r, people[r.student]) for r in requests if r.student in people]
    )


@views.post("")
@open_to_tas
def reply() -> Response:
    table, version = RegradeTable(store().database), request.form.get("version", 0, type=int)
    if not table.reply(form_text("request"), version, form_text("reply"), author()):
        raise EditConflict("Someone else has replied first. The page now shows their reply.")
    if not form_text("reply"):
        return go_back()
    flash("The reply goes to the student with their next feedback.")
    return redirect(url_for(".index"), 303)
