"""Compare the words of paired plots: axis labels, titles and annotations."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, lacking, plainly, unsure
from ...display import show
from ...fingerprint import fingerprint
from ...rules import Rules
from ...tables.labels import input_tables
from ...topics import Topic
from ..plot import Axis, Plot
from .fields import has_numbers_in_wrong_cells
from .words import has_words, is_count, likeness, words_in, written_numbers

Pairs = list[tuple[Plot, Plot]]
_OF_LIBRARIES = ("count", "Count", "Density", "Frequency")


def label_problems(pairs: Pairs, rules: Rules) -> Iterator[Difference]:
    """Yield whole sentences on the words of each of the answer's plots and the expected one."""
    labels = []
    for number, (got, expected) in enumerate(pairs, 1):
        name = f"plot {number}" if len(pairs) > 1 else "the plot"
        for axis, ours in expected.axes.items():
            theirs = got.axes[axis]
            if ours.label and not theirs.label:
                which = "one of its axes" if expected.of_kind("bar", "box") else f"its {axis} axis"
                # pandas and seaborn write labels by themselves, and named ticks need none.
                is_automatic = _is_automatic(ours, rules)
                if is_automatic and ours.ticks and rules.leaves_open(Topic.ALL_LABELS):
                    continue
                has_none = not any(one.label for one in got.axes.values())
                topic = Topic.LABELS if has_none else Topic.ALL_LABELS
                is_asked = not (is_automatic or rules.leaves_open(topic))
                problem = f"{name} has no label on {which}."
                yield lacking(is_asked, problem, "An axis has no label", "label both axes")
            elif ours.label and not (axis == "y" and _both_count(got, expected)):
                labels.append((theirs.label, ours.label))
        if expected.title and not got.title:
            is_asked = rules.asks_for(Topic.TITLE) and not got.notes
            yield lacking(is_asked, f"{name} has no title.", "The plot has no title", "give it one")
        if has_numbers_in_wrong_cells(got) and not has_numbers_in_wrong_cells(expected):
            yield plainly(f"{name} has its numbers written in the wrong cells.")
        yield from _notes_problems(got, expected)
    titles = [
        (got.title, expected.title) for got, expected in pairs if got.title and expected.title
    ]
    if len({have for have, _ in titles}) == 1 < len({want for _, want in titles}):
        reason = "The titles do not tell the plots apart"
        yield lacking(rules.asks_for(Topic.TITLE), f"{reason}.", reason, "give each its own")
    if len(_misplaced(titles)) > 1:
        yield plainly("The titles are on the wrong plots.")
    if len(misplaced := _misplaced(labels)) > 1:
        yield plainly("The labels are on the wrong axes.")
    for have, want in dict.fromkeys(labels):
        if likeness(have, want) <= 0.4 * (have in misplaced):
            reason, remedy = "We cannot match an axis label with ours", "use the question's words"
            yield unsure(reason, remedy, words_in(have), f"It says {show(have)} for {show(want)}.")


def _is_automatic(axis: Axis, rules: Rules) -> bool:
    """Return whether pandas or seaborn may have written our label."""
    label, tables = axis.label, input_tables(rules)
    names = [name for t in tables for name in (*(t.columns or ()), *t.names, *t.index_names)]
    if rules.is_variable and axis.ticks:  # its table is not known
        return label.isidentifier() and label.islower()
    return label in _OF_LIBRARIES or any(type(name) is str and name == label for name in names)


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
    worded = [note for note in expected.notes if has_words(note)][:30]
    have, slack = _numbers([*got.notes[:1000], *got.legend[:100], got.title]).T
    if "%" in "".join([*got.notes[:1000], *expected.notes]):
        have, slack = (np.r_[part, part * 100, part / 100] for part in (have, slack))
    asked = worded if expected.of_kind("contour") else expected.notes[:300]  # levels are free
    has_numbers = all(
        (np.abs(have - number) <= np.maximum(slack, max(own, 0.02 * number))).any()
        for number, own in _numbers(asked)
    )
    has_words_of = all(any(likeness(a, b) for a in got.notes[:100]) for b in worded)
    if not (has_numbers and has_words_of and _are_in_place(got, expected)):
        reason, words = "We cannot match the notes on the plot with ours", sorted(got.notes)[:30]
        trait = words if not (has_numbers and has_words_of) else fingerprint(words, got.note_places)
        yield unsure(reason, "write them as the question says", trait, f"They are {show(words)}.")


def _are_in_place(got: Plot, expected: Plot) -> bool:
    """Return whether notes stand at the points that ours name, and values at their own bars."""
    if not (got.axes["x"].ticks or expected.axes["x"].ticks) and len(expected.points):
        reach = 0.1 * np.ptp(expected.points, axis=0)
        named = [xy for xy in expected.note_places[:30] if (expected.points == xy).all(1).any()]
        return all((np.abs(got.note_places - xy) <= reach).all(axis=1).any() for xy in named)
    bars, values = got.bars, _numbers(got.notes[:300])
    if not (expected.notes and 0 < len(bars) == len(values) == len(got.notes)):
        return True
    heights = np.abs(bars[np.abs(got.note_places[:, [0]] - bars[:, 0]).argmin(axis=1), 1])
    is_right, is_some_bars = (
        (np.abs(have - want) <= values[:, 1].max()).all()
        for have, want in ((values[:, 0], heights), (np.sort(values[:, 0]), np.sort(heights)))
    )
    return bool(is_right or not is_some_bars or got.of_kind("stacked bar"))


def _numbers(texts: list[str]) -> np.ndarray:
    """Return the size of each number in some texts, and its rounding. A dash may be no sign."""
    found = np.abs([one for text in texts for one in written_numbers(text)]).reshape(-1, 2)
    found[:, 1] = np.minimum(found[:, 1], 0.051 * (1 + found[:, 0]))  # 1 does not stand for 0.6
    return found[np.isfinite(found).all(axis=1)]
