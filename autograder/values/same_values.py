"""Tell whether an answer of another form still holds the expected values.

No list of forms is complete, so a form that we cannot compare proves no fault by itself.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from .difference import Difference, unsure
from .fingerprint import fingerprint
from .rules import Rules
from .snapshot import Snapshot, leaves

_MOST_VALUES = 200_000


def in_another_form(got: Any, expected: Any, rules: Rules) -> Difference | None:
    """Return a doubt if the answer has all our numbers or, if we have none, all our text."""
    (numbers, texts), (our_numbers, our_texts) = _values_in(got, False), _values_in(expected, False)
    if len(numbers) < len(our_numbers) or not len(our_numbers):  # some may stand as its keys
        numbers, texts = _values_in(got, True)
    if len(our_numbers):
        slack = rules.rtol * np.abs(our_numbers) + rules.atol_for(our_numbers)
        is_held = holds(numbers, our_numbers, np.maximum(slack, _rounding(numbers, our_numbers)))
    else:
        is_held = bool(our_texts) and not Counter(our_texts) - Counter(texts)
    if not is_held:
        return None
    reason = "The answer has our values in another form, so we cannot check their places"
    return unsure(reason, "give it the form that the question asks for", fingerprint(got))


def holds(numbers: np.ndarray, wanted: np.ndarray, slack: Any) -> bool:
    """Return whether each wanted number has one of its own among the numbers, within `slack`."""
    if not 0 < len(wanted) <= len(numbers) <= _MOST_VALUES:
        return False
    order, numbers, count = np.argsort(wanted), np.sort(numbers), np.arange(len(wanted))
    first = np.searchsorted(numbers, (wanted - slack)[order])
    taken = np.maximum.accumulate(first - count) + count  # the first that no smaller one took
    return bool((taken < np.searchsorted(numbers, (wanted + slack)[order], "right")).all())


def _rounding(numbers: np.ndarray, wanted: np.ndarray) -> float:
    """Return how far the numbers were moved, if they are rounded but keep two digits of ours."""
    steps = (10.0**-n for n in range(1, 6) if np.array_equal(numbers, numbers.round(n)))
    step = next(steps, 0.0) * bool((numbers % 1).any())
    return 0.501 * step if step <= np.median(np.abs(wanted)) / 10 else 0.0


def _values_in(value: Any, with_keys: bool) -> tuple[np.ndarray, list[str]]:
    """Return the numbers and the texts in unpacked data, leaving out zeros and blanks."""
    numbers, pending = [np.empty(0)], [value]
    texts: list[str] = []
    while pending and len(numbers) + len(texts) < _MOST_VALUES:
        part = pending.pop()
        if isinstance(part, Snapshot):
            pending += [part.simplify(), *(getattr(part, "index", ()) if with_keys else ())]
        elif isinstance(part, (dict, list, tuple, set)):
            pending += [*leaves(part), *(part if with_keys and isinstance(part, dict) else ())]
        elif isinstance(part, (np.ndarray, np.generic, float, str)) or _is_small_integer(part):
            cells = np.asarray(part).ravel()
            if cells.dtype.kind in "biuf":
                numbers.append(cells.astype(float))
            elif cells.dtype.kind == "U":
                texts += [text.casefold().strip() for text in cells[:_MOST_VALUES].tolist()]
    found = np.concatenate(numbers)
    return found[np.isfinite(found) & (found != 0)], texts


def _is_small_integer(value: Any) -> bool:
    return isinstance(value, int) and abs(value) < 2**63
