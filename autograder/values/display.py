"""Values and students' text, short enough to read and safe to print."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from .snapshot import Opaque, Snapshot

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, limit: int = 2000) -> str:
    """Return text without the characters that steer a terminal, cut to `limit`."""
    cut = text if len(text) <= limit else text[:limit] + " [...]"
    return _CONTROL.sub("\ufffd", cut)


def show(value: Any, depth: int = 0) -> str:
    """Return a text like repr's, but bounded, and the same under every numpy."""
    if isinstance(value, np.ndarray):
        return _array(value) if value.ndim else show(value.item())
    if isinstance(value, np.generic):
        return show(value.item())
    if isinstance(value, float):
        text = f"{value:.7g}"
        return text + ".0" if text.lstrip("-").isdigit() else text
    if isinstance(value, Opaque):
        return printable(value.description)
    if isinstance(value, Snapshot):
        own = value.show()
        if own is None:
            return show(value.simplify(), depth)
        return value.describe() if depth > 1 and "\n" in own else own
    if isinstance(value, (list, tuple, set, dict)):
        return _container(value, depth)
    return printable(repr(value), 120)


def _container(value: Any, depth: int) -> str:
    opener, closer = [*{"list": "[]", "tuple": "()"}.get(type(value).__name__, "{}")]
    if depth > 2:
        return f"{opener}...{closer}"
    items = (sorted(value, key=repr) if isinstance(value, set) else list(value))[: 12 >> depth]
    parts = [show(item, depth + 1) for item in items]
    if isinstance(value, dict):
        parts = [f"{text}: {show(value[key], depth + 1)}" for key, text in zip(items, parts)]
    if len(value) > len(items):
        parts.append("...")
    if opener == "(" and len(value) == 1:
        closer = ",)"
    joined = ", ".join(parts)
    if "\n" in joined or len(joined) > 90:
        joined = ",\n".join(parts).replace("\n", "\n ")
    return printable(opener + joined + closer)


def _array(array: np.ndarray) -> str:
    if array.size == 0 or array.ndim > 4:
        return f"an array of shape {array.shape}"
    shown = 48 if array.ndim == 1 else 36
    text = np.array2string(
        np.asarray(array),
        separator=", ",
        threshold=shown,
        edgeitems=3 if array.ndim < 3 else 1,
        max_line_width=80,
        formatter={"all": lambda item: show(_round_off(item))},
    )
    return printable(text + (f"  shape {array.shape}" if array.size > shown else ""))


def _round_off(item: Any) -> Any:
    return float(f"{item:.5g}") if isinstance(item, np.floating) else item


def describe(value: Any) -> str:
    """Return what kind of thing a value is, as in 'an array of shape (2, 3)'."""
    if isinstance(value, np.ndarray) and value.ndim:
        kind = " of text" if value.dtype.kind == "U" else ""
        return f"an array{kind} of shape {value.shape}"
    if isinstance(value, np.ndarray):
        return describe(value.item())
    if isinstance(value, Opaque):
        return printable(value.description)
    if isinstance(value, Snapshot):
        return value.describe() or describe(value.simplify())
    if isinstance(value, (list, tuple, set, dict)):
        return f"a {type(value).__name__} of {len(value)} item{'s' * (len(value) != 1)}"
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, (int, float, complex)):
        return "a single number"
    return "None" if value is None else "a string" if isinstance(value, str) else "another type"


def sentence(text: str) -> str:
    """Return `text` with a capital first letter."""
    return text[:1].upper() + text[1:]


def label(value: Any) -> Any:
    """Return a hashable stand-in for a key, a set's item or a table's label. NaN becomes None."""
    if isinstance(value, Snapshot):
        value = value.simplify()
    if isinstance(value, (np.generic, np.ndarray)) and not value.ndim:
        value = value.item()
    if isinstance(value, tuple):
        return tuple(map(label, value))
    if isinstance(value, float) and not value.is_integer():
        value = float(f"{value:.12g}")  # 0.1 + 0.2 is the label 0.3
    if isinstance(value, (str, int, float, type(None))):
        return None if value != value else value
    return show(value)
