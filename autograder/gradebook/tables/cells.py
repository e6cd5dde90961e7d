"""Values to cell text and back."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from numbers import Real

# Text that already starts with the guard gets another, so that reading undoes exactly one.
# Dashes alone are harmless, and stand for nothing in several formats.
_FORMULA = re.compile(r"(?!'*-+\Z)'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[+-]?\d{1,3}([., '’])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


def number_text(value: float, decimal: str = ".") -> str:
    if not math.isfinite(value):
        return ""
    return f"{round(value, 6) + 0.0:f}".rstrip("0").rstrip(".").replace(".", decimal)


def parse_number(text: str, most: float = math.inf) -> float:
    """A number with either decimal mark. The ValueError's cause reads on from the quoted text.

    "1,250" is ambiguous unless 1250 would be more than `most`.
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and int(text.replace(",", "")) <= most:
        raise ValueError(f"could be {text.replace(',', '.')} or {text.replace(',', '')}")
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        raise ValueError("is not a number")
    return float(text) + 0.0


def cell_text(value: object, decimal: str = ".") -> str:
    """What to write for a value. Text that a spreadsheet would run gains an apostrophe."""
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    if isinstance(value, Real):
        return number_text(float(value), decimal)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = str(value).replace("\0", "")
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo our guard, and the two ways in which people protect leading zeros."""
    if text.startswith("'") and (_FORMULA.match(text, 1) or text[1:].isdigit()):
        return text[1:]
    if text.startswith('="') and text.endswith('"') and text[2:-1].isdigit():
        return text[2:-1]
    return text


def quote(text: str, separator: str = ",", always: bool = False) -> str:
    # Semicolons and tabs too, since the reader's spreadsheet may split on those instead.
    if always or separator in text or re.search(r'[";\t\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 CSV in which no text can be read as a formula."""
    lines = (",".join(quote(cell_text(value)) for value in row) + "\n" for row in rows)
    return "".join(lines).encode("utf-8", "replace")
