"""Compare images, heat maps and contour plots: values over the plane."""

from __future__ import annotations

import numpy as np

from ... import arrays
from ...difference import Difference, plainly, unsure, worst
from ...display import show
from ...fingerprint import fingerprint
from ...rules import Rules
from ...topics import Topic
from ..plot import MOST_VERTICES, PATTERN, SIZE, Mark, Plot
from .frame import nearest, sample
from .words import (
    has_words,
    likeness,
    match_names,
    read_as_no_and_yes,
    tick_values,
    written_numbers,
)

_FINE_CELL, _MOST_CLASSES = 0.01, 12
_WRONG = "does not show the right values in its image or contours"


def field_problem(
    theirs: Mark, ours: Mark, got: Plot, expected: Plot, rules: Rules
) -> Difference | None:
    """Return how one plot's image or contours differ from the expected plot's, or None."""
    if theirs.kind == ours.kind == "image":
        if theirs.cells.shape == ours.cells.shape:
            problem = _cells_problem(theirs, ours, got, expected, rules)
            same_grid = np.allclose(theirs.rows, ours.rows) or min(ours.cells.shape[:2]) < 20
            if not problem or problem.unsure or same_grid or not is_sampled(ours):
                return problem
        elif np.array_equal(theirs.turned().cells, ours.cells, equal_nan=True):
            return unsure("The heat map's rows and columns are exchanged", "transpose it")
        elif not is_sampled(ours):
            shapes = f"{theirs.cells.shape}, not {ours.cells.shape}"
            return Difference(f"has an image of shape {shapes}", "has an image of the wrong shape")
    if max(theirs.cells.ndim, ours.cells.ndim) > 2:
        return Difference(_WRONG, _WRONG)
    return _contours_problem(theirs, ours)


def colour_limits_problem(theirs: Mark, ours: Mark, got: Plot, rules: Rules) -> Difference | None:
    """Return whether the limits of the colours hide differences, or are not those asked for."""
    hidden, usual = theirs.styles[0, SIZE], ours.styles[0, SIZE]
    if not hidden > usual + 0.25:
        used = theirs.styles[0, PATTERN], ours.styles[0, PATTERN]
        if rules.asks_for(Topic.COLOUR_LIMITS) and min(used) and np.ptp(used) > 0.05:
            return unsure("The colours have other limits than ours", "check `vmin` and `vmax`")
        return None
    if hidden - usual > 0.9 and not got.notes and len(np.unique(theirs.cells)) > 2:
        return plainly("has limits on its colours that hide nearly all of its values")
    return unsure("Many values lie beyond the limits of the colours", "check `vmin` and `vmax`")


def has_numbers_in_wrong_cells(plot: Plot) -> bool:
    """Return whether the numbers written on a heat map are its values, but not in their cells."""
    images = [mark for mark in plot.of_kind("image") if mark.cells.ndim == 2]
    readings = [written_numbers(note)[:1] for note in plot.notes[:1000]]
    rows = [(*place, *found[0]) for place, found in zip(plot.note_places, readings) if found]
    rows = [row for row in rows if np.isfinite(row).all()]
    if len(images) != 1 or not rows or len(rows) != np.isfinite(images[0].cells).sum():
        return False
    x, y, numbers, slack = np.transpose(sorted(rows, key=lambda row: row[2]))
    column, row = (
        np.abs(places[:, None] - _centres(images[0], n)[:1000]).argmin(axis=1)
        for n, places in enumerate((x, y))
    )
    cells = images[0].cells
    are_values = (np.abs(np.sort(cells[np.isfinite(cells)]) - numbers) <= slack.max()).all()
    # A number at the corner of its cell, as pcolor's grid invites, may be read as a neighbour's.
    offsets = np.r_[x - _centres(images[0], 0)[column], y - _centres(images[0], 1)[row]]
    steps = np.abs(np.diff(images[0].rows, axis=0)) / np.maximum(
        np.subtract(cells.shape[::-1], 1), 1
    )
    is_clear = np.median(np.abs(offsets)) < 0.45 * steps.max()
    return bool(
        are_values and is_clear and not (np.abs(cells[row, column] - numbers) <= slack).all()
    )


def is_sampled(image: Mark) -> bool:
    """Return whether an image shows a function on a grid, as opposed to a matrix."""
    return not np.allclose(np.abs(np.diff(image.rows, axis=0)) + 1, image.cells.shape[1::-1])


def _cells_problem(
    theirs: Mark, ours: Mark, got: Plot, expected: Plot, rules: Rules
) -> Difference | None:
    cells, doubts = theirs.cells, []
    for dimension, axis in enumerate("yx"):
        have, want = _names(theirs, got, axis), _names(ours, expected, axis)
        found = match_names(have, want)
        if want and len(found) == len(want):
            order = sorted(found, key=found.__getitem__)
            cells = cells.take(order, axis=dimension)
            if len(set(np.diff(order))) > 1 and rules.asks_for(Topic.ORDER):
                doubts.append(
                    unsure("The cells are in another order", "follow the question", order)
                )
        elif want and (want != [f"{n}" for n in range(len(want))] or _may_mislead(have)):
            reason = "We cannot match the names of the rows and columns with ours"
            doubts.append(unsure(reason, "name them as in the data", have, f"It has {show(have)}."))
    problem = arrays.differ(cells, ours.cells, rules, "the image")
    if not problem or problem.unsure:
        return worst([problem, *doubts])
    shown, flat = np.isfinite(cells) & np.isfinite(ours.cells), (cells.ravel(), ours.cells.ravel())
    is_filled_in = len(np.unique(cells[np.isnan(ours.cells)])) == 1 and np.isfinite(cells).all()
    if (
        not is_filled_in
        and shown.mean() > 0.3
        and rules.agree(cells[shown], ours.cells[shown]).all()
    ):
        return unsure("Other cells are blank than in ours", "show them all", fingerprint(shown))
    is_transposed = cells.ndim == 2 and np.array_equal(cells.T, ours.cells, equal_nan=True)
    if is_transposed and (doubts or has_labels_exchanged(got, expected)):
        return unsure("The heat map's rows and columns are exchanged", "transpose it")
    if doubts and rules.agree(np.sort(flat[0]), np.sort(flat[1])).all():  # so may its names be
        return worst(
            [*doubts, unsure("The cells are in another order", "keep it", fingerprint(cells))]
        )
    if shown.all() and cells.size > 9 and np.corrcoef(*flat)[0, 1] > 1 - 1e-9:
        ratio = fingerprint(float(np.ptp(cells) / np.ptp(ours.cells)))
        return unsure(
            "The image has our pattern, on another scale", "draw the values as they are", ratio
        )
    return Difference(f"shows the wrong values. {problem.rstrip('.')}", _WRONG)


def _may_mislead(names: list[str]) -> bool:
    """Return whether words stand for our classes 0, 1 and so on, perhaps the wrong way round."""
    return any(map(has_words, names)) and not read_as_no_and_yes(names)


def has_labels_exchanged(got: Plot, expected: Plot) -> bool:
    """Return whether the label of the answer's x axis is more like that of our y axis."""
    return likeness(got.xlabel, expected.ylabel) > likeness(got.xlabel, expected.xlabel)


def _centres(image: Mark, column: int) -> np.ndarray:
    """Return the x (for column 0) or the y of each of an image's cells."""
    return np.linspace(image.rows[0, column], image.rows[1, column], image.cells.shape[1 - column])


def _names(image: Mark, plot: Plot, axis: str) -> list[str]:
    """Return the name of each row or column, as a number if it is one, or none if any lacks one."""
    column, ticks = "xy".index(axis), plot.axes[axis].ticks
    places = _centres(image, column).round(6)
    names = [ticks.get(place, "") for place in places.tolist()]
    if not ticks and abs(places[0]) not in (0, 0.5):  # the axis's own numbers name the cells
        return [f"{place:g}" for place in places]
    if not all(names):
        return []
    read = tick_values(names)
    return [f"{number:g}" for number in read[0]] if read else names


def _contours_problem(theirs: Mark, ours: Mark) -> Difference | None:
    """Compare fields on any grids and levels, by whether their contours could be of one surface."""
    (low, high), (start, end) = (np.sort(mark.rows[:2, :2], axis=0) for mark in (ours, theirs))
    start, end, size = np.maximum(low, start), np.minimum(high, end), high - low
    if not size.all() or (end - start < size / 2).any():
        return Difference("does not cover the right ranges", "does not cover the right ranges")
    have, want = _contour_points(theirs, ours), _contour_points(ours, theirs)
    have, want = (
        np.c_[(rows[:, :2] - low) / size, rows[:, 2]][
            ((start <= rows[:, :2]) & (rows[:, :2] <= end)).all(axis=1)
        ]
        for rows in (have, want)
    )
    if not (len(have) and len(want)):
        return Difference(_WRONG, _WRONG) if len(have) or len(want) else None
    slack = max(_spacing(have), _spacing(want))
    share = min(_share_that_fits(have, want, slack), _share_that_fits(want, have, slack))
    gaps = [nearest(sample(a)[:, :2], b[:, :2])[0] for a, b in ((have, want), (want, have))]
    own, levels = np.unique(have[:, 2]), np.unique(want[:, 2])
    if len(levels) <= 3:  # so few were chosen, as a boundary and its margins are
        has_levels = np.mean(gaps[1] <= max(slack, _FINE_CELL)) >= 0.9
    else:
        has_levels = own[0] <= levels[-1] and levels[0] <= own[-1]
    if share >= 0.97 and has_levels:
        return None
    # Classes, probabilities and scores have other levels, but one boundary.
    if share >= 0.6 or any(np.mean(gap <= slack) >= 0.9 for gap in gaps):
        reason = "The contours or regions are close to ours, but not the same"
        return unsure(
            reason,
            "use the question's model, ranges and grid",
            fingerprint(theirs.rows, theirs.values),
        )
    return Difference(_WRONG, _WRONG)


def _contour_points(field: Mark, other: Mark) -> np.ndarray:
    """Return rows of x, y and level. An image is cut at the other field's levels if it has any."""
    if field.kind == "contour":
        return field.rows[2:]
    step = max(field.cells.shape) // 300 + 1
    cells, levels = field.cells[::step, ::step], np.unique(other.rows[2:, 2:])[:30]
    classes = np.unique(cells[np.isfinite(cells)])
    if 1 < len(classes) <= _MOST_CLASSES and not _separates(levels, classes):
        levels = (classes[1:] + classes[:-1]) / 2  # they are numbered otherwise
    elif not len(levels):
        both = np.nan_to_num(np.r_[cells.ravel(), other.cells.ravel()])
        levels = np.linspace(both.min(), both.max(), 10)[1:-1]
    x, y = (_centres(field, n)[::step] for n in (0, 1))
    grid, found = np.dstack([*np.meshgrid(x, y), cells]), [np.empty((0, 3))]
    for one, neighbour in ((grid[1:], grid[:-1]), (grid[:, 1:], grid[:, :-1])):
        for level in levels:
            crossed = (one[..., 2] - level) * (neighbour[..., 2] - level) < 0
            a, b = one[crossed], neighbour[crossed]
            points = a + (b - a) * ((level - a[:, 2:]) / (b - a)[:, 2:])
            found.append(np.c_[points[:, :2], np.full(len(points), level)])
    rows = np.concatenate(found)
    return rows[:: len(rows) // MOST_VERTICES + 1]


def _separates(levels: np.ndarray, classes: np.ndarray) -> bool:
    """Return whether there are no levels, or else one between any two classes."""
    return not len(levels) or bool(np.diff(np.searchsorted(levels, classes)).all())


def _spacing(points: np.ndarray) -> float:
    """Return the usual distance between neighbours on a contour, which is about a grid's cell."""
    levels, counts = np.unique(points[:, 2], return_counts=True)
    line = np.unique(points[points[:, 2] == levels[np.argmax(counts)], :2], axis=0)
    squares = ((sample(line)[:, None] - line) ** 2).sum(axis=2)
    gaps = np.sqrt(np.where(squares > 0, squares, 1).min(axis=1))
    return float(np.clip(np.quantile(gaps, 0.9), 0.005, 0.05))


def _share_that_fits(points: np.ndarray, others: np.ndarray, slack: float) -> float:
    """Return the share of contour points that lie between the others' next lower and higher one."""
    points, levels = sample(points), np.unique(others[:, 2])
    closest, fits = nearest(points[:, :2], others[:, :2])[0], np.zeros(len(points), bool)
    for level in np.unique(points[:, 2]):
        own = points[:, 2] == level
        around = [
            *levels[levels <= level + 1e-9 * abs(level)][-1:],
            *levels[levels >= level - 1e-9 * abs(level)][:1],
        ]
        lines = [others[others[:, 2] == one, :2] for one in around]
        found = [nearest(points[own, :2], line) for line in lines]
        distance = np.min([gaps for gaps, _ in found], axis=0)
        # Between two classes, all the levels lie within one cell of the grid, in no telling order.
        fits[own] = distance <= np.maximum(closest[own] + slack / 2, min(slack, _FINE_CELL))
        if len(lines) == 2:
            band = np.maximum(*(nearest(lines[n][found[n][1]], lines[1 - n])[0] for n in (0, 1)))
            fits[own] &= distance <= 0.75 * band + slack
    return float(fits.mean())
