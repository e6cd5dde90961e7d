"""Find the groups of submissions that share unusual code, and line up their functions."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.pages.similarity.functions import Function, fingerprint, hashes_of

LEAST_SHARED = 140
"""More than a line or two: students who make the same slip write the same line."""
LEAST_SHARE = 0.5
LEAST_IDENTICAL = 3
"""This many submissions with the very same right answers are a group, however usual the code."""
LEAST_IDENTICAL_CHARACTERS = 600
MOST_GROUPS, MOST_PAIRS = 100, 6

Submissions = Mapping[str, list[Function]]


@dataclass(frozen=True)
class MarkedFunction:
    name: str
    pieces: list[tuple[str, bool]]
    """Its text, in pieces that do or do not match the function beside it."""


@dataclass(frozen=True)
class SimilarPair:
    students: tuple[str, str]
    share: float
    """Of the smaller submission's unusual code."""
    rows: list[tuple[MarkedFunction, MarkedFunction]]


@dataclass(frozen=True)
class SimilarGroup:
    students: list[str]
    identical: bool
    """Whether all their functions are the same, character for character."""
    pairs: list[SimilarPair]
    """The closest pairs, which between them join up the group."""


def similar_groups(submissions: Submissions, handed_out: str) -> list[SimilarGroup]:
    """Return the groups, the most alike first. `handed_out` is code that anyone might have."""
    unusual = _unusual_hashes(submissions, handed_out)
    links = _shares(unusual) | dict.fromkeys(_identical_answers(submissions), 1.0)
    group_of = {student: [student] for student in submissions}
    joining = []
    for first, second in sorted(links, key=lambda pair: (-links[pair], pair)):
        if group_of[first] is not group_of[second]:
            joining.append((first, second))
            group_of[first].extend(moved := group_of[second])
            group_of.update(dict.fromkeys(moved, group_of[first]))
    pairs_of = defaultdict(list)
    for pair in joining:
        pairs_of[group_of[pair[0]][0]].append(pair)
    groups = []
    for leader, pairs in itertools.islice(pairs_of.items(), MOST_GROUPS):
        members = sorted(group_of[leader])
        identical = len({_texts(submissions[member]) for member in members}) == 1
        shown = [
            SimilarPair(pair, links[pair], list(_line_up(submissions, unusual, *pair)))
            for pair in pairs[: 1 if identical else MOST_PAIRS]
        ]
        groups.append(SimilarGroup(members, identical, shown))
    return groups


def _texts(functions: list[Function]) -> tuple[str, ...]:
    return tuple(function.text for function in functions)


def _is_most_of_class(count: int, submissions: Submissions) -> bool:
    return count > max(5, len(submissions) / 2)


def _unusual_hashes(submissions: Submissions, handed_out: str) -> dict[str, frozenset[int]]:
    """Return each student's hashes, without those of the handout and of widespread code."""
    hashes = {
        student: frozenset().union(*(hashes_of(f.text) for f in functions if not f.is_short))
        for student, functions in submissions.items()
    }
    # Exact copies count once, or a large ring of copiers would make its own code look usual.
    versions = Counter(itertools.chain.from_iterable(set(hashes.values())))
    holders = Counter(itertools.chain.from_iterable(hashes.values()))
    crowd = min(30, max(5, len(submissions) // 20))
    usual = {
        value
        for value, count in versions.items()
        if count > crowd or _is_most_of_class(holders[value], submissions)
    }
    usual |= hashes_of(handed_out) if versions else set()
    return {student: own - usual for student, own in hashes.items()}


def _shares(unusual: Mapping[str, frozenset[int]]) -> dict[tuple[str, str], float]:
    """Return the pairs that share enough, with the share. Copies are paired with their first."""
    copies, holders = defaultdict(list), defaultdict(list)
    for student, own in unusual.items():
        if len(own) >= LEAST_SHARED:
            copies[own].append(student)
    for own, (first, *_) in copies.items():
        for value in own:
            holders[value].append(first)
    shared = Counter(pair for held in holders.values() for pair in itertools.combinations(held, 2))
    shares = {(first, other): 1.0 for first, *others in copies.values() for other in others}
    for pair, count in shared.items():
        share = count / min(len(unusual[student]) for student in pair)
        if count >= LEAST_SHARED and share >= LEAST_SHARE:
            shares[pair] = share
    return shares


def _identical_answers(submissions: Submissions) -> Iterator[tuple[str, str]]:
    copies = defaultdict(list)
    for student, functions in submissions.items():
        if sum(len(f.text) for f in functions if f.is_right_answer) >= LEAST_IDENTICAL_CHARACTERS:
            copies[_texts(functions)].append(student)
    for students in copies.values():
        if len(students) >= LEAST_IDENTICAL and not _is_most_of_class(len(students), submissions):
            yield from ((students[0], other) for other in students[1:])


def _line_up(
    submissions: Submissions, unusual: Mapping[str, frozenset[int]], first: str, second: str
) -> Iterator[tuple[MarkedFunction, MarkedFunction]]:
    """Yield each function beside the one that it is most like, whatever their names and order."""
    shared, unmatched = unusual[first] & unusual[second], list(submissions[second])
    for left in submissions[first]:
        own = hashes_of(left.text) & shared
        overlaps = [(len(own & hashes_of(f.text)), f.name == left.name) for f in unmatched]
        if left.is_right_answer and left in unmatched:
            unmatched.remove(left)
            yield (whole := MarkedFunction(left.name, [(left.text, True)])), whole
        elif overlaps and max(overlaps)[0]:
            yield _mark_matches(left, unmatched.pop(overlaps.index(max(overlaps))))


def _mark_matches(left: Function, right: Function) -> tuple[MarkedFunction, MarkedFunction]:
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
