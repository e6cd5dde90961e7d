"""Statements that timed out: which of them may have cost points, and their second try."""

from __future__ import annotations

from collections.abc import Iterable

from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..records.result import Status
from .runs import Run


def timed_out(code: StudentCode, run: Run) -> list[Statement]:
    """Return the statements that timed out, and that the run's answer may depend on."""
    log = run.observer.log
    late = {s for s in log.skipped if s in log.failed and log.failed[s].kind == Status.TIMEOUT}
    return sorted(late & _may_depend_on(code, run), key=lambda s: s.place) if late else []


def allow_more_time(code: StudentCode, failed: Iterable[Run]) -> list[Run]:
    """Give the longer limit to what these runs may have timed out on. Return those that did."""
    late = {run: set(timed_out(code, run)) - run.observer.log.slow for run in failed}
    again = [run for run in late if late[run]]
    for run in again:
        log = run.observer.log
        log.slow |= _may_depend_on(code, run)
        log.skipped -= late[run]
        log.failed = {s: fault for s, fault in log.failed.items() if s not in late[run]}
    return again


def _may_depend_on(code: StudentCode, run: Run) -> set[Statement]:
    question, above = run.question, run.observer.plan.statements[: run.stop]
    if not question.names:
        return set(above)
    found = set(code.needed(question.names))
    if run.observer.key.is_function(question):
        return found
    # A variable may be changed through any other name that shares its data.
    data = code.reached(question.names).intersection(code.program.bound) - code.program.protected
    found.update(s for s in above if data & code.program.needs_of(s.reads, at=len(above)).names)
    return found | {s for s in code.work_above(question.id) if s.reads or s.binds}
