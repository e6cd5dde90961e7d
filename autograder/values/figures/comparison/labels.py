"""Compare the words of paired plots: axis labels, titles and annotations."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, plainly, unsure
from ...display import show
from ..plot import Plot
from .words import is_count, likeness, words_in

Pairs = list[tuple[Plot, Plot]]


def label_problems(pairs: Pairs) -> Iterator[Difference]:
    """Yield whole sentences on the words of each of the answer's plots and the expected one."""
    labels = []
    for number, (got, expected) in enumerate(pairs, 1):
        name = f"plot {number}" if len(pairs) > 1 else "the plot"
        for axis, ours in expected.axes.items():
            theirs = got.axes[axis]
            if ours.label and not theirs.label:
                which = "one of its axes" if expected.of_kind("bar", "box") else f"its {axis} axis"
                yield plainly(f"{name} has no label on {which}.")
            elif ours.label and not (axis == "y" and _both_count(got, expected)):
                labels.append((theirs.label, ours.label))
        if expected.title and not got.title:
            yield unsure("The plot has no title", "give it one")
        yield from _notes_problems(got, expected)
    titles = [
        (got.title, expected.title) for got, expected in pairs if got.title and expected.title
    ]
    if len(_misplaced(titles)) > 1:
        yield plainly("The titles are on the wrong plots.")
    if len(misplaced := _misplaced(labels)) > 1:
        yield plainly("The labels are on the wrong axes.")
    for have, want in dict.fromkeys(labels):
        if not likeness(have, want) or have in misplaced:
            reason, remedy = "We cannot match an axis label with ours", "use the question's words"
            yield unsure(reason, remedy, words_in(have), f"It says {show(have)} for {show(want)}.")


def _both_count(got: Plot, expected: Plot) -> bool:
    """Return whether the bars count things, which a label may say or name, as in 'Cars'."""
    heights = expected.bars[:, 1]
    counts = len(heights) > 0 and (heights == heights.round()).all()
    labels = got.ylabel, expected.ylabel
    is_swapped = likeness(got.ylabel, expected.xlabel) > likeness(got.xlabel, expected.xlabel)
    return bool(counts) and any(map(is_count, labels)) and not is_swapped


def _misplaced(pairs: list[tuple[str, str]]) -> list[str]:
    """Return the answer's texts that are clearly more like another expected one than their own."""
    wanted = list(dict.fromkeys(want for _, want in pairs))
    return [
        have
        for have, want in pairs
        if not set(words_in(have)) <= set(words_in(want))
        and max(likeness(have, other) for other in wanted) > likeness(have, want) + 0.1
    ]


def _notes_problems(got: Plot, expected: Plot) -> Iterator[Difference]:
    if expected.notes and not got.notes:
        yield unsure("The plot lacks the numbers or notes that are written on ours", "add them")
        return
    worded = [note for note in expected.notes if any(map(str.isalpha, words_in(note)))][:30]
    have, want = _numbers([*got.notes[:300], *got.legend, got.title]), _numbers(worded)
    has_numbers = all(np.isclose(have, number, 0.02, 0.005).any() for number in want)
    if not has_numbers or not all(any(likeness(a, b) for a in got.notes[:100]) for b in worded):
        reason, words = "We cannot match the notes on the plot with ours", sorted(got.notes)[:30]
        yield unsure(reason, "use the question's words", words, f"They are {show(words)}.")


def _numbers(texts: list[str]) -> list[float]:
    return [float(word) for text in texts for word in words_in(text) if word[0].isdecimal()]
