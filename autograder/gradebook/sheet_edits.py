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
ANOTHER_COPY = "another copy says"
EARLY_TOTALS = "students whose total was typed before they were in the class"
"""The name of that list in the store. Such a total is often a zero for work that has now come."""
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
        self._read = self._log.edits_in(self._name, self._base.stamp)
        self._was_seen = self._is_by_hand and self._note_content()
        self._kept: list[str] = []
        self.count = 0
        """How many edits have been read."""

    def take(
        self, students: Mapping[str, Student], decisions: Mapping[str, StaffDecisions]
    ) -> list[str]:
        """Save the edits about these students, and return notices."""
        typed, read = self._sheet.typed, self._read
        filled = (key for key, row in self._base.rows.items() if row.score != _BLANK)
        # Totals go last, so that the rows typed with one do not count as later than it.
        for key in sorted(dict.fromkeys([*typed, *filled, *read]), key=lambda key: key[1] == TOTAL):
            if key[0] not in students or key[1] not in self._sheet.subjects:
                continue
            written = self._base.rows.get(key, WrittenRow())
            before = self._read.get(key, ReadRow(written.score, False))
            now = ReadRow(_BLANK, False)
            if row := typed.get(key):
                comment = (row if self._sheet.has_comments else before).score.comment
                now = ReadRow(SheetScore(row.score.score, comment), row.is_confirmed)
            own = decisions[key[0]]
            stored = own.of_kind(self._kind).get(key[1]) or Decision(
                DecisionTarget(self._kind, *key)
            )
            if not now.score.agrees_with(before.score):
                self._take_edit(students[key[0]], own, stored, now.score, before.score)
            elif now.confirmed == before.confirmed:
                continue
            if now.confirmed and not before.confirmed:
                stored = self._store.decisions.get(stored.target)
                self._take_yes(students[key[0]], own, stored, now.score)
            self.count += 1
            self._log.add_edit(self._name, self._base.stamp, key, now)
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
        clashes = (clash.typed for clash in own.clashes if clash.target == target)
        if any(typed.agrees_with(known) for known in (current, *clashes)):
            return
        is_versioned = not self._is_by_hand and key not in self._read
        if self._kind == "mark" and not self._sheet.has_row(key):
            is_versioned = False  # a marker may have kept only their own share of the rows
        may_change = current.agrees_with(before) and (is_versioned or self._gave(stored))
        is_old = is_versioned and self._log.was_read(self._base.stamp, key, typed)
        if is_old or (typed == _BLANK and not (is_versioned or may_change)):
            self._kept.append(f"{key[0]} ({key[1]})")
            return
        revision = self._revision(student, stored)
        out_of = self._sheet.given_out_of(key, self._base.maxima.get(key[1]))
        if may_change and (is_versioned or not self._may_be_old_copy(stored, typed)):
            self._store.decisions.append_row(self._name, target, typed, revision, out_of)
            if key in self._sheet.typed and self._sheet.typed[key].confirm.startswith(ANOTHER_COPY):
                self._end_clashes(own, target)
        else:
            self._store.doubts.add_clash(Clash(0, target, typed, self._name, revision, out_of))

    def _gave(self, stored: Decision) -> bool:
        """Return whether there is no score, or one that this file itself gave."""
        current = self._as_row(stored)
        return current == _BLANK or any(
            old.author == self._name and self._as_row(old).agrees_with(current)
            for old in self._history(stored.target)
        )

    def _may_be_old_copy(self, stored: Decision, typed: SheetScore) -> bool:
        """Return whether an edit that no version vouches for goes back to an earlier state."""
        if typed == _BLANK:
            key = stored.target.student, stored.target.subject
            if self._is_workbook or not self._is_by_hand:
                return self._is_workbook or key in self._read
            # A sheet without a version can withdraw only what such a sheet gave.
            return self._was_seen or not self._log.was_read("", key, self._as_row(stored))
        earlier = map(self._as_row, self._history(stored.target))
        return self._as_row(stored) != _BLANK and any(map(typed.agrees_with, earlier))

    def _history(self, target: DecisionTarget) -> list[Decision]:
        return [
            old for old in self._store.decisions.history(target.student) if old.target == target
        ]

    def _take_yes(
        self, student: Student, own: StaffDecisions, stored: Decision, typed: SheetScore
    ) -> None:
        """Confirm a score, unless it, the work or the points have changed since the sheet asked."""
        subject = stored.target.subject
        is_current = self._revision(student, stored) == student.revision_of(subject)
        most = self._maxima.get(subject)
        is_current &= most is not None and self._base.maxima.get(subject, most) == most
        if is_current and typed.agrees_with(self._as_row(stored)):
            if stored.gives_score:
                self._store.decisions.confirm(stored.target, stored.version, self._name)
            self._end_clashes(own, stored.target)

    def _revision(self, student: Student, stored: Decision) -> str:
        """Return the revision of the work that the row's author had before them."""
        key = stored.target.student, stored.target.subject
        row = self._sheet.typed.get(key)
        if row and row.confirm == WORK_CHANGED and not stored.version:
            return EARLIER_REVISION  # the sheet comes from another store
        is_first_total = key[1] == TOTAL and student.folder and not stored.version
        if is_first_total and key[0] in json.loads(self._store.database.get(EARLY_TOTALS) or "[]"):
            return EARLIER_REVISION
        if self._is_by_hand or key[0] not in self._base.revisions:
            return student.revision_of(key[1])
        then = json.loads(self._base.revisions[key[0]])
        revision = then.get(key[1], then[""])
        return revision or (EARLIER_REVISION if student.folder else "")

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
