"""Note how a test calls the master's functions. Diagnoses start from these inputs."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import sys
from collections.abc import Collection, Iterator
from types import FrameType
from typing import Any

from autograder.course.reference import unusable_part
from autograder.records.questions import Check
from autograder.values.packing import Packer, unpack

MOST_CALLS = 12
CALL_BYTES = 5_000
MOST_EVENTS = 200_000
"""Watching slows the code down, so it stops after this many calls and returns of any function."""


class CallLog:
    """The outermost calls of some functions whose arguments and results are small plain data."""

    def __init__(self, namespace: dict[str, Any], names: Collection[str]) -> None:
        self._namespace, self._names = namespace, names
        self._calls: dict[str, list[tuple[dict[str, Any], Any]]] = {}
        self._open: tuple[FrameType, str, Any] | None = None
        self._events = 0

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.getprofile()
        sys.setprofile(self._on_event if self._names else before)
        try:
            yield
        finally:
            sys.setprofile(before)

    def add_to(self, spares: list[Check], unrecorded: Check) -> None:
        """Add the calls to a question's spare checks, of which each function has one."""
        for name, calls in self._calls.items():
            call = f"{name}({', '.join(calls[0][0])})"
            if not any(spare.call == call for spare in spares):
                fields: Any = {"title": call, "call": call, "inputs": [], "expected": []}
                spares.append(dataclasses.replace(unrecorded, hidden=True, weight=0, **fields))
            spare = next(spare for spare in spares if spare.call == call)
            for inputs, result in calls[: MOST_CALLS - len(spare.inputs)]:
                spare.inputs.append(inputs)
                spare.expected.append(result)

    def _on_event(self, frame: FrameType, event: str, result: Any) -> None:
        self._events += 1
        if self._events > MOST_EVENTS:
            sys.setprofile(None)
        elif event == "call" and not self._open and (name := self._name_of(frame)):
            parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            self._open = frame, name, _small({p: frame.f_locals[p] for p in parameters})
        elif event == "return" and self._open and frame is self._open[0]:
            (_, name, inputs), self._open = self._open, None
            # A call that raised an exception returns None here too.
            if inputs and (result := _small(result)) is not None:
                self._calls.setdefault(name, []).append((inputs, result))

    def _name_of(self, frame: FrameType) -> str:
        """Return the graded name of the function that a frame runs, if it can be called again."""
        code, scope = frame.f_code, frame.f_globals
        module = "" if scope is self._namespace else f"{scope.get('__name__')}."
        name = module + code.co_name
        if name not in self._names or getattr(scope.get(code.co_name), "__code__", 0) is not code:
            return ""
        unusual = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR
        return "" if code.co_flags & unusual or code.co_kwonlyargcount else name


def _small(value: Any) -> Any:
    """Return a copy of a value as plain data, or None if it is large or is not plain."""
    packer = Packer(CALL_BYTES)
    copy = unpack(packer.finish(packer.add(value)))
    return None if unusable_part(copy, as_input=True) else copy
