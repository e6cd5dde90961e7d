"""Read a date and time with dateutil, refusing any text of which it would guess a part."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# dateutil reads UTC+2 as two hours behind, and an offset that follows a date as a time of day.
_MISREAD_OFFSET = re.compile(r"(?i)(?:UTC|GMT) ?[+-]|^[^:]*[ \d]\+|^[^:]* -\d|^[\d-]{8,10}-\d\d:")
_ZONE_NAME = re.compile(r" \(?([A-Za-z_]+(?:/[\w+-]+)+)\)?$")
_YEAR_FIRST = re.compile(r"\d{4}[-/. ](\d\d?)[-/. ]|20\d\d(\d\d)\d\d")
# A field that differs between parses with these two defaults was not in the text.
_DEFAULTS = (datetime(2000, 1, 1, 0, 0, 0), datetime(2004, 3, 3, 23, 0, 59))


class MissingZone(ValueError):
    """The text names no time zone, and none was given to stand in."""


def parse_time(
    text: str, zone: tzinfo | None, local: tzinfo | None = None, deadline: bool = False
) -> datetime:
    """Return the aware time that `text` gives. A date alone means the end of that day.

    `zone` stands in for a missing zone. An abbreviation such as EST must be that of `local`
    (by default `zone`). With `deadline`, 23:59 includes that whole minute.
    Raises ValueError, whose message continues a sentence that starts with the text.
    """
    text = " ".join(text.split())
    if named := _ZONE_NAME.search(text):
        text, zone = text[: named.start()], _named_zone(named[1])
    if _MISREAD_OFFSET.search(text):
        raise ValueError("has an offset that is not written like +02:00, after a time of day")
    moment = _only_reading(text, deadline)
    if moment.tzinfo is None:
        if zone is None:
            raise MissingZone("has no time zone, and the course sets none in grading_config.yaml")
        return moment.replace(tzinfo=zone)
    abbreviation = moment.tzname() or ""
    if abbreviation.startswith("UTC"):
        return moment
    for fold in (0, 1):  # the hour in which clocks go back has two abbreviations
        in_course_zone = moment.replace(tzinfo=local or zone, fold=fold)
        if in_course_zone.tzname() == abbreviation:
            return in_course_zone
    raise ValueError(
        f"ends in '{abbreviation}', which is not an offset or the course's time zone that day"
    )


def _named_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"ends in '{name}', which is not a known time zone") from None


def _only_reading(text: str, deadline: bool) -> datetime:
    """Parse `text` in each order of day, month and year that people use, and insist on one date."""
    if year_first := _YEAR_FIRST.match(text):
        moment = _parse(text, deadline)
        if moment.month != int(year_first[1] or year_first[2]):  # dateutil would swap 2030-13-01
            raise ValueError("is not a date that exists")
        return moment
    readings = [_parse(text, deadline), _parse(text, deadline, dayfirst=True)]
    if re.match(r"\d\d[-/. ]\d\d?[-/. ]\d\d?\b", text):
        readings.append(_parse(text, deadline, yearfirst=True))
        # Two-digit years before 20 would only give readings that nobody means.
        readings = [r for r in readings if r.year >= 2020] or readings
    dates = sorted({str(reading.date()) for reading in readings})
    if len(dates) > 1:
        raise ValueError(f"could be {' or '.join(dates)}")
    return readings[0]


def _parse(text: str, deadline: bool, dayfirst: bool = False, yearfirst: bool = False) -> datetime:
    from dateutil import parser

    try:
        moment, other = (
            parser.parse(text, default=d, dayfirst=dayfirst, yearfirst=yearfirst, tzinfos=_offset)
            for d in _DEFAULTS
        )
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date and time that exists") from None
    if moment.date() != other.date():
        raise ValueError("is not a full date")
    if moment.hour != other.hour:
        return moment.replace(hour=23, minute=59, second=59, microsecond=999_999)
    if not re.search(r"(?i)\d:\d\d|\d ?[AP]\.?M\b", text):
        raise ValueError("has a time of day without a colon")
    if deadline:
        return moment.replace(second=other.second, microsecond=999_999)
    return moment


def _offset(abbreviation: str | None, seconds: int | None) -> tzinfo | None:
    """Return the zone for dateutil. An abbreviation is only carried along, for `parse_time`."""
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    return timezone(timedelta(), abbreviation) if abbreviation else None
