"""Bytes become text, and text becomes a time, however they were written."""

from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import AutograderError
from autograder.files import decode, read_text, write
from autograder.intake.times import parse_time

ZONE = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_encodings(encoding):
    assert decode("Name\r\nMüller’s 1\r".encode(encoding)) == "Name\nMüller’s 1\n"


def test_a_byte_of_another_encoding_spoils_only_itself_in_a_students_file():
    assert decode("γ = 1 # caf".encode() + b"\xe9\nx = 2") == "γ = 1 # caf\ufffd\nx = 2"
    assert decode("γ = 12".encode("utf-16")[:-1]).startswith("γ = 1")


def test_staffs_file_in_another_encoding_is_refused_with_its_line(tmp_path):
    (path := tmp_path / "roster.csv").write_bytes("Name\r\nÄ\r\n".encode("cp1252"))
    with pytest.raises(AutograderError, match=r"roster\.csv, line 2: .*not UTF-8.*CSV UTF-8"):
        read_text(path)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2030-01-02", (2030, 1, 3, 4, 59)),
        ("2030-01-02 21:00 +01:00", (2030, 1, 2, 20, 0)),
        ("2030-01-02T21:00-05:00", (2030, 1, 3, 2, 0)),
        ("2030.01.02 9 p.m.", (2030, 1, 3, 2, 0)),
        ("15.01.2030 21:00", (2030, 1, 16, 2, 0)),
        ("25-Jan-26 9:05 p.m.", (2026, 1, 26, 2, 5)),
        ("30/01/15 21:00", (2030, 1, 16, 2, 0)),
        ("2030-11-03 01:30 EST", (2030, 11, 3, 6, 30)),
    ],
)
def test_times(text, utc):
    assert parse_time(text, ZONE).astimezone(timezone.utc).timetuple()[:5] == utc


@pytest.mark.parametrize(
    "text",
    [
        "2030-13-01",
        "25/01/30",
        "Jan 2030",
        "2030-01-15 5",
        "47500",
        "",
        "1.2.2030",
        "2030-01-02 24:00",
        "2030-01-02 +02:00",
        "2030-01-02 -05:00",
        "2030-01-02-05:00",
        "2030-01-02 21:00 UTC+2",
        "2 Jan 2030 9pm GMT-5",
    ],
)
def test_no_part_of_a_time_is_guessed(text):
    with pytest.raises(ValueError, match=r"^(is not|could be|has an? )"):
        parse_time(text, ZONE)


def test_a_deadline_includes_its_whole_minute():
    late = datetime(2030, 1, 15, 17, 0, 59, 999_999, tzinfo=ZONE)
    assert parse_time("2030-01-15 17:00", ZONE, deadline=True) == late


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_permissions(tmp_path, mode):
    path = tmp_path / "grading_config.yaml"
    path.touch()
    path.chmod(mode)
    write(path, "seed: secret")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, "seed: secret")
