"""Read the answer to a multiple-choice question, however it is spelled."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from .snapshot import Snapshot

_SEPARATORS = re.compile(r"\s+and\s+|[\s,;&+/]+")
_DECORATION = " \t\n()[]{}.:'\""


def selection(answer: Any, choices: list[str]) -> set[str] | None:
    """Return the choices that `answer` names, or None unless it names some and nothing else.

    "a", "(A)", "AC", "a, c", "A and C" and ["A", "C"] are all understood.
    """
    if isinstance(answer, Snapshot):
        answer = answer.simplify()
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    items = list(answer) if isinstance(answer, (list, tuple, set)) else [answer]
    named = [_named_by(item, choices) for item in items]
    return set().union(*named) if named and all(named) else None


def _named_by(item: Any, choices: list[str]) -> set[str]:
    if not isinstance(item, (str, int, float)):
        return set()
    text = _folded(item)
    # A choice may itself hold a space or a full stop, so try the longest pieces first.
    for pieces in ([text], re.split(r"[,;]| and ", text), _SEPARATORS.split(text)):
        found = [_choice(piece, choices) for piece in pieces if piece.strip(_DECORATION)]
        if found and all(found):
            return set(found)
    if _number(text) is not None and not text.isdigit():
        return set()
    letters = "".join(piece.strip(_DECORATION) for piece in _SEPARATORS.split(text))
    found = [_choice(letter, choices) for letter in letters]
    # "AC" is two choices, but the number 12 is not, nor is a word that repeats a letter.
    spelled_out = isinstance(item, str) and len(set(found)) == len(found)
    return set(found) if spelled_out and all(found) else set()


def _choice(piece: str, choices: list[str]) -> str:
    by_spelling = {_folded(choice): str(choice) for choice in choices}
    number = _number(piece)
    if number is not None:
        return next((str(choice) for choice in choices if _number(str(choice)) == number), "")
    spellings = (piece.strip(), piece.strip().rstrip("."), piece.strip(_DECORATION))
    return next((by_spelling[text] for text in spellings if text in by_spelling), "")


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _folded(value: Any) -> str:
    return " ".join(str(value).casefold().split())
