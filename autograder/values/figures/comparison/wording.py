"""Say what a plot has and what it should have, as the end of a sentence that starts "The plot"."""

from __future__ import annotations

import numpy as np

from ...difference import Difference
from ..plot import Mark, Plot, count, noun
from .frame import Frame

_ROWS = {
    "guide": "at {}",
    "bar": "of height {1} at {0}",
    "stacked bar": "of height {1} at {0}",
    "error bar": "from {1} to {2} at {0}",
    "box": "at {} whose whiskers and quartiles are {}, {}, {}, {}, {}",
    "slice": "with the share {1} for {0}",
}


def one(kind: str) -> str:
    """Return a phrase such as 'an area'."""
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {noun(kind)}"


def as_sentence(problem: Difference) -> Difference:
    return Difference(f"It {problem[:1].lower()}{problem[1:]}.")


def wrong_count(theirs: Mark, ours: Mark) -> Difference:
    text = f"shows {count(len(theirs), ours.kind)}, but should show {len(ours)}"
    if ours.kind in ("bar", "stacked bar"):
        text += " (one of height 0, such as an empty bin, is not counted)"
    return Difference(text, f"has the wrong number of {noun(ours.kind, 2)}")


def wrong_row(theirs: Mark, their_row: int, ours: Mark, our_row: int, frame: Frame) -> Difference:
    have, want = _row(theirs, their_row, frame), _row(ours, our_row, frame)
    text = f"has {one(ours.kind)} {have}, but should have one {want}"
    return Difference(text, f"does not have the right {noun(ours.kind, 2)}")


def missing(ours: Mark, rivals: list[Mark], got: Plot, expected: Plot, frame: Frame) -> Difference:
    """Return that a mark is missing. `rivals` are the answer's unpaired marks of its kind."""
    outline = f"does not have the right {noun(ours.kind)}"
    if ours.kind == "guide":
        line = "vertical line" if ours.axes == "x" else "horizontal line"
        have = f", but has one {_row(rivals[0], 0, frame)}" if rivals else ""
        text = f"should have a {line} {_row(ours, 0, frame)}{have}"
        return Difference(text, f"lacks the right {line}")
    if not rivals:
        text = f"should show {expected.describe()}, but it shows {got.describe()}"
        return Difference(text, f"lacks {one(ours.kind)}")
    if ours.kind == "violin":
        return Difference(f"{outline} at {frame.text('x', ours.rows[0, 0])}", outline)
    alike = [mark for mark in rivals if mark.rows.shape == ours.rows.shape]
    if alike and len(ours.rows) > 2:
        gaps = {mark: np.abs(frame.rows(mark) - frame.rows(ours)) for mark in alike}
        best = min(gaps, key=lambda mark: gaps[mark].sum())
        row = int(np.argmax((gaps[best] > frame.tolerances(ours)).any(axis=1)))
        have, want = _vertex(best, row, frame), _vertex(ours, row, frame)
        return Difference(
            f"has {one(ours.kind)} whose point {row + 1} is {have}, not {want}", outline
        )
    have, want = _ends(rivals[0], frame), _ends(ours, frame)
    want += " by another path" * (have == want)
    return Difference(f"has {one(ours.kind)} {have}, but should have one {want}", outline)


def _row(mark: Mark, row: int, frame: Frame) -> str:
    if mark.kind not in _ROWS:
        return f"at {_vertex(mark, row, frame)}"
    return _ROWS[mark.kind].format(*map(frame.text, mark.axes, mark.rows[row]))


def _ends(mark: Mark, frame: Frame) -> str:
    left, right = int(mark.rows[:, 0].argmin()), int(mark.rows[:, 0].argmax())
    return f"from {_vertex(mark, left, frame)} to {_vertex(mark, right, frame)}"


def _vertex(mark: Mark, row: int, frame: Frame) -> str:
    return f"({', '.join(map(frame.text, mark.axes, mark.rows[row]))})"
