"""Decide a check from its observation."""

from __future__ import annotations

import statistics
import traceback
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ..records.feedback import Failure
from ..records.questions import Check, Observation
from ..records.result import CheckResult, Status
from ..run.assertions import run_assertions
from ..run.observe import function_in
from ..values.changed_inputs import ChangedInputs
from ..values.choices import selection
from ..values.compare import NAN_CAUSES, Comparison
from ..values.credit import Credit
from ..values.difference import Difference, Mismatch, worst
from ..values.display import printable, show
from ..values.figures import pictures_in
from ..values.fingerprint import fingerprint
from ..values.form import Form
from ..values.snapshot import has_nan, restore
from .author_tests import judge_test
from .failure import describe_failure

_judge_in = lru_cache(maxsize=512)(function_in)


class JudgeFailed(Exception):
    """A judge or the comparison raised an error. That says nothing about the student's answer."""


@dataclass(frozen=True)
class _TrialVerdict:
    """The verdict on one trial."""

    score: float = 0.0
    problem: str = ""
    comment: str = ""
    metrics: dict[str, float] = field(default_factory=dict)

    @property
    def unsure(self) -> bool:
        return isinstance(self.problem, Difference) and self.problem.unsure


_RIGHT = _TrialVerdict(1.0)


def judge(check: Check, seen: Observation) -> CheckResult:
    """Return the verdict on a check, with its first failing trial.

    The score is that of the worst trial, or the mean of them all if the check is `partial`.
    A judge that raises gives Status.UNJUDGED.
    """
    comparison, trials, unjudged = _comparison(check), [], None
    for number, got in enumerate(seen.values[: len(check.inputs)]):
        try:
            trials.append(_judge_trial(check, comparison, number, got))
        except JudgeFailed as error:
            problem = printable(str(error))
            unjudged = unjudged or describe_failure(check, number, problem, got)
            trials.append(_TrialVerdict())
        if not (trials[-1].score or trials[-1].unsure or check.partial):
            break
    status, failure = (Status.UNJUDGED, unjudged) if unjudged else _status(check, seen, trials)
    scores = [trial.score for trial in trials] + [0.0] * (len(check.inputs) - len(trials))
    if seen.fault and len(trials) == len(check.inputs):
        scores[-1] = 0.0
    lowest = min(trials, key=lambda trial: trial.score, default=_RIGHT)
    complete = len(trials) == len(check.inputs) and not seen.fault
    pictures = pictures_in(seen.values[failure.trial if failure else 0 :][:1])
    doubt = _doubt(trials) if complete else None
    return CheckResult(
        check.title,
        check.hidden,
        status,
        statistics.fmean(scores) if check.partial else min(scores),
        failure,
        check.hint if failure and not (unjudged or doubt) else "",
        comment=_comment(check, scores, lowest) if complete or check.partial else "",
        metrics=_mean_metrics(trials) if complete else {},
        pictures=pictures,
        pictures_are_secret=bool(pictures) and check.hidden and _has_inputs(check),
        unsure=printable(doubt.outline) if doubt else "",
        group=_group(check, seen, trials, doubt) if status is Status.WRONG else "",
    )


def _doubt(trials: list[_TrialVerdict]) -> Difference | None:
    """Return why staff must decide, if some trials are unsure and the others are right."""
    problems = [trial.problem for trial in trials if trial.score < 1]
    found = worst(p if isinstance(p, Difference) else Difference(p or "?") for p in problems)
    return found if found and found.unsure else None


def _group(
    check: Check, seen: Observation, trials: list[_TrialVerdict], doubt: Difference | None
) -> str:
    """Return a name for all the answers that staff can decide together with this one.

    An unsure answer is the reference's but for the doubt, so the doubt describes it whole, on
    any inputs: one decision then serves all of a question's checks, and another year's seed.
    """
    if doubt and not (check.judge or check.test):  # these may have stopped at the doubt
        return fingerprint(doubt.outline, doubt.trait)
    outlines = [getattr(trial.problem, "outline", "") for trial in trials]
    return fingerprint(check.title, seen.values, outlines, seen.fault and seen.fault.kind)


def problem_with(check: Check, trial: int, got: Any) -> str | None:
    """Return None if one trial is fully right, or else why not. Raises JudgeFailed."""
    return _judge_trial(check, _comparison(check), trial, got).problem or None


def _has_inputs(check: Check) -> bool:
    """Return whether a check gives the student's code anything, in its inputs or its experiment."""
    return any(check.inputs) or bool(check.experiment)


def _comparison(check: Check) -> Comparison:
    rules = check.rtol, check.atol, check.any_shape, check.ordered, check.dtypes
    return Comparison(*rules, check.inputs, check.fixed_atol, check.topics)


def _status(
    check: Check, seen: Observation, trials: list[_TrialVerdict]
) -> tuple[Status, Failure | None]:
    for number, trial in sorted(enumerate(trials), key=lambda pair: pair[1].unsure):
        if trial.problem and not (trial.unsure and seen.fault):
            if check.test or isinstance(check.expected[number], Form):
                return Status.WRONG, Failure(str(trial.problem), number)
            return Status.WRONG, describe_failure(check, number, trial.problem, seen.values[number])
    if len(seen.values) == len(check.inputs) and not seen.fault:
        return Status.PASSED, None
    number = min(len(seen.values) or seen.trial, len(check.inputs) - 1)
    if not seen.fault:
        return Status.CRASH, describe_failure(
            check, number, "Your code did not answer every trial."
        )
    status = Status(seen.fault.kind)
    if status in (Status.MISSING, Status.UNFINISHED, Status.NOT_RUN):
        return status, Failure(seen.fault.text, number)
    return status, describe_failure(check, number, seen.fault.text, where=seen.fault.frames)


def _judge_trial(check: Check, comparison: Comparison, trial: int, got: Any) -> _TrialVerdict:
    if check.test:
        return _judge_author_test(check, got)
    if check.asserts:
        return _judge_assertions(check, got)
    if isinstance(got, ChangedInputs):
        names = ", ".join(f"`{name}`" for name in check.inputs[trial] if name in got.names)
        problem = f"Your code changes its argument {names} in place. Work on a copy instead."
        return _TrialVerdict(0.0, problem, problem)
    expected = check.expected[trial]
    if check.choices:
        return _judge_choice(check, trial, got)
    if not check.judge:
        return _compare(check, comparison, got, expected)
    try:
        got = comparison.conform(got, expected)
    except Mismatch as mismatch:
        return _verdict(mismatch.difference)
    if has_nan(got) and not has_nan(expected):
        return _verdict(f"The result contains NaN, which comes from {NAN_CAUSES}.")
    return _ask_judge(check, trial, got, expected)


def _compare(check: Check, comparison: Comparison, got: Any, expected: Any) -> _TrialVerdict:
    try:
        problem = comparison.problem(got, expected)
    except Exception as error:  # our fault, so staff must look
        raise JudgeFailed(f"The answer could not be compared ({error!r}).") from error
    # A variable's check is hidden, but has no inputs to hide: say where it is wrong.
    if problem and not problem.unsure and check.hidden and not _has_inputs(check):
        return _TrialVerdict(0.0, problem, printable(problem.outline))
    return _verdict(problem)


def _judge_author_test(check: Check, got: Any) -> _TrialVerdict:
    found = judge_test(check, got)
    problem = found.problem
    if found.unsure:
        problem = Difference(problem, found.unsure, unsure=True)
    return _TrialVerdict(found.score, problem, found.comment, found.metrics)


def _judge_assertions(check: Check, got: Any) -> _TrialVerdict:
    try:
        values = restore(got)
    except Exception as error:  # a library refuses what the sandbox described
        return _verdict(f"The test's values could not be read ({type(error).__name__}).")
    test = function_in(check.judge) if check.judge else None
    return _TrialVerdict(*run_assertions(test, check.judge, values))


def _judge_choice(check: Check, trial: int, got: Any) -> _TrialVerdict:
    chosen = selection(got, check.choices)
    if chosen is None:
        listed = ", ".join(map(str, check.choices))
        return _verdict(
            f"{show(got)} is not among the choices: {listed}. "
            f"Write one as in {check.choices[0]!r}, or several as in {check.choices[:2]!r}."
        )
    if check.expected[trial] is None:
        return _RIGHT
    right = selection(check.expected[trial], check.choices)
    if check.judge:
        return _ask_judge(check, trial, chosen, right)
    if chosen == right:
        return _RIGHT
    comment = f"You chose {' and '.join(sorted(chosen))}."
    return _TrialVerdict(0.0, f"The right answer is {show(right)}.", comment)


def _ask_judge(check: Check, trial: int, got: Any, expected: Any) -> _TrialVerdict:
    known = expected if check.facts is None else check.facts[trial]
    try:
        with np.errstate(all="ignore"):
            # These are copies, so a careless judge cannot change the key for the next student.
            got, known, inputs = restore((got, known, check.inputs[trial]), for_judge=True)
            answer = _judge_in(check.judge)(got, known, **inputs)
    except (Exception, SystemExit) as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == "<string>"]
        place = (
            f" at `{check.judge.splitlines()[(own[-1].lineno or 1) - 1].strip()}`" if own else ""
        )
        raise JudgeFailed(f"The judge of '{check.title}' raised {error!r}{place}.") from error
    if isinstance(answer, Credit):
        comment = printable(answer.comment)
        problem = comment or f"This earns {answer.score:.0%} of the check's points."
        return _TrialVerdict(
            answer.score, problem if answer.score < 1 else "", comment, answer.metrics
        )
    if answer is not None and not (isinstance(answer, str) and answer):
        raise JudgeFailed(
            f"The judge of '{check.title}' must return None, a sentence or credit(...)."
        )
    return _verdict(answer)


def _verdict(problem: str | None) -> _TrialVerdict:
    return _TrialVerdict(0.0, problem) if problem else _RIGHT


def _comment(check: Check, scores: list[float], lowest: _TrialVerdict) -> str:
    if lowest.comment or not check.partial or not 0 < scores.count(1.0) < len(scores):
        return lowest.comment
    return f"{scores.count(1.0)} of the {len(scores)} trials passed."


def _mean_metrics(trials: list[_TrialVerdict]) -> dict[str, float]:
    """Return the mean of each metric that every trial has, so that failing one cannot raise it."""
    names = [name for name in trials[0].metrics if all(name in trial.metrics for trial in trials)]
    return {name: statistics.mean(t.metrics[name] for t in trials) for name in names}
