"""Compare what the colours, sizes and legend say about marks that are otherwise the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...difference import Difference, lacking, plainly, unsure
from ...display import show
from ...fingerprint import fingerprint
from ...rules import Rules
from ...tables.labels import input_tables
from ...topics import Topic
from ..plot import DASHED, ENTRY, PATTERN, RGB, SHADE, SIZE, Plot, groups_of, noun
from .words import match_names, tick_values, words_in

_MOST_GROUPS = 12
"""More colours than this, without a legend for each, are a scale."""
Styles = dict[str, list[tuple[np.ndarray, np.ndarray]]]


def colour_problems(
    got: Plot, expected: Plot, paired: Styles, rules: Rules
) -> Iterator[Difference | None]:
    """Yield what is wrong with the looks of paired marks, given as their styles by kind."""
    styles = {kind: [*map(np.concatenate, zip(*pairs))] for kind, pairs in paired.items()}
    styles = {kind: pair for kind, pair in styles.items() if len(pair[0])}
    if "point" in styles:
        theirs, ours = styles["point"]
        yield _point_colours(theirs, ours, expected)
        yield _point_sizes(theirs, ours)
    for kind, (theirs, ours) in styles.items():
        if kind == "bar" and theirs[:, SIZE].any() and not ours[:, SIZE].any():
            yield unsure("Some bars are hidden behind others", "draw them so that all can be seen")
        if kind == "violin" and ours[:, SIZE].any() and not theirs[:, SIZE].any():
            yield unsure("The violins are whole, unlike ours", "split them")
        if kind == "box" and ours[:, SIZE].any() and not theirs[:, SIZE].any():
            yield unsure("The boxes lack their outliers", "show them")
        if rules.asks_for(Topic.COLOURS) and _has_other_colours(theirs, ours, kind):
            trait = fingerprint(np.unique(theirs[:, RGB].round(2), axis=0), theirs[0, SHADE])
            yield unsure("The colours are not ours", "use those that the question names", trait)
        yield _legend_problem(got, expected, theirs, ours, kind, rules)
    if rules.asks_for(Topic.DASHES) and _lacks_dashes(got, expected, styles):
        yield unsure("A line that is dashed in ours is solid", "style it as the question says")
    if expected.has_colour_bar and not got.has_colour_bar and _uses_a_scale(expected):
        is_asked, is_explained = rules.asks_for(Topic.COLOUR_BAR), bool(got.legend or got.notes)
        if is_asked or not is_explained:
            problem, reason = "has no colour bar", "The plot has no colour bar"
            yield lacking(is_asked and not is_explained, problem, reason, "add one")


def _has_other_colours(theirs: np.ndarray, ours: np.ndarray, kind: str) -> bool:
    """Return whether an image, or a mark whose colour we chose by name, looks different."""
    gaps = np.abs(theirs[:, RGB] - ours[:, RGB]).max(axis=1)
    if kind == "image":
        return bool(np.nanmax([*gaps, *np.abs(theirs[:, SHADE] - ours[:, SHADE])]) > 0.03)
    is_named = np.isin(ours[:, RGB].round(2), (0, 0.5, 0.65, 1)).all(axis=1)  # as 'orange' is
    return bool((is_named & (gaps > 0.55)).any())


def _lacks_dashes(got: Plot, expected: Plot, styles: dict[str, list[np.ndarray]]) -> bool:
    """Return whether a mark, or a level of the contours, is solid where ours is dashed."""
    have, want = (
        {round(level, 9) for mark in plot.of_kind("contour") for level in mark.cells.flat}
        for plot in (got, expected)
    )
    marks = (ours[:, DASHED] > theirs[:, DASHED] for theirs, ours in styles.values())
    return bool(want - have) or any(map(np.any, marks))


def _uses_a_scale(plot: Plot) -> bool:
    shaded = any(np.isfinite(mark.styles[:, SHADE]).any() for mark in plot.marks)
    return shaded or bool(plot.of_kind("image", "contour"))


def _point_colours(theirs: np.ndarray, ours: np.ndarray, expected: Plot) -> Difference | None:
    want, have = groups_of(ours), groups_of(theirs)
    if not want.any():
        return None
    by_marker = np.unique(theirs[:, PATTERN], return_inverse=True)[1]
    by_both = have * (by_marker.max() + 1) + by_marker  # as a centre in its cluster's colour is
    named = len(np.unique(ours[:, ENTRY])) > want.max()
    is_scale = not named and (want.max() >= _MOST_GROUPS or expected.has_colour_bar)
    if (_same_groups(have, want) and not is_scale) or _same_groups(by_marker, want):
        return None
    has_shades = have.max() >= min(want.max(), 2)
    if is_scale and has_shades and (_follows(ours, theirs) or _follows(theirs, ours)):
        return None
    if is_scale and _same_groups(have, want) and np.bincount(want).max() > 1:
        if np.isnan(theirs[:, SHADE] + ours[:, SHADE]).any():
            return None
        reason, trait = (
            "The colours stand for other values than ours",
            fingerprint(theirs[:, SHADE]),
        )
        return unsure(reason, "colour the points as the question says", trait)
    if not have.any() and not (expected.legend or expected.has_colour_bar):
        return unsure("The points all look alike, unlike ours", "colour them as the question says")
    is_finer = len(set(zip(by_both.tolist(), want.tolist()))) == len(set(by_both.tolist()))
    if is_finer and not is_scale and have.max() < _MOST_GROUPS:
        reason = "The colours split the points into more groups than ours"
        return unsure(reason, "colour them as the question says", fingerprint(np.bincount(have)))
    return plainly("has the right points, but does not colour them by the right values")


def _same_groups(one: np.ndarray, other: np.ndarray) -> bool:
    return len(set(zip(one.tolist(), other.tolist()))) == len(set(one)) == len(set(other))


def _follows(leader: np.ndarray, other: np.ndarray) -> bool:
    """Return whether the other's colours run along a colour map as the leader's values rise."""
    if np.allclose(leader[:, RGB], other[:, RGB], atol=0.01):
        return True
    values = leader[:, SHADE]
    if np.isnan(values).any():  # seaborn keeps only colours, which mostly grow darker
        values = leader[:, RGB] @ [0.3, 0.59, 0.11]
    elif not np.isnan(other[:, SHADE]).any():
        steps = np.diff(other[np.lexsort((other[:, SHADE], values)), SHADE])
        return bool((steps >= 0).all() and not steps[np.diff(np.sort(values)) == 0].any())
    order = np.argsort(values, kind="stable")
    colours = other[order, RGB]
    steps = np.linalg.norm(np.diff(colours, axis=0), axis=1)
    strides = np.linalg.norm(colours[2:] - colours[:-2], axis=1)
    turns_back = strides < np.maximum(steps[1:], steps[:-1]) - 0.05
    splits_a_tie = (np.diff(values[order]) == 0) & (steps > 0.05)
    return turns_back.sum() + splits_a_tie.sum() <= 0.03 * len(values)


def _point_sizes(theirs: np.ndarray, ours: np.ndarray) -> Difference | None:
    have, want = theirs[:, SIZE], ours[:, SIZE]
    if len(np.unique(want)) < 4:  # a few sizes are emphasis, not data
        return None
    if not np.ptp(have):
        return unsure("The points all have one size, unlike ours", "size them as the question says")
    if (np.diff(have[np.lexsort((have, want))]) >= 0).all():
        return None
    return plainly("has the right points, but does not size them by the right values")


def _legend_problem(
    got: Plot, expected: Plot, theirs: np.ndarray, ours: np.ndarray, kind: str, rules: Rules
) -> Difference | None:
    """Return whether the legend gives the marks of one kind the names that ours gives them."""
    named = ours[:, ENTRY] >= 0
    pairs = {(int(a), int(b)) for a, b in zip(theirs[named, ENTRY], ours[named, ENTRY])}
    wanted = {entry for _, entry in pairs}
    ticks = {words_in(text) for axis in expected.axes.values() for text in axis.ticks.values()}
    if not pairs or all(words_in(expected.legend[entry]) in ticks for entry in wanted):
        return None
    have, want = _as_numbers(got.legend), _as_numbers(expected.legend)
    meant = match_names(have, want)
    confused = [(a, b) for a, b in pairs if meant.get(a, b) != b]
    is_renumbered = all(map(_is_number, have)) and set(have) != set(want)
    if not is_renumbered and any(
        meant[a] in wanted or words_in(have[a]) == words_in(want[meant[a]]) for a, _ in confused
    ):
        return plainly("has the right data, but its legend mixes up the labels")
    if len(wanted) < 2 or (kind == "point" and named.mean() < 0.9):  # the latter is a scale
        return None
    if all(a < 0 for a, _ in pairs):
        if got.has_colour_bar and all(_is_number(want[entry]) for entry in wanted):
            return None
        is_asked = rules.asks_for(Topic.LEGEND) and not (
            got.legend or got.notes or got.has_colour_bar
        )
        return lacking(is_asked, "has no legend", f"No legend names the {noun(kind, 2)}", "add one")
    unmatched = {a for a, b in pairs if meant.get(a) != b}
    if not unmatched or (len(unmatched) == 1 and len(pairs) == len(wanted) == 2):
        return None
    if _names_data(got, kind, rules):
        return None
    names = sorted(
        (got.legend[a].casefold() if a >= 0 else "", expected.legend[b]) for a, b in pairs
    )
    reason, detail = (
        "We cannot match the legend's words with ours",
        f"Yours and ours: {show(names)}.",
    )
    return unsure(reason, "use the names in the question or the data", fingerprint(names), detail)


def _names_data(got: Plot, kind: str, rules: Rules) -> bool:
    """Return whether the legend names marks by an input's column, as the rows they count show."""
    entries: Counter[int] = Counter()
    for mark in got.of_kind(kind):
        counts = mark.rows[:, 1].round() if "bar" in kind else np.ones(len(mark))
        for entry, count in zip(mark.styles[:, ENTRY], counts):
            entries[int(entry)] += int(count)
    if min(entries, default=-1) < 0 or not 1 < len(entries) == len(set(entries.values())):
        return False

    def named(counts: dict[Any, int]) -> dict[str, int]:
        return dict(zip(_as_numbers([str(name).casefold() for name in counts]), counts.values()))

    shown = named({got.legend[entry]: count for entry, count in entries.items()})
    columns = (Counter(c.labels()) for table in input_tables(rules) for c in table.data)
    return any(len(counts) == len(shown) and named(counts) == shown for counts in columns)


def _as_numbers(names: list[str]) -> list[str]:
    read = tick_values(names) if len(names) > 1 else None
    return [f"{number:g}" for number in read[0]] if read else names


def _is_number(name: str) -> bool:
    return tick_values([name]) is not None
