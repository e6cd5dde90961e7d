"""The record of grades and feedback that were sent to an LMS or by mail."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Literal, NamedTuple

from autograder.gradebook.store.database import Database

Part = Literal["grade", "feedback"]
State = Literal["sending", "sent", "not sent"]


class Delivery(NamedTuple):
    content: str
    state: State
    """It is "sending" from just before a request until its outcome is known."""
    time: str


class DeliveryLog:
    """The deliveries to one destination."""

    def __init__(self, database: Database, destination: str) -> None:
        self._database, self._destination = database, destination

    def note(self, recipient: str, part: Part, content: str, state: State) -> None:
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        row = self._destination, recipient, part, content, state, now
        self._database.execute("INSERT INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def standing(self, recipient: str, part: Part) -> list[Delivery]:
        """Return what the recipient may have now: the last that arrived, and any unsure since."""
        rows = self._database.execute(
            "SELECT content, state, time FROM deliveries "
            "WHERE destination = ? AND recipient = ? AND part = ? ORDER BY id",
            (self._destination, recipient, part),
        )
        found: list[Delivery] = []
        for delivery in (Delivery(*row) for row in rows):
            if delivery.state == "not sent":
                found.pop()
            else:
                found = [delivery] if delivery.state == "sent" else [*found, delivery]
        return found
