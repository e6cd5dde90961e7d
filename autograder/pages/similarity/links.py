"""Find the pairs of submissions that are alike, in time and memory that grow with the class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.files import digest
from autograder.pages.similarity.functions import Function, hashes_of, hashes_of_all

LEAST_SHARED = 140
"""More than a line or two: students who make the same slip write the same line."""
LEAST_SHARE = 0.5
LEAST_IDENTICAL = 3
"""This many submissions with the very same right answers are a group, however usual the code."""
LEAST_IDENTICAL_CHARACTERS = 500
_ROWS_AT_ONCE = 200

Pair = tuple[str, str]


@dataclass(frozen=True)
class Links:
    shares: dict[Pair, float]
    """For each pair that is alike: how much of the smaller one's unusual code the other has."""
    usual: np.ndarray
    """The hashes of the handout and of widespread code."""
    texts: dict[str, str]
    """By student: a digest that is equal if their functions are, but for comments and spacing."""


def find_links(submissions: Iterable[tuple[str, list[Function]]], handed_out: str) -> Links:
    """Read each submission once, and return the links. `handed_out` is code that anyone has."""
    texts, hashes = {}, {}
    same_hashes, same_answers = defaultdict(list), defaultdict(list)
    for student, functions in submissions:
        texts[student] = digest(sorted(function.bare_text for function in functions))
        if sum(len(f.bare_text) for f in functions if f.is_answer) >= LEAST_IDENTICAL_CHARACTERS:
            same_answers[texts[student]].append(student)
        own = hashes_of_all(function.text for function in functions if not function.is_short)
        if len(own) >= LEAST_SHARED:
            hashes[key := hash(own.tobytes())] = own
            same_hashes[key].append(student)
    versions, copies = [*hashes.values()], [*same_hashes.values()]
    usual = _usual_hashes(versions, copies, len(texts), handed_out)
    unusual = [own[~_is_in(own, usual)] for own in versions]
    shares = {(copies[a][0], copies[b][0]): share for a, b, share in _overlaps(unusual)}
    alike = [students for students, own in zip(copies, unusual) if len(own) >= LEAST_SHARED]
    alike += [s for s in same_answers.values() if LEAST_IDENTICAL <= len(s) <= _half(len(texts))]
    shares |= {(first, other): 1.0 for first, *others in alike for other in others}
    return Links(shares, usual, texts)


def _half(class_size: int) -> float:
    """Return how many may share code before it counts as something that the class was given."""
    return max(5, class_size / 2)


def _is_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Return which values are in a sorted array, without reading all of it as np.isin does."""
    return ordered.searchsorted(values, "left") < ordered.searchsorted(values, "right")


def _usual_hashes(
    versions: Sequence[np.ndarray], copies: Sequence[list[str]], class_size: int, handed_out: str
) -> np.ndarray:
    """Return the sorted hashes of the handout and of code that many students have."""
    if not versions:
        return hashes_of_all([])
    # Exact copies count once, or a large ring of copiers would make its own code look usual.
    values, counts = _repeated(versions)
    is_usual = counts > min(30, max(5, class_size // 20))
    widespread = [hashes_of(handed_out)]
    for own, students in zip(versions, copies):
        if len(students) > _half(class_size):
            widespread.append(own)
        elif students[1:]:
            counts[values.searchsorted(own[_is_in(own, values)])] += len(students) - 1
    return np.unique(np.concatenate([values[is_usual | (counts > _half(class_size))], *widespread]))


def _repeated(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the values that several arrays hold, sorted, and how many arrays hold each."""
    joined = np.concatenate(arrays)
    joined.sort()  # in place: np.unique would hold several copies of a large class's hashes
    values, counts = np.unique(joined[1:][joined[1:] == joined[:-1]], return_counts=True)
    return values, counts + 1


def _overlaps(unusual: Sequence[np.ndarray]) -> Iterator[tuple[int, int, float]]:
    """Yield the positions of each two sets of hashes that share enough, and the share."""
    if len(unusual) < 2:
        return
    from scipy.sparse import csr_array  # late: only a comparison needs it

    values, sizes = _repeated(unusual)[0], np.array([len(own) for own in unusual])
    columns = [values.searchsorted(own[_is_in(own, values)]).astype(np.int32) for own in unusual]
    ends = np.cumsum([0, *map(len, columns)])
    has = csr_array(
        (np.ones(ends[-1], np.int32), np.concatenate(columns), ends),
        shape=(len(unusual), len(values) + 1),
    )
    held_by = has.T.tocsr()  # few hold an unusual hash, so the product is sparse
    for start in range(0, len(unusual), _ROWS_AT_ONCE):
        shared = (has[start : start + _ROWS_AT_ONCE] @ held_by).tocoo()
        first, second = shared.row + start, shared.col
        share = shared.data / np.minimum(sizes[first], sizes[second])
        kept = (first < second) & (shared.data >= LEAST_SHARED) & (share >= LEAST_SHARE)
        yield from zip(first[kept].tolist(), second[kept].tolist(), share[kept].tolist())
