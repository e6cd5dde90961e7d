"""The messages that tell a process to load a plan and to run a check."""

from __future__ import annotations

import ast
import marshal
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from ..code.plan import Plan
from ..code.statements import Statement, statements_in
from ..records.questions import Check, Question
from ..run.process import request
from ..run.runner import Step
from ..values.snapshot import Snapshot, leaves
from .key import ScoringKey

MAX_CACHED = 2048


class CheckRequest(NamedTuple):
    check: Check
    """Kept here so that its id cannot be reused."""
    message: bytes
    libraries: frozenset[str]
    """What its experiment and inputs need in the process."""


class CheckRequests:
    """Each check's request, packed once for the whole batch."""

    def __init__(self) -> None:
        self._packed: dict[tuple[int, bool], CheckRequest] = {}

    def of(self, question: Question, check: Check, pictures: bool = False) -> CheckRequest:
        if (id(check), pictures) not in self._packed:
            if len(self._packed) == MAX_CACHED:
                self._packed.clear()
            self._packed[id(check), pictures] = self._request(question, check, pictures)
        return self._packed[id(check), pictures]

    def _request(self, question: Question, check: Check, pictures: bool) -> CheckRequest:
        code = check.experiment and marshal.dumps(compile(check.experiment, "<check>", "exec"))
        message = {
            "op": "observe",
            "name": "" if check.asserts else question.name,
            "variable": question.variable,
            "experiment": code,
            "inputs": check.inputs,
            "notes": not check.hidden,
            "in_place": check.in_place,
            "pictures": pictures,
            **check.options,
        }
        snapshots = [part for part in leaves(check.inputs[0]) if isinstance(part, Snapshot)]
        libraries = _imports_of(check.experiment) | {part.library for part in snapshots}
        libraries |= set((check.test or {}).get("libraries", ()))
        return CheckRequest(check, request(message), libraries)


@lru_cache(maxsize=MAX_CACHED)
def _imports_of(source: str) -> frozenset[str]:
    return frozenset(name for statement in statements_in(source, "") for name in statement.imports)


def load_request(
    plan: Plan, start: int, stop: int, skipped: Collection[Statement], key: ScoringKey | None
) -> bytes:
    """Return the request to run some of a plan's statements. A process's first has the `key`."""
    steps = [
        _step(plan, index, statement in skipped)
        for index, statement in enumerate(plan.statements[start:stop], start)
    ]
    set_up = _set_up(plan, skipped, key) if key else None
    return request({"op": "load", "steps": steps, "retry": not plan.plain, "set_up": set_up})


def edit_request(plan: Plan, edit: Statement) -> bytes:
    """Return the request to run a changed statement in the main program."""
    return request({"op": "edit", "code": edit.marshalled(plan.lazy_annotations)})


def _set_up(plan: Plan, skipped: Collection[Statement], key: ScoringKey) -> dict[str, Any]:
    modules, first = {}, len(plan.statements)
    for name, statements in plan.modules.items():
        steps = [
            Step(number, s.marshalled(name in plan.lazy_modules), may_hang=_may_hang(s))
            for number, s in enumerate(statements, first)
            if s.code and s not in skipped
        ]
        modules[name] = plan.module_paths[name], steps
        first += len(statements)
    # An imported test may read a module's file, or run it as a program.
    paths = plan.module_paths.values() if key.imported else ()
    on_disk = {path: plan.sources[path].encode() for path in paths if path in plan.sources}
    return {
        "modules": modules,
        "graded_modules": list(plan.graded_modules),
        "files": {**plan.files, **on_disk},
        "replacing": list(on_disk),
        "sources": plan.sources,
        "given": dict(plan.given),
        "compared": plan.compared,
        "habits": {
            "seed": key.cell_seed,
            "seed_variable": key.cell_seed_variable,
            "strict": plan.strict,
        },
    }


def _step(plan: Plan, index: int, skipped: bool) -> Step:
    statement, restored = plan.statements[index], plan.restored.get(index, ())
    code = statement.marshalled(plan.lazy_annotations) if statement.code and not skipped else b""
    assigned = [name for name, how in statement.binds.items() if how in ("assign", "loop")]
    protected = [name for name in assigned if name in plan.protected]
    if "*" in statement.binds and plan.graded:  # it must not replace the student's answers
        protected = ["*", *sorted(plan.graded)]
    may_hang = not skipped and (_may_hang(statement) or bool(restored))
    return Step(index, code, plan.cells[index], may_hang, protected, restored)


def _may_hang(statement: Statement) -> bool:
    node = statement.node
    if not isinstance(node, ast.FunctionDef):
        return True
    defaults = (*node.args.defaults, *filter(None, node.args.kw_defaults))
    runs_code = not all(isinstance(default, ast.Constant) for default in defaults)
    return runs_code or bool(node.decorator_list) or statement.has_annotations
