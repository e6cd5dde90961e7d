"""Run one check's trials on a student's code and snapshot what comes back."""

from __future__ import annotations

import contextlib
import functools
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, GeneratorType
from typing import Any

import numpy as np

from ..records.questions import Fault
from ..values.changed_inputs import ChangedInputs
from ..values.compare import compare
from ..values.credit import credit
from ..values.estimators import probing
from ..values.figures import call_and_catch_figures, taking_pictures
from ..values.packing import Packer, pack
from ..values.snapshot import restore
from .assertions import collect
from .author_tests import run_test
from .faults import explain

REPLY_BYTES = 16_000_000
EXCERPT = 300
MAIN = "__main_function__"
KEEP_THE_NAME = "Keep the name as the handout has it."

REMARKS: list[str] = []
"""Notes that the sandbox adds while student code runs; the next observation takes them."""


class MissingName(Exception):
    """A name that the student's code does not define."""


class BlankVariable(Exception):
    """A variable that still holds the handout's `...`."""


class Code:
    """The student's code as an experiment sees it: `code.hinge_loss`, or all of `vars(code)`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace

    def __getattr__(self, name: str) -> Any:
        raise MissingName(name)


def look_up(namespace: dict[str, Any], name: str) -> Any:
    """Return the value of a name, which may be dotted (`hw.softmax.loss`), or raise MissingName."""
    if "." not in name and name in namespace:
        return namespace[name]
    first, *attributes = name.split(".")
    try:
        return functools.reduce(getattr, attributes, namespace[first])
    except (KeyError, AttributeError):
        raise MissingName(name) from None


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
    """Return the experiment or judge that `source` defines, in globals of its own."""
    scope: dict[str, Any] = {"__name__": "checks", "compare": compare, "credit": credit}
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
    *,
    partial: bool = False,
    pictures: bool = True,
    output: Excerpt | None = None,
    keep_inputs: bool = False,
    probes: Sequence[Any] = (),
    test: dict[str, Any] | None = None,
) -> bytes:
    """Run the trials until one fails, and return the packed Observation.

    `notes` adds what was printed and which arguments were changed. With `partial`, the trials
    after an error run too. `pictures` adds a picture of each figure; without `notes`, only for
    the first trial. `output` receives what is printed. `keep_inputs`, `probes` and `test` are the
    check's.
    """
    run = function_in(experiment) if experiment else None
    # A sandbox gets inputs of its own, so it needs copies only to see what was changed.
    copy_arrays = notes or on_trial is None
    packer, output = Packer(REPLY_BYTES), output or Excerpt()
    values: list[Any] = []
    faults: list[Fault] = []
    changed: set[str] = set()
    with (
        _seeded_and_quiet(None if test else seed),
        taking_pictures(pictures) as stop_pictures,
        probing(restore(list(probes))),
    ):
        for number, trial in enumerate(inputs):
            kept = len(packer.buffers)
            try:
                if on_trial:
                    on_trial(number)
                sys.stdout = sys.stderr = output  # type: ignore[assignment]
                arguments = {key: _argument(value, copy_arrays) for key, value in trial.items()}
                before = {key: pack(value) for key, value in arguments.items() if keep_inputs}
                if test:
                    value: Any = run_test(namespace, test)
                else:
                    value = _run_trial(namespace, name, variable, run, arguments)
                if names := [key for key in before if pack(arguments[key]) != before[key]]:
                    value = ChangedInputs(names)
                values.append(packer.add(value))
                if notes and not keep_inputs:
                    changed.update(key for key in trial if _changed(trial[key], arguments[key]))
            except BaseException as error:
                # In a notebook, the student is interrupting their own endless loop.
                if isinstance(error, KeyboardInterrupt) and on_trial is None:
                    raise
                del packer.buffers[kept:], values[number:]
                faults.append(_fault(error, namespace))
                if not partial:
                    break
                values.append(["opaque", f"an error ({faults[-1].text[:88]})"])
            if not notes:
                stop_pictures()
    if partial and len(faults) == len(values):
        values = []
    fault = ["list", *vars(faults[0]).values()] if faults and len(values) < len(inputs) else None
    remarks = _notes(changed, output) if notes else []
    REMARKS.clear()
    return packer.finish({"values": ["list", *values], "fault": fault, "notes": ["list", *remarks]})


def _run_trial(
    namespace: dict[str, Any],
    name: str,
    variable: bool,
    run: Callable[..., Any] | None,
    arguments: dict[str, Any],
) -> Any:
    answer: Any = look_up(namespace, name) if name else None
    if variable and answer is ...:
        raise BlankVariable(name)
    if run is None:
        if variable:
            return answer
        return call_and_catch_figures(lambda: answer(*arguments.values()))
    call = functools.partial(run, Code(namespace), **arguments)
    # An experiment on variables may look at the figure that the notebook left open.
    value = call() if variable or not name else call_and_catch_figures(call)
    if isinstance(value, GeneratorType) and value.gi_code is run.__code__:
        return collect(value)
    return value


@contextlib.contextmanager
def _seeded_and_quiet(seed: int | None) -> Iterator[None]:
    """Seed every global generator and silence warnings. Afterwards, put the output streams back.

    An author's test has no seed: it continues from the notebook's state, as in its old tool.
    """
    streams = sys.stdout, sys.stderr
    if seed is not None:
        np.random.seed(seed)
        random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
    # default_rng() without a seed must give the same score every time too.
    entropy = vars(np.random.bit_generator)
    unseeded, entropy["randbits"] = entropy.get("randbits"), random.getrandbits
    try:
        # Hidden, not ignored: an answer may rely on having turned them into exceptions.
        with warnings.catch_warnings(), np.errstate():
            warnings.showwarning = lambda *arguments, **options: None
            yield
    finally:
        sys.stdout, sys.stderr = streams
        entropy["randbits"] = unseeded


def _fault(error: BaseException, namespace: dict[str, Any]) -> Fault:
    if isinstance(error, MissingName):
        return Fault("missing", f"`{error}` is not defined. {KEEP_THE_NAME}")
    if isinstance(error, BlankVariable):
        return Fault("unfinished", f"This is not written yet: `{error}` is still `...`.")
    return explain(error, namespace)


def _notes(changed: set[str], output: Excerpt) -> list[str]:
    notes = sorted(set(REMARKS))
    if changed:
        notes.append(
            f"Your code changes its argument {', '.join(sorted(changed))} in place. "
            "That costs nothing here, but it would surprise a caller."
        )
    if output.text.strip():
        more = " [...]" if len(output.text) > EXCERPT else ""
        notes.append(f"Your code printed: {output.text[:EXCERPT].rstrip()}{more}")
    return notes


def _argument(value: Any, copy_arrays: bool) -> Any:
    return value if type(value) is np.ndarray and not copy_arrays else restore(value)


def _changed(before: Any, after: Any) -> bool:
    return type(before) is np.ndarray and before.tobytes() != after.tobytes()
