"""What each check is worth, in exact fractions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from autograder.course.key import Key
from autograder.judging.result import Answer
from autograder.settings import Settings


def exact(number: float) -> Fraction:
    """0.1 as a tenth, not as the float nearest to it."""
    return Fraction(str(number)).limit_denominator(1_000_000)


def rounded(points: Fraction) -> float:
    return round(points.numerator / points.denominator, 5)


@dataclass(frozen=True)
class Worth:
    points: Fraction
    checks: list[Fraction]
    """Empty for a written question."""
    hidden: list[bool]
    all_or_nothing: bool = False
    rendered: dict[Any, Any] = field(default_factory=dict, compare=False)
    """Pieces of pages that are the same for everyone with full marks."""
    _earned: dict[str, Fraction] = field(default_factory=dict, compare=False)

    def earned(self, answer: Answer | None) -> Fraction:
        return self.of(answer.bits if answer else "")

    def hidden_part(self, answer: Answer | None) -> Fraction:
        bits = answer.bits if answer else ""
        return self.of(bits) and self._sum(
            "0" * self.hidden.count(False) + bits[self.hidden.count(False) :]
        )

    def of(self, passed: str) -> Fraction:
        """From a 1 or 0 for each check. Those that are left out did not run, and earn nothing."""
        return Fraction() if self.all_or_nothing and "0" in passed else self._sum(passed)

    def _sum(self, passed: str) -> Fraction:
        if passed not in self._earned:
            earned = (points for points, bit in zip(self.checks, passed) if bit == "1")
            self._earned[passed] = sum(earned, Fraction())
        return self._earned[passed]

    @cached_property
    def labels(self) -> list[str]:
        return [f"{rounded(points):g}" for points in self.checks]

    @cached_property
    def public(self) -> Fraction:
        return sum((p for p, hidden in zip(self.checks, self.hidden) if not hidden), Fraction())


@dataclass(frozen=True)
class Rubric:
    """All that turning results into grades and pages needs to know about an assignment."""

    name: str
    questions: dict[str, Worth]
    written: dict[str, str]
    settings: Settings
    out_of: float | None = None
    """An otter assignment's points_possible."""
    threshold: float | None = None
    """An otter assignment's score_threshold."""

    @cached_property
    def automatic(self) -> dict[str, Worth]:
        return {q: worth for q, worth in self.questions.items() if q not in self.written}

    @cached_property
    def possible(self) -> Fraction:
        """The automatic points, before an otter assignment's scaling."""
        return sum((worth.points for worth in self.automatic.values()), Fraction())

    @cached_property
    def total(self) -> Fraction:
        return self.scaled(self.possible) + sum(self.questions[q].points for q in self.written)

    def earned(self, answers: dict[str, Answer]) -> Fraction:
        return sum((w.earned(answers.get(q)) for q, w in self.automatic.items()), Fraction())

    def to_data(self) -> dict[str, Any]:
        questions = {
            name: [str(w.points), list(map(str, w.checks)), w.hidden, w.all_or_nothing]
            for name, w in self.questions.items()
        }
        plain = {name: getattr(self, name) for name in ("name", "written", "out_of", "threshold")}
        return {**plain, "questions": questions, "settings": asdict(self.settings)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Rubric:
        questions = {
            name: Worth(Fraction(points), list(map(Fraction, checks)), hidden, all_or_nothing)
            for name, (points, checks, hidden, all_or_nothing) in data["questions"].items()
        }
        return cls(
            **{**data, "questions": questions, "settings": Settings.from_data(data["settings"])}
        )

    def scaled(self, points: Fraction) -> Fraction:
        if self.out_of is None and self.threshold is None:
            return points
        share = points / self.possible if self.possible else Fraction()
        if self.threshold is not None:
            share = Fraction(share >= exact(self.threshold))
        return share * (self.possible if self.out_of is None else exact(self.out_of))


def rubric_of(key: Key) -> Rubric:
    settings = key.settings
    worths = {q: Worth(exact(settings.of(q).points), [], []) for q in key.order}
    for question in key.questions:
        points, hidden = worths[question.id].points, [check.hidden for check in question.checks]
        share = exact(settings.public_share) if len(set(hidden)) == 2 else Fraction(not hidden[0])
        checks: list[Fraction] = []
        for side, part in zip((False, True), _split(points, [share, 1 - share])):
            checks += _split(part, [exact(c.weight) for c in question.checks if c.hidden == side])
        worths[question.id] = Worth(points, checks, hidden)
    return Rubric(key.name, worths, key.written, settings)


def _split(points: Fraction, weights: Sequence[Fraction]) -> list[Fraction]:
    """Shares in whole hundredths (finer if some would get none) that add up to `points`."""
    total = sum(weights)
    for unit in (Fraction(1, 100), Fraction(1, 10_000)):
        ends = [round(points * sum(weights[:n]) / total / unit) * unit for n in range(len(weights))]
        shares = [end - start for start, end in zip(ends, [*ends[1:], points])]
        if all(share > 0 for share, weight in zip(shares, weights) if weight):
            break
    return shares
