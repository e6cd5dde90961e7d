"""Draw spare trials: further inputs that diagnoses use and that never count towards a score.

A hidden spare comes from a hidden check and the secret seed. After publication, it supplies the
example that a student is shown. A public spare comes from the public seed and goes into the
handout, where it keeps a mistake from being named on the evidence of two or three trials.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograder.records.questions import Check
from autograder.values.packing import pack

Trial = dict[str, Any]
Draw = Callable[[str], list[Trial]]
"""Returns a check's trials for a seed."""
Record = Callable[[Check, list[Trial]], "Check | None"]
"""Returns the check with other inputs and the reference's results, or None if that fails."""

PUBLIC_SEEDS = ("public spare 1", "public spare 2")
PUBLIC_TRIALS, PUBLIC_BYTES = 4, 6_000
HIDDEN_TRIALS, HIDDEN_BYTES = 12, 60_000
MIN_RANDOM_BYTES = 6
"""A trial that differs by less from one draw to the next might be drawn by the secret seed too."""


def spare_checks(draws: Sequence[tuple[Check, Draw]], seed: str, record: Record) -> list[Check]:
    """Return a question's spare checks, public ones first. Each has the title of a scored check."""
    public, hidden = [], []
    taken = {pack(trial) for check, _ in draws for trial in check.inputs}
    for check, draw in draws:
        if not check.hidden:
            public += _public_spares(check, draw, draws, record)
    for check, draw in draws:
        if check.hidden:
            trials = draw(f"{seed} spare 1")
            if len(trials) <= HIDDEN_TRIALS // 2 and _unseen(trials, set(taken)):
                trials += draw(f"{seed} spare 2")
            chosen = _smallest(_unseen(trials, taken), HIDDEN_TRIALS, HIDDEN_BYTES)
            if chosen and (spare := record(check, chosen)):
                hidden.append(spare)
    return public + hidden


def _public_spares(
    check: Check, draw: Draw, draws: Sequence[tuple[Check, Draw]], record: Record
) -> list[Check]:
    """Return more trials for a public check, from the most ordinary check that is run like it.

    Public checks are often too regular to tell two errors apart, so a hidden check may lend its
    way of drawing. One with a hint is about an edge, which must stay hidden, and lends nothing.
    """
    alike = [(other, its_draw) for other, its_draw in draws if _run_alike(check, other)]
    if alike[0][0] is not check:
        return []
    lenders = [(other, its_draw) for other, its_draw in alike if other.hidden and not other.hint]
    heaviest = sorted(lenders, key=lambda pair: -pair[0].weight)[:1]
    taken = {pack(trial) for other, _ in alike if not other.hidden for trial in other.inputs}
    for source, its_draw in [*heaviest, *(pair for pair in alike if not pair[0].hidden)]:
        first, second = map(its_draw, PUBLIC_SEEDS)
        if source.hidden and not all(map(_differ_widely, first, second)):
            continue
        chosen = _smallest(_unseen(first + second, taken), PUBLIC_TRIALS, PUBLIC_BYTES)
        spare = record(source, chosen) if chosen else None
        if spare and len(pack(spare.expected)) <= PUBLIC_BYTES:
            return [dataclasses.replace(spare, title=check.title, hidden=False, hint="")]
    return []


def _run_alike(one: Check, other: Check) -> bool:
    """Return whether two checks have the same experiment and judge."""
    return (one.experiment, one.judge) == (other.experiment, other.judge)


def _differ_widely(one: Trial, other: Trial) -> bool:
    packed, other_packed = pack(one), pack(other)
    differing = sum(a != b for a, b in zip(packed, other_packed))
    return differing >= MIN_RANDOM_BYTES


def _unseen(trials: Iterable[Trial], taken: set[bytes]) -> list[Trial]:
    """Return the trials that are not in `taken`, and add them to it."""
    fresh = []
    for trial in trials:
        packed = pack(trial)
        if packed not in taken:
            taken.add(packed)
            fresh.append(trial)
    return fresh


def _smallest(trials: Iterable[Trial], count: int, total_bytes: int) -> list[Trial]:
    """Return the smallest trials, smallest first, as many as fit in both limits."""
    chosen = []
    for trial in sorted(trials, key=lambda trial: len(pack(trial)))[:count]:
        total_bytes -= len(pack(trial))
        if total_bytes < 0:
            break
        chosen.append(trial)
    return chosen
