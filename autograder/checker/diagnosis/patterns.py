"""Put together the diagnoses that rest on observations alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..questions import Observation, Question
from ..result import Diagnosis
from .conditions import find_condition
from .crashes import find_crash
from .entries import find_wrong_entries
from .mistakes import named_mistake
from .parts import Part, parts_by_name
from .relations import describe_errors, find_relation
from .trials import RAISED, Observe, Trial, all_right, collect_trials

MIN_TRIALS_FOR_PARTS = 3


def diagnose_observations(
    question: Question, seen: Sequence[Observation], observe: Observe
) -> list[Diagnosis]:
    """Return the diagnoses of a wrong answer to a public question, the most useful first.

    `seen` follows `question.checks`. `observe` runs further checks on the same code.
    """
    passed = [all_right(check, got) for check, got in zip(question.checks, seen)]
    if all(passed) or any(got.fault and got.fault.kind not in RAISED for got in seen):
        return []
    on_spares = observe(question.spares) if question.spares else []
    if mistake := named_mistake(question, seen, passed, on_spares):
        return [mistake]
    trials = collect_trials([*question.checks, *question.spares], [*seen, *on_spares], observe)
    crash = find_crash(trials)
    return ([crash] if crash else []) + find_patterns(trials)


def find_patterns(trials: Sequence[Trial]) -> list[Diagnosis]:
    """Return at most one relation and one condition, the more telling first.

    They hold no text that came from the student's code, and at most one rounded number.
    """
    with np.errstate(all="ignore"):
        found = sorted(
            (pattern for scope in _scopes(trials) for pattern in _patterns(*scope)),
            key=lambda pattern: pattern[0],
        )
    best: dict[str, Diagnosis] = {}
    for rank, diagnosis in found:
        best.setdefault(diagnosis.kind, diagnosis)
        if rank == 0:  # an exact relation leaves nothing to explain
            break
    return list(best.values())


def _scopes(trials: Sequence[Trial]) -> Iterator[tuple[str, Sequence[Trial]]]:
    """Yield the trials of each experiment that fails, with the words that introduce them."""
    by_experiment: dict[str, list[Trial]] = {}
    for trial in trials:
        by_experiment.setdefault(trial.check.experiment, []).append(trial)
    for group in by_experiment.values():
        if not all(trial.right for trial in group):
            call = " ".join(group[0].check.call.split())
            yield f'For "{call}": ' if len(by_experiment) > 1 else "", group


def _patterns(scope: str, trials: Sequence[Trial]) -> Iterator[tuple[int, Diagnosis]]:
    """Yield every pattern in the trials with its rank, which is low for one that says much."""

    def sentence(text: str) -> str:
        return f"{scope}{text}." if scope else f"{text[0].upper()}{text[1:]}."

    def relation(opening: str, clause: str) -> Diagnosis:
        return Diagnosis("relation", sentence(f"{opening}, {clause}"), name=clause)

    def condition(opening: str, clause: str) -> Diagnosis:
        return Diagnosis("condition", sentence(f"{opening}, {clause}"), name=clause)

    if len(trials) > 1 and all(t.value is None and not (t.fault or t.right) for t in trials):
        yield 0, relation(_in_all(trials, trials), "your result is None")
    if found := find_condition(trials):
        yield 2, Diagnosis("condition", sentence(found[0]), name=found[1])
    failing = [trial for trial in trials if not trial.right]
    parts = parts_by_name(trials)
    for name, of_name in parts.items():
        wrong = [part for part in of_name if not part.right]
        if clause := find_relation(name, of_name):
            yield 0, relation(_in_all(of_name, trials), clause)
        if clause := find_wrong_entries(name, of_name):
            yield 1, condition(_in_all(of_name, trials), clause)
        if clause := describe_errors(name, of_name):
            yield 4, relation(_in_all(wrong, failing, "failing "), clause)
    if clause := _only_wrong_part(parts):
        yield 3, condition(_in_all(next(iter(parts.values())), trials), clause)


def _in_all(compared: Sequence[object], trials: Sequence[Trial], kind: str = "") -> str:
    """Return words such as 'in all 12 trials', which claim no more than was compared."""
    count = len(compared)
    if count == len(trials) > 1:
        return f"in all {count} {kind}trials"
    return f"in {count} of the {len(trials)} {kind}trials" if len(trials) > 1 else "in this trial"


def _only_wrong_part(parts: dict[str, list[Part]]) -> str | None:
    """Return a clause that says which parts of the result are always right, if some are."""
    counts = {len(of_name) for of_name in parts.values()}
    right = [name for name, of_name in parts.items() if all(part.right for part in of_name)]
    wrong = [name for name in parts if name not in right]
    if len(counts) != 1 or min(counts) < MIN_TRIALS_FOR_PARTS or not right or not wrong:
        return None
    verb = "is" if len(right) == 1 else "are"
    return f"{' and '.join(right)} {verb} right; the errors are in {' and '.join(wrong)}"
