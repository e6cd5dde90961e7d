"""Say where each question stands in the saved work, from the engine's verdicts on it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum

from ..code.student_code import StudentCode
from ..diagnosis.wording import is_unsure
from ..records.doubts import Cause
from ..records.questions import Question
from ..records.result import QuestionResult, Status
from ..scoring.helpers import wrong_helpers
from ..scoring.saved import Checked
from ..values.display import printable
from .records import has_public_points, load_key
from .restrictions import find_restriction, judged_after
from .risks import risks_in_source

MAX_ERRORS = 3


class State(Enum):
    """In the order in which they are listed. Each value is the start of a line."""

    FAILING = "Not passing"
    WAITING = "Built on an answer that does not pass, and graded with a right one in its place"
    UNWRITTEN = "Not written yet"
    UNSURE = "Close enough that staff will look; its check says how to pass outright"
    PASSING = "Passing the public checks"
    ANSWERED = "Answered, with no public check"


_OPEN = (State.FAILING, State.WAITING, State.UNWRITTEN)


@dataclass(frozen=True)
class Progress:
    states: dict[str, State]
    """By question id."""
    problems: list[str]
    """Why the failing questions fail, and which statements did not run."""
    warnings: list[str]

    @property
    def complete(self) -> bool:
        return not any(state in _OPEN for state in self.states.values())

    def questions(self, state: State) -> list[str]:
        return [question for question, own in self.states.items() if own is state]

    def lines(self) -> list[str]:
        listed = [(state, ", ".join(self.questions(state))) for state in State]
        still_open = [f"{state.value}: {ids}." for state, ids in listed if ids and state in _OPEN]
        done = [f"{state.value}: {ids}." for state, ids in listed if ids and state not in _OPEN]
        return [*still_open, *self.problems, *self.warnings, *done]


def progress_of(code: StudentCode, checked: Checked, passed_here: Collection[str]) -> Progress:
    """Return the progress of saved work. `passed_here` passed their checks in its kernel."""
    states, problems, warnings = {}, [], []
    for question in load_key().questions:
        result = checked.results[question.id]
        state = states[question.id] = _state(code, question, checked.results)
        if state is State.FAILING:
            problems.append(f"{question.id}: {_first_problem(code, question, result)}")
        elif state is not State.UNWRITTEN:
            found = warnings_about(code, question, result)
            warnings += [f"Warning on {question.id}: {text}" for text in found]
    if differing := [q for q in passed_here if states[q] in _OPEN]:
        problems.append(
            f"The last check of {', '.join(differing)} passed, but the grader runs the saved file "
            "once from the top. Have you changed or deleted a cell since, or run one twice or out "
            "of order?"
        )
    return Progress(states, [*error_lines(checked), *problems], warnings)


def error_lines(checked: Checked) -> list[str]:
    """Return a sentence for each of the first statements that did not run."""
    errors = [error for error in checked.errors if error.fault.kind != Status.UNFINISHED]
    return [
        printable(f"The statement at {place} did not run. {_first_line(fault.text)}\n    {line}")
        for place, line, fault in errors[:MAX_ERRORS]
    ]


def warnings_about(code: StudentCode, question: Question, result: QuestionResult) -> list[str]:
    """Return why a saved answer may do worse when it is graded, or be held for staff."""
    doubts = [doubt for doubt in result.doubts if doubt.cause is Cause.TWO_GUESSES]
    guesses = [f"{doubt.reason} Keep only the one that you mean." for doubt in doubts[:1]]
    return [*risks_in_source(question, code, judged_after(question, code)), *guesses]


def _state(code: StudentCode, question: Question, results: Mapping[str, QuestionResult]) -> State:
    result, is_written = results[question.id], any(map(code.is_written, question.names))
    if not has_public_points(question) and question.names:
        if not is_written:
            return State.UNWRITTEN
        if find_restriction(question, code, judged_after(question, code)):
            return State.FAILING
    if result.passed:
        return State.PASSING if has_public_points(question) else State.ANSWERED
    if question.names and not is_written:
        return State.UNWRITTEN
    if is_unsure(result):
        return State.UNSURE
    statuses = {check.status for check in result.checks}
    is_own_fault = statuses & {Status.FORBIDDEN, Status.MISSING} and not question.variable
    if not is_own_fault and wrong_helpers(load_key(), code, question, results):
        return State.WAITING
    return State.UNWRITTEN if Status.UNFINISHED in statuses else State.FAILING


def _first_problem(code: StudentCode, question: Question, result: QuestionResult) -> str:
    if restriction := find_restriction(question, code, judged_after(question, code)):
        return restriction.text
    problem = next(check.failure.problem for check in result.checks if check.failure)
    return _first_line(problem)


def _first_line(text: str) -> str:
    return printable(text.partition("\n")[0], 200)
