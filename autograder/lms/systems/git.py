"""Git checkouts, as GitHub Classroom clones them: a folder called SLUG-LOGIN for each student."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from autograder.gradebook.identity import PersonIndex
from autograder.intake.submission import Download, Person
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.system import System


class Git(System):
    name = "git"

    def read_download(self, level: DownloadLevel) -> Download | None:
        if not level.is_majority(sum(entry.get(".git") is not None for entry in level.entries)):
            return None
        level.notices.append(
            "Git checkouts are graded as they stand on disk. Students can set commit times to "
            "anything, so these submissions have no time."
        )
        return level.one_student_per_entry(self.name)

    def comparable(
        self, people: Sequence[Person], listed: Sequence[Person]
    ) -> tuple[Sequence[Person], Sequence[Person]]:
        prefix = _repository_prefix(people, PersonIndex(listed))
        return [replace(person, id=person.id.removeprefix(prefix)) for person in people], listed

    def lasting_identity(self, person: Person, assignment: str) -> Person:
        return replace(person, id=person.id.removeprefix(f"{assignment}-"))


def _repository_prefix(people: Sequence[Person], index: PersonIndex) -> str:
    """Return the SLUG- of repositories named SLUG-LOGIN, where both halves may hold hyphens."""
    names = [p.id for p in people if p == Person(p.id)]
    starts = Counter(name[: i + 1] for name in names for i, c in enumerate(name) if c in "-_")
    prefixes = ["", *(start for start, count in starts.items() if 2 * count > len(names))]
    return max(prefixes, key=lambda p: sum(bool(index.positions(n[len(p) :])) for n in names))
