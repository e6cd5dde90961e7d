"""Each student's result and graded code.

A class's full results do not fit in memory, so each is also kept as an outline: the same record
without its code, written answers and failing trials. Equal questions share one object.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from pydantic import TypeAdapter

from autograder.errors import AutograderError, suggest
from autograder.files import digest
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.store.database import Database
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult, dump_record, dump_result, load_result
from autograder.records.result import CheckResult, QuestionResult

_STUDENT, _QUESTION = TypeAdapter(Student), TypeAdapter(QuestionResult)
_load_question = lru_cache(maxsize=4096)(_QUESTION.validate_json)


class StudentTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_passed: dict[str, tuple[QuestionResult, str]] = {}

    def outlines(self) -> list[Student]:
        """Return the students of the last run in order, each with the outline of their result."""
        rows = self._database.execute(
            "SELECT student, questions FROM students WHERE position NOT NULL ORDER BY position"
        )
        return [_load_outline(*row) for row in rows]

    def outline(self, student_id: str) -> Student | None:
        """Return anyone who was ever graded into this folder, with the outline of their result."""
        query = "SELECT student, questions FROM students WHERE id = ?"
        row = self._database.execute(query, (student_id,)).fetchone()
        return _load_outline(*row) if row else None

    def get(self, student_id: str) -> Student | None:
        """Return a student with their full result."""
        query = "SELECT students.student, result FROM students JOIN results ON id = results.student"
        row = self._database.execute(f"{query} WHERE id = ?", (student_id,)).fetchone()
        return replace(_STUDENT.validate_json(row[0]), result=load_result(row[1])) if row else None

    def __getitem__(self, student_id: str) -> Student:
        if student := self.get(student_id):
            return student
        raise KeyError(student_id)

    def find(self, typed: str) -> Student:
        """Return the one student whom an id, email, number or name fits, with their full result."""
        people = [student.person for student in self.outlines()]
        found = PersonIndex(people).find(typed)
        if len(found) != 1:
            advice = suggest(typed, [person.id for person in people[:2000]])
            raise AutograderError(f"'{typed}' fits {len(found)} students in grades.csv. {advice}")
        return self[found[0].id]

    def ids(self, ever: bool = False) -> list[str]:
        """Return the ids of the last run in order, or with `ever` those of earlier runs too."""
        query = "SELECT id FROM students WHERE ? OR position NOT NULL ORDER BY position"
        return [student_id for (student_id,) in self._database.execute(query, (ever,))]

    def departed(self) -> list[Student]:
        """Return those who handed in work for an earlier run, and are not in the last one."""
        rows = self._database.execute("SELECT student FROM students WHERE position IS NULL")
        students = (_STUDENT.validate_json(text) for (text,) in rows)
        return [student for student in students if student.folder]

    def written_answers(self, question: str) -> dict[str, tuple[str, str]]:
        """Return the revision and a digest of each answer to a written question, in class order.

        Equal answers have equal digests, and a blank one has an empty digest. Students who
        submitted nothing are left out.
        """
        query = "SELECT id, answers FROM students WHERE position NOT NULL ORDER BY position"
        answers = ((id, json.loads(text)) for id, text in self._database.execute(query))
        return {id: tuple(found[question]) for id, found in answers if question in found}

    def keep_replaced(self, old: Student, revisions: Iterable[str]) -> None:
        """Keep work that is being replaced, under each revision that staff gave a score to."""
        self._database.execute_many(
            "INSERT OR IGNORE INTO replaced_work VALUES (?, ?, ?)",
            ((old.person.id, each, dump_result(old.result).decode()) for each in set(revisions)),
        )

    def replaced_result(self, student_id: str, revision: str) -> SubmissionResult | None:
        query = "SELECT result FROM replaced_work WHERE student = ? AND revision = ?"
        row = self._database.execute(query, (student_id, revision)).fetchone()
        return load_result(row[0]) if row else None

    def rename(self, new_ids: Mapping[str, str]) -> None:
        self._database.execute_many(
            "UPDATE students SET id = ?2, student = json_set(student, '$.person.id', ?2) "
            "WHERE id = ?1",
            new_ids.items(),
        )

    def save(self, student: Student, written: Sequence[str]) -> None:
        """Save a student with their full result. `written` are the written questions' ids."""
        result = student.result
        brief = replace(result, questions={}, notes=[], written={}, code={}, public=None)
        questions = {
            name: self._outline_json(name, each) for name, each in result.questions.items()
        }
        answers = {
            question: (student.revision_of(question), _answer_digest(student, question))
            for question in (written if student.folder else ())
        }
        row = (
            student.person.id,
            dump_record(_STUDENT, replace(student, result=brief)).decode(),
            json.dumps(questions),
            json.dumps(answers),
        )
        with self._database.transaction():
            self._database.execute(
                "INSERT INTO students (id, student, questions, answers) VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT (id) DO UPDATE SET student = ?2, questions = ?3, answers = ?4, "
                "pages = ''",
                row,
            )
            self._database.execute(
                "REPLACE INTO results VALUES (?, ?)", (row[0], dump_result(result).decode())
            )

    def _outline_json(self, name: str, question: QuestionResult) -> str:
        """Return a question's outline as JSON. Most right answers have the same, so it is kept."""
        last, text = self._last_passed.get(name, (None, ""))
        if question != last:
            text = _dump_outline(question)
            if question.passed:
                self._last_passed[name] = question, text
        return text

    def set_class(self, ids: Sequence[str]) -> None:
        """Make these students the class, in this order. The others are kept, but not listed."""
        if self.ids() == list(ids):
            return
        with self._database.transaction():
            self._database.execute("UPDATE students SET position = NULL")
            for row in enumerate(ids):
                self._database.execute("UPDATE students SET position = ? WHERE id = ?", row)

    def result_sizes(self) -> dict[str, int]:
        """Return the length of each student's stored result, by id."""
        return dict(self._database.execute("SELECT student, length(result) FROM results"))

    def page_digests(self) -> dict[str, str]:
        """Return what each student's files were last written from. Saving a student clears it."""
        return dict(self._database.execute("SELECT id, pages FROM students"))

    def set_page_digests(self, digests: Mapping[str, str]) -> None:
        with self._database.transaction():
            for row in digests.items():
                self._database.execute("UPDATE students SET pages = ?2 WHERE id = ?1", row)


def _dump_outline(question: QuestionResult) -> str:
    checks = [
        CheckResult(
            c.title, c.hidden, c.status, c.score, metrics=c.metrics, unsure=c.unsure, group=c.group
        )
        if c.failure or c.pictures or c.comment
        else c
        for c in question.checks
    ]
    doubts = [replace(doubt, evidence={}) for doubt in question.doubts]
    outline = replace(question, checks=checks, notes=[], doubts=doubts, public=None)
    return dump_record(_QUESTION, outline).decode()


def _load_outline(student_json: str, questions_json: str) -> Student:
    student = _STUDENT.validate_json(student_json)
    outlines = json.loads(questions_json).items()
    questions = {sys.intern(name): _load_question(text) for name, text in outlines}
    return replace(student, result=replace(student.result, questions=questions))


def _answer_digest(student: Student, question: str) -> str:
    answer = student.result.written.get(question)
    if student.result.status != "graded" or (answer and answer.problems):
        return digest(student.files, student.person.id)  # it may be elsewhere, so it is its own
    return digest(answer.cells) if answer and answer.cells else ""
