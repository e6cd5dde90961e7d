"""Score a question under stock `otter run`, where the checks run beside the student's code."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from ..diagnosis.wording import report
from ..judging.forgiveness import forgive
from ..records.result import QuestionResult
from ..run.helpers import Helpers
from ..run.packages import rebound
from .checking import check_question, failing_helpers
from .files import loaded_modules
from .kernel import current_session
from .records import load_handout, load_key, load_question
from .session import Session


class Scored:
    """One question, whose checks are otter's test cases."""

    def __init__(self, question_id: str) -> None:
        self.question_id = question_id
        self._result: QuestionResult | None = None

    def check(self, number: int, namespace: dict[str, Any]) -> None:
        """Raise AssertionError with the feedback unless one check passes."""
        self._result = self._result or score(self.question_id, namespace, current_session())
        check = self._result.checks[number]
        if not check.passed:
            raise AssertionError("\n" + report(QuestionResult([check], "", self._result.diagnoses)))


def score(question_id: str, namespace: dict[str, Any], session: Session) -> QuestionResult:
    """Return the better of the student's own run and a run with right earlier answers."""
    question = load_question(question_id)
    own = check_question(question, namespace, session, explain=False).result
    if own.passed:
        return own
    if not (helpers := failing_helpers(question, namespace, session)):
        # What every check shows is visible before publication, so it rests on public ones alone.
        public = check_question(question.public(), namespace, session).result
        return dataclasses.replace(own, diagnoses=own.diagnoses or public.diagnoses)
    with _replaced(helpers, namespace):
        helped = check_question(question, namespace, session, explain=False, given=helpers).result
    points = load_key().points[question_id]
    return dataclasses.replace(own, checks=forgive(own.checks, helped.checks, points))


@contextlib.contextmanager
def _replaced(references: Mapping[str, str], namespace: dict[str, Any]) -> Iterator[None]:
    """Put the reference's helpers in place of the student's, wherever those were imported."""
    scopes = {"": namespace, **{module.__name__: vars(module) for module in loaded_modules()}}
    with contextlib.ExitStack() as stack:
        for name in references:
            module, top, method = load_handout().split(name)
            home = scopes.get(module, {})
            wrong = home.get(top)
            stack.enter_context(rebound(home, {top: wrong}))
            if method and hasattr(wrong, method):
                stack.callback(setattr, wrong, method, inspect.getattr_static(wrong, method))
            Helpers({name: references[name]}, [module]).give(home, [name])
            for other in scopes.values() if module and callable(wrong) else ():
                aliases = {alias: home[top] for alias, value in other.items() if value is wrong}
                stack.enter_context(rebound(other, aliases))
        yield
