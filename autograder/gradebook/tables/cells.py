"""Turn values into the text of a cell, and a cell's text into a number."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from numbers import Real

# Text that already starts with the guard gets another, so that reading undoes exactly one.
# Dashes alone are harmless, and stand for nothing in several formats.
_FORMULA = re.compile(r"(?!'*-+\Z)'*(?:\t|\s*[=+\-@＝＋－＠])")
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[+-]?\d{1,3}([., '’])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


def number_text(value: float, decimal: str = ".") -> str:
    """Return a number to at most six places, without trailing zeros; empty if it is not finite."""
    if not math.isfinite(value):
        return ""
    return f"{round(value, 6) + 0.0:f}".rstrip("0").rstrip(".").replace(".", decimal)


def parse_number(text: str, most: float = math.inf) -> float:
    """Return the number in `text`, which may use either decimal mark.

    "1,250" is refused as ambiguous unless 1250 would be more than `most`. Raises ValueError, whose
    message continues a sentence that starts with the text.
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


def escape_controls(text: str) -> str:
    """Spell out, as in \\x1b, the characters that would steer a terminal or break a workbook."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub(lambda found: ascii(found[0]).strip("'"), text)


def cell_text(value: object, decimal: str = ".") -> str:
    """Return the text to write for a value. What a spreadsheet would run gains an apostrophe."""
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    if isinstance(value, Real):
        return number_text(float(value), decimal)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = escape_controls(str(value))
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Remove the apostrophe that `cell_text` adds, or the marks that protect leading zeros."""
    if text.startswith("'") and (_FORMULA.match(text, 1) or text[1:].isdigit()):
        return text[1:]
    if text.startswith('="') and text.endswith('"') and text[2:-1].isdigit():
        return text[2:-1]
    return text


def csv_line(cells: Sequence[str], separator: str = ",", quote_all: bool = False) -> str:
    """Return one CSV record, without its line end."""
    # The reader's spreadsheet may split on semicolons or tabs instead.
    quote_all = quote_all or any(";" in cell or "\t" in cell for cell in cells)
    line = io.StringIO()
    writer = csv.writer(
        line, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Return the rows as UTF-8 CSV in which no text can be read as a formula."""
    return "".join(csv_line([cell_text(value) for value in row]) + "\n" for row in rows).encode()
