"""Keep marks.csv and overrides.csv in step with the store, in both directions."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from autograder.errors import AutograderError
from autograder.gradebook.decisions import (
    SHEETS,
    TOTAL,
    Decision,
    DecisionTarget,
    Kind,
    SheetScore,
    StaffDecisions,
    maxima,
)
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.points import is_outdated
from autograder.gradebook.sheet_edits import ANOTHER_COPY, EARLY_TOTALS, WORK_CHANGED, SheetEdits
from autograder.gradebook.sheets.scores import Names, ScoreSheet
from autograder.gradebook.store import Store
from autograder.gradebook.store.sheet_log import SheetLog, SheetVersion, WrittenRow
from autograder.gradebook.student import Student
from autograder.grading.documents import listing
from autograder.intake.submission import Person


def read_sheets(store: Store, people: Sequence[Person]) -> list[str]:
    """Take in staff's edits before a run, so that they belong to the work that staff saw.

    `people` is the class that is about to be graded. Rows about new students are left for later.
    Returns the notices that a later `sync_sheets` would not repeat.
    """
    index, notices, had_class = PersonIndex(people), [], bool(store.students.ids())
    outlines = (store.students.outline(person.id) for person in people)
    known = {student.person.id: student for student in outlines if student}
    for kind in SHEETS:
        with store.database.transaction():
            sheets = _Sheets(store, kind, index)
            notices += sheets.take_edits(known)
            if had_class and (newcomers := sheets.students_with_a_total() - known.keys()):
                early = json.loads(store.database.get(EARLY_TOTALS) or "[]")
                store.database.set(EARLY_TOTALS, json.dumps(sorted({*early, *newcomers})))
    return notices


def sync_sheets(store: Store, students: Sequence[Student]) -> list[str]:
    """Take in staff's edits, write the store's scores into the sheets, and return notices."""
    index, notices = PersonIndex(student.person for student in students), []
    by_id = {student.person.id: student for student in students}
    for kind in SHEETS:
        with store.database.transaction():
            sheets = _Sheets(store, kind, index)
            notices += sheets.take_edits(by_id) + sheets.notices()
            stamp, rows, requests = sheets.next_version(by_id)
        # Only now, so that a crash never leaves a sheet whose edits or version the store lacks.
        notices += sheets.write(stamp, rows, requests)
    return notices


class _Sheets:
    """marks.csv or overrides.csv, and a workbook of the same name beside it."""

    def __init__(self, store: Store, kind: Kind, people: PersonIndex) -> None:
        self._store, self._kind, self._log = store, kind, SheetLog(store.database, kind)
        self._maxima, self._latest = maxima(store.scheme(), kind), self._log.latest()
        self._decisions = store.decisions.of_class()
        gone = {
            subject: decision.out_of
            for own in self._decisions.values()
            for subject, decision in own.of_kind(kind).items()
            if decision.gives_score and subject not in self._maxima
        }
        former, departed = (
            store.database.former_names,
            PersonIndex(s.person for s in store.students.departed()),
        )
        self._names = Names(
            people, self._maxima | gone, former("student"), former("subject"), departed
        )
        self._csv = ScoreSheet(store.database.folder / SHEETS[kind], kind, self._names)
        self._workbook = ScoreSheet(self._csv.path.with_suffix(".xlsx"), kind, self._names)

    def students_with_a_total(self) -> set[str]:
        return {id for id, subject in (*self._csv.typed, *self._workbook.typed) if subject == TOTAL}

    def notices(self) -> list[str]:
        return self._csv.notices + self._workbook.notices

    def take_edits(self, students: Mapping[str, Student]) -> list[str]:
        """Save the edits about these students. Returns a notice if a sheet has lost scores."""
        notices = []
        if not self._csv.exists and any(
            r.score.score is not None for r in self._latest.rows.values()
        ):
            notices.append(
                f"{self._csv.path.name} was missing or empty. Its scores still count, and are "
                "written into it again. To withdraw one, clear its score or delete its row."
            )
        for sheet in (self._csv, self._workbook):
            if sheet.exists:
                edits = SheetEdits(self._store, self._kind, sheet, self._latest)
                notices += edits.take(students, self._decisions)
                if edits.count:
                    self._decisions = self._store.decisions.of_class()
        self._store.doubts.set_found(self._csv.path.name, self._csv.strays + self._workbook.strays)
        return notices

    def next_version(
        self, students: Mapping[str, Student]
    ) -> tuple[str, dict[tuple[str, str], SheetScore], dict[tuple[str, str], str]]:
        """Record what the sheet should now say. Return its stamp, scores and requests."""
        to_mark = self._maxima if self._kind == "mark" else ()
        keys = [(id, subject) for subject in to_mark for id, s in students.items() if s.folder]
        for student_id, own in self._decisions.items():
            if student_id in students:
                subjects = (s for s in own.of_kind(self._kind) if s in self._names.maxima)
                keys += [(student_id, subject) for subject in subjects]
        rows, requests = {}, {}
        for key in dict.fromkeys(keys):
            student, own = students[key[0]], self._decisions[key[0]]
            decision = own.of_kind(self._kind).get(key[1])
            decision = decision or Decision(DecisionTarget(self._kind, *key))
            score = SheetScore.of(decision, self._maxima.get(key[1], decision.out_of))
            rows[key] = WrittenRow(score, decision.version)
            if request := self._request(student, own, decision):
                requests[key] = request
        revisions = {id: student.revisions_json() for id, student in students.items()}
        stamp = self._log.add(self._latest, SheetVersion("", rows, self._maxima, revisions))
        return stamp, {key: row.score for key, row in rows.items()}, requests

    def _request(self, student: Student, own: StaffDecisions, decision: Decision) -> str:
        """Return what the confirm column asks about a row, if anything."""
        most = self._maxima.get(decision.target.subject, decision.out_of)
        if clashes := [str(c.typed) for c in own.clashes if c.target == decision.target]:
            return f"{ANOTHER_COPY} {' or '.join(clashes)}: type yes here to keep this score"
        if is_outdated(decision, student):
            return WORK_CHANGED
        if decision.out_of != most and decision.score(decision.out_of):
            return f"given out of {decision.out_of:g}: type yes here to keep this number"
        return ""

    def write(
        self,
        stamp: str,
        scores: Mapping[tuple[str, str], SheetScore],
        requests: Mapping[tuple[str, str], str],
    ) -> list[str]:
        """Write a version into the CSV file, and return notices."""
        with self._store.database.transaction():
            try:
                if self._csv.update(scores, requests, stamp):
                    self._log.set_written(self._csv.path.name)
            except AutograderError as error:  # most often, it is open in Excel
                return [str(error)]
        behind = [
            f"{key[0]} ({key[1]})"
            for key, row in self._workbook.typed.items()
            if not row.score.agrees_with(scores.get(key, SheetScore()))
        ]
        notice = (
            f"{self._workbook.path} is out of date for {listing(behind)}. The scores that count "
            f"are in {self._csv.path.name}."
        )
        return [notice] if behind else []
