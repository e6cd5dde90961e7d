"""What every view needs: the store, the marker, the form's values and the templates."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from flask import abort, current_app, g, get_flashed_messages, redirect, request, session, url_for
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.pages import html
from autograder.web.comparer import Comparer
from autograder.web.updater import FileUpdater

MAX_TEXT = 10_000

_TEMPLATES = Path(__file__).parent / "templates"
_ENVIRONMENT = html.ENVIRONMENT.overlay(
    loader=jinja2.FileSystemLoader([_TEMPLATES, html.TEMPLATES])
)
APP_SCRIPT, APP_SCRIPT_SOURCE = html.read_script(_TEMPLATES / "app.js")


def store() -> Store:
    """Return this request's connection to the store."""
    return g.store


def updater() -> FileUpdater:
    return current_app.extensions["updater"]


def comparer() -> Comparer:
    return current_app.extensions["comparer"]


def marker() -> str:
    """Return the name that a change is recorded under, or refuse the change if there is none."""
    if "marker" not in session:
        raise AutograderError("Type your name at the top first. Each change is saved with it.")
    return session["marker"]


def find_student(student_id: str) -> Student:
    """Return a student with their full result, or answer 404."""
    return store().students.get(student_id) or abort(404, "There is no such student.")


def student_url(student_id: str) -> str:
    return url_for("students.show", id=student_id)


def form_text(name: str) -> str:
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT:
        raise AutograderError(f"The {name} is too long. Cut it to {MAX_TEXT:,} characters.")
    return text


def form_number(name: str) -> float | None:
    """Return a number typed with a decimal point or comma, or None if the field is empty."""
    if not (text := form_text(name)):
        return None
    if re.fullmatch(r"[-+−]?(\d{1,9}[.,]?\d*|[.,]\d+)", text):
        number = float(text.replace(",", ".").replace("−", "-"))
        if math.isfinite(number):
            return number + 0.0
    raise AutograderError(f"'{text[:40]}' is not a number. Type the {name} like 2 or 1.5.")


def go_back() -> Response:
    """Return a redirect to the page that the form was on, which must be one of ours."""
    back = request.form.get("back", "")
    return redirect(back if re.fullmatch(r"/(?![/\\])[!-~]*", back) else "/", 303)


def render(template: str, **values: Any) -> str:
    arguments = {name: value for name, value in request.args.items() if name != "token"}
    return _ENVIRONMENT.get_template(f"{template}.html").render(
        values,
        layout="app.html",
        scheme=store().scheme() if "store" in g else None,
        section=request.endpoint or "",
        session=session,
        back=request.path + f"?{urlencode(arguments)}" * bool(arguments),
        messages=get_flashed_messages(),
        files_problem=updater().problem,
        url_for=url_for,
        profile_url=student_url,
        app_script=APP_SCRIPT,
    )
