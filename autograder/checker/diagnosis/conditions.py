"""Find what separates the trials that pass from those that fail."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb

from .features import facts_about
from .trials import Trial

MAX_CHANCE = 0.02
"""How likely it may be that any of the statements tried would fit this well by luck."""
MIN_SHARE = 0.8
"""Of the trials where the condition holds, this share must have the verdict that it explains."""


def find_condition(trials: Sequence[Trial]) -> tuple[str, str] | None:
    """Return a sentence that says when the answer is wrong, and the condition in it.

    The sentence gives counts of trials and claims nothing beyond them.
    """
    wrong = frozenset(index for index, trial in enumerate(trials) if not trial.right)
    right = frozenset(range(len(trials))) - wrong
    if len(wrong) < 2 or len(right) < 2:
        return None
    statements = _statements_by_trials(trials)
    # The rarer verdict is the one that needs explaining.
    verdicts = sorted(
        [("wrong", "right", wrong), ("right", "wrong", right)], key=lambda v: len(v[2])
    )
    fits = []
    for preference, (verdict, opposite, explained) in enumerate(verdicts):
        for where, (rank, statement) in statements.items():
            if not explained <= where or len(explained) < MIN_SHARE * len(where):
                continue
            chance = comb(len(where), len(explained)) / comb(len(trials), len(explained))
            if chance * len(statements) <= MAX_CHANCE:
                exceptions = len(where) - len(explained)
                share = f"{len(explained)} of the" if exceptions else "all"
                sentence = (
                    f"your answer was {verdict} in {share} {len(where)} trials where {statement}, "
                    f"and {opposite} in the other {len(trials) - len(where)}"
                )
                fits.append((exceptions, rank, preference, sentence, f"{verdict} when {statement}"))
    return min(fits)[3:] if fits else None


def _statements_by_trials(trials: Sequence[Trial]) -> dict[frozenset[int], tuple[int, str]]:
    """Return, for each set of trials that a statement picks out, the best statement and rank."""
    holders: dict[tuple[int, str], set[int]] = {}
    for index, trial in enumerate(trials):
        for statement, rank in facts_about(trial).items():
            if statement:
                holders.setdefault((rank, statement), set()).add(index)
    best: dict[frozenset[int], tuple[int, str]] = {}
    for ranked in sorted(holders, key=lambda ranked: ranked[0]):
        if len(holders[ranked]) < len(trials):
            best.setdefault(frozenset(holders[ranked]), ranked)
    return best
