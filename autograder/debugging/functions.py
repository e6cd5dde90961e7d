"""Gather the diagnoses of a wrong function, method or class, the most useful first.

Text that the student's code produced is quoted only from public checks and spare trials, and
never from a sandbox that held a scored hidden input or a reference helper.
"""

from __future__ import annotations

from autograder.debugging.calls import calls_in_tests
from autograder.debugging.examples import example_like, find_example
from autograder.debugging.lines import find_line
from autograder.debugging.runner import WrongAnswer, loadings, new_sandbox, reproduce
from autograder.debugging.source import crash_from_source, other_functions, unused_arguments
from autograder.diagnosis import named_mistake
from autograder.diagnosis.crashes import STOPPING, find_crash
from autograder.diagnosis.differences import find_difference
from autograder.diagnosis.patterns import find_patterns
from autograder.diagnosis.trials import Trial, collect_trials, is_out_of_memory
from autograder.records.feedback import Diagnosis
from autograder.records.questions import Fault
from autograder.records.result import Status


def explain_function(answer: WrongAnswer, may_search: bool) -> list[Diagnosis | None]:
    """Return the diagnoses, which are none if the failure cannot be made to happen again."""
    timed_out = any(check.status is Status.TIMEOUT for check in answer.result.checks)
    if timed_out and not answer.given:
        return _explain_from_scores(answer, may_search)
    if _always_runs_out_of_memory(answer) and not answer.given:
        return _explain_from_scores(answer, may_search=False)
    return _explain_by_running(answer, may_search)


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
    # A sandbox that has seen only public inputs will do for the spares.
    if answer.has_hidden_checks:
        observe = new_sandbox(answer.engine, question, loading)
    seen_on_spares = observe(spares)
    spare = collect_trials(spares, seen_on_spares, observe)

    only_hidden_fail = all(check.passed or check.hidden for check in answer.result.checks)
    mistake = answer.result.mistake
    if answer.given:  # scoring names no mistake while a helper is wrong
        passed = [check.passed for check in answer.result.checks]
        mistake = named_mistake(question, seen, passed, seen_on_spares)
    if mistake:
        return [mistake, find_example(answer, loading, spare) if only_hidden_fail else None]

    trials = [t for t in scored + spare if not t.fault or t.fault.kind in STOPPING]
    quotable = [*(trial for trial in scored if not trial.check.hidden), *spare]
    crash = None if answer.given else find_crash(quotable, other_functions(answer))
    crash = crash or crash_from_source(answer, [*scored, *spare])
    line = find_line(answer, loading, [t for t in trials if not t.right]) if may_search else None
    unused = None if crash else unused_arguments(answer)
    has_calls = answer.is_imported and answer.published and not (hangs or answer.given)
    calls = calls_in_tests(answer, loading) if has_calls else []
    # The student's own `raise` works as written, so the line that leads to it says more.
    found = [line, crash] if crash and crash.code.startswith("raise ") else [crash, line]
    found += [unused, *find_patterns(calls or trials, only_sharp=bool(crash or line or unused))]
    is_told = line and not only_hidden_fail  # the public check's problem says the same
    if not (answer.given or is_told or any(each and each.kind == "relation" for each in found)):
        found.append(find_difference(quotable))
    if only_hidden_fail or not (line or crash or (any(found) and _shows_a_call(answer))):
        example = find_example(answer, loading, spare) or find_example(answer, loading, quotable)
        found.append(example or example_like(answer, loading, calls))
    return found


def _shows_a_call(answer: WrongAnswer) -> bool:
    """Return whether a failed public check already gives the student a call to run."""
    return any(check.failure and check.failure.code for check in answer.result.checks)
