"""Put the web app together: its guards, its views, and what happens around each request."""

from __future__ import annotations

import contextlib

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import EditConflict
from autograder.pages.report import TABLE_SCRIPT_SOURCE
from autograder.web import markers, marking, overview, students
from autograder.web.answers import Presence
from autograder.web.comparer import Comparer
from autograder.web.context import APP_SCRIPT_SOURCE, render
from autograder.web.security import protect
from autograder.web.updater import FileUpdater


def create_app(
    folder: GradingFolder, token: str, updater: FileUpdater, comparer: Comparer
) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions.update(updater=updater, comparer=comparer, presence=Presence())
    # Browsers share cookies between ports, so each folder's server needs a name of its own.
    cookie_name = f"autograder-{digest(str(folder.path))[:8]}"
    protect(app, token, cookie_name, [APP_SCRIPT_SOURCE, TABLE_SCRIPT_SOURCE])
    for module in (overview, marking, students, markers):
        app.register_blueprint(module.views)

    @app.before_request
    def open_store() -> None:
        g.resources = contextlib.ExitStack()
        g.store = g.resources.enter_context(folder.open(during_grading=True))
        if updater.has_unread_sheets():
            updater.sync_sheets(g.store, g.store.students.outlines())

    @app.after_request
    def note_change(response: Response) -> Response:
        if request.method == "POST" and response.status_code < 400:
            (rows_changed,) = g.store.database.execute("SELECT total_changes()").fetchone()
            if rows_changed:
                updater.note_change()
        return response

    @app.teardown_request
    def close_store(error: BaseException | None) -> None:
        g.pop("resources", contextlib.ExitStack()).close()

    @app.errorhandler(AutograderError)
    def refuse(error: AutograderError) -> tuple[str, int]:
        return render("error", problem=str(error)), 409 if isinstance(error, EditConflict) else 400

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[str, int]:
        problem = error.description
        if error.code == 500:
            problem = "The server failed. The terminal that runs `autograder serve` says why."
        return render("error", problem=problem), error.code or 500

    return app
