"""Put the web app together: its guards, its views, and what happens around each request."""

from __future__ import annotations

import contextlib
from typing import Any

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import EditConflict
from autograder.gradebook.store.markers import MarkerTable
from autograder.pages.report import TABLE_SCRIPT_SOURCE
from autograder.web.access import NAME_ARGUMENT, identify
from autograder.web.comparer import Comparer
from autograder.web.context import APP_SCRIPT_SOURCE, Services, render
from autograder.web.security import add_headers, check_origin, is_change
from autograder.web.updater import FileUpdater
from autograder.web.views import (
    account,
    doubts,
    exports,
    groups,
    marking,
    overview,
    regrades,
    rubric,
    students,
    team,
)

_VIEWS = account, doubts, exports, groups, marking, overview, regrades, rubric, students, team


def create_app(
    folder: GradingFolder, token: str, updater: FileUpdater, comparer: Comparer
) -> Flask:
    """Return the app for one grading folder. `token` is the instructor's."""
    app = Flask(__name__, static_folder=None)
    app.extensions["services"] = Services(folder, updater, comparer)
    app.secret_key = token
    app.config.update(
        # Browsers share cookies between ports, so each folder's server needs a name of its own.
        SESSION_COOKIE_NAME=f"autograder-{digest(str(folder.path))[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
    )
    for module in _VIEWS:
        app.register_blueprint(module.views)

    @app.before_request
    def admit() -> None:
        g.resources = contextlib.ExitStack()
        g.store = g.resources.enter_context(folder.open(during_grading=True))
        g.marker = identify(token, MarkerTable(g.store.database))
        check_origin()
        view = app.view_functions.get(request.endpoint or "")
        if view and not hasattr(view, "is_open_to_tas"):
            g.marker.require_instructor()
        if updater.has_unread_sheets():
            updater.sync(g.store)

    @app.url_defaults
    def keep_name(endpoint: str, values: dict[str, Any]) -> None:
        if "marker" in g and g.marker.name:
            values.setdefault(NAME_ARGUMENT, g.marker.name)

    @app.after_request
    def finish(response: Response) -> Response:
        if is_change() and response.status_code < 400:
            (rows_changed,) = g.store.database.execute("SELECT total_changes()").fetchone()
            if rows_changed:
                updater.note_change()
        return add_headers(response, [APP_SCRIPT_SOURCE, TABLE_SCRIPT_SOURCE])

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
