"""Choose one failing call to show: short, whole, and on inputs that never count towards a score."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterable, Sequence

from autograder.course.reference import as_expected, gives_figure
from autograder.debugging.calls import calling
from autograder.debugging.runner import Loading, WrongAnswer, in_master, new_sandbox
from autograder.debugging.shrinking import Inputs, other_inputs, rounded_inputs, smaller_inputs
from autograder.diagnosis.differences import outline_of
from autograder.diagnosis.trials import RAISED, Trial, all_right, collect_trials, single_trial
from autograder.files import digest
from autograder.judging.failure_code import trial_code
from autograder.judging.judge import judge
from autograder.records.feedback import Diagnosis
from autograder.records.questions import Check, Observation
from autograder.records.result import CheckResult
from autograder.values.packing import pack
from autograder.values.snapshot import has_nan

SHORT_CODE = 420
"""An example whose inputs take more characters than this is shrunk."""
MAX_CUTS, MAX_CANDIDATES, MAX_VARIATIONS = 14, 6, 20


def find_example(
    answer: WrongAnswer, loading: Loading, trials: Sequence[Trial]
) -> Diagnosis | None:
    """Return a small failing call like one of `trials`, none of which may be scored and hidden."""
    failing = _smallest_first(trials) if _may_show_examples(answer) else []
    return _describe(answer, loading, _shrunk(answer, loading, failing[0])) if failing else None


def example_like(answer: WrongAnswer, loading: Loading, calls: Sequence[Trial]) -> Diagnosis | None:
    """Return a failing call on fresh inputs, which are like those of one of a test's `calls`."""
    scored = {pack(call.inputs) for call in calls}
    for call in _smallest_first(calls)[:3] if _may_show_examples(answer) else []:
        fresh = (
            each for each in other_inputs(call.inputs, MAX_VARIATIONS) if pack(each) not in scored
        )
        if trial := _first_failing(answer, loading, call, fresh):
            return _describe(answer, loading, _shrunk(answer, loading, trial))
    return None


def _shrunk(answer: WrongAnswer, loading: Loading, trial: Trial) -> Trial:
    """Return a trial that fails in the same way, and is short to write if cuts can make it so."""
    for _ in range(MAX_CUTS):
        rounded = next(rounded_inputs(trial.inputs), trial.inputs)
        if 0 < _length(trial.check, rounded) <= SHORT_CODE:
            break
        if not (smaller := _first_failing(answer, loading, trial, smaller_inputs(trial.inputs))):
            break
        trial = smaller
    if 0 < _length(trial.check, trial.inputs) <= SHORT_CODE // 3:
        return trial
    rounded_trial = (
        each for each in rounded_inputs(trial.inputs) if pack(each) != pack(trial.inputs)
    )
    return _first_failing(answer, loading, trial, rounded_trial) or trial


def _may_show_examples(answer: WrongAnswer) -> bool:
    return answer.grader.scheme.settings.examples and not answer.given


def _smallest_first(trials: Sequence[Trial]) -> list[Trial]:
    failing = [t for t in trials if t.inputs and not t.right and not _verdict(t).unsure]
    return sorted(failing, key=lambda trial: len(pack([trial.inputs, trial.expected])))


def _length(check: Check, inputs: Inputs) -> int:
    """Return the length of the inputs as code, or 0 if they are too long to write."""
    return len(trial_code(dataclasses.replace(check, inputs=[inputs], experiment="", call="f"), 0))


def _first_failing(
    answer: WrongAnswer, loading: Loading, like: Trial, candidates: Iterable[Inputs]
) -> Trial | None:
    """Return the first of these inputs on which the answer fails as it does on `like`."""
    inputs = list(itertools.islice(candidates, MAX_CANDIDATES))
    key = "examples", answer.question.id, like.check.call, like.check.title, digest(pack(inputs))
    checks = answer.remembered(key, lambda: _with_results(answer, like, inputs))
    observe = new_sandbox(answer.engine, calling(answer.question, like.check), loading)
    problem = _sort_of_problem(like)
    for check in checks:
        for trial in collect_trials([check], observe([check]), observe):
            if not trial.right and _sort_of_problem(trial) == problem:
                return trial
            if trial.fault and trial.fault.kind not in RAISED:
                return None
    return None


def _with_results(answer: WrongAnswer, like: Trial, candidates: list[Inputs]) -> list[Check]:
    """Return a check for each of the inputs that the reference can cope with."""
    master, question = answer.master, calling(answer.question, like.check)
    if master is None or like.check.facts or not candidates:
        return []
    checks = [dataclasses.replace(like.check, inputs=[c], expected=[None]) for c in candidates]
    observations = in_master(answer, question, Loading(master.rescue(question.names)), checks)
    recorded = []
    for check, seen in zip(checks, observations):
        if seen.fault or (has_nan(seen.values) and not has_nan(like.expected)):
            continue
        expected = as_expected(seen.values[0], check.inputs[0], {}, "")
        if all_right(check := dataclasses.replace(check, expected=[expected]), seen):
            recorded.append(check)
    return recorded


def _verdict(trial: Trial) -> CheckResult:
    seen = Observation([] if trial.fault else [trial.value], trial.fault)
    return judge(single_trial(trial.check, trial.number), seen)


def _sort_of_problem(trial: Trial) -> tuple[object, ...]:
    """Return what is the same for two failures of one cause, whatever their numbers."""
    verdict = _verdict(trial)
    problem = verdict.failure.problem if verdict.failure else ""
    error = re.split(r"\W", problem)[0] if trial.fault else ""
    outline = re.sub(r"'[^']*'|[-\d.]+|s\b", "", outline_of(trial))
    return verdict.status, bool(verdict.unsure), error, "NaN" in problem, outline[:24]


def _describe(answer: WrongAnswer, loading: Loading, trial: Trial) -> Diagnosis | None:
    check, question = single_trial(trial.check, trial.number), answer.question
    verdict = _verdict(trial)
    if gives_figure(question):
        verdict = judge(check, new_sandbox(answer.engine, question, loading, True)([check])[0])
    if not verdict.failure:
        return None
    # An experiment that a public check has too is no secret.
    is_public = any(c.experiment == check.experiment and not c.hidden for c in question.checks)
    code = trial_code(dataclasses.replace(check, hidden=not is_public), 0)
    failure = dataclasses.replace(verdict.failure, code=code)
    text = f"Your answer fails on this call.\n{failure.text()}"
    return Diagnosis("example", text, failure=failure, pictures=verdict.pictures[:1])
