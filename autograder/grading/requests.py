"""The messages that tell a sandbox to load a plan and to run a check."""

from __future__ import annotations

import ast
import marshal
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from autograder.code.plan import Plan
from autograder.code.statements import Statement, statements_in
from autograder.records.questions import Check, Question
from autograder.sandbox.session import request
from autograder.settings import Settings
from autograder.values.snapshot import Snapshot, leaves

MAX_CACHED = 2048


class CheckRequest(NamedTuple):
    check: Check
    """Kept here so that its id cannot be reused."""
    message: bytes
    libraries: frozenset[str]
    """What its experiment and inputs need in the sandbox."""


class CheckRequests:
    """Each check's request, packed once for the whole batch."""

    def __init__(self) -> None:
        self._packed: dict[int, CheckRequest] = {}

    def of(self, question: Question, check: Check) -> CheckRequest:
        if id(check) not in self._packed:
            if len(self._packed) == MAX_CACHED:
                self._packed.clear()
            self._packed[id(check)] = _check_request(question, check)
        return self._packed[id(check)]


def _check_request(question: Question, check: Check) -> CheckRequest:
    code = check.experiment and marshal.dumps(compile(check.experiment, "<check>", "exec"))
    message = {
        "op": "observe",
        "name": "" if check.asserts else question.name,
        "variable": question.variable,
        "experiment": code,
        "inputs": check.inputs,
        "notes": not check.hidden,
        "partial": check.partial,
        # Drawing costs more than all the rest, and one picture of an answer is enough.
        "pictures": not check.hidden or all(other.hidden for other in question.checks),
    }
    snapshots = [part for part in leaves(check.inputs[0]) if isinstance(part, Snapshot)]
    libraries = _imports_of(check.experiment) | {part.library for part in snapshots}
    return CheckRequest(check, request(message), libraries)


@lru_cache(maxsize=MAX_CACHED)
def _imports_of(source: str) -> frozenset[str]:
    return frozenset(name for statement in statements_in(source, "") for name in statement.imports)


def load_request(
    plan: Plan, start: int, stop: int, skipped: Collection[Statement], settings: Settings | None
) -> bytes:
    """Return the request to run some of a plan's statements. The first one gives `settings`."""
    steps = [
        None if statement in skipped or statement in plan.unreached else _step(plan, index)
        for index, statement in enumerate(plan.statements[start:stop], start)
    ]
    set_up = _set_up(plan, settings) if settings else None
    return request({"op": "load", "steps": steps, "retry": not plan.plain, "set_up": set_up})


def edit_request(plan: Plan, edit: Statement) -> bytes:
    """Return the request to run a changed statement, in the module that its label names."""
    module = next((name for name, path in plan.module_paths.items() if path == edit.label), "")
    return request({"op": "edit", "code": edit.marshalled(plan.lazy_annotations), "module": module})


def _set_up(plan: Plan, settings: Settings) -> dict[str, Any]:
    modules = {
        name: (
            plan.module_paths[name],
            [s.marshalled(name in plan.lazy_modules) for s in statements if s.code],
        )
        for name, statements in plan.modules.items()
    }
    return {
        "modules": modules,
        "packages": list(plan.packages),
        "files": dict(plan.files),
        "sources": plan.sources,
        "given": dict(plan.given),
        "seed": (settings.cell_seed, settings.cell_seed_variable),
    }


def _step(plan: Plan, index: int) -> tuple[bytes, bool, str, list[str], list[str]]:
    """Return the arguments of the sandbox's `_run_step` for one statement."""
    statement = plan.statements[index]
    code = statement.marshalled(plan.lazy_annotations) if statement.code else _NOTHING
    may_hang = bool(not isinstance(statement.node, ast.FunctionDef) or statement.reads_now)
    assigned = [name for name, how in statement.binds.items() if how in ("assign", "loop")]
    protected = [name for name in assigned if name in plan.protected]
    if "*" in statement.binds and plan.graded:
        protected = [
            "*",
            *sorted(plan.graded),
        ]  # a star import must not replace the student's answers
    return code, may_hang, plan.cells[index], protected, list(plan.restored.get(index, ()))


_NOTHING = marshal.dumps(compile("", "", "exec"))
