"""What an author writes in the checks: `question`, `check`, `assertions` and `mistake`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from autograder.errors import AutograderError

T = TypeVar("T", bound=Callable[..., Any])

DECLARED = "__declared__"
"""The global of each file of checks in which its declarations collect."""


@dataclass
class Declaration:
    """One call of the vocabulary."""

    question: str
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    def refuse(self, problem: str) -> NoReturn:
        """Raise an error that points at this declaration."""
        raise AutograderError(f"{self.place}: {problem}")


@dataclass
class DeclaredQuestion(Declaration):
    name: str
    uses: Sequence[str]
    choices: Sequence[str]
    forbid: Sequence[str]


@dataclass
class DeclaredCheck(Declaration):
    draw: Callable[..., Any]
    """The decorated function. For `assertions` it draws nothing, and holds the assertions."""
    public: bool = False
    trials: int = 1
    weight: float = 1
    run: Callable[..., Any] | None = None
    judge: Callable[..., Any] | None = None
    expect: Callable[..., Any] | None = None
    any_shape: bool = False
    rtol: float | None = None
    atol: float | None = None
    hint: str = ""
    ordered: bool | None = None
    dtypes: bool = False
    partial: bool = False
    asserts: bool = False
    test: Any = None


@dataclass
class DeclaredMistake(Declaration):
    name: str
    hint: str
    replace: Sequence[str]
    variant: Callable[..., Any] | None = None


def caller() -> tuple[list[Declaration], str, int]:
    """Return the declarations, file and line of the code that called the vocabulary."""
    frame = sys._getframe(2)
    return frame.f_globals.setdefault(DECLARED, []), frame.f_code.co_filename, frame.f_lineno


def question(
    id: str,
    *,
    name: str | None = None,
    uses: Sequence[str] = (),
    choices: Sequence[str] = (),
    forbid: Sequence[str] = (),
) -> None:
    """Say more about a question than its checks do.

    name: what students define, if not the id. In a module it is dotted: "hw.softmax.loss".
    uses: earlier answers that its experiments reach other than as `code.NAME`.
    choices: makes a variable multiple choice, as in "ABCD". It then needs no check.
    forbid: rules for the answer and its helpers: "loops", "mutation" (changing an argument),
        or a name such as "numpy.linalg.solve".
    """
    declared, file, line = caller()
    rules = [forbid] if isinstance(forbid, str) else forbid
    declared.append(DeclaredQuestion(id, file, line, name or id, uses, choices, rules))


def check(
    question: str,
    *,
    public: bool = False,
    trials: int = 1,
    weight: float = 1,
    run: Callable[..., Any] | None = None,
    judge: Callable[..., Any] | None = None,
    expect: Callable[..., Any] | None = None,
    any_shape: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    hint: str = "",
    ordered: bool | None = None,
    dtypes: bool = False,
    partial: bool = False,
) -> Callable[[T], T]:
    """Declare a check. The function draws inputs, and its docstring is the title.

    It is called `trials` times, as `draw(rng)` or `draw(rng, reference)`, and returns a dict of
    arguments in order, or a list of such dicts.

    run(code, **inputs): the experiment, if not a plain call. It runs in the sandbox.
    judge(got, expected, **inputs): None if `got` is right, otherwise a sentence or a `credit`.
    expect(reference, **inputs): recorded, and given to the judge in place of `expected`.
    any_shape: let arrays and lists reach the judge with other lengths than the reference's.
    hint: shown when this check fails, the ordinary ones pass, and no mistake is recognised.
    ordered: whether a table's rows must be in the reference's order.
    dtypes: whether a table's columns must have the reference's types.
    partial: score the share of the trials that pass, not all or nothing.
    """
    declared, file, line = caller()
    options = run, judge, expect, any_shape, rtol, atol, hint, ordered, dtypes, partial

    def declare(draw: T) -> T:
        declared.append(DeclaredCheck(question, file, line, draw, public, trials, weight, *options))
        return draw

    return declare


def assertions(
    question: str,
    *,
    run: Callable[..., Any] | None = None,
    public: bool = False,
    weight: float = 1,
    hint: str = "",
) -> Callable[[T], T]:
    """Declare a check that is written as `assert` statements, as imported tests are.

    `run(code)` yields (label, value) pairs in the sandbox, and the function gets them as a dict,
    outside it. Without `run`, the function gets `code` and runs in the sandbox, which is weaker.
    It may return the share of its points that is earned, from 0 to 1.
    """
    declared, file, line = caller()

    def declare(test: T) -> T:
        declared.append(
            DeclaredCheck(
                question, file, line, test, public, 1, weight, run, hint=hint, asserts=True
            )
        )
        return test

    return declare


def mistake(
    question: str, name: str = "", *, hint: str, replace: Sequence[str] = ()
) -> Callable[[T], T]:
    """Declare a known wrong answer, in one of three ways.

    Called with a `name` and `replace=(old, new, ...)`, it edits the text of the reference.
    On a function `(reference, *arguments)`, that function stands in for the answer.
    On a class, its methods override those of the reference's class.
    """
    declared, file, line = caller()
    entry = DeclaredMistake(question, file, line, name, hint, replace)
    declared.append(entry)

    def declare(variant: T) -> T:
        entry.name, entry.variant = name or variant.__name__, variant
        return variant

    return declare
