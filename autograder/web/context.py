"""What every view needs: the store, the marker, the form's values and the templates."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from flask import abort, current_app, g, get_flashed_messages, redirect, request, session, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import EditConflict, Store
from autograder.gradebook.student import Student
from autograder.pages import html
from autograder.web.access import NAME_ARGUMENT, Marker
from autograder.web.answers import MarkingOrder, Presence, answer_key
from autograder.web.comparer import Comparer
from autograder.web.downloads import Downloads
from autograder.web.updater import FileUpdater

MAX_TEXT = 10_000

_TEMPLATES = Path(__file__).parent / "templates"
_ENVIRONMENT = html.ENVIRONMENT.overlay(
    loader=jinja2.FileSystemLoader([_TEMPLATES, html.TEMPLATES])
)
APP_SCRIPT, APP_SCRIPT_SOURCE = html.read_script(*sorted(_TEMPLATES.glob("*.js")))


@dataclass(frozen=True)
class Services:
    """What lasts as long as the server."""

    folder: GradingFolder
    updater: FileUpdater
    comparer: Comparer
    order: MarkingOrder = field(default_factory=MarkingOrder)
    presence: Presence = field(default_factory=Presence)
    downloads: Downloads = field(default_factory=Downloads)


def services() -> Services:
    return current_app.extensions["services"]


def store() -> Store:
    """Return this request's connection to the store."""
    return g.store


def marker() -> Marker:
    return g.marker


def author() -> str:
    """Return the name that a change is recorded under, or refuse the change if there is none."""
    if not marker().name:
        raise AutograderError("Type your name at the top first. Each change is saved with it.")
    return marker().name


def find_student(student_id: str) -> Student:
    """Return a student with their full result, or answer 404."""
    return store().students.get(student_id) or abort(404, "There is no such student.")


def student_as_seen() -> Student:
    """Return the student whom a form is about, unless they have handed in new work since."""
    student = find_student(request.form.get("student", ""))
    if request.form.get("revision") != student.revision:
        raise EditConflict("This student has handed in new work. Look at it first.")
    return student


def student_url(student_id: str) -> str:
    return url_for("students.show", id=student_id)


def answer_url(question: str, student_id: str, alone: bool = False) -> str:
    key = answer_key(student_id)
    return url_for("marking.show", question=question, key=key, alone=1 if alone else None)


def form_text(name: str) -> str:
    text = request.values.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT:
        raise AutograderError(f"The {name} is too long. Cut it to {MAX_TEXT:,} characters.")
    return text


def form_number(name: str) -> float | None:
    """Return a number typed with a decimal point or comma, or None if the field is empty."""
    if not (text := form_text(name)):
        return None
    if re.fullmatch(r"[-+−]?(\d{1,9}[.,]?\d*|[.,]\d+)", text):
        return float(text.replace(",", ".").replace("−", "-")) + 0.0  # never -0.0
    raise AutograderError(f"'{text[:40]}' is not a number. Type the {name} like 2 or 1.5.")


def back_url(name: str | None = None) -> str:
    """Return the address of the page that the form was on, which must be one of ours."""
    back = request.values.get("back", "")
    return _signed(back if re.fullmatch(r"/(?![/\\])[!-~]*", back) else "/", name or marker().name)


def go_back() -> Response:
    return redirect(back_url(), 303)


def render(template: str, **values: Any) -> str:
    """Return a page of the app. It shows nothing of the class to someone who was not let in."""
    who = g.get("marker")
    arguments = [a for a in request.args.items(multi=True) if a[0] not in ("token", NAME_ARGUMENT)]
    back = request.path + f"?{urlencode(arguments)}" * bool(arguments)
    return _ENVIRONMENT.get_template(f"{template}.html").render(
        values,
        layout="app.html",
        marker=who,
        scheme=who and store().scheme(),
        section=request.endpoint or "",
        session=session,
        back=back,
        here=_signed(back, who.name if who else ""),
        message=" ".join(map(str, get_flashed_messages())),
        message_id=secrets.token_hex(4),  # so that the same message shows again
        files_problem=services().updater.problem,
        url_for=url_for,
        profile_url=student_url,
        answer_url=answer_url,
        app_script=APP_SCRIPT,
    )


def _signed(address: str, name: str) -> str:
    """Return one of our addresses, for the marker with this name."""
    joint = "&" if "?" in address else "?"
    return f"{address}{joint}{urlencode({NAME_ARGUMENT: name})}" if name else address
