"""Read the dates that an LMS writes in its user's language."""

from __future__ import annotations

import re
from datetime import datetime, timezone, tzinfo

from autograder.gradebook.tables import heading_key
from autograder.intake.times import parse_time

# In English, French, Spanish, Portuguese, Italian, Dutch and German.
_MONTHS = (
    "january janvier enero janeiro gennaio januari",
    "february fevrier febrero fevereiro febbraio februari",
    "march mars marzo marco maart mrt marz",
    "april avril abril aprile",
    "may mayo maio maggio mei",
    "june juin junio junho giugno",
    "july juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october octobre octubre outubro ottobre oktober",
    "november novembre noviembre novembro",
    "december decembre diciembre dezembro dicembre dezember",
)


def read_lms_time(text: str) -> datetime | None:
    """Return a time without a weekday or a zone; None if it is unreadable or ambiguous."""
    english = re.sub(
        r"(?<=\d)\. ", " ", re.sub(r"(?:[^\W\d_]|[\u0300-\u036f])+\.?", _in_english, text)
    )
    try:
        return parse_time(english, timezone.utc).replace(tzinfo=None)
    except ValueError:
        return None


def _in_english(word: re.Match[str]) -> str:
    """Return the month that a word names or abbreviates. Other words, such as "de", are dropped."""
    key = heading_key(word[0])
    if key in ("am", "pm"):
        return key
    months = (names.split() for names in _MONTHS if len(key) > 2)
    return next((names[0] for names in months if any(n.startswith(key) for n in names)), "")


def in_zone(time: datetime | None, zone: tzinfo | None) -> datetime | None:
    """Return an LMS's time with its own zone, or else the course's. With neither, None."""
    if time is None or time.tzinfo:
        return time
    return time.replace(tzinfo=zone) if zone else None
