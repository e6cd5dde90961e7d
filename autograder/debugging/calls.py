"""Turn the calls that another tool's tests make of a function into trials.

A test is only passed or failed. Its calls, with what the reference returns for them, can be
compared one by one, which gives patterns and a model for an example. They never count for a score.
"""

from __future__ import annotations

import dataclasses
from functools import partial
from typing import Any

from autograder.course.reference import unusable_part
from autograder.debugging.runner import Loading, WrongAnswer, in_master, new_sandbox
from autograder.diagnosis.trials import Trial, all_right, collect_trials
from autograder.records.questions import Check, Question
from autograder.run.observe import MAIN

MAX_CALLS = 12
RTOL, ATOL = 1e-6, 1e-9

_WATCH = f"""\
def watch(code, name):
    import copy, functools, inspect
    *path, bare = name.split(".")
    owner = functools.reduce(getattr, path, code)
    function, calls, depth = getattr(owner, bare), [], [0]

    @functools.wraps(function)
    def watched(*arguments, **keywords):
        bound = inspect.signature(function).bind(*arguments, **keywords)
        before = None if depth[0] or bound.kwargs else copy.deepcopy(bound.arguments)
        depth[0] += 1
        try:
            result = function(*arguments, **keywords)
        finally:
            depth[0] -= 1
        if before and len(before) == len(bound.args) and len(calls) < {MAX_CALLS}:
            calls.append((dict(before), copy.deepcopy(result)))
        return result

    code.__calls__ = calls
    if inspect.isfunction(function):
        setattr(owner, bare, watched)

{MAIN} = watch
"""
_READ = f"{MAIN} = lambda code: [code.__calls__.pop(0) for _ in list(code.__calls__)]"


def calling(question: Question, check: Check) -> Question:
    """Return the question whose answer a check calls. An imported test may call several."""
    if check.experiment or not any(each.asserts for each in question.checks):
        return question
    return dataclasses.replace(question, name=check.call.partition("(")[0], variable=False)


def calls_in_tests(answer: WrongAnswer, loading: Loading) -> list[Trial]:
    """Return the tests' calls of the first function that gets one of them wrong."""
    question = answer.question
    passed = {check.title for check in answer.result.checks if check.passed}
    for name in filter(answer.code.definitions, filter(None, question.own_names)):
        checks = answer.remembered(("calls", question.id, name), partial(_recorded, answer, name))
        if not checks:
            continue
        observe = new_sandbox(answer.engine, calling(question, checks[0]), loading)
        trials = collect_trials(checks, observe(checks), observe)
        wrong = {trial.check.title for trial in trials if not trial.right}
        # A test that passes a result unlike the reference's shows that several are right.
        if wrong and wrong.isdisjoint(passed):
            return trials
    return []


def _recorded(answer: WrongAnswer, name: str) -> list[Check]:
    """Return a check for each call that the tests make of the master's function."""
    question, master = answer.question, answer.master
    if master is None:
        return []
    watch = Check("", True, 0, [{"name": name}], [None], "", 0, 0, _WATCH, asserts=True)
    read = dataclasses.replace(watch, inputs=[{}], experiment=_READ)
    tests = [dataclasses.replace(check, hidden=True) for check in question.checks]
    loading = Loading(master.plain(), master.plain_stop(question.id))
    seen = in_master(answer, question, loading, [watch, *(c for t in tests for c in (t, read))])
    checks = [
        _as_check(test.title, name, *call)
        for test, calls in zip(tests, seen[2::2])
        for call in (calls.values[0] if calls.values else ())
        if not (unusable_part(call[0], as_input=True) or unusable_part(call[1]))
    ]
    if not checks:
        return []
    # A function that draws random numbers, or that has a state, has no one right result.
    again = in_master(answer, calling(question, checks[0]), loading, checks)
    return checks if all(map(all_right, checks, again)) else []


def _as_check(title: str, name: str, inputs: dict[str, Any], result: Any) -> Check:
    return Check(title, True, 0, [inputs], [result], f"{name}({', '.join(inputs)})", RTOL, ATOL)
