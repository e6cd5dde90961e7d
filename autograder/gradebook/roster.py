"""Read a class list, and set a download's submissions against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.identity import Pairing, PersonIndex, describe, id_key, pair
from autograder.gradebook.roster_columns import EXPECTED, people_rows, read_people_table
from autograder.intake.submission import Download, Person, Submission

__all__ = ["PersonIndex", "RosterMatch", "is_ambiguous", "match", "read_roster"]

NOT_ON_ROSTER = "not on the roster"
_EITHER = "could be either of "
_MAYBE = "may have handed in "
_SHARED = "one of several submissions that match "


@dataclass(frozen=True)
class RosterMatch:
    students: list[tuple[Person, Submission | None, tuple[str, ...]]]
    """Everyone who submitted or is on the roster, with flags for staff about who they are."""
    notices: list[str]


def is_ambiguous(flags: Iterable[str]) -> bool:
    """Return whether `match` could not tell whose submission this is."""
    return any(flag.startswith((_EITHER, _SHARED)) for flag in flags)


def may_have_submitted(flags: Iterable[str]) -> bool:
    """Return whether a student with no submission is a candidate for an ambiguous one."""
    return any(flag.startswith(_MAYBE) for flag in flags)


def read_roster(path: Path) -> list[Person]:
    """Return the students in a roster or gradebook, each with an id of their own."""
    table = read_people_table(path)
    found = [person for _, person in people_rows(table)]
    people: list[Person] = []
    seen: set[Person] = set()
    taken: set[str] = set()
    for person in found:
        # A student in two sections is listed twice; two bare names may be two people.
        if person not in seen or person == Person("", person.name):
            seen.add(person)
            people.append(replace(person, id=unique_id(person.id or _default_id(person), taken)))
    if not people:
        raise AutograderError(
            f"{path}: lists no students. Give a roster or gradebook with {EXPECTED}, and a row "
            "for each student."
        )
    return people


def _default_id(person: Person) -> str:
    return person.username or person.email or person.sid or person.name or person.lms_id


def unique_id(wanted: str, taken: set[str]) -> str:
    """Return `wanted`, numbered if it is in `taken`, and add it to `taken`."""
    id, number = wanted, 1
    while id.casefold() in taken:
        number += 1
        id = f"{wanted}_{number}"
    taken.add(id.casefold())
    return id


def match(download: Download, roster: list[Person] | None) -> RosterMatch:
    """Return everyone who submitted or is on the roster, flagging those who cannot be matched."""
    handed = [(person, s) for s in download.submissions for person in s.people]
    if roster is None:
        return RosterMatch([(person, submission, ()) for person, submission in handed], [])
    pairings = pair_with_roster([person for person, _ in handed], roster, download.system)
    students: list[tuple[Person, Submission | None, tuple[str, ...]]] = []
    possible: dict[int, list[str]] = {}
    unknown, unsure = [], []
    for (person, submission), pairing in zip(handed, pairings):
        flags: tuple[str, ...] = ()
        if pairing.position is not None:
            if pairing.name_differs and download.system == "canvas":
                flags = (f"handed in as '{person.name}': if a group, its others get no grade",)
            person = _merged(person, roster[pairing.position], download.system)
        elif pairing.candidates:
            names = " or ".join(describe(roster[i]) for i in pairing.candidates[:5])
            flags = ((_SHARED if pairing.rivals else _EITHER) + names,)
            unsure.append(person.id)
            for position in pairing.candidates:
                possible.setdefault(position, []).append(person.id)
        else:
            flags = (NOT_ON_ROSTER,)
            unknown.append(person.id)
        students.append((person, submission, flags))

    matched = {pairing.position for pairing in pairings}
    taken = {person.id.casefold() for person, _ in handed}
    missing = []
    for position, person in enumerate(roster):
        if position not in matched:
            # The id that they would have had, where it can be known.
            wanted = person.email.lower() if download.system == "gradescope" else ""
            person = replace(person, id=unique_id(wanted or person.id, taken))
            maybe = " or ".join(possible.get(position, [])[:5])
            students.append((person, None, (_MAYBE + maybe,) if maybe else ()))
            if not maybe:
                missing.append(person.id)
    lists = (
        ("On the roster, with no submission", missing),
        ("Submitted, but not on the roster", unknown),
        ("Not matched to the roster, because more than one match is possible", unsure),
    )
    notices = [f"{label} ({len(ids)}): {', '.join(ids)}." for label, ids in lists if ids]
    if len(unknown) == len(handed) > 1:
        notices.append(
            "No submission matches the roster, so students may be listed twice. Check that it is "
            f"for this class, and that it has {EXPECTED} that the submissions' names give too."
        )
    return RosterMatch(students, notices)


def pair_with_roster(people: list[Person], roster: list[Person], system: str) -> list[Pairing]:
    """Return who on the roster each of `people`, from a download of `system`, could be."""
    # An id that was only made from a row's other fields must not settle a tie between rows.
    names = Counter(person.name for person in roster)
    listed = [
        replace(p, id="")
        if p.id == _default_id(p) or (p.name and names[p.name] > 1 and _has_only_a_name(p))
        else p
        for p in roster
    ]
    if system == "moodle" and {id_key(p.lms_id) for p in people}.isdisjoint(
        id_key(p.lms_id) for p in roster if p.lms_id
    ):
        # Participant numbers belong to one assignment, and this roster is from another.
        listed = [replace(person, lms_id="") for person in listed]
    return pair(people, listed, system)


def _has_only_a_name(person: Person) -> bool:
    return person == Person(person.id, person.name)


def _merged(person: Person, listed: Person, system: str) -> Person:
    """Return `person`, with what the roster's row `listed` adds."""
    # Gradescope knows a student by the email that it gave us, whatever the roster says.
    email = person.email if system == "gradescope" else ""
    return Person(
        person.id,
        listed.name or person.name,
        email or listed.email or person.email,
        person.sid if id_key(person.sid) == id_key(listed.sid) else listed.sid or person.sid,
        person.username or listed.username,
        person.lms_id or listed.lms_id,
    )
