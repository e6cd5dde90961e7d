"""What an author writes in checks.py: `question`, `check` and `mistake`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T", bound=Callable[..., Any])

DECLARED = "__declared__"
"""The global of checks.py in which its declarations collect."""


@dataclass
class Declared:
    question: str
    line: int


@dataclass
class DeclaredQuestion(Declared):
    name: str
    uses: Sequence[str]


@dataclass
class DeclaredCheck(Declared):
    draw: Callable[..., Any]
    public: bool
    trials: int
    weight: float
    run: Callable[..., Any] | None
    judge: Callable[..., str | None] | None
    expect: Callable[..., Any] | None
    any_shape: bool
    rtol: float | None
    atol: float | None
    hint: str


@dataclass
class DeclaredMistake(Declared):
    name: str
    hint: str
    replace: Sequence[str]
    variant: Callable[..., Any] | None = None


def _caller() -> tuple[list[Declared], int]:
    frame = sys._getframe(2)
    return frame.f_globals.setdefault(DECLARED, []), frame.f_lineno


def question(id: str, *, name: str | None = None, uses: Sequence[str] = ()) -> None:
    """Needed only when a question's id is not the name that students define.

    `uses` lists earlier answers that its experiments reach other than as `code.NAME`.
    """
    declared, line = _caller()
    declared.append(DeclaredQuestion(id, line, name or id, uses))


def check(
    question: str,
    *,
    public: bool = False,
    trials: int = 1,
    weight: float = 1,
    run: Callable[..., Any] | None = None,
    judge: Callable[..., str | None] | None = None,
    expect: Callable[..., Any] | None = None,
    any_shape: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    hint: str = "",
) -> Callable[[T], T]:
    """Declare a check. The function draws inputs, and its docstring is the title.

    It is called `trials` times, as `draw(rng)` or `draw(rng, reference)`, and returns a dict of
    arguments in order, or a list of such dicts.

    run(code, **inputs): the experiment, if not a plain call. It runs in the sandbox.
    judge(got, expected, **inputs): None if `got` is right, otherwise a sentence.
    expect(reference, **inputs): recorded, and given to the judge in place of `expected`.
    any_shape: let arrays and lists reach the judge with other lengths than the reference's.
    hint: shown when this check fails and no mistake is recognised.
    """
    declared, line = _caller()

    def declare(draw: T) -> T:
        options = run, judge, expect, any_shape, rtol, atol, hint
        declared.append(DeclaredCheck(question, line, draw, public, trials, weight, *options))
        return draw

    return declare


def mistake(
    question: str, name: str = "", *, hint: str, replace: Sequence[str] = ()
) -> Callable[[T], T]:
    """Declare a known wrong answer, in one of three ways.

    Called with a `name` and `replace=(old, new, ...)`, it edits the text of the reference.
    On a function `(reference, *arguments)`, that function stands in for the answer.
    On a class, its methods override those of the reference's class.
    """
    declared, line = _caller()
    entry = DeclaredMistake(question, line, name, hint, replace)
    declared.append(entry)

    def declare(variant: T) -> T:
        entry.name, entry.variant = name or variant.__name__, variant
        return variant

    return declare
