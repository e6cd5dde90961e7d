"""Tell the handout's cells from a student's own, even after they have been edited."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import lru_cache

from autograder.code.notebook import Cell
from autograder.course.key import HandoutCell

_OTTER_COMMENT = re.compile(r"<!--[A-Z ]*-->")
_DEFINITION = re.compile(r"(?:def|class) \w+")
_OPENING_LENGTH = 60
_MAX_CACHED_LENGTH = 4000


def plain_lines(source: str) -> list[str]:
    """Return the lines that are not blank, without otter's markers or extra spaces."""
    words = map(str.split, _OTTER_COMMENT.sub("", source).split("\n"))
    return list(map(" ".join, filter(None, words)))


class HandoutIndex:
    """The handout's cells, apart from its answer cells, looked up by their lines."""

    def __init__(self, cells: Sequence[HandoutCell]) -> None:
        self.cells = cells
        self.lines = [set(plain_lines(cell.source)) for cell in cells]
        self._sizes = [sum(map(len, lines)) for lines in self.lines]
        self._words = [set() if cell.written else set(cell.source.split()) for cell in cells]
        self._by_source: dict[str, list[int]] = defaultdict(list)
        self._by_line: dict[str, list[int]] = defaultdict(list)
        self._by_signature: dict[str, list[int]] = defaultdict(list)
        self._alike_cached = lru_cache(maxsize=256)(self._alike)
        for position, cell in enumerate(cells):
            if not cell.written:
                self._by_source[cell.source].append(position)
                for line in self.lines[position]:
                    self._by_line[line].append(position)
                for signature in _signatures(plain_lines(cell.source), cell.kind):
                    self._by_signature[signature].append(position)

    def position_of(self, cell: Cell, taken: Container[int] = ()) -> int | None:
        """Return which handout cell this is, if any, leaving out the positions in `taken`.

        It is one whose opening or definition it shares, or at least half of whose text it has.
        """
        for position in self._by_source.get(cell.source, ()):  # most cells are untouched
            if position not in taken:
                return position
        # The opening and closing cells that a build adds are the same for the whole class.
        alike = self._alike_cached if len(cell.source) < _MAX_CACHED_LENGTH else self._alike
        return next((p for p in alike(cell.kind, cell.source) if p not in taken), None)

    def _alike(self, kind: str, source: str) -> list[int]:
        """Return the positions of the handout cells that a cell resembles, the closest first."""
        lines = plain_lines(source)
        shared: Counter[int] = Counter()
        for line in set(lines):
            for position in self._by_line.get(line, ()):
                shared[position] += len(line)
        size = sum(map(len, set(lines)))
        # A line such as "---" is a whole handout cell, but does not make a long answer into one.
        found = {
            position
            for position, count in shared.items()
            if 2 * count >= self._sizes[position] and (count >= 20 or 2 * count >= size)
        }
        for signature in _signatures(lines, kind):
            found.update(self._by_signature.get(signature, ()))
        if not found and kind != "code":  # staff may have reworded it since its release
            words = set(source.split())
            found = {p for p, other in enumerate(self._words) if _mostly_alike(words, other)}
        found = {p for p in found if (self.cells[p].kind == "code") == (kind == "code")}
        return sorted(found, key=lambda p: (-shared[p] / (self._sizes[p] or 1), p))

    def has_code_cell(self, cell: Cell) -> bool:
        """Return whether a code cell is one of the handout's, however it has been filled in."""
        defined = _DEFINITION.match(cell.source)
        places = self._by_signature.get(defined[0], ()) if defined else ()
        return bool(places) or self.position_of(cell) is not None

    def next_prose(self, position: int) -> int:
        """Return the position of the first prose cell after `position`, or the number of cells."""
        later = range(position + 1, len(self.cells))
        prose = (p for p in later if self.cells[p].kind != "code" and not self.cells[p].written)
        return next(prose, len(self.cells))

    def questions_between(self, start: int, end: int) -> list[str]:
        return [cell.written for cell in self.cells[start + 1 : end] if cell.written]


@lru_cache(maxsize=4)
def handout_index(cells: tuple[HandoutCell, ...]) -> HandoutIndex:
    return HandoutIndex(cells)


def _mostly_alike(words: set[str], other: set[str]) -> bool:
    common = len(words & other)
    return common > 0.7 * (len(words) + len(other) - common)


def _signatures(lines: list[str], kind: str) -> list[str]:
    """Return what survives a student's edits: a cell's opening, and the names that it defines."""
    opening = " ".join(lines[:_OPENING_LENGTH])[:_OPENING_LENGTH]
    signatures = [opening] if len(opening) == _OPENING_LENGTH else []
    if kind == "code" and lines and (defined := _DEFINITION.match(lines[0])):
        signatures.append(defined[0])
    return signatures
