"""Run one check's trials on a student's code and snapshot what comes back."""

from __future__ import annotations

import copy
import functools
import io
import random
import sys
import warnings
from collections.abc import Callable
from types import CodeType, GeneratorType
from typing import Any

import numpy as np

from .assertions import collect
from .compare import compare
from .faults import explain
from .questions import Fault
from .values import Packer

REPLY_BYTES = 16_000_000
EXCERPT = 300
MAIN = "__main_function__"

REMARKS: list[str] = []
"""Notes that the sandbox adds while student code runs; the next observation takes them."""


class Missing(Exception):
    """A name that the student's code does not define."""


class Code:
    """The student's code as an experiment sees it: `code.hinge_loss`, or all of `vars(code)`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace

    def __getattr__(self, name: str) -> Any:
        raise Missing(name)


def look_up(namespace: dict[str, Any], name: str) -> Any:
    """Return the value of a name, which may be dotted (`hw.softmax.loss`), or raise Missing."""
    first, *attributes = name.split(".")
    try:
        return functools.reduce(getattr, attributes, namespace[first])
    except (KeyError, AttributeError):
        raise Missing(name) from None


class Excerpt(io.TextIOBase):
    """Standard output that keeps only the start."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""

    @property
    def buffer(self) -> Excerpt:
        return self

    def close(self) -> None:
        pass

    def fileno(self) -> int:
        return 1

    def write(self, text: Any) -> int:
        self.text += str(text[: EXCERPT + 1])
        if len(self.text) > EXCERPT:
            self.write = len  # type: ignore[method-assign,assignment]  # a flood stays cheap
        return len(text)


def function_in(source: str | CodeType) -> Callable[..., Any]:
    """An experiment or judge, in globals of its own."""
    scope: dict[str, Any] = {"__name__": "checks", "compare": compare}
    exec(source, scope)
    return scope[MAIN]


def observe(
    namespace: dict[str, Any],
    name: str,
    variable: bool,
    experiment: str | CodeType,
    inputs: list[dict[str, Any]],
    notes: bool = True,
    on_trial: Callable[[int], None] | None = None,
    seed: int = 0,
) -> bytes:
    """The packed Observation. `notes` adds what was printed and which arguments were changed."""
    run = function_in(experiment) if experiment else None
    # A sandbox gets inputs of its own, so it needs copies only to see what was changed.
    shared = notes or on_trial is None
    code, packer, output = Code(namespace), Packer(REPLY_BYTES), Excerpt()
    values, fault = [], None
    changed: set[str] = set()
    streams = sys.stdout, sys.stderr
    np.random.seed(seed)
    random.seed(seed)
    # default_rng() without a seed must give the same score every time too.
    entropy = vars(np.random.bit_generator)
    unseeded, entropy["randbits"] = entropy.get("randbits"), random.getrandbits
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            for number, trial in enumerate(inputs):
                if on_trial:
                    on_trial(number)
                sys.stdout = sys.stderr = output  # type: ignore[assignment]
                fresh = {key: _fresh(value, shared) for key, value in trial.items()}
                answer = look_up(namespace, name) if name else None
                if run:
                    value = run(code, **fresh)
                    if isinstance(value, GeneratorType) and value.gi_code is run.__code__:
                        value = collect(value)
                else:
                    value = answer if variable else answer(*fresh.values())
                if variable and answer is ...:
                    raise NotImplementedError(name)
                kept = len(packer.buffers)
                try:
                    values.append(packer.add(value))
                except BaseException:
                    del packer.buffers[kept:]
                    raise
                if notes:
                    changed.update(key for key in trial if _changed(trial[key], fresh[key]))
    except Missing as missing:
        fault = Fault(
            "missing", f"`{missing}` is not defined. Keep the name as the handout has it."
        )
    except BaseException as error:
        # In a notebook, the student is interrupting their own endless loop.
        if isinstance(error, KeyboardInterrupt) and on_trial is None:
            raise
        fault = explain(error, namespace)
    finally:
        sys.stdout, sys.stderr = streams
        entropy["randbits"] = unseeded
    remarks = sorted(set(REMARKS)) if notes else []
    REMARKS.clear()
    if changed:
        remarks.append(
            f"Your code changes its argument {', '.join(sorted(changed))} in place. "
            "That costs nothing here, but it would surprise a caller."
        )
    if notes and output.text.strip():
        more = " [...]" if len(output.text) > EXCERPT else ""
        remarks.append(f"Your code printed: {output.text[:EXCERPT].rstrip()}{more}")
    problem = fault and ["list", *vars(fault).values()]
    return packer.finish(
        {"values": ["list", *values], "fault": problem, "notes": ["list", *remarks]}
    )


def _fresh(value: Any, shared: bool) -> Any:
    if type(value) is np.ndarray:
        return value.copy() if shared else value
    if type(value).__name__ == "Table":
        import pandas as pd

        if value.columns is None:
            return pd.Series(value.data[0], value.index, copy=True)
        return pd.DataFrame(dict(zip(value.columns, value.data)), value.index, copy=True)
    return value if isinstance(value, (int, float, str)) else copy.deepcopy(value)


def _changed(before: Any, after: Any) -> bool:
    return type(before) is np.ndarray and before.tobytes() != after.tobytes()
