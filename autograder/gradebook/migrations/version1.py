"""Move a version 1 grading folder (grading.json, and a record.json each) into the store.

No student code runs. The old files are removed only after the store has committed all of them.
"""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.grades import Scores
from autograder.gradebook.late import Lateness
from autograder.gradebook.migrations.old_flags import sort_flags
from autograder.gradebook.store import GradingRun, Store
from autograder.gradebook.store.database import newer_format
from autograder.gradebook.student import UNKNOWN_REVISION, Student, revision_id
from autograder.grading.result import AnswerCell, SubmissionResult, WrittenAnswer
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person, RosterRow
from autograder.records.feedback import Diagnosis, Failure
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Settings

SUMMARY, RECORD = "grading.json", "record.json"
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Version1Summary:
    """What grading.json holds."""

    digest: str
    scheme: Scheme
    run: GradingRun
    scores: Scores
    students: list[Student]
    """Their results have only the verdicts, since the rest is in each record.json."""


def read_summary(folder: Path) -> Version1Summary | None:
    """Return the folder's grading.json, or None if that is missing or damaged."""
    try:
        content = (folder / SUMMARY).read_bytes()
        data = json.loads(content)
        if data["version"] != 1:
            raise newer_format(folder / SUMMARY, data["version"])
        scheme = _scheme(data["rubric"])
        roster = [RosterRow(**person) for person in data["roster"] or ()]
        students = [_student(entry, scheme) for entry in data["entries"]]
        run = GradingRun(data["system"], roster or None)
        return Version1Summary(digest(content), scheme, run, data["scores"], students)
    except (FileNotFoundError, *_DAMAGE):
        return None


def migrate(folder: Path, summary: Version1Summary, store: Store, remove_old_files: bool) -> None:
    """Copy the folder into the store in one transaction, unless that has been done."""
    with store.database.transaction():
        if store.is_new():
            store.save_run(summary.scheme, summary.run)
            store.save_reported_scores(summary.scores)
            for student in summary.students:
                store.students.save(_with_record(folder, student), list(summary.scheme.written))
            store.students.set_class([student.person.id for student in summary.students])
            store.database.set("migrated_from", summary.digest)
        elif store.database.get("migrated_from") != summary.digest:
            raise AutograderError(
                f"{folder / SUMMARY} was written by an earlier release, after this one had used "
                "the folder. Delete that file, then run `autograder grade` again."
            )
    if remove_old_files:
        # Students of earlier runs are not in the summary, so their records stay where they are.
        records = (folder / "students" / s.folder / RECORD for s in summary.students if s.folder)
        for path in (*records, folder / SUMMARY):
            with contextlib.suppress(OSError):
                path.unlink()


def _student(entry: dict[str, Any], scheme: Scheme) -> Student:
    verdicts, late = entry["verdicts"], entry["late"]
    questions = {
        question: QuestionResult(
            [
                _check(f"Check {number}", hidden, "passed" if bit == "1" else "wrong")
                for number, (bit, hidden) in enumerate(
                    zip(bits, scheme.questions[question].hidden), 1
                )
            ]
        )
        for question, bits in verdicts["passed"].items()
    }
    own = sort_flags(entry["flags"], scheme.settings)
    result = SubmissionResult(
        verdicts["status"],
        verdicts["file"],
        questions,
        doubts=sort_flags(verdicts["flags"], scheme.settings).doubts,
        gaps=verdicts["gaps"],
        complete=not entry["folder"],
    )
    days = re.match(r"\d+", late["note"])  # "2 days late..." is the only place that has them
    return Student(
        Person(**{field: _as_text(name) for field, name in entry["person"].items()}),
        result,
        entry["folder"],
        datetime.fromisoformat(entry["submitted"]) if entry["submitted"] else None,
        Lateness(int(days[0]) if days else 0, late["note"], late["flag"]),
        doubts=tuple(own.doubts),
        notes=(*own.notes, *sort_flags(verdicts["flags"], scheme.settings).notes),
    )


def _as_text(name: str) -> str:
    """Write each byte of a file's name that is not UTF-8 like `\\xe9`, as ids now have it."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _with_record(folder: Path, student: Student) -> Student:
    """Return the student with their full result. If that is lost, the verdicts still stand."""
    if not student.folder:
        return student
    try:
        data = json.loads((folder / "students" / student.folder / RECORD).read_bytes())
        return replace(
            student,
            result=_result(data["result"]),
            files=data["files"],
            graded_with=data["checks"],
            revision=revision_id(data["files"], student.submitted),
        )
    except (FileNotFoundError, *_DAMAGE):
        return replace(student, revision=UNKNOWN_REVISION)


def _scheme(data: dict[str, Any]) -> Scheme:
    """Return the scheme in grading.json's `rubric`."""
    questions = {
        name: QuestionPoints(Fraction(points), list(map(Fraction, checks)), hidden, all_or_nothing)
        for name, (points, checks, hidden, all_or_nothing) in data["questions"].items()
    }
    settings = TypeAdapter(Settings).validate_python(data["settings"])
    return Scheme(**{**data, "questions": questions, "settings": settings})


def _result(data: dict[str, Any]) -> SubmissionResult:
    """Return the result in a record.json's `result`."""
    written = {
        question: WrittenAnswer(
            [AnswerCell(c["kind"], c["text"], list(map(tuple, c["images"]))) for c in cells]
        )
        for question, cells in data["written"].items()
    }
    return SubmissionResult(
        **{name: data[name] for name in ("status", "file", "notes", "gaps", "complete")},
        doubts=sort_flags(data["flags"], Settings()).doubts,
        questions={name: _question(name, answer) for name, answer in data["answers"].items()},
        written=written,
        public=data["early"] and _result(data["early"]),
    )


def _question(name: str, data: dict[str, Any]) -> QuestionResult:
    named = [Diagnosis("mistake", data.get("hint", ""), name=data.get("mistake", ""))]
    return QuestionResult(
        [_check(*outcome) for outcome in data["outcomes"]],
        digest=data.get("digest", ""),
        diagnoses=named if "mistake" in data else [],
        notes=data.get("notes", []),
        doubts=sort_flags(data.get("flags", ()), Settings(), name).doubts,
        fingerprint=data.get("fingerprint", ""),
        public=_question(name, data["public"]) if "public" in data else None,
    )


def _check(
    title: str, hidden: bool, kind: str, detail: str = "", hint: str = "", trial: int = 0
) -> CheckResult:
    status = Status.FORGIVEN if kind == "restored" else Status(kind)
    if status in (Status.PASSED, Status.FORGIVEN):
        return CheckResult(title, hidden, status, 1.0)
    return CheckResult(title, hidden, status, 0.0, Failure(detail, trial), hint)
