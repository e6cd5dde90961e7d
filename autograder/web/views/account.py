"""What belongs to one marker: their name, and taking back their last change."""

from __future__ import annotations

from flask import Blueprint, flash, redirect, session, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.store.markers import MarkerTable, marker_name
from autograder.gradebook.store.undo import Undone
from autograder.web.access import open_to_tas, remember
from autograder.web.answer_groups import answer_groups
from autograder.web.context import (
    answer_url,
    author,
    back_url,
    form_text,
    go_back,
    marker,
    store,
    student_url,
)
from autograder.web.undone import describe, needs_instructor

views = Blueprint("account", __name__)


@views.post("/name")
def set_name() -> Response:
    name = marker_name(form_text("name"))
    if name in MarkerTable(store().database).links():
        raise AutograderError(f"'{name}' is a TA, who marks through their own link. Type another.")
    remember(name)
    return redirect(back_url(name), 303)


@views.post("/undo")
@open_to_tas
def undo() -> Response:
    """Take back the marker's last change, say what it was, and show what it was about."""
    with store().database.transaction():
        undone = store().undo(author())
        if undone and needs_instructor(undone):  # made under this name before it was a TA's
            marker().require_instructor()
    if undone is None:
        flash("There is nothing of yours to undo.")
        return go_back()
    flash(f"Undone: {describe(store(), undone, not session.get('hide_names'))}.")
    return redirect(_place_of(undone), 303)


def _place_of(undone: Undone) -> str:
    if form_text("back").startswith("/doubts"):
        return back_url()
    for row in undone.rows.get("group_decisions", ())[-1:]:
        for group in answer_groups(store(), store().students.outlines()):
            if group.question == row["question"] and row["answers"] in group.results:
                return url_for("groups.show", key=group.key)
    for target in undone.targets[:1]:
        if target.kind == "mark" and target.subject in store().scheme().written:
            return answer_url(target.subject, target.student)
        return student_url(target.student)
    return back_url()
