"""Score saved files on the student's own computer, as the grader would."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..code.notebook import read_document
from ..diagnosis import diagnose_observations
from ..records.questions import Check, Fault, Observation
from ..records.result import QuestionResult, Status
from ..run.local import LocalHost
from .engine import Engine
from .helpers import wrong_helpers
from .key import ScoringKey
from .observer import Task
from .scorer import Scorer

_QUICK_TO_REPEAT = {Status.PASSED, Status.WRONG, Status.ERROR, Status.VERSION}


class LoadError(NamedTuple):
    """A statement that is not Python, or that failed when it ran."""

    place: str
    line: str
    fault: Fault


@dataclass(frozen=True)
class Checked:
    results: dict[str, QuestionResult]
    errors: list[LoadError]
    """In the order of the file. A statement that no reading had to run is not among them."""


def check_saved(
    key: ScoringKey,
    name: str,
    files: Mapping[str, bytes],
    data: Mapping[str, bytes],
    explain: bool = False,
) -> Checked:
    """Score the notebook or script `name` among `files`. `data` are the handout's own files.

    The code runs in new processes and in a temporary folder. With `explain`, wrong answers are
    run on spare inputs to find their causes. Raises DamagedNotebook and HostFault.
    """
    modules = {path: source for path, source in key.files.items() if path.endswith(".py")}
    host = LocalHost({**data, **modules}, key.allowed_imports)
    engine = Engine(key, host)
    engine.wrong_pictures = False
    scorer = Scorer(engine, engine.read(read_document(name, files[name]), files))
    try:
        scorer.score_public()
        scorer.score_all()
        results = {q: _explained(scorer, q) for q in scorer.results} if explain else scorer.results
    finally:
        host.close()
    return Checked(results, load_errors(scorer))


def _explained(scorer: Scorer, question_id: str) -> QuestionResult:
    result, run = scorer.results[question_id], scorer.runs[question_id]
    question, statuses = run.question, {check.status for check in result.checks}
    if result.passed or result.diagnoses or not statuses <= _QUICK_TO_REPEAT:
        return result
    # Another answer's error would be told as if it were this one's.
    if wrong_helpers(scorer.key, scorer.code, question, scorer.results):
        return result

    def observe(checks: Sequence[Check]) -> list[Observation]:
        return run.observer.observe([Task(question, check, stop=run.stop) for check in checks])

    return replace(result, diagnoses=diagnose_observations(question, run.seen, observe))


def load_errors(scorer: Scorer) -> list[LoadError]:
    """Return the syntax errors in a scored document, and the statements that failed."""
    code, readings = scorer.code, scorer.readings
    failed, errors = readings.rescue_log.failed | readings.plain_log.failed, []
    for program in (code.program, *(module.program for module in code.modules.values())):
        for statement in program.statements:
            if statement.code is None and (problem := statement.problem):
                number, fault = problem.error_line, Fault("error", problem.message)
            elif statement in failed:
                number, fault = statement.line, failed[statement]
            else:
                continue
            place = f"{statement.label}, line {number}"
            errors.append(LoadError(place, statement.source_line(number), fault))
    return errors
