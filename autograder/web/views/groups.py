"""The views for deciding on groups of equal answers, and the sheet of a question's pictures."""

from __future__ import annotations

from flask import Blueprint, abort, flash, redirect, request, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.saved_decisions import save_with_assignment
from autograder.gradebook.store import EditConflict
from autograder.pages.html import counted
from autograder.pages.listing import code_behind
from autograder.web.access import open_to_tas
from autograder.web.answer_groups import AnswerGroup, also_reached, answer_groups, following
from autograder.web.context import author, form_text, go_back, marker, render, services, store
from autograder.web.pictures import drawings, shown_check

_CREDITS = {"accept": 1.0, "reject": 0.0, "clear": None} | {f"part:{n}": n / 10 for n in range(10)}
_VERBS = {None: "Withdrawn", 0.0: "Rejected", 1.0: "Accepted"}

views = Blueprint("groups", __name__, url_prefix="/groups")


@views.get("")
@open_to_tas
def index() -> str:
    drawn = list(filter(store().reference_pictures, store().scheme().automatic))
    return render("groups", groups=_groups(), drawn=drawn)


@views.get("/<key>")
@open_to_tas
def show(key: str) -> str:
    groups = _groups()
    group = _find(groups, key)
    at = request.args.get("member", 0, type=int) % len(group.students)
    member = store().students[group.students[at].person.id]
    return render(
        "group",
        group=group,
        peers=[each for each in groups if each.is_unsure == group.is_unsure],
        member=member,
        at=at,
        check=shown_check(group.checks(member)),
        reference=store().reference_pictures(group.question),
        listings=code_behind(store().run().names.get(group.question), member.result),
        points=group.points(store()),
        also_reached=also_reached(group, groups),
        seen=group.version(store()),
    )


@views.post("/<key>")
@open_to_tas
def change(key: str) -> Response:
    """Save a decision and go to the next group that has none; or only move, keeping a comment."""
    action, groups = form_text("action"), _groups()
    group = _find(groups, key)
    if action in _CREDITS:
        _decide(group, _CREDITS[action])
        if action == "clear":
            return go_back()
        if after := following(group, groups):
            return redirect(url_for(".show", key=after.key), 303)
        flash(f"Every {'unsure' if group.is_unsure else 'failed'} group is decided.")
        return redirect(url_for(".index"), 303)
    if form_text("comment") != form_text("shown_comment"):
        if group.decision is None:
            raise AutograderError("A comment goes with a decision. Accept, reject or give a part.")
        _decide(group, group.decision.score)
    peers = [each for each in groups if each.is_unsure == group.is_unsure]
    step = {"next": 1, "previous": -1}.get(action, 0)
    return redirect(url_for(".show", key=peers[(peers.index(group) + step) % len(peers)].key), 303)


@views.post("/save")
def save() -> Response:
    path = save_with_assignment(services().folder, store())
    flash(f"Saved in {path}. Bundle the assignment again to give them to Gradescope.")
    return go_back()


@views.get("/pictures/<question>")
@open_to_tas
def pictures(question: str) -> str:
    if question not in store().scheme().automatic:
        abort(404, "There is no such question.")
    students = store().students.outlines()
    groups = [each for each in answer_groups(store(), students) if each.question == question]
    return render(
        "pictures",
        question=question,
        reference=store().reference_pictures(question),
        drawings=drawings(store(), students, question),
        group_of={s.person.id: group for group in reversed(groups) for s in group.students},
    )


def _decide(group: AnswerGroup, credit: float | None) -> None:
    if not group.is_unsure:  # overruling a sure verdict is an override
        marker().require_instructor()
    with store().database.transaction():
        if form_text("seen") != group.version(store()):
            raise EditConflict("Someone else decided on this group first. The page shows how.")
        group.decide(store(), credit, form_text("comment"), author())
    verb = _VERBS.get(credit) or f"{credit:.0%} given"
    flash(f"{verb}: {group.question}, for {counted(len(group.students), 'student')}.")


def _groups() -> list[AnswerGroup]:
    return answer_groups(store(), store().students.outlines())


def _find(groups: list[AnswerGroup], key: str) -> AnswerGroup:
    found = next((group for group in groups if group.key == key), None)
    return found or abort(404, "Nobody in the class has this answer any more.")
