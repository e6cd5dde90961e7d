"""What a comparison found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .display import describe
from .snapshot import Snapshot, is_array


class Difference(str):
    """A sentence that says how an answer differs from the expected one.

    It is a string, so that a judge can return what `compare` gave it and lose none of the rest.
    """

    outline: str
    """The same without any expected value, for a student who may not see one. May be empty."""
    unsure: bool
    """Whether a fair marker might accept the answer. If so, `outline` says how to pass outright."""
    trait: str
    """What answers that are unsure for the same reason must also share to be decided together."""
    cells: Sequence[tuple[int, int]]
    """The row and column of each cell that differs, as positions in the student's own table."""

    def __new__(
        cls,
        text: str,
        outline: str = "",
        unsure: bool = False,
        trait: str = "",
        cells: Sequence[tuple[int, int]] = (),
    ) -> Difference:
        self = super().__new__(cls, text[:1].upper() + text[1:])
        self.outline = outline[:1].upper() + outline[1:]
        self.unsure, self.trait, self.cells = unsure, trait, cells
        return self

    def with_detail(self, detail: Difference) -> Difference:
        """Return this doubt, followed by the difference that it would excuse."""
        return Difference(f"{self} {detail}", self.outline, self.unsure, self.trait, detail.cells)


class Mismatch(Exception):
    """A value whose type or shape keeps it from being compared."""

    def __init__(self, difference: Difference) -> None:
        super().__init__(difference)
        self.difference = difference


def wrong_type(got: Any, expected: Any, where: str) -> Mismatch:
    """Return the error for a value of the wrong type or shape."""
    text = f"{where} should be {describe(expected)}, but it is {describe(got)}."
    if is_array(got, "biufc") and is_array(expected, "U"):
        text += " It holds numbers, not text."
    if got is None:
        text += " Is a `return` missing?"
    shape, wanted = (v.shape if isinstance(v, np.ndarray) else () for v in (got, expected))
    if len(shape) == 2 and shape != wanted == shape[::-1]:
        text += " Its rows and columns are swapped."
    noun = expected.noun() if isinstance(expected, Snapshot) else ""
    return Mismatch(Difference(text, noun and f"The answer should be {noun}."))


def plainly(text: str) -> Difference:
    """Return a difference whose sentence gives nothing away."""
    return Difference(text, text)


def unsure(reason: str, remedy: str, trait: object = "", detail: str = "") -> Difference:
    """Return a difference that staff must decide. Only `detail` may hold expected values."""
    outline = f"{reason}. To pass outright, {remedy}."
    return Difference(f"{outline} {detail}".strip(), outline, True, str(trait))


def lacking(is_asked: bool, problem: str, reason: str, remedy: str) -> Difference:
    """Return that a detail is missing: as a fault if the question asks for it, or as a doubt."""
    return plainly(problem) if is_asked else unsure(reason, remedy)


def badness(difference: Difference | None) -> int:
    """Return 0 for none, 1 for a doubt, and 2 for what is surely wrong."""
    return 0 if not difference else 1 if difference.unsure else 2


def worst(differences: Iterable[Difference | None]) -> Difference | None:
    """Return the first difference that is surely wrong, or else all the unsure ones as one."""
    doubtful: dict[str, Difference] = {}
    traits = set()
    for difference in filter(None, differences):
        if not difference.unsure:
            return difference
        doubtful.setdefault(difference.outline, difference)
        traits.update(difference.trait.split("\n"))
    if len(traits) < 2 and len(doubtful) < 2:
        return next(iter(doubtful.values()), None)
    text, outline = " ".join(doubtful.values()), " ".join(sorted(doubtful))
    return Difference(text, outline, True, "\n".join(sorted(traits)))
