"""Who is making a request, and whether they may.

The cookie holds every name that this browser has signed in with, and each address says which of
them it is for (`?as=NAME`). So two tabs can mark as two people, and neither changes the other.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flask import abort, request, session

from autograder.gradebook.store.markers import MarkerTable, link_digest
from autograder.web.security import is_change, is_equal

NAME_ARGUMENT = "as"
_MOST_NAMES = 12
_NEEDS_TOKEN = (
    "This needs the token. Open your own link, or the whole address that `autograder serve` "
    "printed, which changes each time the server starts. A link that was withdrawn stays closed."
)
_View = TypeVar("_View", bound=Callable[..., object])


@dataclass(frozen=True)
class Marker:
    name: str
    """Empty until an instructor has typed one."""
    is_instructor: bool

    def require_instructor(self) -> None:
        if not self.is_instructor:
            abort(403, "Only an instructor can do this.")


def open_to_tas(view: _View) -> _View:
    """Let TAs use a view. Every other view is for instructors only."""
    vars(view)["is_open_to_tas"] = True
    return view


def identify(instructor_token: str, markers: MarkerTable) -> Marker:
    """Return who is making this request, or answer 403."""
    if "token" in request.args:
        _take_token(request.args["token"], instructor_token, markers)
    links = dict(session.get("names", ()))
    name = request.args.get(NAME_ARGUMENT, "")
    if not name or name not in links:
        # A change is never saved under a name that its page did not show.
        name = "" if is_change() else next(reversed(links), "")
    if link := links.get(name):
        if markers.owner_of(link) != name:
            abort(403, "Your link has been withdrawn or replaced. Ask the instructor for another.")
        return Marker(name, is_instructor=False)
    if not session.get("is_instructor"):
        abort(403, _NEEDS_TOKEN)
    return Marker(name, is_instructor=True)


def remember(name: str, link: str = "") -> None:
    """Sign this browser in under one more name, which new tabs then start with."""
    others = [entry for entry in session.get("names", ()) if entry[0] != name]
    session["names"] = [*others, (name, link)][-_MOST_NAMES:]


def _take_token(token: str, instructor_token: str, markers: MarkerTable) -> None:
    if is_equal(token, instructor_token):
        session["is_instructor"] = True
        typed = [name for name, link in session.get("names", ()) if not link]
        remember(typed[-1] if typed else "")
    elif name := markers.owner_of(link_digest(token)):
        remember(name, link_digest(token))
    else:
        abort(403, _NEEDS_TOKEN)
