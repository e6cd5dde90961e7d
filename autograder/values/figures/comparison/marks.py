"""Find each of the expected plot's marks among the answer's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...difference import Difference, plainly, unsure, worst
from ...fingerprint import fingerprint
from ...matching import pair_rows
from ...rules import Rules
from ..plot import ONE_PER_ROW, SIZE, Mark, Plot, count, describe_marks
from .curves import Match, have_near_ends, is_diagonal, match_areas, match_lines, match_violins
from .fields import field_problem
from .frame import Frame, nearest, sample

_CURVES = {"line": match_lines, "area": match_areas, "violin": match_violins}
_FIELDS = ("image", "contour")
_MOST_EXTRAS = 100
_COLUMNS = {
    "point": "at ({}, {})",
    "guide": "at {}",
    "bar": "of height {1} at {0}",
    "stacked bar": "of height {1} at {0}",
    "error bar": "from {1} to {2} at {0}",
    "box": "at {} whose whiskers and quartiles are {}, {}, {}, {}, {}",
    "slice": "with the share {1} for {0}",
}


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
        marks = self.expected.marks
        layouts = dict.fromkeys((m.kind, m.axes) for m in marks if m.kind in ONE_PER_ROW)
        found = [self._rows(_joined(_of(marks, *layout))) for layout in layouts]
        found += [self._whole(mark) for mark in marks if mark.kind not in ONE_PER_ROW]
        return worst([*map(self._lacking, self.missing), *found, *self._extras()])

    def _rows(self, ours: Mark) -> Difference | None:
        if ours.kind == "guide":
            return self._guides(ours)
        marks = self._candidates(ours)
        if not marks:
            self.missing.append(ours)
            return None
        self.left = [mark for mark in self.left if mark not in marks]
        theirs = _joined(marks)
        if len(theirs) != len(ours):
            remark = " (one of height 0, such as an empty bin, is not counted)" * (
                "bar" in ours.kind
            )
            text = f"shows {count(len(theirs), ours.kind)}, but should show {len(ours)}{remark}"
            return Difference(text, f"has the wrong number of {count(2, ours.kind)[2:]}")
        have, want, limits = (
            self.frame.rows(theirs),
            self.frame.rows(ours),
            self.frame.tolerances(ours),
        )
        order = pair_rows([*have.T], [*want.T], lambda n, a, b: np.abs(a - b) <= limits[n])
        wrong = np.abs(have[order] - want) > limits
        if not wrong.any():
            # Of two equal marks, nobody can say which is which.
            _, which, twins = np.unique(want.round(6), False, True, True, axis=0)
            alone = twins[which.ravel()] == 1
            self._note(ours.kind, theirs.styles[order][alone], ours.styles[alone])
            return None
        row = int(np.argmax(wrong.any(axis=1)))
        text = (
            f"has {_a(ours.kind)} {self._text(theirs, order[row])}, "
            f"but should have one {self._text(ours, row)}"
        )
        problem = Difference(text, f"does not have the right {count(2, ours.kind)[2:]}")
        ends = have[order, 1:], want[:, 1:]
        if (
            ours.kind == "error bar"
            and not wrong[:, 0].any()
            and (ours.is_random or have_near_ends(*ends))
        ):
            return _near(theirs).with_detail(Difference(f"It {problem}."))
        return problem

    def _candidates(self, ours: Mark) -> list[Mark]:
        """Return the answer's marks of a kind, without points that it adds as a separate layer."""
        marks = _of(self.left, ours.kind, ours.axes)
        if not marks and ours.kind == "bar":
            steps = [mark for mark in _of(self.left, "line", "xy") if mark.styles[0, SIZE]]
            marks = [bars for bars in map(_bars_under, steps) if len(bars)]
            self.left = [mark for mark in self.left if mark not in steps]
        if not marks and ours.kind == "stacked bar":
            painted = _of(self.left, "bar", ours.axes)
            if marks := _painted_stack(painted):
                self.left = [mark for mark in self.left if mark not in painted]
        if ours.kind != "point" or sum(map(len, marks)) <= len(ours):
            return marks
        wanted, limit = self.frame.rows(ours), 2 * self.frame.tolerances(ours).max()
        kept: list[Mark] = []
        for mark in sorted(marks, key=len, reverse=True):
            belongs = nearest(sample(self.frame.rows(mark))[::8], wanted)[0].max() <= limit
            if belongs and sum(len(one) for one in kept) + len(mark) <= len(ours):
                kept.append(mark)
        return kept if sum(map(len, kept)) == len(ours) else marks

    def _guides(self, ours: Mark) -> Difference | None:
        strokes = [m for m in self.got.of_kind("guide", "error bar") if m.axes[0] == ours.axes]
        strokes += [area for area in self.got.of_kind("area") if len(area.rows) == 2]  # a span
        for row, (place,) in enumerate(self.frame.rows(ours)):
            limit = self.frame.tolerance[ours.axes]
            gaps = [np.abs(self.frame.rows(m)[:, m.on(ours.axes)] - place).min() for m in strokes]
            same = [mark for mark, gap in zip(strokes, gaps) if gap <= limit]
            if same:
                self.left = [mark for mark in self.left if mark is not same[0]]
                self._note("line", same[0].styles[:1], ours.styles[[row]])
            else:
                self.missing.append(replace(ours, rows=ours.rows[[row]], styles=ours.styles[[row]]))
        return None

    def _whole(self, ours: Mark) -> Difference | None:
        """Find a line, area, violin, field or shape."""
        if ours.kind == "unreadable part":
            return unsure("We cannot read a part of this kind of plot", "you need do nothing")
        if ours.kind in _FIELDS:
            return self._field(ours)
        offers = [(mark, mark) for mark in _of(self.left, ours.kind, ours.axes)]
        if ours.kind == "line":  # the area under a curve shows the curve
            offers += [(area, _top(area)) for area in _of(self.left, "area", "xyy")]
        best: tuple[Match, Mark] | None = None
        for mark, shape in offers:
            if (match := self._match(shape, ours)) > (best[0] if best else Match.OTHER):
                best = match, mark
            if match == Match.SAME:
                break
        if not best:
            self.missing.append(ours)
            return None
        self.left.remove(best[1])
        self._note(ours.kind, best[1].styles, ours.styles)
        return None if best[0] == Match.SAME else _near(best[1])

    def _match(self, theirs: Mark, ours: Mark) -> Match:
        have, want, limits = (
            self.frame.rows(theirs),
            self.frame.rows(ours),
            self.frame.tolerances(ours),
        )
        if ours.kind in _CURVES:
            is_fit = bool(self.expected.of_kind("point", "bar")) or is_diagonal(ours.rows)
            return _CURVES[ours.kind](have, want, limits, is_fit)
        same = have.shape == want.shape and (np.abs(have - want) <= limits).all()
        return (
            Match.SAME
            if same and fingerprint(theirs.values) == fingerprint(ours.values)
            else Match.OTHER
        )

    def _field(self, ours: Mark) -> Difference | None:
        problems = {
            mark: field_problem(mark, ours, self.got, self.expected, self.rules)
            for mark in self.got.of_kind(*_FIELDS)[:8]
        }
        if not problems:
            self.missing.append(ours)
            return None
        # Contour lines over filled contours, or over an image, show one field twice.
        self.left = [
            m for m in self.left if m not in problems or (problems[m] and len(problems) > 1)
        ]
        best = min(problems, key=lambda mark: badness(problems[mark]))
        self.left = [mark for mark in self.left if mark is not best]
        return problems[best]

    def _note(self, kind: str, theirs: np.ndarray, ours: np.ndarray) -> None:
        self.styles.setdefault(kind, []).append((theirs, ours))

    def _text(self, mark: Mark, row: int) -> str:
        texts = [self.frame.text(axis, value) for axis, value in zip(mark.axes, mark.rows[row])]
        if mark.axes == "xyz":
            return f"at ({', '.join(texts)})"
        return _COLUMNS.get(mark.kind, _COLUMNS["point"]).format(*texts)

    def _lacking(self, ours: Mark) -> Difference:
        """Return that a mark is missing, or a doubt if it is a detail or may be shown otherwise."""
        noun, rivals = count(len(ours), ours.kind), _of(self.left, ours.kind, ours.axes)
        problem = self._missing(ours, rivals[0] if rivals else None)
        others = [m for m in self.left if m.kind != ours.kind]
        is_detail = ours.kind in ("guide", "error bar", "area") or (
            ours.kind == "point" and len(ours) < 4
        )
        is_reference_line = ours.kind in ("guide", "line") and (
            not ours.rows.any() or is_diagonal(ours.rows)
        )
        if ours.kind == "shape" or any(m.kind in ("shape", "unreadable part") for m in others):
            reason = f"We cannot tell whether the plot shows our {noun.partition(' ')[2]}"
        elif is_detail and not rivals and others and len(self.missing) < len(self.expected.marks):
            reason = f"The plot shows {describe_marks(others)} where ours has {noun}"
        elif is_reference_line or (not rivals and self._may_be_bootstrap(ours)):
            reason = f"The plot lacks {_a(count(1, ours.kind)[2:])} that ours has"
        else:
            return problem
        trait = fingerprint([(mark.rows, mark.values) for mark in self.left])
        doubt = unsure(
            reason, "draw all that the question asks for, in the way that it says", trait
        )
        return doubt.with_detail(Difference(f"It {problem}."))

    def _may_be_bootstrap(self, ours: Mark) -> bool:
        """Return whether an interval is random or lopsided, as those that seaborn adds are."""
        data = [mark.rows[:, :2] for mark in self.expected.of_kind("bar", "line", "point")]
        if ours.is_random or ours.kind not in ("error bar", "area") or not data:
            return ours.is_random
        (x, y), (at, low, high) = np.concatenate(data).T, sample(ours.rows).T[..., None]
        inside = np.isclose(x, at) & (low < y) & (y < high)
        centred = inside & (np.abs(y - (low + high) / 2) < 1e-6 * (high - low))
        return bool((inside.any(axis=1) & ~centred.any(axis=1)).any())

    def _missing(self, ours: Mark, rival: Mark | None) -> Difference:
        noun = count(1, ours.kind)[2:]
        outline = f"does not have the right {noun}"
        if ours.kind == "guide":
            wanted = f"{'vertical' if ours.axes == 'x' else 'horizontal'} line"
            have = f", but has one {self._text(rival, 0)}" if rival else ""
            return Difference(
                f"should have a {wanted} {self._text(ours, 0)}{have}", f"lacks the right {wanted}"
            )
        if not rival:
            have = f"but it shows {self.got.describe()}"
            return Difference(
                f"should show {self.expected.describe()}, {have}", f"lacks {_a(noun)}"
            )
        if ours.kind == "violin":
            return Difference(f"{outline} at {self.frame.text('x', ours.rows[0, 0])}", outline)
        alike = [m for m in _of(self.left, ours.kind, ours.axes) if m.rows.shape == ours.rows.shape]
        if alike and len(ours.rows) > 2:
            gaps = [np.abs(self.frame.rows(mark) - self.frame.rows(ours)) for mark in alike]
            best = int(np.argmin([gap.sum() for gap in gaps]))
            row = int(np.argmax((gaps[best] > self.frame.tolerances(ours)).any(axis=1)))
            have, want = (self._vertex(mark, row) for mark in (alike[best], ours))
            return Difference(
                f"has {_a(noun)} whose point {row + 1} is {have}, not {want}", outline
            )
        have, want = self._ends(rival), self._ends(ours)
        same_ends = " by another path" * (have == want)
        return Difference(f"has {_a(noun)} {have}, but should have one {want}{same_ends}", outline)

    def _ends(self, mark: Mark) -> str:
        left, right = mark.rows[:, 0].argmin(), mark.rows[:, 0].argmax()
        return f"from {self._vertex(mark, left)} to {self._vertex(mark, right)}"

    def _vertex(self, mark: Mark, row: int | np.integer) -> str:
        return f"({', '.join(map(self.frame.text, mark.axes, mark.rows[row]))})"

    def _extras(self) -> Iterator[Difference]:
        extras = [mark for mark in self.left if not self._is_customary(mark)]
        if extras and not self.missing:
            if any(mark.kind in ("bar", "stacked bar") for mark in extras) and len(
                self.expected.bars
            ):
                yield plainly("has bars that should not be there")
            trait = fingerprint([(mark.rows, mark.values) for mark in extras])
            yield unsure(f"The plot also shows {describe_marks(extras)}", "leave that out", trait)

    def _is_customary(self, mark: Mark) -> bool:
        """Return whether an extra mark is one that libraries add unasked, or states nothing."""
        if mark.kind in ("guide", "error bar") or (mark.kind == "line" and is_diagonal(mark.rows)):
            return True
        if len(self.left) > _MOST_EXTRAS:
            return False
        if mark.kind == "line":  # along the lower edge of an area
            return any(np.array_equal(mark.rows, a.rows[:, :2]) for a in self.got.of_kind("area"))
        lines = [line.rows for line in self.got.of_kind("line") if line not in self.left]
        if mark.kind == "point":  # markers on a line
            return bool(lines) and set(map(tuple, mark.rows)) <= set(
                map(tuple, np.concatenate(lines))
            )
        return (mark.kind, mark.axes) == ("area", "xyy") and any(
            _surrounds(mark, xy) for xy in lines
        )


def badness(problem: Difference | None) -> int:
    return 0 if not problem else 1 if problem.unsure else 2


def _of(marks: list[Mark], kind: str, axes: str) -> list[Mark]:
    return [mark for mark in marks if (mark.kind, mark.axes) == (kind, axes)]


def _joined(marks: list[Mark]) -> Mark:
    rows, styles = (np.concatenate(part) for part in zip(*((m.rows, m.styles) for m in marks)))
    return replace(marks[0], rows=rows, styles=styles, is_random=any(m.is_random for m in marks))


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _near(theirs: Mark) -> Difference:
    reason = f"The plot has {_a(theirs.kind)} that is close to ours, but not the same"
    return unsure(reason, "compute it as the question says", fingerprint(theirs.rows))


def _top(area: Mark) -> Mark:
    return Mark("line", "xy", area.rows[:, [0, 2]], area.styles)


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
    return [
        Mark("stacked bar", bars.axes, np.c_[at, heights, base][heights > 0], styles[heights > 0])
    ]


def _surrounds(band: Mark, line: np.ndarray) -> bool:
    line = line[np.argsort(line[:, 0])]
    inside = np.interp(band.rows[:, 0], line[:, 0], line[:, 1])
    slack = 1e-6 * np.ptp(band.rows[:, 1:])
    return bool(
        np.mean((band.rows[:, 1] - slack <= inside) & (inside <= band.rows[:, 2] + slack)) > 0.9
    )
