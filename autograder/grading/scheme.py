"""The grading scheme: how many points each question and check has, in exact fractions."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from autograder.course.key import Key
from autograder.judging.decisions import GroupDecision
from autograder.records.result import QuestionResult
from autograder.settings import Settings


def exact(number: float) -> Fraction:
    """Return 0.1 as a tenth, not as the float nearest to it."""
    return Fraction(str(number)).limit_denominator(1_000_000)


def rounded(points: Fraction) -> float:
    return round(points.numerator / points.denominator, 5)


@dataclass(frozen=True)
class QuestionPoints:
    """One question's points, and how they are shared among its checks."""

    points: Fraction
    checks: list[Fraction]
    """Empty for a written question."""
    hidden: list[bool]
    all_or_nothing: bool = False
    extra: bool = False
    """Extra credit: it adds to the score but not to the maximum."""

    def earned(self, result: QuestionResult | None) -> Fraction:
        """Return the points that a result earns. Checks that it lacks earn nothing."""
        return self.points_for(result.scores if result else ())

    def earned_hidden(self, result: QuestionResult | None) -> Fraction:
        """Return the part of `earned` that comes from hidden checks."""
        if not result or not self.earned(result):
            return Fraction()
        if result.scores.count(1) == len(self.checks):
            return self.points - self.public
        return self._weighted([check.score * check.hidden for check in result.checks])

    def points_for(self, scores: Sequence[float]) -> Fraction:
        """Return the points for these scores, one for each check in order."""
        if self.checks and scores.count(1) == len(self.checks):
            return self.points
        if self.all_or_nothing and any(score < 1 for score in scores):
            return Fraction()
        return self._weighted(scores)

    def _weighted(self, scores: Sequence[float]) -> Fraction:
        pairs = zip(self.checks, scores)
        return sum((p if s == 1 else p * exact(s) for p, s in pairs if s), Fraction())

    @cached_property
    def public(self) -> Fraction:
        """The points of the public checks."""
        return sum((p for p, hidden in zip(self.checks, self.hidden) if not hidden), Fraction())


@dataclass(frozen=True)
class Scheme:
    """All that turning results into grades and pages needs to know about an assignment."""

    name: str
    questions: dict[str, QuestionPoints]
    written: dict[str, str]
    """By written question's id: its prompt."""
    settings: Settings
    out_of: float | None = None
    """An otter assignment's points_possible."""
    threshold: float | None = None
    """An otter assignment's score_threshold."""
    model_answers: dict[str, str] | None = None
    """By written question's id, in markdown. For staff only."""
    decisions: tuple[GroupDecision, ...] = ()
    """Those saved with the assignment."""
    prompts: dict[str, str] | None = None
    """By multiple-choice question's id: the Markdown cell that asks it."""
    handout_text: dict[str, str] | None = None
    """By automatic question's id: the prose above it and its cell of the handout, in Markdown."""

    @cached_property
    def automatic(self) -> dict[str, QuestionPoints]:
        return {q: points for q, points in self.questions.items() if q not in self.written}

    @cached_property
    def possible(self) -> Fraction:
        """The automatic points without extra credit, before an otter assignment's scaling."""
        return sum((q.points for q in self.automatic.values() if not q.extra), Fraction())

    @cached_property
    def total(self) -> Fraction:
        """The maximum that a score is reported out of."""
        written = (self.questions[question] for question in self.written)
        return self.scaled(self.possible) + sum(q.points for q in written if not q.extra)

    def earned(self, results: Mapping[str, QuestionResult]) -> Fraction:
        """Return the automatic points that these results earn, before scaling."""
        return sum((p.earned(results.get(q)) for q, p in self.automatic.items()), Fraction())

    def scaled(self, points: Fraction) -> Fraction:
        """Apply an otter assignment's threshold and points_possible to automatic points."""
        if self.out_of is None and self.threshold is None:
            return points
        share = points / self.possible if self.possible else Fraction()
        if self.threshold is not None:
            share = Fraction(share >= exact(self.threshold))
        return share * (self.possible if self.out_of is None else exact(self.out_of))


def scheme_of(key: Key) -> Scheme:
    """Share out the config's points among the key's checks."""
    settings = key.settings
    checks_of = {question.id: question.checks for question in key.questions}
    questions = {}
    for question_id in key.order:
        own, checks = settings.of(question_id), checks_of.get(question_id, [])
        points, hidden = exact(own.points), [check.hidden for check in checks]
        weights = [[exact(c.weight) for c in checks if c.hidden == side] for side in (False, True)]
        share = exact(settings.public_share if own.public_share is None else own.public_share)
        if not all(map(any, weights)):
            share = Fraction(any(weights[0]))
        parts = zip(_split(points, [share, 1 - share]), weights)
        shares = [each for part, side in parts for each in _split(part, side)]
        questions[question_id] = QuestionPoints(
            points, shares, hidden, own.all_or_nothing, own.extra
        )
    model_answers = {cell.written: cell.solution for cell in key.cells if cell.written}
    prompts: dict[str, str] = {}
    handout_text: dict[str, str] = {}
    prose = ""
    for cell in key.cells:
        prose = cell.source if cell.kind == "markdown" else prose
        prompts |= {q: prose for q in cell.checked if any(c.choices for c in checks_of[q])}
        code = f"\n\n````python\n{cell.source}\n````" * (cell.kind == "code")
        handout_text |= dict.fromkeys(cell.checked, prose + code)
    return Scheme(
        key.name,
        questions,
        key.written,
        settings,
        model_answers=model_answers,
        decisions=tuple(key.decisions),
        prompts=prompts,
        handout_text=handout_text,
    )


def _split(points: Fraction, weights: Sequence[Fraction]) -> list[Fraction]:
    """Return shares that add up to `points`, in whole hundredths (finer if one would get none)."""
    total = sum(weights)
    if not total:
        return [Fraction()] * len(weights)
    for unit in (Fraction(1, 100), Fraction(1, 10_000)):
        before = [points * sum(weights[:n]) / total for n in range(len(weights) + 1)]
        ends = [end if end == points else round(end / unit) * unit for end in before]
        shares = [end - start for start, end in itertools.pairwise(ends)]
        if all(share > 0 for share, weight in zip(shares, weights) if weight):
            break
    return shares
