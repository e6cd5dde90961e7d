"""Say where a hidden variable is wrong, without saying what is right.

A variable has one value, so there are no trials to compare and no spare input to show.
"""

from __future__ import annotations

import numpy as np

from autograder.debugging.runner import WrongAnswer, reproduce
from autograder.diagnosis.contents import find_wrong_contents
from autograder.diagnosis.parts import parts_by_name
from autograder.diagnosis.relations import describe_shapes, find_relation
from autograder.diagnosis.trials import Trial, collect_trials
from autograder.records.questions import Check
from autograder.records.result import CheckResult, Diagnosis, Status


def explain_variable(answer: WrongAnswer) -> list[Diagnosis]:
    """Return at most one diagnosis. A public check needs none, since it shows both values."""
    failed = [
        (check, result)
        for check, result in zip(answer.question.checks, answer.result.checks)
        if result.status is Status.WRONG and check.hidden and not any(check.inputs)
        if not (check.judge or check.asserts or check.choices)
    ]
    if not failed or answer.given or answer.result.mistake:
        return []
    check, result = failed[0]
    if result.comment:  # the comparison has already said where a table, figure or model is wrong
        return [Diagnosis("condition", result.comment, name=result.comment.rstrip("."))]
    if _is_only_another_number(check, result) or not (reproduced := reproduce(answer)):
        return []
    _, observe, seen = reproduced
    trials = collect_trials(answer.question.checks, seen, observe)
    wrong = [trial for trial in trials if trial.check is check and not trial.right]
    with np.errstate(all="ignore"):
        return [found for trial in wrong[:1] if (found := _describe(trial))]


def _is_only_another_number(check: Check, result: CheckResult) -> bool:
    """Return whether running the student's code again could add nothing."""
    is_mismatch = result.failure is not None and " should be " in result.failure.problem
    return isinstance(check.expected[0], (int, float, str)) and not is_mismatch


def _describe(trial: Trial) -> Diagnosis | None:
    def condition(clause: str, detail: str = "") -> Diagnosis:
        return Diagnosis("condition", f"{clause[0].upper()}{clause[1:]}{detail}.", name=clause)

    if trial.value is None and not trial.fault:
        return condition("your result is None")
    if clause := find_wrong_contents([trial]):
        return condition(f"your result {clause}")
    for name, (part,) in parts_by_name([trial]).items():
        if part.right:
            continue
        if clause := find_relation(name, [part]):
            return Diagnosis("relation", condition(clause).text, name=clause)
        if not part.same_shape:
            return condition(describe_shapes(name, [part]) or f"{name} has the wrong shape")
        if part.got.size > 1:
            places = np.argwhere(part.wrong_entries)
            detail = f": {len(places)} of {part.got.size}, the first at {places[0].tolist()}"
            return condition(f"{name} has wrong entries", detail)
    return None
