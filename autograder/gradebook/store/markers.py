"""The TAs who have links of their own, and the questions that each has been asked to mark."""

from __future__ import annotations

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from autograder.errors import AutograderError, suggest
from autograder.gradebook.decisions import SHEETS
from autograder.gradebook.store.database import Database
from autograder.values.display import printable

MAX_NAME = 60


def marker_name(typed: str) -> str:
    """Return a name as changes are recorded under it, or refuse it."""
    name = " ".join(printable(typed).split())
    if not 0 < len(name) <= MAX_NAME or name in SHEETS.values():
        raise AutograderError(f"Type the marker's name, in at most {MAX_NAME} characters.")
    return name


def link_digest(token: str) -> str:
    """Return what is stored of a TA's token, so that a copy of the folder lets nobody in."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def link_address(server: str, token: str) -> str:
    return f"{server.rstrip('/')}/?token={quote(token, safe='')}"


class MarkerTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def links(self) -> dict[str, str | None]:
        """Return the digest of each TA's token by their name; None if it has been withdrawn."""
        return dict(self._database.execute("SELECT name, link FROM markers ORDER BY name"))

    def owner_of(self, link: str) -> str | None:
        """Return the name of the TA whose present token has this digest."""
        return next((name for name, own in self.links().items() if own == link), None)

    def add(self, name: str) -> str:
        """Return a new token for a TA. Any that they had before stops working."""
        token = secrets.token_urlsafe(24)
        self._set_link(marker_name(name), link_digest(token))
        return token

    def copy_from(self, other: MarkerTable) -> None:
        """Let the links that work in another folder work here too, and no withdrawn one."""
        with self._database.transaction():
            for name, link in other.links().items():
                self._set_link(name, link)

    def withdraw(self, name: str) -> None:
        """Stop a TA's link at once. Their marks stay, and others take over their share."""
        if name not in (names := self.links()):
            raise AutograderError(f"'{name}' has no link to this folder. {suggest(name, names)}")
        self._set_link(name, None)

    def shares(self) -> dict[str, list[str]]:
        """Return the markers of each question that has been shared out."""
        shares = defaultdict(list)
        for question, name in self._database.execute("SELECT * FROM shares ORDER BY marker"):
            shares[question].append(name)
        return dict(shares)

    def share(self, question: str, names: Iterable[str]) -> None:
        """Make these the markers of a question."""
        with self._database.transaction():
            self._database.execute("DELETE FROM shares WHERE question = ?", (question,))
            for name in set(names):
                self._database.execute("INSERT INTO shares VALUES (?, ?)", (question, name))

    def _set_link(self, name: str, link: str | None) -> None:
        with self._database.transaction():
            self._database.execute("REPLACE INTO markers VALUES (?, ?)", (name, link))
            if link is None:
                self._database.execute("DELETE FROM shares WHERE marker = ?", (name,))
