"""Put together the diagnoses that rest on observations alone."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from textwrap import shorten

import numpy as np

from ..records.feedback import Diagnosis
from ..records.questions import Observation, Question
from .conditions import find_condition
from .contents import find_wrong_contents
from .crashes import find_crash
from .entries import find_wrong_entries
from .mistakes import named_mistake
from .parts import ResultPart, parts_by_name
from .relations import describe_errors, find_relation
from .trials import RAISED, Observe, Trial, all_right, collect_trials
from .wording import listed

MIN_TRIALS_FOR_PARTS = 3
MAX_CALL_LENGTH = 70

# The ranks of patterns, from the most telling to the least.
EXACT_RELATION, ENTRIES, CONDITION, PART, MIXED_CONDITION, DIRECTION = range(6)


def diagnose_observations(
    question: Question, seen: Sequence[Observation], observe: Observe, others: Collection[str] = ()
) -> list[Diagnosis]:
    """Return the diagnoses of a wrong answer to a public question, the most useful first.

    `seen` follows `question.checks`. `observe` runs further checks on the same code. `others`
    names the functions that answer other questions.
    """
    passed = [all_right(check, got) for check, got in zip(question.checks, seen)]
    if all(passed) or any(got.fault and got.fault.kind not in RAISED for got in seen):
        return []
    on_spares = observe(question.spares) if question.spares else []
    if mistake := named_mistake(question, seen, passed, on_spares):
        return [mistake]
    trials = collect_trials([*question.checks, *question.spares], [*seen, *on_spares], observe)
    crash = find_crash(trials, others)
    return ([crash] if crash else []) + find_patterns(trials, only_sharp=bool(crash))


def find_patterns(trials: Sequence[Trial], only_sharp: bool = False) -> list[Diagnosis]:
    """Return at most one relation and one condition, the more telling first.

    They hold no text that came from the student's code, and at most one rounded number.
    `only_sharp` leaves out those that would add nothing to a line.
    """
    trials = [trial for trial in trials if trial.inputs]
    with np.errstate(all="ignore"):
        found = sorted(
            (pattern for scope in _scopes(trials) for pattern in _patterns(*scope)),
            key=lambda pattern: pattern[0],
        )
    best: dict[str, Diagnosis] = {}
    for rank, diagnosis in found:
        if rank <= CONDITION or not only_sharp:
            best.setdefault(diagnosis.kind, diagnosis)
        if rank == EXACT_RELATION:  # it leaves nothing to explain
            break
    return list(best.values())


def _scopes(trials: Sequence[Trial]) -> Iterator[tuple[str, Sequence[Trial]]]:
    """Yield the trials of each experiment that fails, with the words that introduce them."""
    by_experiment: dict[str, list[Trial]] = {}
    for trial in trials:
        by_experiment.setdefault(trial.check.experiment, []).append(trial)
    for group in by_experiment.values():
        if not all(trial.right for trial in group):
            call = shorten(group[0].check.call, MAX_CALL_LENGTH, placeholder=" ...")
            yield f'For "{call}": ' if len(by_experiment) > 1 else "", group


def _patterns(scope: str, trials: Sequence[Trial]) -> Iterator[tuple[int, Diagnosis]]:
    """Yield every pattern in the trials with its rank, which is low for one that says much."""

    def sentence(text: str) -> str:
        return f"{scope}{text}." if scope else f"{text[0].upper()}{text[1:]}."

    def relation(opening: str, clause: str) -> Diagnosis:
        return Diagnosis("relation", sentence(f"{opening}, {clause}"), name=clause)

    def condition(opening: str, clause: str) -> Diagnosis:
        return Diagnosis("condition", sentence(f"{opening}, {clause}"), name=clause)

    failing = [trial for trial in trials if not trial.right]
    if len(trials) > 1 and all(t.value is None and not (t.fault or t.right) for t in trials):
        yield EXACT_RELATION, relation(_in_all(trials, trials), "your result is None")
    if clause := find_wrong_contents(failing):
        opening = f"in all {len(failing)} failing trials" if failing[1:] else "in the failing trial"
        yield EXACT_RELATION, condition(opening, f"your result {clause}")
    if found := find_condition(trials):
        rank = CONDITION if found.is_sharp else MIXED_CONDITION
        yield rank, Diagnosis("condition", sentence(found.sentence), name=found.name)
    parts = parts_by_name(trials)
    # A pattern in the results misleads if most failures are elsewhere, such as in exceptions.
    compared = {id(part.trial) for of_name in parts.values() for part in of_name}
    if 2 * sum(id(trial) in compared for trial in failing) < len(failing):
        return
    for name, of_name in parts.items():
        wrong = [part for part in of_name if not part.right]
        if clause := find_relation(name, of_name):
            yield EXACT_RELATION, relation(_in_all(of_name, trials), clause)
        if clause := find_wrong_entries(name, of_name):
            yield ENTRIES, condition(_in_all(of_name, trials), clause)
        if 2 * len(wrong) > len(failing) and (clause := describe_errors(name, of_name)):
            whole = len(wrong) == len(failing)
            opening = (
                f"in {'all' if whole else f'{len(wrong)} of the'} {len(failing)} failing trials"
            )
            yield DIRECTION, relation(opening, clause)
    if clause := _only_wrong_part(parts):
        yield PART, condition(_in_all(next(iter(parts.values())), trials), clause)


def _in_all(compared: Sequence[object], trials: Sequence[Trial]) -> str:
    """Return words such as 'in all 12 trials', which claim no more than was compared."""
    opening = f"in all {len(compared)} trials" if len(compared) > 1 else "in the one trial"
    return opening if len(compared) == len(trials) else f"{opening} that could be compared"


def _only_wrong_part(parts: dict[str, list[ResultPart]]) -> str | None:
    """Return a clause that says which parts of the result are always right, if some are."""
    counts = {len(of_name) for of_name in parts.values()}
    right = [name for name, of_name in parts.items() if all(part.right for part in of_name)]
    wrong = [name for name in parts if name not in right]
    if len(counts) != 1 or min(counts) < MIN_TRIALS_FOR_PARTS or not right or not wrong:
        return None
    verb = "is" if len(right) == 1 else "are"
    return f"{listed(right)} {verb} right; the errors are in {listed(wrong)}"
