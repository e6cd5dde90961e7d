"""Tell who is meant by an identifier, and pair two lists of people without guessing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder.gradebook.tables import escape_controls
from autograder.intake.submission import Person

_IDENTIFIERS = ("email", "sid", "username", "lms_id")


def id_key(text: str) -> str:
    """Return an identifier without what spreadsheets and typists change: case, leading zeros."""
    text = unicodedata.normalize("NFKC", escape_controls(text)).strip().lstrip("#").casefold()
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text


def _words(name: str) -> list[str]:
    # Only Latin accents go: in other scripts a combining mark makes a different name.
    plain = re.sub(
        "[\u0300-\u036f]", "", unicodedata.normalize("NFKD", escape_controls(name)).casefold()
    )
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()


def name_key(text: str) -> str:
    """Return a name without case, accents, spaces or punctuation."""
    return "".join(_words(text))


def _spellings(name: str) -> set[str]:
    """Return the name run together, with the family name first or last."""
    words = _words(name)
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def answers_to(person: Person) -> tuple[set[str], set[str]]:
    """Return every `id_key`, and every `name_key`, that could mean this person."""
    texts = [getattr(person, field) for field in ("id", *_IDENTIFIERS)]
    return {id_key(t) for t in (*texts, person.email.partition("@")[0])} - {""}, _spellings(
        person.name
    )


def same_name(a: str, b: str) -> bool:
    """Return whether two names agree, allowing one to add a middle name or a username."""
    first, second = set(_words(a)), set(_words(b))
    return first <= second or second <= first or bool(_spellings(a) & _spellings(b))


def describe(person: Person) -> str:
    """Return a person's name and one identifier, for a message."""
    detail = person.email or person.username or person.sid or person.lms_id
    if person.name and detail:
        return f"{person.name} ({detail})"
    return person.name or detail or person.id


class PersonIndex:
    """Finds people by id, email, student number, username or full name."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = list(people)
        self._at: dict[tuple[str, str], set[int]] = defaultdict(set)
        for position, person in enumerate(self.people):
            entries = [(field, id_key(getattr(person, field))) for field in ("id", *_IDENTIFIERS)]
            entries += [("exact", person.id), ("mailbox", id_key(person.email.partition("@")[0]))]
            entries += [("name", spelling) for spelling in _spellings(person.name)]
            if person.sid.startswith("0"):
                entries.append(("padded", person.sid))
            for entry in entries:
                if entry[1]:
                    self._at[entry].add(position)

    def having(self, field: str, value: str) -> set[int]:
        return self._at.get((field, value), set())

    def knows(self, typed: str, name: str) -> set[int]:
        """Return everyone who could be meant by a text's `id_key` or `name_key`."""
        fields = ("id", "mailbox", *_IDENTIFIERS)
        return self.having("name", name).union(*(self.having(field, typed) for field in fields))

    def positions(self, text: str) -> set[int]:
        """Return the positions of those who fit a text best: an exact id comes before a name."""
        text = text.strip()
        typed = id_key(text)
        return (
            self.having("exact", text)
            or self.having("padded", text)
            or set().union(*(self.having(field, typed) for field in ("id", *_IDENTIFIERS)))
            or self.having("mailbox", typed) | self.having("name", name_key(text))
        )

    def find(self, text: str) -> list[Person]:
        """Return everyone whom the text could mean. More than one makes it ambiguous."""
        return [self.people[position] for position in sorted(self.positions(text))]


@dataclass(frozen=True)
class Pairing:
    candidates: tuple[int, ...]
    """Positions in the other list."""
    rivals: int = 0
    """How many others in this list come down to the same one candidate."""
    name_differs: bool = False

    @property
    def position(self) -> int | None:
        return self.candidates[0] if len(self.candidates) == 1 and not self.rivals else None


def pair(people: Sequence[Person], listed: Sequence[Person]) -> list[Pairing]:
    """Return who each of `people` could be among `listed`."""
    index = PersonIndex(listed)
    found = [_candidates(person, index) for person in people]
    claims = Counter(min(positions) for positions in found if len(positions) == 1)
    pairings = []
    for person, positions in zip(people, found):
        pairing = Pairing(tuple(sorted(positions)))
        if len(positions) == 1:
            differs = not same_name(person.name, listed[min(positions)].name)
            pairing = replace(pairing, rivals=claims[min(positions)] - 1, name_differs=differs)
        pairings.append(pairing)
    return pairings


def _candidates(person: Person, index: PersonIndex) -> set[int]:
    """Return the positions that `person` could have: by identifier, or failing that by name."""
    values = {field: id_key(getattr(person, field)) for field in _IDENTIFIERS}
    hits = {field: index.having(field, value) for field, value in values.items()}
    hits["sid"] = index.having("padded", person.sid) or hits["sid"]
    if strong := [positions for positions in hits.values() if positions]:
        return set.intersection(*strong) or set.union(*strong)
    if not person.name and not any(values.values()):
        return index.positions(person.id)

    login = values["username"]
    weak = index.having("mailbox", login) | index.having("email", login)
    weak |= index.having("username", values["email"])
    weak = weak or index.having("name", name_key(person.name))
    # A namesake with a different email or number is someone else.
    return {
        i
        for i in weak
        if not any(
            value and id_key(getattr(index.people[i], field)) not in ("", value)
            for field, value in values.items()
        )
    }
