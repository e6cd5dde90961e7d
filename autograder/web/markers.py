"""What belongs to one marker: their name, and taking back their last change."""

from __future__ import annotations

from flask import Blueprint, flash, redirect, session
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.decisions import SHEETS
from autograder.values.display import printable
from autograder.web.context import form_text, go_back, marker, store, student_url
from autograder.web.marking import answer_url

MAX_NAME = 60

views = Blueprint("markers", __name__)


@views.post("/name")
def set_name() -> Response:
    name = " ".join(printable(form_text("name")).split())
    if not 0 < len(name) <= MAX_NAME or name in SHEETS.values():
        raise AutograderError(f"Type your name, in at most {MAX_NAME} characters.")
    session["marker"] = name
    return go_back()


@views.post("/undo")
def undo() -> Response:
    """Take back the marker's last change, and show the answer or student that it was about."""
    targets = store().undo(marker())
    flash(
        "There is nothing of yours to undo." if targets is None else "Your last change is undone."
    )
    if not targets:
        return go_back()
    target = targets[0]
    if target.kind == "mark" and target.subject in store().scheme().written:
        return redirect(answer_url(target.subject, target.student), 303)
    return redirect(student_url(target.student), 303)
