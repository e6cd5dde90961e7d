"""Score a question under stock `otter run`, where the checks run beside the student's code."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from ..diagnosis.wording import report
from ..judging.forgiveness import forgive
from ..records.questions import Question
from ..records.result import QuestionResult
from .checking import check_question, wrong_helpers
from .kernel import current_source
from .records import load_manifest, load_question, load_record
from .restrictions import handout_statements
from .running import rebound
from .source import Source, bare, loaded_modules


class Scored:
    """One question, whose checks are otter's test cases."""

    def __init__(self, question_id: str) -> None:
        self.question_id = question_id
        self._result: QuestionResult | None = None

    def check(self, number: int, namespace: dict[str, Any]) -> None:
        """Raise AssertionError with the feedback unless one check passes."""
        self._result = self._result or score(self.question_id, namespace, current_source())
        check = self._result.checks[number]
        if not check.passed:
            raise AssertionError("\n" + report(QuestionResult([check], "", self._result.diagnoses)))


def score(question_id: str, namespace: dict[str, Any], source: Source) -> QuestionResult:
    """Return the better of the student's own run and a run with right earlier answers."""
    question = load_question(question_id)
    own = check_question(question, namespace, source, explain=False).result
    if own.passed:
        return own
    if not (helpers := _helpers(question, namespace, source)):
        # What every check shows is visible before publication, so it rests on public ones alone.
        public = check_question(question.public(), namespace, source).result
        return dataclasses.replace(own, diagnoses=own.diagnoses or public.diagnoses)
    # A helper's syntax error is its own question's loss.
    failures = [f for f in source.failures if f.definitions.isdisjoint(map(bare, helpers))]
    mended = Source(source.statements, failures, in_kernel=True)
    with _replaced(helpers, namespace):
        helped = check_question(question, namespace, mended, explain=False).result
    points = load_record(question_id)["points"]
    return dataclasses.replace(own, checks=forgive(own.checks, helped.checks, points))


def _helpers(question: Question, namespace: dict[str, Any], source: Source) -> dict[str, str]:
    """Return, by name, the reference's source for each wrong answer that the question uses."""
    given = {statement.form for statement in handout_statements(load_manifest())}

    def reference_of(owner: str, name: str) -> str:
        return load_record(owner)["references"][name]

    def is_written(name: str) -> bool:
        statement = source.definition(name)
        return "." in name or bool(statement and statement.form not in given)

    return wrong_helpers(question, namespace, source, reference_of, is_written)


@contextlib.contextmanager
def _replaced(helpers: dict[str, str], namespace: dict[str, Any]) -> Iterator[None]:
    """Put the reference's helpers in place of the student's, wherever those were imported."""
    scopes = {"": namespace, **{module.__name__: vars(module) for module in loaded_modules()}}
    with contextlib.ExitStack() as stack:
        for name, reference in helpers.items():
            module, _, own_name = name.rpartition(".")
            home = scopes.get(module, {})
            scope = {"__name__": "reference", "__package__": home.get("__package__")}
            exec(reference, scope)
            wrong, right = home.get(own_name), scope[own_name]
            for other in scopes.values() if module and callable(wrong) else ():
                aliases = {alias: right for alias, value in other.items() if value is wrong}
                stack.enter_context(rebound(other, aliases))
            stack.enter_context(rebound(home, {own_name: right}))
        yield
