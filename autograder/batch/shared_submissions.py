"""Join each submission with its students, and work out how late it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.gradebook.folder import folder_names
from autograder.gradebook.late import lateness
from autograder.gradebook.roster import RosterMatch
from autograder.gradebook.sheets import Extension, extensions_by_student
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Submission


@dataclass(frozen=True)
class SharedSubmission:
    """One submission and the students who share it, who have no result yet."""

    submission: Submission
    students: list[Student]


def shared_submissions(
    scheme: Scheme, matching: RosterMatch, extensions: Sequence[Extension]
) -> tuple[list[SharedSubmission], list[Student]]:
    """Return the class's submissions, and the students who handed in nothing."""
    folders = folder_names(person.id for person, submission, _ in matching.students if submission)
    groups, missing = defaultdict(list), []
    for person, submission, flags in matching.students:
        if submission:
            groups[id(submission)].append((person, submission, flags))
        else:
            missing.append(Student(person, flags=tuple(flags)))
    submissions = []
    by_student = extensions_by_student(extensions, [person for person, _, _ in matching.students])
    for members in groups.values():
        # With the roster's details, so that an extension can name a student by any of them.
        submission = replace(members[0][1], people=tuple(person for person, _, _ in members))
        own = [row for person in submission.people for row in by_student.get(person.id, ())]
        late = lateness(scheme, submission, own)
        students = [
            Student(
                person,
                folder=folders[person.id],
                submitted=submission.submitted,
                late=late,
                flags=(*flags, *submission.flags),
                group=tuple(other.id for other in submission.people if other is not person),
            )
            for person, _, flags in members
        ]
        submissions.append(SharedSubmission(submission, students))
    return submissions, missing
