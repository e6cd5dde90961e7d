"""Find results that hold numbers where text is wanted, or the reverse."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..values.tables import Table
from .trials import Trial


def find_wrong_contents(failing: Sequence[Trial]) -> str | None:
    """Return a clause such as 'holds numbers, where text is wanted', if true of all the trials."""
    if any(trial.fault or trial.check.asserts or trial.check.choices for trial in failing):
        return None
    pairs = {(_contents(trial.value), _contents(trial.expected)) for trial in failing}
    if pairs == {("numbers", "text")}:
        return "holds numbers, where text is wanted"
    if pairs == {("text", "numbers")}:
        return "holds text, where numbers are wanted"
    return None


def _contents(value: Any) -> str:
    """Return 'numbers' or 'text' if that is all that the value holds, and otherwise nothing."""
    if not isinstance(value, (Table, np.ndarray, list, tuple, str, int, float)):
        return ""
    try:
        items = (
            np.asarray(value.simplify() if isinstance(value, Table) else value, dtype=object)
            .ravel()
            .tolist()
        )
    except (ValueError, TypeError, LookupError):  # arrays of different shapes
        return ""
    for name, types in (("numbers", (int, float)), ("text", str)):
        if items and all(isinstance(item, types) for item in items):
            return name
    return ""
