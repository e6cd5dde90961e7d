"""Bytes become text, and text becomes a time, however they were written."""

from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest

from autograder.files import decode
from autograder.intake.times import parse_time

ZONE = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(encoding):
    assert decode("Name\r\nMüller’s 1\r".encode(encoding)) == "Name\nMüller’s 1\n"


def test_mixed_declared_and_cut_off_encodings():
    assert decode("γ = 1 # caf".encode() + b"\xe9") == "γ = 1 # café"
    assert decode("# coding: shift_jis\n# 表".encode("shift_jis")).endswith("表")
    assert decode(b"# coding: hex\n# caf\xe9").endswith("café")
    assert decode("γ = 12".encode("utf-16")[:-1]).startswith("γ = 1")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2030-01-02", (2030, 1, 3, 4, 59)),
        ("2030-01-02 +02:00", (2030, 1, 2, 21, 59)),
        ("2030-01-02 24:00", (2030, 1, 3, 4, 59)),
        ("2030-01-02 21:00 (UTC+01:00)", (2030, 1, 2, 20, 0)),
        ("25-Jan-26 9:05 p.m.", (2026, 1, 26, 2, 5)),
        ("30/01/15 21:00", (2030, 1, 16, 2, 0)),
        ("2030-11-03 01:30 EST", (2030, 11, 3, 6, 30)),
    ],
)
def test_times(text, utc):
    assert parse_time(text, ZONE).astimezone(timezone.utc).timetuple()[:5] == utc


@pytest.mark.parametrize(
    "text", ["2030-13-01", "25/01/30", "Jan 2030", "2030-01-15 5", "47500", ""]
)
def test_no_part_of_a_time_is_guessed(text):
    with pytest.raises(ValueError, match=r"^(is not|could be|has a)"):
        parse_time(text, ZONE)


def test_a_deadline_includes_its_whole_minute():
    late = datetime(2030, 1, 15, 17, 0, 59, 999_999, tzinfo=ZONE)
    assert parse_time("2030-01-15 17:00", ZONE, deadline=True) == late
