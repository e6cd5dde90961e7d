"""Exports at a button, and the term's page."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response
from werkzeug.utils import secure_filename

from autograder.errors import AutograderError
from autograder.lms.exports.export import FORMATS, LMS_FORMATS, export_folder, suffix_of
from autograder.lms.exports.options import ExportOptions
from autograder.term.output import write_term
from autograder.web.context import form_text, render, services, store
from autograder.web.term import neighbours, term_of_folders

_TERM_FORMATS = {name: FORMATS[name] for name in ("csv", "xlsx", *LMS_FORMATS)}

views = Blueprint("exports", __name__)


@views.get("/export")
def assignment() -> str:
    made = services().downloads.get(form_text("made"))
    return render("export", book=services().folder.gradebook(), formats=FORMATS, made=made)


@views.post("/export")
def export_assignment() -> Response:
    folder, to, options = services().folder, _format(FORMATS), _options()
    name = f"{store().scheme().name}-{to}{_suffix(to, options)}"
    key = services().downloads.make(name, lambda out: export_folder(folder, to, out, options))
    return redirect(url_for(".assignment", made=key), 303)


@views.get("/term")
def term() -> str:
    folders, grades, problem = neighbours(services().folder, _chosen()), None, ""
    try:
        grades = term_of_folders(services().folder, store(), folders)
    except AutograderError as error:  # the page stays, so that other folders can be chosen
        problem = str(error)
    made = services().downloads.get(form_text("made"))
    return render(
        "term", folders=folders, term=grades, problem=problem, formats=_TERM_FORMATS, made=made
    )


@views.post("/term")
def export_term() -> Response:
    grades = term_of_folders(services().folder, store(), neighbours(services().folder, _chosen()))
    to, options = _format(_TERM_FORMATS), _options()
    lms = to if to in LMS_FORMATS else None
    name = f"term-{to}{_suffix(to, options)}"
    key = services().downloads.make(name, lambda out: write_term(grades, out, lms, options))
    return redirect(url_for(".term", made=key, folder=_chosen()), 303)


@views.get("/download/<key>")
def download(key: str) -> Response:
    made = services().downloads.get(key) or abort(404, "This file is gone. Export it again.")
    return send_file(made.path, as_attachment=True)


def _chosen() -> list[str]:
    return request.values.getlist("folder")


def _format(offered: Collection[str]) -> str:
    to = form_text("action")
    return to if to in offered else abort(404, "There is no such format.")


def _options() -> ExportOptions:
    template, upload = None, request.files.get("template")
    if upload and upload.filename:
        template = services().downloads.new_path(secure_filename(upload.filename) or "template")
        upload.save(template)
    scale = {"yes": True, "no": False}.get(form_text("scale"))
    return ExportOptions(template, form_text("column") or None, scale, "auto_only" in request.form)


def _suffix(to: str, options: ExportOptions) -> str:
    return ".xlsx" if Path(options.template or "").suffix == ".xlsx" else suffix_of(to)
