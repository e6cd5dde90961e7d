"""The instructor's page about the TAs: their links, and who marks what."""

from __future__ import annotations

from flask import Blueprint, flash, request, session
from werkzeug import Response

from autograder.errors import AutograderError
from autograder.gradebook.store.markers import MarkerTable, link_address, marker_name
from autograder.pages.workload import workload
from autograder.web.context import form_text, go_back, marker, render, store

views = Blueprint("team", __name__, url_prefix="/team")


@views.get("")
def show() -> str:
    """Show the team, and just once the link that was made last."""
    markers = MarkerTable(store().database)
    links, shares = markers.links(), workload(store())
    names = [name for name, link in links.items() if link]
    return render(
        "team",
        links=links,
        new_link=session.pop("new_link", None),
        names=sorted({*names, *(share.marker for share in shares), marker().name} - {""}),
        shares={(share.question, share.marker): share for share in shares},
    )


@views.post("/link")
def change_link() -> Response:
    markers, name = MarkerTable(store().database), marker_name(form_text("name"))
    if form_text("action") == "withdraw":
        markers.withdraw(name)
        flash(f"The link of {name} no longer works. Their marks stay.")
    elif name == marker().name:
        raise AutograderError(f"'{name}' is your own name. Give the TA another.")
    elif form_text("action") == "add" and markers.links().get(name):
        raise AutograderError(f"{name} has a link already. If it is lost, replace it.")
    else:
        # Behind a proxy with TLS, only the browser knows that the address starts with https.
        server = request.origin if "://" in (request.origin or "") else request.host_url
        session["new_link"] = name, link_address(str(server), markers.add(name))
    return go_back()


@views.post("/shares")
def share() -> Response:
    markers = MarkerTable(store().database)
    with store().database.transaction():
        for question in store().scheme().written:
            markers.share(question, map(marker_name, request.form.getlist(f"markers:{question}")))
    flash("The questions are shared out.")
    return go_back()
