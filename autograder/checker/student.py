"""Run recorded checks beside the student's own code: `grader.check`, pytest and `otter run`."""

from __future__ import annotations

import base64
import importlib
import random
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .diagnosis import recognise
from .forgiveness import forgive
from .judge import judge
from .observe import observe
from .questions import Observation, Question, parse_observation, parse_question
from .result import CheckResult
from .values import pack, unpack
from .wording import report

RECORDS = Path(__file__).parent.parent


def dumps(data: Any) -> bytes:
    """Text, so that version control and line-end conversion leave it usable."""
    return base64.encodebytes(zlib.compress(pack(data), 9))


def loads(text: bytes) -> Any:
    return unpack(zlib.decompress(base64.decodebytes(text)))


def run(question: Question, env: dict[str, Any]) -> tuple[list[CheckResult], str, list[str]]:
    """The outcomes, the hint of the recognised mistake, and the notes."""
    states = np.random.get_state(), random.getstate()
    try:
        replies = [
            observe(env, question.name, question.variable, c.experiment, c.inputs, not c.hidden)
            for c in question.checks
        ]
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
    seen = [parse_observation(unpack(reply)) for reply in replies]
    outcomes = [judge(check, got) for check, got in zip(question.checks, seen)]
    mistakes = recognise(question, seen, [outcome.passed for outcome in outcomes])
    return outcomes, mistakes[0].hint if len(mistakes) == 1 else "", first_notes(seen)


def first_notes(seen: list[Observation]) -> list[str]:
    """One note of each sort."""
    notes = {note[:16]: note for got in reversed(seen) for note in got.notes}
    return sorted(notes.values())[:5]


def check(question_id: str, env: dict[str, Any]) -> None:
    """Raise AssertionError with the feedback unless every public check passes."""
    question = parse_question(_record(question_id)["question"])
    for module in {name.rpartition(".")[0] for name in question.names} - {""}:
        importlib.import_module(module)
        package = module.partition(".")[0]
        env.setdefault(package, importlib.import_module(package))
    outcomes, hint, notes = run(question, env)
    if not all(outcome.passed for outcome in outcomes):
        raise AssertionError("\n" + report(outcomes, hint, notes))


class Scored:
    """One question under stock otter, whose test cases are its checks."""

    def __init__(self, question_id: str) -> None:
        self.record = _record(question_id)
        self.checks: list[CheckResult] = []
        self.hint = ""

    def check(self, number: int, env: dict[str, Any]) -> None:
        if not self.checks:
            self.checks, self.hint = _fairly(self.record, env)
        outcome = self.checks[number]
        if not outcome.passed:
            raise AssertionError("\n" + report([outcome], self.hint if outcome.hidden else ""))


def _fairly(record: dict[str, Any], env: dict[str, Any]) -> tuple[list[CheckResult], str]:
    """As the grader does: an error in an earlier answer costs only that question."""
    question = parse_question(record["question"])
    outcomes, hint, _ = run(question, env)
    if all(outcome.passed for outcome in outcomes):
        return outcomes, hint
    replaced = {}
    for earlier in map(_record, record["earlier"]):
        helper = parse_question(earlier["question"])
        if not all(outcome.passed for outcome in run(helper, env)[0]):
            scope: dict[str, Any] = {"__name__": "reference"}
            exec(earlier["reference"], scope)
            replaced[helper.name] = scope[helper.name]
    if not replaced:
        return outcomes, hint
    own = {name: env.pop(name) for name in replaced if name in env}
    env.update(replaced)
    try:
        helped = run(question, env)[0]
    finally:
        for name in replaced:
            del env[name]
        env.update(own)
    return forgive(outcomes, helped, [check.weight for check in question.checks]), hint


def _record(question_id: str) -> dict[str, Any]:
    return loads((RECORDS / f"{question_id}.txt").read_bytes())
