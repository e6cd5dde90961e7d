"""Bring a version 2 store up to version 3, in one transaction. No student code runs."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from autograder.gradebook.decisions import SHEETS, Ruling, SheetScore, maxima
from autograder.gradebook.doubts import doubt_key, from_download
from autograder.gradebook.migrations.old_flags import sort_flags
from autograder.gradebook.store import CourseRecord, Store
from autograder.gradebook.store.rubric import adopt_starting_scores
from autograder.gradebook.store.sheet_log import SheetLog, SheetVersion, WrittenRow
from autograder.gradebook.student import Student
from autograder.grading.result import load_result
from autograder.settings import Settings

_STUDENT = TypeAdapter(Student)


def migrate(store: Store) -> None:
    database = store.database
    with database.transaction():
        if database.version() != 2:  # another process got here first
            return
        database.execute("ALTER TABLE decisions ADD COLUMN excused INTEGER NOT NULL DEFAULT 0")
        if not store.is_new():
            _migrate_run(store)
            _migrate_students(store)
            adopt_starting_scores(database, maxima(store.scheme(), "mark"))
            _migrate_sheets(store)
        database.execute("DROP TABLE sheet_rows")
        database.execute("DROP TABLE sheet_conflicts")  # each is found in its sheet again
        database.execute("PRAGMA user_version = 3")


def _migrate_run(store: Store) -> None:
    scheme = store.scheme()
    digests = json.loads(store.database.get("run") or "{}").get("course_digests")
    if digests:
        # Only an assignment of the course has graded names. An otter zip has none.
        is_own = bool(store.run().names)
        solutions = digests[f"solutions/{scheme.name}"] if is_own else ""
        course = CourseRecord(solutions=solutions, gave_settings=is_own)
        store.save_run(scheme, replace(store.run(), course=course))


def _migrate_students(store: Store) -> None:
    """Turn flags into doubts and notes. A flag that staff had ticked off is a settled doubt."""
    scheme, ticks = store.scheme(), store.reviewed()
    query = "SELECT students.student, result FROM students JOIN results ON id = results.student"
    for student_id in store.students.ids(ever=True):
        row = store.database.execute(f"{query} WHERE id = ?", (student_id,)).fetchone()
        student = _student(json.loads(row[0]), json.loads(row[1]), scheme.settings)
        store.students.save(student, list(scheme.written))
        by_question = (d for each in student.result.questions.values() for d in each.doubts)
        for doubt in (*from_download(scheme, student), *student.result.doubts, *by_question):
            if author := ticks.get((student_id, doubt.text)):
                key = doubt_key(student, doubt)
                store.doubts.rule(student_id, key, doubt.text, Ruling("keep"), author)


def _student(data: dict[str, Any], result_data: dict[str, Any], settings: Settings) -> Student:
    own = sort_flags(data.pop("flags", ()), settings)
    whole = sort_flags(result_data.pop("flags", ()), settings)
    by_question: Mapping[str, Any] = {
        question: sort_flags(each.pop("flags", ()), settings, question).doubts
        for question, each in result_data.get("questions", {}).items()
    }
    result = load_result(json.dumps(result_data))
    questions = {q: replace(each, doubts=by_question[q]) for q, each in result.questions.items()}
    return replace(
        _STUDENT.validate_json(json.dumps(data)),
        result=replace(result, questions=questions, doubts=whole.doubts),
        doubts=tuple(own.doubts),
        notes=(*own.notes, *whole.notes),
    )


def _migrate_sheets(store: Store) -> None:
    """Make what each sheet said when it last agreed with the store its first version."""
    query = "SELECT student, subject, score, comment FROM sheet_rows WHERE kind = ?"
    for kind, name in SHEETS.items():
        rows = {
            (student, subject): WrittenRow(SheetScore(score, comment))
            for student, subject, score, comment in store.database.execute(query, (kind,))
        }
        if (store.database.folder / name).with_suffix(".xlsx").exists():
            rows = {}  # which file gave each row is not known, so no missing row withdraws one
        first = SheetVersion("", rows, maxima(store.scheme(), kind))
        SheetLog(store.database, kind).add(SheetVersion(), first)
