"""What a comparison found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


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


def plainly(text: str) -> Difference:
    """Return a difference whose sentence gives nothing away."""
    return Difference(text, text)


def unsure(reason: str, remedy: str, trait: object = "", detail: str = "") -> Difference:
    """Return a difference that staff must decide. Only `detail` may hold expected values."""
    outline = f"{reason}. To pass outright, {remedy}."
    return Difference(f"{outline} {detail}".strip(), outline, True, str(trait))


def worst(differences: Iterable[Difference | None]) -> Difference | None:
    """Return the first difference that is surely wrong, or else all the unsure ones as one."""
    doubtful: dict[str, Difference] = {}
    traits = set()
    for difference in filter(None, differences):
        if not difference.unsure:
            return difference
        doubtful.setdefault(difference.outline, difference)
        traits.add(difference.trait)
    if not doubtful:
        return None
    return Difference(" ".join(doubtful.values()), " ".join(doubtful), True, repr(sorted(traits)))
