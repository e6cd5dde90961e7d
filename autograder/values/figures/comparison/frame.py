"""Measure coordinates in shares of the expected data's spread, as a reader's eye does."""

from __future__ import annotations

import numpy as np

from ...display import show
from ...rules import Rules
from ..plot import LAYOUTS, Mark, Plot
from .coordinates import SECOND

_SAMPLE = 400
_NEAR = 0.01
"""A marker could hardly see a difference of this share of an axis."""


class Frame:
    """The expected plot's axes, each with a tolerance."""

    def __init__(self, expected: Plot, rules: Rules) -> None:
        self.axes = expected.axes
        self.low, self.spread = {"-": 0.0}, {"-": 1.0}
        self.tolerance = {"-": 10 * rules.rtol}
        kinds = [kind for kind in LAYOUTS if kind != "unreadable part"]
        for name, axis in expected.axes.items():
            values = self._scaled(name, expected.coordinates(name, *kinds))
            values = values[np.isfinite(values)]
            values = values if len(values) else np.zeros(1)
            size = float(np.abs(values).max())
            self.low[name] = float(values.min())
            is_flat = np.ptp(values) <= 1e-9 * size
            self.spread[name] = float(size or 1) if is_flat else float(np.ptp(values))
            # By default this is a thousandth of the plot, which is less than a pixel.
            self.tolerance[name] = 10 * rules.rtol
            if axis.period is not None:
                self.tolerance[name] = 1.5 * SECOND / self.spread[name]
            elif rules.fixed_atol and axis.scale != "log":
                self.tolerance[name] = (rules.atol + rules.rtol * size) / self.spread[name]

    def loosen(self, expected: Plot) -> None:
        """Allow what could hardly be seen, and jitter about points that have few places."""
        for name, axis in self.axes.items():
            places = expected.coordinates(name, "point")
            steps = np.diff(np.unique(self._scaled(name, places)))
            jitter = steps.min() / 2 if 0 < len(steps) < len(places) / 10 else 0
            if axis.period is None:
                self.tolerance[name] = max(self.tolerance[name], _NEAR, jitter / self.spread[name])

    def _scaled(self, axis: str, values: np.ndarray) -> np.ndarray:
        is_log = axis in self.axes and self.axes[axis].scale == "log"
        return np.log10(np.where(values > 0, values, 0)) if is_log else values

    def rows(self, mark: Mark) -> np.ndarray:
        """Return a mark's rows, with the expected data between 0 and 1."""
        columns = [
            (self._scaled(axis, column) - self.low[axis]) / self.spread[axis]
            for axis, column in zip(mark.axes, mark.rows.T)
        ]
        return np.clip(np.column_stack(columns), -1e15, 1e15)

    def tolerances(self, mark: Mark) -> np.ndarray:
        return np.array([self.tolerance[axis] for axis in mark.axes])

    def text(self, axis: str, value: float) -> str:
        """Return a coordinate as the reader sees it."""
        if axis in self.axes and self.axes[axis].period is not None and abs(value) < 1e6:
            return str(np.datetime64(round(value / SECOND), "s")).replace("T00:00:00", "")
        names = self.axes[axis].ticks if axis in self.axes else {}
        return show(names.get(value, float(f"{value:.6g}")))


def sample(rows: np.ndarray) -> np.ndarray:
    """Return at most a few hundred rows, evenly spread, to bound the cost of a search."""
    return rows[np.unique(np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int))]


def nearest(points: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance from each point to the nearest of the others, and which one that is."""
    squares = sum((points[:, [n]] - others[:, n]) ** 2 for n in range(points.shape[1]))
    return np.sqrt(np.min(squares, axis=1)), np.argmin(squares, axis=1)
