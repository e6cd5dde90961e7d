"""Join each submission with its students, choose its attempt, and work out how late it is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.config import Course
from autograder.course.dates import due_of, zone_of
from autograder.files import digest
from autograder.gradebook.folder import folder_names
from autograder.gradebook.late import lateness, penalises, penalty_share
from autograder.gradebook.sheets.extensions import (
    Extension,
    check_extensions,
    course_extensions,
    extensions_by_student,
)
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme
from autograder.intake.listing import files_on_disk
from autograder.intake.regrade import Regrade
from autograder.intake.submission import Download, RosterRow, Submission
from autograder.lms.common.matching import MatchedStudent, match
from autograder.lms.regrades import named_question
from autograder.lms.systems import system_named
from autograder.records.doubts import Cause, Doubt

_EARLIER_IN_TIME = Doubt(
    Cause.ATTEMPT,
    "This attempt is too late to earn points. An earlier one was in time, but the download lacks "
    "its files. Make that one active and download again, or override the total.",
    group="not downloaded",
)
_NOT_CODE = (
    *(".pdf", ".doc", ".docx", ".odt", ".pptx", ".html", ".htm", ".png", ".jpg", ".jpeg", ".heic"),
    *(".csv", ".xlsx", ".npy", ".npz", ".md", ".tex", ".mp4"),
)


@dataclass(frozen=True)
class SharedSubmission:
    """One submission and the students who share it, who have no result yet."""

    submission: Submission
    students: list[Student]
    earlier: Sequence[SharedSubmission] = ()
    """Their earlier attempts that hold code, the latest first."""


@dataclass(frozen=True)
class ClassList:
    """Who is in the class, and what they handed in."""

    submissions: list[SharedSubmission]
    missing: list[Student]
    ids: list[str]
    """Everyone's, in the order of grades.csv."""
    roster: list[RosterRow] | None
    """To be kept for the next run."""
    regrades: list[Regrade]
    notices: list[str]


def read_class(
    scheme: Scheme,
    download: Download,
    roster: list[RosterRow] | None,
    earlier_roster: list[RosterRow] | None,
    course: Course | None,
) -> ClassList:
    """Set a download against the roster and the course's extensions."""
    system, zone = system_named(download.system), zone_of(scheme.settings)
    roster, notices = _choose_roster(download, roster, earlier_roster)
    matching = match(download, roster, system, zone)
    notices = [*download.notices, *system.notices(scheme), *notices, *matching.notices]
    if zone is None and any(row.submitted for row in roster or ()):
        notices.append("The roster's times are not used, because the course sets no `timezone`.")
    people, extensions = [student.person for student in matching.students], []
    if course:
        extensions = course_extensions(course.root, zone)
        known = [*course.names(), *course.assignments]
        notices += check_extensions(extensions, people, scheme.name, known, due_of(scheme.settings))
    by_student = extensions_by_student(extensions, people)
    groups, missing = defaultdict(list), []
    for student in matching.students:
        if student.submission:
            groups[id(student.submission)].append(student)
        else:
            missing.append(_missing(scheme, student, by_student.get(student.person.id, ())))
    folders = folder_names(s.person.id for members in groups.values() for s in members)
    submissions = []
    for members in groups.values():
        own = [row for member in members for row in by_student.get(member.person.id, ())]
        submissions.append(_shared(scheme, members, own, folders))
    regrades = [
        replace(request, question=named_question(request.text, scheme.questions))
        for request in download.regrades
    ]
    return ClassList(submissions, missing, [p.id for p in people], roster, regrades, notices)


def _choose_roster(
    download: Download, given: list[RosterRow] | None, earlier: list[RosterRow] | None
) -> tuple[list[RosterRow] | None, list[str]]:
    """Return the download's own roster, or else the one given, or else the earlier run's."""
    if download.roster:
        return list(download.roster), [
            "The download has a roster, so --roster is not used."
        ] * bool(given)
    rows = given or earlier or []
    stamp = _stamp(download) if any(row.submitted for row in rows) else ""
    if given or not earlier:
        return given and [replace(row, download=stamp) for row in given], []
    # Without it, marks and extensions that name students by its details would lapse.
    notices = ["Using the roster of the earlier run. Give --roster to replace it."]
    if stamp in ("", earlier[0].download):
        return earlier, notices
    notices.append(
        "That roster's submission times were for another download, so they are not used."
    )
    return [replace(row, submitted=None) for row in earlier], notices


def _stamp(download: Download) -> str:
    """Return a digest that changes when a download's files do, without reading them."""
    tops = {upload.path for submission in download.submissions for upload in submission.uploads}
    paths = sorted(path for top in tops for path in files_on_disk(top))
    return digest([(path.name, (stat := path.lstat()).st_size, stat.st_mtime) for path in paths])


def _missing(scheme: Scheme, student: MatchedStudent, extensions: Sequence[Extension]) -> Student:
    """Return a student who has handed in nothing, with their deadline, which may still be open."""
    nothing = Submission((student.person,), (), marked_late=False, due=student.due)
    late = lateness(scheme, nothing, extensions)
    return Student(student.person, late=late, doubts=student.doubts, excused=student.excused)


def _shared(
    scheme: Scheme,
    members: Sequence[MatchedStudent],
    extensions: Sequence[Extension],
    folders: Mapping[str, str],
) -> SharedSubmission:
    """Return the attempt that counts: the latest that holds code and is in time to earn points."""
    latest, policy = members[0].submission, scheme.settings.late
    assert latest
    # With the roster's details, so that an extension can name a student by any of them.
    people = tuple(member.person for member in members)
    attempts = [replace(each, people=people, earlier=()) for each in (latest, *latest.earlier)]
    with_code = [a for a in attempts if latest.earlier and _may_hold_code(a)] or attempts[:1]

    def can_earn(attempt: Submission) -> bool:
        return penalty_share(lateness(scheme, attempt, extensions).days, policy) < 1

    counted = next(filter(can_earn, with_code), with_code[0]) if latest.earlier else attempts[0]
    lost = not can_earn(counted) and any(can_earn(a) for a in attempts if not a.uploads)

    def share(attempt: Submission) -> SharedSubmission:
        late, notes = lateness(scheme, attempt, extensions), []
        if late.flag and attempt.marked_late and not penalises(policy):
            notes.append(late.flag)
        if attempt is counted and attempt is not attempts[0]:
            late = replace(late, passed_over=latest.submitted)
            cause = "holds no code" if attempts[0] is not with_code[0] else "is too late to count"
            notes.append(f"The latest attempt {cause}, so an earlier one was graded.")
        students = [
            Student(
                member.person,
                folder=folders[member.person.id],
                submitted=attempt.submitted,
                late=late,
                group=tuple(other.id for other in people if other is not member.person),
                doubts=(*member.doubts, *attempt.doubts, *[_EARLIER_IN_TIME] * lost),
                notes=(*member.notes, *notes),
                excused=member.excused,
                feedback_name=attempt.feedback_name,
            )
            for member in members
        ]
        return SharedSubmission(attempt, students)

    earlier = with_code[[a is counted for a in with_code].index(True) + 1 :]
    return replace(share(counted), earlier=[share(attempt) for attempt in earlier])


def _may_hold_code(attempt: Submission) -> bool:
    """Return False for an attempt that is plainly only reports, pictures or data."""
    names = []
    for upload in attempt.uploads:
        is_folder = upload.member is None and upload.path.is_dir()
        names += [path.name for path in files_on_disk(upload.path)] if is_folder else [upload.name]
    return not all(name.lower().endswith(_NOT_CODE) for name in names)
