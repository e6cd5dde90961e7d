"""Gather the diagnoses of one wrong answer, the most useful first.

Text that the student's code produced is quoted only from public checks and spare trials, and
never from a sandbox that held a scored hidden input or a reference helper.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from autograder.debugging.runner import WrongAnswer, loadings, new_sandbox, reproduce
from autograder.debugging.search import find_line
from autograder.debugging.source import crash_from_source, other_functions, unused_arguments
from autograder.diagnosis import named_mistake
from autograder.diagnosis.crashes import STOPPING, find_crash
from autograder.diagnosis.patterns import find_patterns
from autograder.diagnosis.trials import Trial, collect_trials, is_out_of_memory, single_trial
from autograder.judging.judge import judge
from autograder.records.questions import Fault, Observation
from autograder.records.result import Diagnosis, Status
from autograder.values.packing import pack

EXPLAINED = {Status.WRONG, Status.ERROR, Status.VERSION, Status.TIMEOUT, Status.CRASH}
"""The ways to fail that a diagnosis can add something to."""


def explain_answer(answer: WrongAnswer, may_search: bool) -> list[Diagnosis]:
    """Return the diagnoses, which are none if the failure cannot be made to happen again."""
    statuses = {check.status for check in answer.result.checks if not check.passed}
    may_search = may_search and statuses <= EXPLAINED
    if Status.TIMEOUT in statuses and not answer.given:
        found = _explain_from_scores(answer, may_search)
    elif _always_runs_out_of_memory(answer) and not answer.given:
        found = _explain_from_scores(answer, may_search=False)
    else:
        found = _explain_by_running(answer, may_search)
    return [_noting_helpers(answer, diagnosis) for diagnosis in found if diagnosis]


def _always_runs_out_of_memory(answer: WrongAnswer) -> bool:
    failures = [check.failure for check in answer.result.checks]
    return all(failure and is_out_of_memory(failure.problem) for failure in failures)


def _explain_from_scores(answer: WrongAnswer, may_search: bool) -> list[Diagnosis | None]:
    """Explain from the scored run, since reaching a limit again would be slow and say no more."""
    if answer.result.mistake:
        return [answer.result.mistake]
    failing = [
        Trial(check, f.trial, False, fault=Fault(result.status.value, f.problem, f.where))
        for check, result in zip(answer.question.checks, answer.result.checks)
        if (f := result.failure) and not result.passed
    ]
    crash = crash_from_source(answer, failing)
    return [crash, find_line(answer, next(loadings(answer)), failing) if may_search else None]


def _explain_by_running(answer: WrongAnswer, may_search: bool) -> list[Diagnosis | None]:
    question = answer.question
    if not (reproduced := reproduce(answer)):
        return []
    loading, observe, seen = reproduced
    # The observer starts a new sandbox whenever a public trial follows a hidden one.
    scored = collect_trials(question.checks, seen, observe)
    hangs = any(got.fault and got.fault.kind == Status.TIMEOUT for got in seen)
    spares = [] if hangs else question.spares
    observe_spares = new_sandbox(answer, loading)
    seen_on_spares = observe_spares(spares)
    spare = collect_trials(spares, seen_on_spares, observe_spares)

    only_hidden_fail = all(check.passed or check.hidden for check in answer.result.checks)
    mistake = answer.result.mistake
    if answer.given:  # scoring names no mistake while a helper is wrong
        passed = [check.passed for check in answer.result.checks]
        mistake = named_mistake(question, seen, passed, seen_on_spares)
    if mistake:
        return [mistake, _example(answer, spare) if only_hidden_fail else None]

    trials = [t for t in scored + spare if not t.fault or t.fault.kind in STOPPING]
    public = [trial for trial in scored if not trial.check.hidden]
    crash = None if answer.given else find_crash(public + spare, other_functions(answer))
    crash = crash or crash_from_source(answer, [*scored, *spare])
    line = find_line(answer, loading, [t for t in trials if not t.right]) if may_search else None
    unused = None if crash else unused_arguments(answer)
    # The student's own `raise` works as written, so the line that leads to it says more.
    found = [line, crash] if crash and crash.code.startswith("raise ") else [crash, line]
    found += [unused, *find_patterns(trials, only_sharp=bool(crash or line or unused))]
    if only_hidden_fail or not any(found):
        found.append(_example(answer, spare) or _example(answer, public))
    return found


def _example(answer: WrongAnswer, trials: Sequence[Trial]) -> Diagnosis | None:
    """Return the smallest failing call among `trials`, none of which may be scored and hidden."""
    if answer.given or not answer.grader.key.settings.examples:
        return None
    failing = [trial for trial in trials if trial.inputs and not trial.right]
    if not failing:
        return None
    trial = min(failing, key=lambda trial: len(pack([trial.inputs, trial.expected])))
    seen = Observation([] if trial.fault else [trial.value], trial.fault)
    detail = judge(single_trial(trial.check, trial.number), seen).detail
    return Diagnosis("example", f"Your answer fails on this call.\n{detail}")


def _noting_helpers(answer: WrongAnswer, diagnosis: Diagnosis) -> Diagnosis:
    if not answer.given or diagnosis.kind == "mistake":
        return diagnosis
    helpers = " and ".join(f"`{name}`" for name in answer.given)
    text = f"{diagnosis.text} This was found with a right {helpers} in place of yours."
    return dataclasses.replace(diagnosis, text=text)
