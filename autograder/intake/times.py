"""Read a date and time as systems write it and people type it, refusing what is ambiguous."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_CLOCK = re.compile(
    r"(?i)(?:(?<=\d)T|(?<![\d:+-]))(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?")
_NUMERIC = re.compile(r"(\d{1,4})[-/. ]+(\d\d?)[-/. ]+(\d{1,4})\.?")
_UNREADABLE = "is not a full date"


def parse_time(
    text: str, zone: tzinfo | None, local: tzinfo | None = None, deadline: bool = False
) -> datetime:
    """An aware time; a date alone is the end of that day.

    `zone` stands in for a missing zone. An abbreviation such as EST must be that of `local`
    (by default `zone`). A `deadline` of 23:59 includes that whole minute, as the course's does.
    Raises ValueError with a cause that reads on from the quoted text.
    """
    text = " ".join(text.split())
    clock = _CLOCK.search(text)
    day = _date(text[: clock.start()] if clock else text)
    moment = datetime.combine(day, _time(clock) if clock else time.max)
    if clock and deadline:
        moment = moment.replace(second=int(clock["second"] or 59), microsecond=999_999)
    if clock and (name := text[clock.end() :].strip(" ()")):
        return moment.replace(tzinfo=_zone(name, moment, local or zone))
    if zone is None:
        raise ValueError("has no time zone, and the course sets none in grading_config.yaml")
    return moment.replace(tzinfo=zone)


def _time(clock: re.Match[str]) -> time:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if (hour, minute, second) == (24, 0, 0):
        return time.max
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    try:
        return time(hour, minute, second, int((clock["fraction"] or "")[:6].ljust(6, "0")))
    except ValueError:
        raise ValueError("has an impossible time of day") from None


def _date(text: str) -> date:
    text = re.sub(r"(?i)\bat\s*$", "", text).strip(" ,")
    if numbers := _NUMERIC.fullmatch(text) or re.fullmatch(r"(20\d\d)(\d\d)(\d\d)", text):
        a, b, c = numbers.groups()
        readings = set()
        for year, month, day in ((a, b, c), (c, a, b), (c, b, a)):
            # Short years before 20 would only make readings that nobody means.
            if len(year) == 4 or (len(year) == 2 and int(year) >= 20):
                with suppress(ValueError):
                    century = 2000 if len(year) == 2 else 0
                    readings.add(date(century + int(year), int(month), int(day)))
        if len(readings) > 1:
            raise ValueError(f"could be {' or '.join(map(str, sorted(readings)))}")
        if not readings:
            raise ValueError("is not a date that exists")
        return readings.pop()
    if not re.search(r"[A-Za-z]{3}", text):
        raise ValueError(_UNREADABLE)
    from dateutil import parser

    try:
        # Two defaults show up any part that the parser would have filled in by itself.
        first, second = (
            parser.parse(text, default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise ValueError(_UNREADABLE) from None
    if first != second or first.time() != time.min:
        raise ValueError(_UNREADABLE)
    return first.date()


def _zone(name: str, moment: datetime, local: tzinfo | None) -> tzinfo:
    if name.upper() in ("Z", "UTC", "GMT"):
        return timezone.utc
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) < 15:
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    if local and moment.replace(tzinfo=local).tzname() == name.upper():
        return local
    if "/" in name:
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    raise ValueError(f"ends in '{name}', which is not an offset or the course's time zone that day")
