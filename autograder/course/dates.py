"""An assignment's time zone and due date, from its settings."""

from __future__ import annotations

from datetime import datetime, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from autograder.intake.times import MissingZone, parse_time
from autograder.settings import Settings


def zone_of(settings: Settings) -> tzinfo | None:
    """Return the course's time zone, or None if it sets none."""
    return ZoneInfo(settings.timezone) if settings.timezone else None


def due_of(settings: Settings) -> datetime | None:
    """Return the last moment that is on time; '23:59' includes that whole minute.

    Raises ValueError with advice for the author of the config.
    """
    return None if settings.due is None else _parse_due(settings.due, zone_of(settings))


@lru_cache(maxsize=64)  # asked once for every student
def _parse_due(text: str, zone: tzinfo | None) -> datetime:
    try:
        return parse_time(text, zone, deadline=True)
    except MissingZone:
        advice = "it needs a time zone: add `timezone: America/New_York` or similar"
    except ValueError as cause:
        advice = f"write it as 2030-01-15 23:59, on the 24-hour clock, because it {cause}"
    raise ValueError(advice)
