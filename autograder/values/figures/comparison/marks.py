"""Find each of the expected plot's marks among the answer's."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from ...difference import Difference, badness, unsure, worst
from ...fingerprint import fingerprint
from ...matching import pair_rows
from ...rules import Rules
from ..plot import ONE_PER_ROW, SIZE, Mark, Plot, groups_of, like, noun
from . import wording
from .curves import Match, have_near_ends, is_diagonal, match_areas, match_lines, match_violins
from .fields import colour_limits_problem, field_problem
from .frame import Frame, nearest, sample
from .leftovers import BY_HAND, extra_problem, missing_problems

_CURVES = {"line": match_lines, "area": match_areas, "violin": match_violins}
_FIELDS = ("image", "contour")


class MarkPairing:
    """Pairs the marks of two plots that are in common coordinates."""

    def __init__(self, got: Plot, expected: Plot, frame: Frame, rules: Rules) -> None:
        self.got, self.expected, self.frame, self.rules = got, expected, frame, rules
        self.left = list(got.marks)
        self.missing: list[Mark] = []
        self.styles: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {}
        """By kind, the styles of the marks that were paired: the answer's, then the expected."""

    def problem(self) -> Difference | None:
        """Return the first mark that is wrong or missing, or else any doubts, or None."""
        got, expected = self.got, self.expected
        layouts = {(mark.kind, mark.axes): mark for mark in expected.of_kind(*ONE_PER_ROW)}
        found = [self._rows(_joined(like(mark, expected.marks))) for mark in layouts.values()]
        found += [self._whole(mark) for mark in expected.marks if mark.kind not in ONE_PER_ROW]
        if self.missing:
            lacking = missing_problems(
                self.missing, self.left, got, expected, self.frame, self.rules
            )
            return worst([*lacking, *found])
        return worst([*found, extra_problem(self.left, got, expected)])

    def _rows(self, ours: Mark) -> Difference | None:
        """Find all the points, bars, error bars, boxes, slices or guides."""
        if ours.kind == "guide":
            self._guides(ours)
            return None
        marks = self._take_like(ours)
        if not marks:
            self.missing.append(ours)
            return None
        theirs, frame = _joined(marks), self.frame
        if len(theirs) != len(ours):
            problem, others = wording.wrong_count(theirs, ours), self._patches_beyond_ours()
            if len(theirs) + len(others) != len(ours):
                return problem
            self._remove(others)
            reason = f"The plot may show some {noun(ours.kind, 2)} as other marks"
            trait = fingerprint(self.got)
            return unsure(reason, "draw them all alike", trait).with_detail(
                wording.as_sentence(problem)
            )
        have, want, limits = frame.rows(theirs), frame.rows(ours), frame.tolerances(ours)
        order = pair_rows([*have.T], [*want.T], lambda n, a, b: np.abs(a - b) <= limits[n])
        wrong = np.abs(have[order] - want) > limits
        if not wrong.any():
            # Of two equal marks, nobody can say which is which.
            _, which, twins = np.unique(want.round(6), False, True, True, axis=0)
            alone = twins[which.ravel()] == 1
            self._note(ours.kind, theirs.styles[order][alone], ours.styles[alone])
            return None
        row = int(np.argmax(wrong.any(axis=1)))
        problem = wording.wrong_row(theirs, order[row], ours, row, frame)
        only_lengths = ours.kind == "error bar" and not wrong[:, 0].any()
        only_whiskers = ours.kind == "box" and not wrong[:, [0, 2, 3, 4]].any()
        if only_whiskers or (
            only_lengths and (ours.is_random or have_near_ends(have[order, 1:], want[:, 1:]))
        ):
            return _near(theirs).with_detail(wording.as_sentence(problem))
        return problem

    def _patches_beyond_ours(self) -> list[Mark]:
        kinds = {*BY_HAND, "violin"} - {mark.kind for mark in self.expected.marks}
        return [mark for mark in self.left if mark.kind in kinds]

    def _take_like(self, ours: Mark) -> list[Mark]:
        """Take the answer's marks of a kind, or else those that draw the same by other means."""
        taken = marks = like(ours, self.left)
        if sum(map(len, marks)) > len(ours):
            shown = _not_painted_over(marks)
            own = self._without_added_points(marks, ours) if ours.kind == "point" else marks
            # Over points that have their own colours, a further layer only rings some of them.
            is_coloured = own != marks and groups_of(_joined(own).styles).any()
            is_repainted = sum(map(len, shown)) == len(ours) and not is_coloured
            taken, marks = (taken, shown) if is_repainted else (own, own)
        elif ours.kind == "bar" and not marks:
            taken = [
                m for m in self.left if (m.kind, m.axes) == ("line", "xy") and m.styles[0, SIZE]
            ]
            marks = [bars for bars in map(_bars_under, taken) if len(bars)]
            if not marks:
                taken = [mark for mark in self.left if _is_rectangle(mark)]
                marks = [
                    Mark("bar", "xyy", m.rows.mean(axis=0)[None, [0, 2, 1]], m.styles)
                    for m in taken
                ]
        elif ours.kind == "stacked bar" and not marks:
            taken = like(replace(ours, kind="bar"), self.left)
            marks = _painted_stack(taken)
        if marks:
            self._remove(taken)
        return marks

    def _without_added_points(self, marks: list[Mark], ours: Mark) -> list[Mark]:
        """Return the points without any that stand in a layer of their own, such as centroids."""
        wanted, limit = self.frame.rows(ours), 2 * self.frame.tolerances(ours).max()
        kept, room = [], len(ours)
        for mark in sorted(marks, key=len, reverse=True):
            gaps = nearest(sample(self.frame.rows(mark))[::8], wanted)[0]
            if len(mark) <= room and gaps.max() <= limit:
                kept.append(mark)
                room -= len(mark)
        return marks if room else kept

    def _guides(self, ours: Mark) -> None:
        strokes = [m for m in self.got.of_kind("guide", "error bar") if m.axes[0] == ours.axes]
        strokes += [area for area in self.got.of_kind("area") if len(area.rows) == 2]  # a span
        places = {mark: self.frame.rows(mark)[:, mark.on(ours.axes)] for mark in strokes}
        limit = self.frame.tolerance[ours.axes]
        for row, (place,) in enumerate(self.frame.rows(ours)):
            guide = replace(ours, rows=ours.rows[[row]], styles=ours.styles[[row]])
            if same := [m for m in strokes if np.abs(places[m] - place).min() <= limit][:1]:
                self._remove(same)
                self._note("line", same[0].styles[:1], guide.styles)
            else:
                self.missing.append(guide)

    def _whole(self, ours: Mark) -> Difference | None:
        """Find a line, area, violin, field or shape."""
        if ours.kind in _FIELDS:
            return self._field(ours)
        offers = {mark: mark for mark in like(ours, self.left)}
        if ours.kind == "line":  # the area under a curve shows the curve
            offers |= {m: _top(m) for m in self.left if (m.kind, m.axes) == ("area", "xyy")}
        stepped = [mark for mark in offers if mark.kind == "line" and mark.styles[0, SIZE]]
        best, found = None, Match.OTHER
        for mark, offer in [*offers.items(), *((m, way) for m in stepped for way in _stairs(m))]:
            if found < Match.SAME and (match := self._match(offer, ours)) > found:
                best, found = mark, match
        if best is None:
            self.missing.append(ours)
            return None
        self._remove([best])
        self._note(ours.kind, best.styles, ours.styles)
        return None if found == Match.SAME else _near(best)

    def _match(self, theirs: Mark, ours: Mark) -> Match:
        frame = self.frame
        have, want, limits = frame.rows(theirs), frame.rows(ours), frame.tolerances(ours)
        if ours.kind in _CURVES:
            is_fit = bool(self.expected.of_kind("point", "bar")) or is_diagonal(ours.rows)
            return _CURVES[ours.kind](have, want, limits, is_fit)
        if ours.kind != "shape" or have.shape != want.shape or (np.abs(have - want) > limits).any():
            return Match.OTHER
        return Match.SAME if fingerprint(theirs.values) == fingerprint(ours.values) else Match.OTHER

    def _field(self, ours: Mark) -> Difference | None:
        problems = {
            mark: field_problem(mark, ours, self.got, self.expected, self.rules)
            for mark in self.got.of_kind(*_FIELDS)[:8]
        }
        if not problems:
            self.missing.append(ours)
            return None
        best = min(problems, key=lambda mark: badness(problems[mark]))
        if best.kind == ours.kind == "image":
            self._note("image", best.styles, ours.styles)
        # Contour lines over filled contours, or over an image, show one field twice.
        self._remove([best, *(mark for mark in problems if not problems[mark])])
        return worst([problems[best], colour_limits_problem(best, ours, self.got, self.rules)])

    def _remove(self, marks: list[Mark]) -> None:
        gone = set(marks)
        self.left = [mark for mark in self.left if mark not in gone]

    def _note(self, kind: str, theirs: np.ndarray, ours: np.ndarray) -> None:
        self.styles.setdefault(kind, []).append((theirs, ours))


def _joined(marks: list[Mark]) -> Mark:
    rows, styles = (np.concatenate(part) for part in zip(*((m.rows, m.styles) for m in marks)))
    return replace(marks[0], rows=rows, styles=styles)


def _not_painted_over(marks: list[Mark]) -> list[Mark]:
    """Return the marks without the rows that a later one draws again, as a highlight does."""
    later: Counter[tuple[float, ...]] = Counter()
    shown = []
    for mark in reversed(marks):
        rows, kept = list(map(tuple, mark.rows.round(9).tolist())), []
        for number, row in enumerate(rows):
            later[row] -= 1
            kept += [number] * (later[row] < 0)
        later.update(rows)
        later.update(rows[number] for number in kept)
        shown += [replace(mark, rows=mark.rows[kept], styles=mark.styles[kept])] * bool(kept)
    return shown[::-1]


def _near(theirs: Mark) -> Difference:
    reason = f"The plot has {wording.one(theirs.kind)} that is close to ours, but not the same"
    return unsure(reason, "compute it as the question says", fingerprint(theirs.rows))


def _top(area: Mark) -> Mark:
    return Mark("line", "xy", area.rows[:, [0, 2]], area.styles)


def _stairs(line: Mark) -> list[Mark]:
    """Return the paths of a line of few steps, which rise before or after each of its points."""
    if len(line.rows) > 5 or line.axes != "xy":
        return []
    x, y = line.rows.repeat(2, axis=0).T
    return [replace(line, rows=rows) for rows in (np.c_[x[:-1], y[1:]], np.c_[x[1:], y[:-1]])]


def _is_rectangle(mark: Mark) -> bool:
    is_level = len(mark.rows) == 2 and np.array_equal(mark.rows[0, 1:], mark.rows[1, 1:])
    return (mark.kind, mark.axes) == ("area", "xyy") and is_level


def _bars_under(steps: Mark) -> Mark:
    """Return the histogram that a line of steps outlines. Its x are edges or centres."""
    x, y = steps.rows.T
    if y[-1] == y[-2]:
        x, y = (x[1:] + x[:-1]) / 2, y[:-1]
    rows = np.c_[x, y, 0 * y][y != 0]
    styles = steps.styles.repeat(len(rows), axis=0)
    styles[:, SIZE] = 0
    return Mark("bar", "xyy", rows, styles)


def _painted_stack(marks: list[Mark]) -> list[Mark]:
    """Return the stacks that show if running totals are painted over each other, tallest first."""
    if len(marks) < 2:
        return []
    bars = _joined(marks)
    order = np.argsort(bars.rows[:, 0], kind="stable")
    (at, top, base), styles = bars.rows[order].T, bars.styles[order]
    heights = top - np.where(at == np.r_[at[1:], np.nan], np.roll(top, -1), 0)
    if base.any() or (heights < 0).any() or len(np.unique(at)) == len(at):
        return []
    shown = heights > 0
    return [Mark("stacked bar", bars.axes, np.c_[at, heights, base][shown], styles[shown])]
