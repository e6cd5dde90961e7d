"""Find what separates the trials that pass from those that fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

from .features import SIZES, Fact, facts_about
from .parts import as_numbers
from .trials import Trial

MAX_CHANCE = 0.02
"""How likely it may be that any of the facts tried would fit this well by luck."""
MAX_FACTS = 2
"""If more unrelated facts than this fit equally well, the trials cannot tell which one matters."""
MAX_RANK_BETWEEN_CHECKS = 1
"""One check's trials share many things by accident, so only one likely cause may set it apart."""
UNLIKELY_RANK, MIN_SHAPES = 2, 3
"""An unlikely fact about sizes, such as an even length, needs this many shapes on each side."""


@dataclass(frozen=True)
class Condition:
    """A sentence that gives counts of trials, and a name for it that does not."""

    sentence: str
    name: str
    is_sharp: bool
    """Whether only one fact fits, and it is not among the least likely."""


def find_condition(trials: Sequence[Trial]) -> Condition | None:
    """Return what holds in exactly the wrong trials, or in exactly the right ones."""
    wrong = frozenset(index for index, trial in enumerate(trials) if not trial.right)
    right = frozenset(range(len(trials))) - wrong
    if len(wrong) < 2 or len(right) < 2:
        return None
    facts = _facts_by_trials(trials)
    if len(facts) > MAX_CHANCE * comb(len(trials), len(wrong)):
        return None
    is_mixed = bool({id(trials[n].check) for n in wrong} & {id(trials[n].check) for n in right})
    varied = all(len({_shapes(trials[n]) for n in side}) >= MIN_SHAPES for side in (wrong, right))
    # A few passing trials are often a degenerate check, which differs in every way.
    max_rank = MAX_RANK_BETWEEN_CHECKS if len(right) >= len(wrong) else 0
    verdicts = [("wrong", "right", wrong), ("right", "wrong", right)]
    # The rarer verdict is the one that needs explaining.
    for verdict, opposite, where in sorted(verdicts, key=lambda verdict: len(verdict[2])):
        fitting = _one_for_each_topic(
            [
                f
                for f in facts.get(where, [])
                if varied or f.topic != SIZES or f.rank < UNLIKELY_RANK
            ]
        )
        if len(fitting) > MAX_FACTS:
            return None
        is_likely = len(fitting) == 1 and fitting[0].rank <= max_rank
        if fitting and (is_mixed or is_likely):
            text = " and ".join(fact.text for fact in fitting)
            sentence = (
                f"your answer was {verdict} in all {len(where)} trials where {text}, "
                f"and {opposite} in the other {len(trials) - len(where)}"
            )
            is_sharp = len(fitting) == 1 and fitting[0].rank <= UNLIKELY_RANK
            return Condition(sentence, f"{verdict} when {text}", is_sharp)
    return None


def _shapes(trial: Trial) -> tuple[tuple[int, ...], ...]:
    return tuple(a.shape for a in map(as_numbers, trial.inputs.values()) if a is not None)


def _facts_by_trials(trials: Sequence[Trial]) -> dict[frozenset[int], list[Fact]]:
    """Return the facts by the set of trials that they hold in."""
    has_results = all(trial.has_one_right_result for trial in trials)
    holders = defaultdict(set)
    for index, trial in enumerate(trials):
        for fact in facts_about(trial, has_results):
            holders[fact].add(index)
    facts = defaultdict(list)
    for fact, where in holders.items():
        facts[frozenset(where)].append(fact)
    return facts


def _one_for_each_topic(facts: Sequence[Fact]) -> list[Fact]:
    """Return the likeliest fact of each topic, likeliest first."""
    best: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda fact: fact.rank):
        best.setdefault(fact.topic, fact)
    return list(best.values())
