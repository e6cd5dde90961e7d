"""Set a download's submissions against a roster."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from autograder.gradebook.identity import Pairing, describe, id_key, name_key, pair, same_name
from autograder.grading.documents import listing
from autograder.intake.submission import Download, Person, RosterRow, Submission
from autograder.lms.common.dates import in_zone
from autograder.lms.common.people import EXPECTED
from autograder.lms.common.system import System
from autograder.records.doubts import Cause, Doubt

_NOT_ON_ROSTER = Doubt(Cause.IDENTITY, "This student is not on the roster.", group="unmatched")
_NOT_ASSIGNED = Doubt(
    Cause.NOT_SUBMITTED, "The LMS did not assign it to this student.", group="not assigned"
)
_NOT_DOWNLOADED = Doubt(
    Cause.FILES,
    "The roster shows that they handed in work, but the download lacks it. Download it again.",
    group="not downloaded",
)


@dataclass(frozen=True)
class MatchedStudent:
    person: Person
    submission: Submission | None
    """The members of a group share one object."""
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    excused: bool = False
    is_ambiguous: bool = False
    """Whether the work fits several students, or their row fits several submissions."""
    due: datetime | None = None
    """The deadline that the LMS gave a student who has handed in nothing."""


@dataclass(frozen=True)
class RosterMatch:
    students: list[MatchedStudent]
    """Everyone who submitted or is on the roster."""
    notices: list[str]


class Teams:
    """The teams that a roster's Group column makes, for downloads that name only the team."""

    def __init__(self, rows: Sequence[RosterRow]) -> None:
        self._members: dict[str, list[RosterRow]] = defaultdict(list)
        students = {name_key(row.name) for row in rows}
        for row in rows:
            if (key := name_key(row.team)) and key not in students:
                self._members[key].append(row)

    def members(self, person: Person) -> list[RosterRow]:
        """Return the members of the team that `person` stands for; none if it is one student."""
        members = self._members.get(name_key(person.name), [])
        if len({row.team for row in members}) > 1:  # such as "Team 1.1" and "Team 11"
            return [row for row in members if row.team.replace("_", " ") == person.name]
        return members


def match(
    download: Download,
    roster: Sequence[RosterRow] | None,
    system: System,
    zone: tzinfo | None = None,
) -> RosterMatch:
    """Return everyone who submitted or is on the roster, with doubts about who did what."""
    may_be_teams = system.may_name_teams(download)
    if roster is None:
        everyone = (
            MatchedStudent(replace(p, lms_id="") if may_be_teams else p, s)
            for s in download.submissions
            for p in s.people
        )
        return RosterMatch(list(everyone), [])
    taken = {p.id.casefold() for submission in download.submissions for p in submission.people}
    teams = Teams(roster)
    submissions = [_with_members(s, teams, system, taken) for s in download.submissions]
    people = [person for submission in submissions for person in submission.people]
    pairings = pair_with_roster(people, [row.person for row in roster], system)
    pairing_of = dict(zip(people, pairings))
    students = []
    for submission in submissions:
        found = [pairing_of[person] for person in submission.people]
        if (position := found[0].position) is not None:
            submission = system.with_roster_row(submission, roster[position], zone)
        for person, pairing in zip(submission.people, found):
            if may_be_teams and pairing.position is None:
                person = replace(person, lms_id="")
            students.append(_submitter(person, submission, pairing, roster, system))

    strangers = (person for person in people if not pairing_of[person].candidates)
    unknown = [person.id for person in strangers if not system.is_test_student(person)]
    unsure = [student.person.id for student in students if student.is_ambiguous]
    unclaimed = unknown + [student.person.id for student in students if student.notes]
    possible, matched, missing = defaultdict(list), {p.position for p in pairings}, []
    for person, pairing in pairing_of.items():
        for position in pairing.candidates:
            possible[position].append(person.id)
    # Unless the numbers agree, the roster describes the work of some other assignment.
    has_times = not {s.person.lms_id for s in students}.isdisjoint(r.lms_id for r in roster)
    for position, row in enumerate(roster):
        if position not in matched:
            person = replace(row.person, id=unique_id(system.expected_id(row), taken))
            doubts = _doubts_of_absent(row, possible[position] or unclaimed, has_times)
            due = in_zone(row.extended_to, zone) if has_times else None
            students.append(MatchedStudent(person, None, doubts, excused=row.excused, due=due))
            if not (possible[position] or row.excused):
                missing.append(person.id)
    lists = (
        ("On the roster, with no submission", missing),
        ("Submitted, but not on the roster", unknown),
        ("Not matched to the roster, because more than one match is possible", unsure),
    )
    notices = [f"{label} ({len(ids)}): {', '.join(ids)}." for label, ids in lists if ids]
    if unknown and missing:
        notices.append(
            "If such work is a listed student's, make the roster or the file's name agree, and "
            "grade again."
        )
    if len(unknown) == len(people) > 1:
        notices.append(
            "No submission matches the roster, so students may be listed twice. Check that it is "
            f"for this class, and that it has {EXPECTED} that the submissions' names give too."
        )
    return RosterMatch(students, notices)


def _with_members(
    submission: Submission, teams: Teams, system: System, taken: set[str]
) -> Submission:
    """Return a team's submission with its members in place of its name."""
    members = teams.members(submission.people[0]) if len(submission.people) == 1 else []
    people = (replace(r.person, id=unique_id(system.expected_id(r), taken)) for r in members)
    return replace(submission, people=tuple(people)) if members else submission


def _submitter(
    person: Person,
    submission: Submission,
    pairing: Pairing,
    roster: Sequence[RosterRow],
    system: System,
) -> MatchedStudent:
    if pairing.position is not None:
        row = roster[pairing.position]
        may_be_group = system.has_unnamed_groups and pairing.name_differs
        notes = (f"Handed in as '{person.name}', which may be a group.",) if may_be_group else ()
        return MatchedStudent(_merged(person, row), submission, (), notes, row.excused)
    if not pairing.candidates:
        if any(row.lms_id == person.lms_id for row in roster):  # it is somebody else's number
            person = replace(person, lms_id="")
        doubts = () if system.is_test_student(person) else (_NOT_ON_ROSTER,)
        return MatchedStudent(person, submission, doubts)
    names = " or ".join(describe(roster[i]) for i in pairing.candidates[:5])
    reason = "Several submissions match" if pairing.rivals else "This could be the work of"
    doubt = Doubt(Cause.IDENTITY, f"{reason} {names}.")
    return MatchedStudent(person, submission, (doubt,), is_ambiguous=True)


def _doubts_of_absent(row: RosterRow, unclaimed: list[str], has_times: bool) -> tuple[Doubt, ...]:
    """Return why a student with no submission cannot be given 0 yet."""
    if row.excused:
        return ()
    if not row.assigned:
        return (_NOT_ASSIGNED,)
    if has_times and row.submitted and not unclaimed:
        return (_NOT_DOWNLOADED,)
    reason = f"This student has no submission, but may have handed in {listing(unclaimed)}."
    return (Doubt(Cause.IDENTITY, reason, group="absent"),) if unclaimed else ()


def pair_with_roster(
    people: Sequence[Person], roster: Sequence[Person], system: System
) -> list[Pairing]:
    """Return who on the roster each of `people`, from a download of `system`, could be."""
    # An id that was only made from a row's other fields must not settle a tie between rows.
    names = Counter(person.name for person in roster)
    listed = [
        replace(p, id="")
        if p.id == default_id(p) or (p.name and names[p.name] > 1 and p == Person(p.id, p.name))
        else p
        for p in roster
    ]
    return pair(*system.comparable(people, listed))


def pair_with_lms(
    people: Sequence[Person], source: System, listed: Sequence[Person], target: System
) -> list[Pairing]:
    """Return who each of `people`, from a download of `source`, could be in `target`'s list."""
    if source.name != target.name:
        # Their numbers may be another system's, so one counts only where the name agrees.
        names = {id_key(person.lms_id): person.name for person in listed}
        people = [
            p
            if p.name and (name := names.get(id_key(p.lms_id))) and same_name(p.name, name)
            else replace(p, lms_id="")
            for p in people
        ]
    return pair(*source.comparable(people, listed))


def default_id(person: Person) -> str:
    return person.username or person.email or person.sid or person.name or person.lms_id


def unique_id(wanted: str, taken: set[str]) -> str:
    """Return `wanted`, numbered if it is in `taken`, and add it to `taken`."""
    id, number = wanted, 1
    while id.casefold() in taken:
        number += 1
        id = f"{wanted}_{number}"
    taken.add(id.casefold())
    return id


def _merged(person: Person, row: RosterRow) -> Person:
    """Return `person`, with what their row on the roster adds."""
    return Person(
        person.id,
        row.name or person.name,
        person.email or row.email,  # the system that gave an email knows the student by it
        person.sid if id_key(person.sid) == id_key(row.sid) else row.sid or person.sid,
        person.username or row.username,
        person.lms_id or row.lms_id,
    )
