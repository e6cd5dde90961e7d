"""What each check is worth, in exact fractions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.course.key import Key
from autograder.course.settings import Settings
from autograder.judging.result import Answer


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
    _earned: dict[tuple[bool, ...], Fraction] = field(default_factory=dict, compare=False)

    def earned(self, answer: Answer | None) -> Fraction:
        """Checks that did not run earn nothing. A preview has only the first few."""
        passed = tuple(outcome.passed for outcome in answer.outcomes) if answer else ()
        if passed not in self._earned:
            total = sum((p for p, ok in zip(self.checks, passed) if ok), Fraction())
            self._earned[passed] = (
                Fraction() if self.all_or_nothing and total < self.points else total
            )
        return self._earned[passed]

    @property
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

    @property
    def automatic(self) -> dict[str, Worth]:
        return {q: worth for q, worth in self.questions.items() if q not in self.written}

    @property
    def possible(self) -> Fraction:
        """The automatic points, before an otter assignment's scaling."""
        return sum((worth.points for worth in self.automatic.values()), Fraction())

    def earned(self, answers: dict[str, Answer]) -> Fraction:
        return sum((w.earned(answers.get(q)) for q, w in self.automatic.items()), Fraction())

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
