"""Work out which rows of several gradebooks belong to the same student."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace

from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.roster import (
    is_ambiguous,
    may_have_submitted,
    pair_with_roster,
    unique_id,
)
from autograder.intake.submission import Person


@dataclass
class TermStudent:
    person: Person
    on_roster: bool = False
    grades: dict[str, Grade] = field(default_factory=dict)
    """By assignment. One that is absent was not handed in."""
    uncertain: set[str] = field(default_factory=set)
    """The assignments in which it is not known which submission, if any, is theirs."""


def join_students(books: Sequence[Gradebook], roster: Sequence[Person] | None) -> list[TermStudent]:
    """Return everyone on the roster or in any gradebook, each with an id of their own."""
    students = [TermStudent(person, on_roster=True) for person in roster or ()]
    # A bare id can be looked up among emails and names, but not the other way round.
    for book in sorted(books, key=_identifier_count, reverse=True):
        _add_gradebook(students, book)
    taken: set[str] = set()
    for student in students:
        student.person = replace(student.person, id=unique_id(_term_id(student), taken))
    return sorted(students, key=lambda student: student.person.id)


def _add_gradebook(students: list[TermStudent], book: Gradebook) -> None:
    """Give each of the book's grades to its student, adding those who are new."""
    known = list(students)
    # Paired apart, so that a row with no work never competes with a submission for a student.
    submitted = _candidates([g for g in book.grades if not _is_absent(g)], book, known)
    absent = _candidates([g for g in book.grades if _is_absent(g)], book, known)
    if min(len(known), len(submitted)) > 2 and not any(found for _, found, _ in submitted):
        raise AutograderError(
            f"None of the students of '{book.assignment}' (such as {submitted[0][0].person.id}) "
            "matches the roster or the other folders. Check that it is for this class, and give "
            "a --roster that has their emails, numbers or usernames."
        )
    for grade, found, is_certain in submitted:
        if not is_certain:
            students.append(TermStudent(_lasting_identity(grade.person, book)))
        student = found[0] if is_certain else students[-1]
        is_contested = bool(found) and not is_certain
        if is_contested or is_ambiguous(grade.flags) or book.assignment in student.grades:
            for candidate in (student, *found):
                candidate.uncertain.add(book.assignment)
        student.grades[book.assignment] = grade
        _add_details(student, _lasting_identity(grade.person, book))
    for grade, found, is_certain in absent:
        if not found:
            students.append(TermStudent(_lasting_identity(grade.person, book)))
        elif is_certain:
            _add_details(found[0], _lasting_identity(grade.person, book))
        if may_have_submitted(grade.flags):
            for student in found or students[-1:]:
                student.uncertain.add(book.assignment)


def _is_absent(grade: Grade) -> bool:
    """Return whether nothing was handed in and staff have given no score either."""
    return grade.status == "missing" and grade.total is None and not grade.unconfirmed


def _candidates(
    grades: list[Grade], book: Gradebook, known: list[TermStudent]
) -> list[tuple[Grade, list[TermStudent], bool]]:
    """Return each grade with the students that it could belong to, and whether that is certain."""
    by_id = {grade.person.id: student for student in known for grade in _submitted(student)}
    people = [_lasting_identity(grade.person, book) for grade in grades]
    pairings = pair_with_roster(people, [student.person for student in known], book.system)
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
    if book.system == "git":
        return replace(person, id=person.id.removeprefix(f"{book.assignment}-"))
    return replace(person, lms_id="") if book.system == "moodle" else person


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
