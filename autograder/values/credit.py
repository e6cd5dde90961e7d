"""Partial credit and metrics, which a judge may return."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Credit:
    """What one trial earns."""

    score: float
    comment: str = ""
    metrics: dict[str, float] = field(default_factory=dict)


def credit(score: float, comment: str = "", /, **metrics: float) -> Credit:
    """Return a judge's verdict that a trial earns the share `score`, from 0 to 1, of its points.

    The student sees the comment and the metrics, for a hidden check once results are published:
    `credit(0.5, "Reach 90% for full marks.", accuracy=0.87)`. A metric that is NaN or infinite
    is left out.
    """
    share = float(score)
    if not 0 <= share <= 1:
        raise ValueError(f"credit() takes a score from 0 to 1, not {share:g}")
    if not isinstance(comment, str):
        raise TypeError("credit() takes a sentence after the score; give metrics by name")
    numbers = {name: float(value) for name, value in metrics.items()}
    return Credit(share, comment, {name: x for name, x in numbers.items() if math.isfinite(x)})
