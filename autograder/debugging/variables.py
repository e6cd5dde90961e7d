"""Say where a variable goes wrong, and how it differs, without saying what is right."""

from __future__ import annotations

from autograder.debugging.lines import find_line
from autograder.debugging.runner import WrongAnswer, reproduce
from autograder.diagnosis import named_mistake
from autograder.diagnosis.differences import describe_variable
from autograder.diagnosis.trials import collect_trials
from autograder.records.feedback import Diagnosis


def explain_variable(answer: WrongAnswer, may_search: bool) -> list[Diagnosis | None]:
    """Return the faulty line and a relation. A choice has neither."""
    question = answer.question
    if answer.result.mistake or any(check.choices for check in question.checks):
        return []
    if not (reproduced := reproduce(answer)):
        return []
    loading, observe, seen = reproduced
    passed = [check.passed for check in answer.result.checks]
    if answer.given and (mistake := named_mistake(question, seen, passed)):
        return [mistake]  # scoring names no mistake while a helper is wrong
    failing = [t for t in collect_trials(question.checks, seen, observe) if not t.right]
    line = find_line(answer, loading, failing) if may_search else None
    # A public check needs no relation, since it shows both values.
    secret = [trial for trial in failing if trial.check.hidden and not any(trial.check.inputs)]
    has_inputs = any(any(check.inputs) or check.experiment for check in question.checks)
    saw_secrets = bool(answer.given) or has_inputs
    return [line, describe_variable(question.name, secret[0], not saw_secrets) if secret else None]
