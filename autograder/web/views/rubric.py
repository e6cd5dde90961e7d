"""The views that change a rubric. A change that would move scores is shown first."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, flash, redirect, request, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.decisions import maxima
from autograder.pages.html import counted
from autograder.web.access import open_to_tas
from autograder.web.context import author, back_url, form_number, form_text, go_back, render, store
from autograder.web.rubric_edits import Moves, RubricEdit, item_as_seen

_FIELDS = "action", "version", "description", "points", "back"

views = Blueprint("rubric", __name__, url_prefix="/rubric")


@views.get("/<question>")
@open_to_tas
def preview(question: str) -> str:
    edit = _edit(question)
    moves = edit.moves(store())
    people = {student.person.id: student.person for student in store().students.outlines()}
    return render(
        "rubric",
        edit=edit,
        points=maxima(store().scheme(), "mark")[question],
        moves={scores: [people[id] for id in ids] for scores, ids in moves.items()},
        seen=_version_of(moves),
        fields=_fields(),
        cancel_url=back_url(),
    )


@views.post("/<question>")
@open_to_tas
def change(question: str) -> Response:
    """Save the change if the marker has seen every score that it moves, and else show them."""
    with store().database.transaction():
        edit, name = _edit(question), author()
        moves = edit.moves(store())
        if moves and request.form.get("seen") != _version_of(moves):
            if "seen" in request.form:
                flash("Someone has marked in the meantime. Look at the list again.")
            return redirect(url_for(".preview", question=question, **_fields()), 303)
        edit.save(store(), name)
    moved = counted(sum(map(len, moves.values())), "score") if moves else "No score"
    flash(f"The rubric is changed. {moved} moved.")
    return go_back()


def require_written(question: str) -> None:
    if question not in store().scheme().written:
        abort(404, "There is no such written question.")


def typed_item() -> tuple[str, float]:
    text, points = " ".join(form_text("description").split()), form_number("points")
    if not text or points is None:
        raise AutograderError("A rubric item needs a description, and points such as 2 or -1.")
    return text, points


def _edit(question: str) -> RubricEdit:
    require_written(question)
    action = form_text("action")
    if action in ("from_full", "from_zero"):
        return RubricEdit(question, from_full=action == "from_full")
    old = item_as_seen(store(), question, request.values.get("version", 0, type=int))
    if action == "delete":
        return RubricEdit(question, old)
    text, points = typed_item()
    return RubricEdit(question, old, replace(old, text=text, points=points))


def _fields() -> dict[str, Any]:
    return {name: request.values[name] for name in _FIELDS if name in request.values}


def _version_of(moves: Moves) -> str:
    return digest(list(moves.items()))
