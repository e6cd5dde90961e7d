"""Let in only those who have the token, and take changes only from our own pages."""

from __future__ import annotations

import secrets

from flask import Flask, Response, abort, request, session

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; script-src "
)


def protect(app: Flask, token: str, cookie_name: str, script_sources: list[str]) -> None:
    """Guard every request of `app`. Only the scripts with these hashes may run in its pages."""
    app.secret_key = token
    app.config.update(SESSION_COOKIE_NAME=cookie_name, SESSION_COOKIE_SAMESITE="Lax")

    @app.before_request
    def check_request() -> None:
        # The cookie is signed with the token, so having a session proves having had the token.
        if "token" in request.args and _is_equal(request.args["token"], token):
            session.setdefault("csrf", secrets.token_urlsafe())
        if "csrf" not in session:
            abort(
                403,
                "This needs the token. Open the whole address that `autograder serve` printed; "
                "it changes each time the server starts.",
            )
        if request.method not in ("GET", "HEAD"):
            from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
            if not (from_here and _is_equal(request.form.get("csrf", ""), session["csrf"])):
                abort(403, "This change did not come from a current page. Reload and try again.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY + " ".join(script_sources)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cache-Control"] = "no-store"
        return response


def _is_equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
