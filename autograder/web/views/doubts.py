"""The page that lists the open doubts by cause, and settles a group of them in one step."""

from __future__ import annotations

from flask import Blueprint, flash, request
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.settling import doubt_groups, settle
from autograder.pages.html import counted
from autograder.records.doubts import Cause
from autograder.web.access import open_to_tas
from autograder.web.context import (
    author,
    form_number,
    form_text,
    go_back,
    render,
    services,
    store,
)
from autograder.web.doubt_rows import SETTLED_ELSEWHERE, shown_group

views = Blueprint("doubts", __name__, url_prefix="/doubts")


@views.get("")
@open_to_tas
def index() -> str:
    students, _ = services().updater.sync(store())
    groups = doubt_groups(store(), students)
    return render(
        "doubts",
        held=len({member.student.person.id for group in groups for member in group.members}),
        size=len(students),
        shown=[shown_group(store(), g) for g in groups if g.cause not in SETTLED_ELSEWHERE],
        unsure=[group for group in groups if group.cause is Cause.UNSURE],
        unmarked=[group for group in groups if group.cause is Cause.UNMARKED],
    )


@views.post("")
def settle_ticked() -> Response:
    keys = " ".join(request.form.getlist("keys")).split()
    if not keys:
        raise AutograderError("Nobody is ticked. Tick those that this choice is for.")
    settle(
        store(), keys, form_text("action"), author(), form_number("number"), form_text("comment")
    )
    flash(f"{counted(len(keys), 'doubt')} settled.")
    return go_back()
