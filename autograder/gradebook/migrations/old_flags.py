"""Turn the flags of format versions 1 and 2, which were text, into doubts and notes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.gradebook.late import penalises
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Settings

# The first phrase that a flag contains gives its cause. None makes it a note.
_CAUSES: dict[str, Cause | None] = {
    "Grader fault": Cause.GRADER_FAULT,
    "Written answer ": None,  # its marker has read this beside the answer
    "ran out of time": Cause.GRADER_FAULT,
    "but not judged": Cause.GRADER_FAULT,
    "older NumPy": Cause.VERSION,
    "for a rule": Cause.RULE,
    "sandbox refused": Cause.REFUSAL,
    "lookup table": Cause.LOOKUP_TABLE,
    "the better one counted": Cause.TWO_GUESSES,
    "that is imported at": Cause.LIBRARY_ANSWER,
    "over the limit": Cause.NOT_SUBMITTED,
    "which of ": Cause.ATTEMPT,
    "an earlier one does": Cause.ATTEMPT,
    "submission time": Cause.LATENESS,
    "a readable time": Cause.LATENESS,
    **dict.fromkeys(
        (
            *("not on the roster", "could be either of", "may have handed in", "handed in as"),
            *("submissions that match", "names no submitter", "not listed in", "no receipt says"),
            "is not named like the rest",
        ),
        Cause.IDENTITY,
    ),
}


@dataclass
class SortedFlags:
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sort_flags(flags: Iterable[str], settings: Settings, question: str = "") -> SortedFlags:
    """Return each flag as a doubt, or as a note if it cannot change a total."""
    found, can_be_late = SortedFlags(), settings.due and penalises(settings.late)
    for flag in filter(None, flags):
        cause = next((cause for text, cause in _CAUSES.items() if text in flag), Cause.FILES)
        if cause is None or (cause is Cause.LATENESS and not can_be_late):
            found.notes.append(flag)
        else:
            found.doubts.append(Doubt(cause, flag.removeprefix(f"{question}: "), question))
    return found
