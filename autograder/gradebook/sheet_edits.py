"""Take staff's edits from a sheet into the store, without letting an old copy undo anything.

A sheet's heading names the version that we wrote, and the store knows what that version said. A
row that differs from it is an edit. An edit is taken if the score has not changed since. Otherwise
it is a clash, which holds the grade until staff choose.
"""

from __future__ import annotations

import json
from collections.abc import Mapping

from autograder.files import digest
from autograder.gradebook.decisions import (
    TOTAL,
    Clash,
    Decision,
    DecisionTarget,
    Kind,
    Ruling,
    SheetScore,
    StaffDecisions,
    maxima,
)
from autograder.gradebook.sheets.scores import ScoreSheet
from autograder.gradebook.store import Store
from autograder.gradebook.store.sheet_log import ReadRow, SheetLog, SheetVersion, WrittenRow
from autograder.gradebook.student import EARLIER_REVISION, Student
from autograder.grading.documents import listing

WORK_CHANGED = "the work has changed: type yes here to keep this score"
_BLANK = SheetScore()


class SheetEdits:
    """One pass over one file, inside a transaction."""

    def __init__(self, store: Store, kind: Kind, sheet: ScoreSheet, latest: SheetVersion) -> None:
        self._store, self._kind, self._sheet, self._name = store, kind, sheet, sheet.path.name
        self._log, self._maxima = SheetLog(store.database, kind), maxima(store.scheme(), kind)
        self._is_workbook = sheet.path.suffix != ".csv"
        version = latest if sheet.stamp == latest.stamp else self._log.find(sheet.stamp)
        self._is_by_hand = not (version and version.stamp)
        # What is typed by hand takes the place of the CSV file, but only adds to it as a workbook.
        rows = {} if self._is_workbook else latest.rows
        self._base = version if version and version.stamp else SheetVersion("", rows, latest.maxima)
        self._read = self._log.read_rows(self._name, self._base.stamp)
        self._was_seen = self._is_by_hand and self._note_content()
        self._kept: list[str] = []

    def take(
        self, students: Mapping[str, Student], decisions: Mapping[str, StaffDecisions]
    ) -> list[str]:
        """Save the edits about these students, and return notices."""
        typed, read = self._sheet.typed, dict(self._read)
        filled = (key for key, row in self._base.rows.items() if row.score != _BLANK)
        # Totals go last, so that the rows typed with one do not count as later than it.
        for key in sorted(dict.fromkeys([*typed, *filled, *read]), key=lambda key: key[1] == TOTAL):
            if key[0] not in students or key[1] not in self._sheet.subjects:
                continue
            written = self._base.rows.get(key, WrittenRow())
            before = self._read.get(key, ReadRow(written.score, False))
            now = ReadRow(_BLANK, False)
            if row := typed.get(key):
                now = ReadRow(row.score, row.is_confirmed)
            own = decisions[key[0]]
            stored = own.of_kind(self._kind).get(key[1]) or Decision(
                DecisionTarget(self._kind, *key)
            )
            if not now.score.agrees_with(before.score):
                self._take_edit(students[key[0]], own, stored, now.score, before.score)
            elif now.confirmed and not before.confirmed:
                self._take_yes(students[key[0]], own, stored, now.score)
            elif now.confirmed == before.confirmed:
                continue
            read[key] = now
        if read != self._read:
            self._log.set_read_rows(self._name, self._base.stamp, read)
        notice = (
            f"{self._name} lacks scores that were given after this copy of it was made: "
            f"{listing(self._kept)}. They still count."
        )
        return [notice] if self._kept else []

    def _take_edit(
        self,
        student: Student,
        own: StaffDecisions,
        stored: Decision,
        typed: SheetScore,
        before: SheetScore,
    ) -> None:
        target, current = stored.target, self._as_row(stored)
        key = target.student, target.subject
        if typed.agrees_with(current):
            return
        written = self._base.rows.get(key, WrittenRow())
        history = [d for d in self._store.decisions.history(key[0]) if d.target == target]
        repeats = [d for d in history if self._as_row(d).agrees_with(typed)]
        if self._is_by_hand or key in self._read:
            # We cannot tell what its author saw, so it may change only what it gave itself.
            gave_it = current == _BLANK or any(
                d.author == self._name and self._as_row(d).agrees_with(current) for d in history
            )
            may_change = gave_it and current.agrees_with(before)
            if typed != _BLANK:
                may_change &= current == _BLANK or not repeats
            elif not may_change:
                self._kept.append(f"{key[0]} ({key[1]})")
                return
            else:
                may_change = self._is_by_hand and not (self._is_workbook or self._was_seen)
        elif any(d.version > written.decision for d in repeats):
            self._kept.append(f"{key[0]} ({key[1]})")  # this edit was taken once, and replaced
            return
        else:
            may_change = current.agrees_with(before)
        revision = self._revision(student, stored)
        out_of = self._sheet.given_out_of(key, self._base.maxima.get(key[1]))
        if may_change:
            self._store.decisions.append_row(self._name, target, typed, revision, out_of)
            self._end_clashes(own, target)
        else:
            clash = Clash(0, target, typed, self._name, self._base.stamp, revision, out_of)
            self._add_clash(own, clash)

    def _take_yes(
        self, student: Student, own: StaffDecisions, stored: Decision, typed: SheetScore
    ) -> None:
        """Confirm a score, unless it or the work has changed since the sheet asked."""
        subject = stored.target.subject
        is_current = self._revision(student, stored) == student.revision_of(subject)
        if is_current and subject in self._maxima and typed.agrees_with(self._as_row(stored)):
            if stored.gives_score:
                self._store.decisions.confirm(stored.target, stored.version, self._name)
            self._end_clashes(own, stored.target)

    def _revision(self, student: Student, stored: Decision) -> str:
        """Return the revision of the work that the row's author had before them."""
        key = stored.target.student, stored.target.subject
        row = self._sheet.typed.get(key)
        if row and row.confirm == WORK_CHANGED and not stored.version:
            return EARLIER_REVISION  # the sheet comes from another store
        written = "" if self._is_by_hand else self._base.rows.get(key, WrittenRow()).revision
        return written or student.revision_of(key[1])

    def _add_clash(self, own: StaffDecisions, new: Clash) -> None:
        """Save a clash, unless it is open already or was settled for this very copy."""
        for old in self._store.doubts.clashes("student = ?", new.target.student):
            is_same = old.target == new.target and old.typed.agrees_with(new.typed)
            if is_same and (old in own.clashes or (new.stamp and old.stamp == new.stamp)):
                return
        self._store.doubts.add_clash(new)

    def _end_clashes(self, own: StaffDecisions, target: DecisionTarget) -> None:
        """Settle the clashes that the sheet showed in this row."""
        for clash in own.clashes:
            if clash.target == target:
                reason = f"A copy of {clash.file} gave {clash.typed} for {target.subject}."
                ruling = Ruling("stored")
                self._store.doubts.rule(target.student, clash.key, reason, ruling, self._name)

    def _note_content(self) -> bool:
        """Remember a sheet that was typed by hand, and return whether it has been here before."""
        name, content = f"typed copies of {self._name}", digest(self._sheet.content)
        seen = json.loads(self._store.database.get(name) or "[]")
        if self._sheet.typed and content not in seen:
            self._store.database.set(name, json.dumps([*seen, content]))
        return content in seen

    def _as_row(self, decision: Decision) -> SheetScore:
        return SheetScore.of(decision, self._maxima.get(decision.target.subject, decision.out_of))
