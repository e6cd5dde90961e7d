"""Score saved files on the student's own computer, as the grader would."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..code.notebook import read_document
from ..records.questions import Fault
from ..records.result import QuestionResult
from ..run.local import LocalHost
from .engine import Engine
from .key import ScoringKey
from .scorer import Scorer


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
    key: ScoringKey, name: str, files: Mapping[str, bytes], data: Mapping[str, bytes]
) -> Checked:
    """Score the notebook or script `name` among `files`. `data` are the handout's own files.

    The code runs in new processes and in a temporary folder. Raises DamagedNotebook.
    """
    modules = {path: source for path, source in key.files.items() if path.endswith(".py")}
    host = LocalHost({**data, **modules}, key.allowed_imports)
    engine = Engine(key, host)
    scorer = Scorer(engine, engine.read(read_document(name, files[name]), files))
    try:
        scorer.score_public()
        scorer.score_all()
    finally:
        host.close()
    return Checked(scorer.results, load_errors(scorer))


def load_errors(scorer: Scorer) -> list[LoadError]:
    """Return the syntax errors in a scored document, and the statements that failed."""
    code, logs = scorer.code, scorer.readings.logs
    failed, errors = logs[False].failed | logs[True].failed, []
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
