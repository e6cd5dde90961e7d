"""Check one question on the objects in a running notebook."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Sequence
from textwrap import indent
from typing import Any

from ..diagnosis import diagnose_observations, keep_fitting_hints
from ..diagnosis.wording import first_notes
from ..judging.judge import judge
from ..records.feedback import Diagnosis, Failure
from ..records.questions import Check, Fault, Observation, Question
from ..records.result import CheckResult, QuestionResult, Status
from ..scoring.helpers import helpers_among
from ..values.display import printable
from .feedback import VALID_CHOICE, VALID_FORM, Feedback
from .kernel import current_session
from .records import has_public_points, load_key, load_manifest, load_question
from .restrictions import find_restriction
from .risks import changed_data, find_risks
from .running import MAX_PRINTED, LiveRunner
from .session import LoadFailure, Session

DIAGNOSIS_SECONDS = 5.0
"""An answer is not run on spare inputs if that would take longer than this."""
MAX_PRINTED_LINES = 30
_AFTER_RESTART = "After a restart, run all the cells above again."


def check(question_id: str, namespace: dict[str, Any]) -> None:
    """Raise AssertionError with the feedback unless the question passes, as otter's tests do."""
    feedback = check_question(load_question(question_id), namespace, current_session())
    if feedback.interrupted:
        raise KeyboardInterrupt
    if not feedback.passed_all:
        raise AssertionError("\n" + feedback.text)


def check_question(
    question: Question,
    namespace: dict[str, Any],
    session: Session,
    explain: bool = True,
    given: Collection[str] = (),
) -> Feedback:
    """Run a question's checks on the objects in `namespace`.

    Without `explain`, no further calls are made to find a cause. The `given` names are the
    reference's.
    """
    if failure := session.failure_of(question.own_names, given):
        results = [CheckResult(c.title, c.hidden, Status.NOT_RUN) for c in question.checks]
        return Feedback(question.id, QuestionResult(results, diagnoses=[_describe(failure)]))
    runner = LiveRunner(question, namespace)
    seen = runner.observe(question.checks, pictures=explain)
    seen = [_with_next_step(observation, question, session) for observation in seen]
    results = [judge(check, observation) for check, observation in zip(question.checks, seen)]
    printed, notes = _printed(runner.printed, results), first_notes(seen)
    warnings = find_risks(question, runner, session)
    diagnoses: list[Diagnosis] = []
    if restriction := find_restriction(question, session.code):
        diagnoses, refusal = [restriction], Failure(restriction.text)
        results = [
            CheckResult(r.title, r.hidden, Status.FORBIDDEN, 0.0, refusal) if r.score else r
            for r in results
        ]
    elif explain and not runner.interrupted and not all(result.passed for result in results):
        notes += changed_data()
        # Another answer's error would be told as if it were this one's.
        if wrong := failing_helpers(question, namespace, session):
            notes.insert(0, _about_helpers(list(wrong)))
        else:
            diagnoses = _diagnose(question, seen, runner)
    results = keep_fitting_hints(question.checks, results)
    result = QuestionResult(results, diagnoses=diagnoses, notes=notes)
    verdict = passing_verdict(question)
    return Feedback(question.id, result, warnings, printed, runner.interrupted, verdict)


def passing_verdict(question: Question) -> str:
    """Return what it means that a question's checks pass."""
    if any(check.choices for check in question.checks):
        return VALID_CHOICE
    if not has_public_points(question):
        return VALID_FORM
    has_hidden = question.id in load_manifest().hidden
    return "passes its public checks" if has_hidden else "passes its checks"


def failing_helpers(
    question: Question, namespace: dict[str, Any], session: Session
) -> dict[str, str]:
    """Return the wrong earlier answers that the grader would replace, each with its reference.

    A handout has no references, so there only the names count.
    """
    key, code = load_key(), session.code
    reached = code.reached(question.names)
    failed = [
        name
        for name, owner in key.helpers[question.id].items()
        if code.handout.split(name).top in reached or (question.variable and key.references)
        if not check_question(load_question(owner), namespace, session, explain=False).passed_all
    ]
    return helpers_among(key, code, question, failed)


def _about_helpers(names: list[str]) -> str:
    listed = " and ".join(f"`{name}`" for name in names)
    return (
        f"This answer relies on your {listed}, which fails its own checks, so start there. When "
        f"your work is graded, this question is also tried with a right {listed}."
    )


def _describe(failure: LoadFailure) -> Diagnosis:
    label, line = failure.statement.label, failure.line
    step = "Fix it and save." if label.endswith(".py") else "Fix it and run that cell again."
    text = f"Python stopped at {label}, line {line}, with {failure.error.rstrip('.')}. {step}"
    return Diagnosis("line", printable(text), printable(failure.statement.source_line(line)))


def _with_next_step(seen: Observation, question: Question, session: Session) -> Observation:
    """Return an observation whose fault allows for a cell that has not run, or an unsaved file."""
    if not (fault := seen.fault):
        return seen
    module = session.code.modules.get(session.code.handout.split(question.name).module)
    if module and fault.kind in (Status.MISSING, Status.UNFINISHED):
        text = f"{fault.text}\nIf you have written it, save {module.path}."
    elif module or not session.seconds:
        return seen
    elif fault.kind == Status.MISSING:
        text = (
            f"{fault.text.partition(' ')[0]} does not exist in this session yet. Run the cell that "
            f"defines it. {_AFTER_RESTART} If you renamed it, put the handout's name back."
        )
    elif fault.kind == Status.UNFINISHED:
        text = f"{fault.text}\nIf you have written it, run its cell and then this one."
    elif fault.text.startswith("NameError"):
        text = f"{fault.text}\nIf a cell defines that name, run it. {_AFTER_RESTART}"
    else:
        return seen
    return dataclasses.replace(seen, fault=Fault(fault.kind, text, fault.frames))


def _printed(by_check: list[list[str]], results: Sequence[CheckResult]) -> str:
    """Return what the first failing call printed, or else what all the calls did."""
    failing = ((trials, r.failure) for trials, r in zip(by_check, results) if r.failure)
    trials, failure = next(failing, ([], Failure("")))
    heading, text = "The failing call printed:", "".join(trials[failure.trial : failure.trial + 1])
    if not text.strip():
        heading, text = "Your code printed:", "".join(t for trials in by_check for t in trials)
    lines = printable(text.rstrip(), MAX_PRINTED).split("\n")
    if len(lines) > MAX_PRINTED_LINES:
        lines[MAX_PRINTED_LINES:] = ["[...]"]
    return "\n".join([heading, indent("\n".join(lines), "    ")]) if text.strip() else ""


class _TooSlow(Exception):
    """The further calls that a diagnosis needs would take too long, or were stopped."""


def _diagnose(question: Question, seen: list[Observation], runner: LiveRunner) -> list[Diagnosis]:
    def observe(checks: Sequence[Check]) -> list[Observation]:
        if runner.slowest * sum(len(check.inputs) for check in checks) > DIAGNOSIS_SECONDS:
            raise _TooSlow
        observations = runner.observe(checks)
        if runner.stopped:
            raise _TooSlow
        return observations

    try:
        return diagnose_observations(question, seen, observe)
    except _TooSlow:
        return []
