"""A student's request to look at their work again."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Regrade:
    """A request with staff's latest reply. It is open while it has none, but holds no grade."""

    id: str
    """The same each time that its source is read."""
    student: str
    question: str
    """The question's id, or nothing if the request names none, or several."""
    text: str
    time: str = ""
    """As its source wrote it."""
    reply: str = ""
    replied_by: str = ""
    version: int = 0
    """That of the reply."""
