"""Keep marks.csv and overrides.csv in step with the store, in both directions.

The store remembers what each row said when the two last agreed. Whichever side has changed since
then is copied to the other. If both have, that is a conflict, and staff must choose.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.decisions import (
    SHEETS,
    TOTAL,
    Decision,
    DecisionTarget,
    Kind,
    SheetConflict,
    maxima,
)
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.points import is_outdated
from autograder.gradebook.sheets.scores import RowKey, ScoreSheet, SheetScore
from autograder.gradebook.store import Store
from autograder.gradebook.student import EARLIER_REVISION, Student
from autograder.gradebook.tables import number_text
from autograder.grading.documents import listing
from autograder.intake.submission import Person

_BLANK = SheetScore()


def read_sheets(folder: Path, store: Store, people: Sequence[Person]) -> list[str]:
    """Take in staff's edits before a run, so that they belong to the work that staff saw.

    `people` is the class that is about to be graded. Rows about new students are left for later.
    Returns the notices that a later `sync_sheets` would not repeat.
    """
    index = PersonIndex(people)
    known = {person.id for person in people} & set(store.students.ids(ever=True))
    notices, had_class = [], bool(store.students.ids())
    for kind in SHEETS:
        with store.database.transaction():
            merge = _SheetMerge(folder, store, kind, index)
            notices += merge.take_edits(known)
        if had_class and (newcomers := sorted(merge.scored_students() - known)):
            notices.append(
                f"{SHEETS[kind]} already has a score for {listing(newcomers)}, whose work was not "
                "in the earlier run. It counts: check that it was meant for this work."
            )
    return notices


def sync_sheets(
    folder: Path, store: Store, students: Sequence[Student], writable: bool = True
) -> list[str]:
    """Take in staff's edits, write the store's changes into the sheets, and return notices."""
    index, notices = PersonIndex(student.person for student in students), []
    by_id = {student.person.id: student for student in students}
    for kind in SHEETS:
        with store.database.transaction():
            merge = _SheetMerge(folder, store, kind, index)
            notices += merge.take_edits(set(by_id))
            if writable:
                merge.write_back(by_id)
        notices += merge.notices
    return notices


def settle_conflict(store: Store, conflict: SheetConflict, keep_sheet: bool, author: str) -> None:
    """Let the sheet's side or the store's side count. The next sync brings the other into line."""
    target = conflict.target
    with store.database.transaction():
        if keep_sheet:
            seen = {target: store.decisions.get(target).version}
            store.decisions.save(seen, author, conflict.score, conflict.comment)
        _set_agreed(store, target, SheetScore(conflict.score, conflict.comment))
        store.database.execute(
            "DELETE FROM sheet_conflicts WHERE (kind, student, subject) = (?, ?, ?)",
            (target.kind, target.student, target.subject),
        )


def _set_agreed(store: Store, target: DecisionTarget, score: SheetScore) -> None:
    row = target.kind, target.student, target.subject, score.score, score.comment
    store.database.execute("REPLACE INTO sheet_rows VALUES (?, ?, ?, ?, ?)", row)


class _SheetMerge:
    """One pass over one sheet, inside a transaction."""

    def __init__(self, folder: Path, store: Store, kind: Kind, people: PersonIndex) -> None:
        self._store, self._kind, self._name = store, kind, SHEETS[kind]
        self._maxima = maxima(store.scheme(), kind)
        self._sheet = ScoreSheet(folder / self._name, kind, people, self._maxima)
        self._conflicts: set[RowKey] = set()
        self._used_yeses = f"confirmed rows of {self._name}"
        self._restored: list[str] = []
        self.notices = self._sheet.notices

    def scored_students(self) -> set[str]:
        """Return the ids of the students to whom the sheet gives a score."""
        return {student for student, _ in self._sheet.scores}

    def take_edits(self, students: set[str]) -> list[str]:
        """Save the rows that staff have edited, and record the conflicts.

        Returns a notice if the sheet has lost scores, which are kept.
        """
        database = self._store.database
        notices = []
        if not self._sheet.exists:  # a lost file withdraws nothing: it is written again
            if any(row != _BLANK for row in self._agreed().values()):
                notices.append(
                    f"{self._name} was missing or empty. Its scores still count, and are written "
                    "into it again. To withdraw one, clear its score or delete its row."
                )
            database.execute("DELETE FROM sheet_rows WHERE kind = ?", (self._kind,))
        database.execute("DELETE FROM sheet_conflicts WHERE kind = ?", (self._kind,))
        agreed, stored = self._agreed(), self._stored()
        # A yes counts once. If it cannot be cleared from the sheet, it confirms no later change.
        used = {tuple(key) for key in json.loads(database.get(self._used_yeses) or "[]")}
        database.set(self._used_yeses, json.dumps(sorted(self._sheet.confirmed)))
        # Totals go last, so that the rows typed with one do not count as later than it.
        keys = dict.fromkeys([*self._sheet.scores, *agreed])
        for key in sorted(keys, key=lambda key: key[1] == TOTAL):
            if key[0] not in students or key[1] not in self._maxima:
                continue
            decision = stored.get(key) or Decision(DecisionTarget(self._kind, *key))
            typed, before = self._sheet.scores.get(key, _BLANK), agreed.get(key, _BLANK)
            if not _same(typed, before):
                self._take_edit(decision, typed, before)
            elif key in self._sheet.confirmed and key not in used:
                self._store.decisions.confirm(decision.target, decision.version, self._name)
        notice = (
            f"{self._name} has lost scores that were given in the browser: "
            f"{listing(self._restored)}. They still count. Withdraw them there if you mean to."
        )
        return notices + [notice] * bool(self._restored)

    def _take_edit(self, decision: Decision, typed: SheetScore, before: SheetScore) -> None:
        target, current = decision.target, self._as_row(decision)
        from_browser = decision.version > 0 and not self._came_from_sheet(decision)
        # A spreadsheet that stayed open saves what it read long ago: a blank, or an older score.
        if _same(typed, current):
            _set_agreed(self._store, target, typed)
        elif from_browser and typed == _BLANK:
            _set_agreed(self._store, target, typed)
            self._restored.append(f"{target.student} ({target.subject})")
        elif not _same(current, before) or (from_browser and self._was_replaced(target, typed)):
            self._record_conflict(decision, typed)
        else:
            keeps_items = decision.typed_score is None and typed.score == current.score
            items = [item.id for item in decision.items] if keeps_items else []
            change = self._store.database.record_change(self._name)
            score = None if keeps_items else typed.score
            # A sheet that comes from another store may say that a score is for earlier work.
            waits = (target.student, target.subject) in self._sheet.awaiting_yes
            revision = EARLIER_REVISION if waits and not decision.version else None
            self._store.decisions.append(change, target, score, typed.comment, items, revision)
            _set_agreed(self._store, target, typed)

    def _came_from_sheet(self, decision: Decision) -> bool:
        """Return whether the sheet gave this score, even if someone has since confirmed it."""
        return decision.author == self._name or any(
            (old.target, old.author) == (decision.target, self._name)
            and _same(self._as_row(old), self._as_row(decision))
            for old in self._store.decisions.history(decision.target.student)
        )

    def _was_replaced(self, target: DecisionTarget, typed: SheetScore) -> bool:
        history = self._store.decisions.history(target.student)
        return any(old.target == target and _same(self._as_row(old), typed) for old in history)

    def _record_conflict(self, decision: Decision, typed: SheetScore) -> None:
        target = decision.target
        self._conflicts.add((target.student, target.subject))
        row = target.kind, target.student, target.subject, typed.score, typed.comment
        self._store.database.execute("INSERT INTO sheet_conflicts VALUES (?, ?, ?, ?, ?)", row)
        self.notices.append(
            f"Conflict: {self._name} gives {target.student} {_described(typed)} for "
            f"{target.subject}, but {decision.author} gave {_described(self._as_row(decision))} in "
            "the browser. Choose one there, or with `autograder confirm --keep sheet` or "
            "`--keep browser`."
        )

    def write_back(self, students: Mapping[str, Student]) -> None:
        """Write the store's scores into the sheet, with a blank row for each answer to mark."""
        changed, outdated = {}, set()
        for key, decision in self._stored().items():
            if key[0] not in students or key[1] not in self._maxima or key in self._conflicts:
                continue
            if is_outdated(decision, students[key[0]]) and key not in self._sheet.in_workbook:
                outdated.add(key)
            if _same(row := self._as_row(decision), self._sheet.scores.get(key, _BLANK)):
                continue
            if key in self._sheet.in_workbook:
                self.notices.append(
                    f"{self._sheet.path.with_suffix('.xlsx')} is out of date: {decision.author} "
                    f"has since given {key[0]} {_described(row)} for {key[1]}, and that counts."
                )
            else:
                changed[key] = row
        present = [student_id for student_id, student in students.items() if student.folder]
        subjects = self._maxima if self._kind == "mark" else ()
        wanted = [(student_id, subject) for subject in subjects for student_id in present]
        try:
            is_written = self._sheet.update(changed, wanted, outdated)
        except AutograderError as error:  # most often, it is open in Excel
            self.notices.append(str(error))
            return
        if not is_written:
            return
        still_typed = self._sheet.confirmed & self._sheet.in_workbook
        self._store.database.set(self._used_yeses, json.dumps(sorted(still_typed)))
        for key, row in changed.items():
            _set_agreed(self._store, DecisionTarget(self._kind, *key), row)

    def _agreed(self) -> dict[RowKey, SheetScore]:
        query = "SELECT student, subject, score, comment FROM sheet_rows WHERE kind = ?"
        rows = self._store.database.execute(query, (self._kind,))
        return {(student, subject): SheetScore(*row) for student, subject, *row in rows}

    def _stored(self) -> dict[RowKey, Decision]:
        return {
            (student, subject): decision
            for student, decisions in self._store.decisions.of_class().items()
            for subject, decision in decisions.of_kind(self._kind).items()
        }

    def _as_row(self, decision: Decision) -> SheetScore:
        score = decision.score(self._maxima[decision.target.subject])
        return _BLANK if score is None else SheetScore(score, decision.comment)


def _same(first: SheetScore, second: SheetScore) -> bool:
    """Return whether two rows agree, allowing for what saving a spreadsheet changes."""
    if first.score is None or second.score is None:
        return first.score is second.score
    return (
        abs(first.score - second.score) < 1e-5 and first.comment.split() == second.comment.split()
    )


def _described(row: SheetScore) -> str:
    if row.score is None:
        return "no score"
    return number_text(row.score) + (f" ('{row.comment[:60]}')" if row.comment else "")
