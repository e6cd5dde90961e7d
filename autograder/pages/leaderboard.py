"""Rank a class by the metrics that the assignment's `leaderboard` names."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.leaderboard import leaderboard_values
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme


@dataclass(frozen=True)
class Placing:
    rank: int
    """Students with equal metrics share a rank."""
    student: Student
    metrics: dict[str, float]


def leaderboard(scheme: Scheme, students: Sequence[Student]) -> list[Placing]:
    """Return the students who have a metric, the best first. Later metrics break ties."""
    if not (orders := scheme.settings.leaderboard):
        return []

    def sort_key(metrics: dict[str, float]) -> list[float]:
        return [
            (metrics[name] if order == "asc" else -metrics[name]) if name in metrics else math.inf
            for name, order in orders.items()
        ]

    entries = [(each, leaderboard_values(scheme.settings, each.result)) for each in students]
    placings: list[Placing] = []
    for student, metrics in sorted(entries, key=lambda entry: sort_key(entry[1])):
        if metrics:
            tied = placings and placings[-1].metrics == metrics
            placings.append(
                Placing(placings[-1].rank if tied else len(placings) + 1, student, metrics)
            )
    return placings
