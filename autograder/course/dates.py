"""Due dates, as they are written in the config."""

from __future__ import annotations

import re
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from autograder.settings import Settings

_DATE = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T]+(\d\d?):(\d\d)(?::(\d\d))?)?\s*(Z|[+-]\d\d:?\d\d)?"
)


def zone_of(settings: Settings) -> tzinfo | None:
    return ZoneInfo(settings.timezone) if settings.timezone else None


def due_of(settings: Settings) -> datetime | None:
    """The last moment that is on time: '23:59' includes that whole minute. Raises ValueError."""
    if settings.due is None:
        return None
    match = _DATE.fullmatch(settings.due.strip())
    if not match:
        raise ValueError("write it as 2030-01-15 23:59, on the 24-hour clock")
    year, month, day, hour, minute, second, offset = match.groups()
    zone = datetime.strptime(offset, "%z").tzinfo if offset else zone_of(settings)
    if zone is None:
        raise ValueError("it needs a time zone: add `timezone: America/New_York` or similar")
    clock = int(hour or 23), int(minute or 59), int(second or 59), 999_999
    return datetime(int(year), int(month), int(day), *clock, tzinfo=zone)
