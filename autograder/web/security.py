"""Take changes only from our own pages, and let no other script run in them."""

from __future__ import annotations

import secrets
from collections.abc import Iterable

from flask import Response, abort, request, session

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; script-src "
)


def is_change() -> bool:
    return request.method not in ("GET", "HEAD")


def check_origin() -> None:
    """Answer 403 to a change that did not come from one of our pages."""
    secret = session.setdefault("csrf", secrets.token_urlsafe())
    from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if is_change() and not (from_here and is_equal(request.form.get("csrf", ""), secret)):
        abort(403, "This change did not come from a current page. Reload and try again.")


def add_headers(response: Response, script_sources: Iterable[str]) -> Response:
    """Return the response, in which only the scripts with these hashes may run."""
    response.headers["Content-Security-Policy"] = _POLICY + " ".join(script_sources)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-store"
    return response


def is_equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
