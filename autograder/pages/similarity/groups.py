"""Join the submissions that are alike into groups, and line up their functions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.pages.similarity.functions import Function, fingerprint, hashes_of
from autograder.pages.similarity.links import Pair, find_links

MOST_LINED_UP, MOST_PAIRS = 100, 6
"""Later groups, and further pairs of one group, are named without their code."""


@dataclass(frozen=True)
class MarkedFunction:
    name: str
    pieces: list[tuple[str, bool]]
    """Its text, in pieces that do or do not match the function beside it."""


Row = tuple[MarkedFunction, MarkedFunction]


@dataclass(frozen=True)
class SimilarPair:
    students: Pair
    rows: list[Row]


@dataclass(frozen=True)
class SimilarGroup:
    students: list[str]
    identical: bool
    """Whether all their functions are the same, but for comments and spacing."""
    share: float
    """In the closest pair: how much of the smaller submission's unusual code the other has."""
    pairs: list[SimilarPair]
    """The closest pairs, which between them join up the group."""


def similar_groups(
    students: Sequence[str], read: Callable[[str], list[Function]], handed_out: str
) -> list[SimilarGroup]:
    """Return the groups, the most alike first. `read` gives one student's functions."""
    links = find_links(((student, read(student)) for student in students), handed_out)

    def line_up(pair: Pair) -> SimilarPair:
        left, right = map(read, pair)
        if links.texts[pair[0]] == links.texts[pair[1]]:
            return SimilarPair(pair, list(_identical_rows(left, right)))
        return SimilarPair(pair, list(_similar_rows(left, right, links.usual)))

    groups: list[SimilarGroup] = []
    for pairs in _joining_pairs(links.shares):
        members = sorted({student for pair in pairs for student in pair})
        identical = len({links.texts[member] for member in members}) == 1
        shown = pairs[: 1 if identical else MOST_PAIRS] if len(groups) < MOST_LINED_UP else []
        groups.append(
            SimilarGroup(members, identical, links.shares[pairs[0]], [*map(line_up, shown)])
        )
    return groups


def _joining_pairs(shares: Mapping[Pair, float]) -> list[list[Pair]]:
    """Return, for each connected group, the fewest and closest pairs that connect it."""
    if not shares:
        return []
    from scipy.cluster.hierarchy import DisjointSet  # late: only a comparison needs it

    groups = DisjointSet(student for pair in shares for student in pair)
    closest_first = sorted(shares, key=lambda pair: (-shares[pair], pair))
    pairs_of = defaultdict(list)
    for pair in [pair for pair in closest_first if groups.merge(*pair)]:
        pairs_of[groups[pair[0]]].append(pair)
    return list(pairs_of.values())


def _identical_rows(first: list[Function], second: list[Function]) -> Iterator[Row]:
    """Yield the functions of two identical submissions, the longest first."""
    twins = {function.bare_text: function for function in second}
    for left in sorted(first, key=lambda function: -len(function.bare_text)):
        if left.is_answer or not left.is_short:
            right = twins[left.bare_text]
            yield (
                MarkedFunction(left.name, [(left.text, True)]),
                MarkedFunction(right.name, [(right.text, True)]),
            )


def _similar_rows(
    first: list[Function], second: list[Function], usual: np.ndarray
) -> Iterator[Row]:
    """Yield each function beside the one that it is most like, whatever their names and order."""
    unmatched = [function for function in second if not function.is_short]
    for left in (function for function in first if not function.is_short):
        own = np.setdiff1d(hashes_of(left.text), usual, assume_unique=True)
        overlaps = [(np.isin(own, hashes_of(f.text)).sum(), f.name == left.name) for f in unmatched]
        if overlaps and max(overlaps)[0]:
            yield _mark_matches(left, unmatched.pop(overlaps.index(max(overlaps))))


def _mark_matches(left: Function, right: Function) -> Row:
    from copydetect import compare_files

    spans = compare_files(fingerprint(left.text), fingerprint(right.text))[2]
    marked = []
    for function, (starts, ends) in zip((left, right), spans):
        text, pieces, at = function.text, [], 0
        for start, end in zip(starts, ends):
            pieces += [(text[at:start], False), (text[max(at, start) : end], True)]
            at = end
        marked.append(MarkedFunction(function.name, [*pieces, (text[at:], False)]))
    return marked[0], marked[1]
