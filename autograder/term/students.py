"""Work out which rows of several gradebooks belong to the same student."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime, timezone

from autograder.errors import AutograderError
from autograder.gradebook.finality import NO_SUBMISSION, why_not_final
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.identity import same_name
from autograder.grading.documents import listing
from autograder.intake.submission import Person
from autograder.lms.common.matching import pair_with_roster, unique_id
from autograder.lms.common.scores import AMBIGUOUS
from autograder.lms.systems import system_named


@dataclass
class TermStudent:
    person: Person
    on_roster: bool = False
    grades: dict[str, Grade] = field(default_factory=dict)
    """By assignment. One that is absent was not handed in."""
    uncertain: dict[str, str] = field(default_factory=dict)
    """By assignment: why it is not known which submission, if any, is theirs."""


def join_students(books: Sequence[Gradebook], roster: Sequence[Person] | None) -> list[TermStudent]:
    """Return everyone on the roster or in any gradebook, each with an id of their own."""
    students = [TermStudent(person, on_roster=True) for person in roster or ()]
    # A bare id can be looked up among emails and names, but not the other way round.
    for book in sorted(books, key=_identifier_count, reverse=True):
        _add_gradebook(students, book)
    taken: set[str] = set()
    for student in students:
        student.person = replace(student.person, id=unique_id(_term_id(student), taken))
    for book in books:
        _doubt_the_departed(students, book)
        _doubt_the_zeros(students, book, has_roster=roster is not None)
    return sorted(students, key=lambda student: student.person.id)


def _add_gradebook(students: list[TermStudent], book: Gradebook) -> None:
    """Give each of the book's grades to its student, adding those who are new."""
    known = list(students)
    # Paired apart, so that a row with no work never competes with a submission for a student.
    submitted = _candidates([g for g in book.grades if g.status != "missing"], book, known)
    if min(len(known), len(submitted)) > 2 and not any(found for _, found, _ in submitted):
        raise AutograderError(
            f"None of the students of '{book.assignment}' (such as {submitted[0][0].person.id}) "
            "matches the roster or the other folders. Check that it is for this class, and give "
            "a --roster that has their emails, numbers or usernames."
        )
    for grade, found, is_certain in submitted:
        _add_grade(students, book, grade, found, is_certain)
    absent = _candidates([g for g in book.grades if g.status == "missing"], book, known)
    now = datetime.now(timezone.utc)
    is_past_due = any(grade.due <= now for grade in book.grades if grade.due)
    for grade, found, is_certain in absent:
        person = _lasting_identity(grade.person, book)
        if why_not_final(grade, book) != NO_SUBMISSION:  # a total, an excusal or a doubt
            _add_grade(students, book, grade, found, is_certain)
            continue
        if not found:
            found = [TermStudent(person)]
            students.extend(found)
        elif is_certain:
            _add_details(found[0], person)
        if is_past_due and grade.due and grade.due > now and book.assignment not in found[0].grades:
            found[0].uncertain[book.assignment] = "their extension is still open"


def _add_grade(
    students: list[TermStudent],
    book: Gradebook,
    grade: Grade,
    found: list[TermStudent],
    is_certain: bool,
) -> None:
    """Give a grade to its student if that is certain, or else to a new one."""
    person = _lasting_identity(grade.person, book)
    if not is_certain:
        students.append(TermStudent(person))
    student = found[0] if is_certain else students[-1]
    if (found and not is_certain) or book.assignment in student.grades:
        for candidate in (student, *found):
            candidate.uncertain[book.assignment] = AMBIGUOUS
    student.grades[book.assignment] = grade
    _add_details(student, person)


def _doubt_the_departed(students: list[TermStudent], book: Gradebook) -> None:
    """Give no 0 to someone whose work is in the folder, but was not in its last run."""
    if not book.departed:
        return
    people = [_lasting_identity(person, book) for person in book.departed]
    pairings = pair_with_roster(people, [s.person for s in students], system_named(book.system))
    found = {position for pairing in pairings for position in pairing.candidates}
    ids = {person.id for person in people}
    reason = "their work was only in an earlier run (grade the whole class again)"
    for position, student in enumerate(students):
        if (
            position in found or student.person.id in ids
        ) and book.assignment not in student.grades:
            student.uncertain[book.assignment] = reason


def _doubt_the_zeros(students: list[TermStudent], book: Gradebook, has_roster: bool) -> None:
    """Give nobody 0 for an assignment while some work for it is by nobody whom we know."""
    if book.roster is not None:  # `grade` has raised these doubts, for staff to settle there
        return
    name, system = book.assignment, system_named(book.system)

    def is_stray(student: TermStudent) -> bool:
        if system.is_test_student(student.person):
            return False
        if not has_roster:
            return len(student.grades) == 1
        handed_in_as = student.grades[name].person.name
        is_group = system.has_unnamed_groups and not same_name(handed_in_as, student.person.name)
        return is_group or not student.on_roster

    strays = [student for student in students if name in student.grades and is_stray(student)]
    absent = [s for s in students if name not in s.grades and (s.on_roster or not has_roster)]
    if not (strays and absent):
        return
    reason = (
        f"the work of {listing([stray.person.id for stray in strays])} may be theirs (grade again "
        "with a --roster, and settle it with `autograder confirm`)"
    )
    for student in absent:
        student.uncertain.setdefault(name, reason)


def _candidates(
    grades: list[Grade], book: Gradebook, known: list[TermStudent]
) -> list[tuple[Grade, list[TermStudent], bool]]:
    """Return each grade with the students that it could belong to, and whether that is certain."""
    by_id = {grade.person.id: student for student in known for grade in _submitted(student)}
    people = [_lasting_identity(grade.person, book) for grade in grades]
    pairings = pair_with_roster(
        people, [student.person for student in known], system_named(book.system)
    )
    return [
        (grade, [by_id[grade.person.id]], True)
        if grade.person.id in by_id
        else (grade, [known[i] for i in pairing.candidates], pairing.position is not None)
        for grade, pairing in zip(grades, pairings)
    ]


def _add_details(student: TermStudent, person: Person) -> None:
    """Fill in what `person` says about the student that was not known yet."""
    pairs = zip(astuple(student.person), astuple(person))
    student.person = Person(*(known or new for known, new in pairs))


def _lasting_identity(person: Person, book: Gradebook) -> Person:
    """Return the person without what holds for this assignment alone."""
    return system_named(book.system).lasting_identity(person, book.assignment)


def _identifier_count(book: Gradebook) -> float:
    """Return how many fields the book has for a student, on average."""
    filled = sum(bool(value) for grade in book.grades for value in astuple(grade.person))
    return filled / (len(book.grades) or 1)


def _submitted(student: TermStudent) -> list[Grade]:
    return [grade for grade in student.grades.values() if grade.status != "missing"]


def _term_id(student: TermStudent) -> str:
    """Return the id that the student has in every grades.csv, or else the first that we met."""
    ids = {grade.person.id for grade in _submitted(student)}
    return ids.pop() if len(ids) == 1 else student.person.id
