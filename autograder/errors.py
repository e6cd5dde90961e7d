"""The two ways in which a command can go wrong."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class AutograderError(Exception):
    """Bad input. The message names the file, the cause and the next step."""


class GraderFault(Exception):
    """The grader itself failed. This is never a student's zero."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the valid name nearest to `name`, or lists them all."""
    names = sorted(valid)
    folded = {option.casefold(): option for option in names}
    nearest = get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{folded[nearest[0]]}'?"
    listed = ", ".join(names[:20]) + " and others" * (len(names) > 20)
    return f"Choose from: {listed}." if names else "There are none to choose from."
