"""Marks, overrides and rubric items, with every earlier version and who made it.

A marker saves a change together with the version that they were looking at. If someone else has
saved another since, the change is refused with an EditConflict.
"""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from autograder.errors import AutograderError, suggest
from autograder.gradebook.decisions import (
    TOTAL,
    Decision,
    DecisionTarget,
    RubricItem,
    SheetScore,
    StaffDecisions,
    maxima,
)
from autograder.gradebook.points import automatic_score, with_group_decisions
from autograder.gradebook.store.database import Database, EditConflict
from autograder.gradebook.store.doubt_log import DoubtLog
from autograder.gradebook.store.group_decisions import GroupDecisionTable
from autograder.gradebook.store.line_comments import read_line_comments
from autograder.gradebook.store.regrades import RegradeTable
from autograder.gradebook.store.students import StudentTable
from autograder.gradebook.tables import number_text
from autograder.grading.scheme import Scheme

_SELECT = (
    "SELECT kind, student, subject, score, comment, items, revision, out_of, replaced, "
    "{version}, author, time, excused FROM decisions JOIN changes ON change = changes.id "
    "WHERE {where}"
)


class DecisionLog:
    def __init__(
        self,
        database: Database,
        students: StudentTable,
        scheme: Callable[[], Scheme],
        rubric: Callable[[], list[RubricItem]],
    ) -> None:
        self._database, self._students = database, students
        self._scheme, self._rubric = scheme, rubric
        self._doubts, self._groups = DoubtLog(database), GroupDecisionTable(database)

    def get(self, target: DecisionTarget) -> Decision:
        """Return the latest decision about a target; an empty one of version 0 if there is none."""
        where = "student = ? AND subject = ? AND kind = ?"
        found = self._latest(where, target.student, target.subject, target.kind)
        return found[0] if found else Decision(target)

    def of_student(self, student_id: str) -> StaffDecisions:
        return self._by_student("student = ?", student_id)[student_id]

    def of_class(self) -> defaultdict[str, StaffDecisions]:
        """Return everyone's latest decisions, by student id."""
        return self._by_student("TRUE")

    def history(self, student_id: str) -> list[Decision]:
        """Return every decision that was ever saved about a student, oldest first."""
        query = _SELECT.format(version="version", where="student = ? ORDER BY version")
        return self._select(query, student_id)

    def save(
        self,
        seen: Mapping[DecisionTarget, int],
        author: str,
        score: float | None = None,
        comment: str = "",
        items: Sequence[int] = (),
        revisions: Mapping[DecisionTarget, str] | None = None,
        excused: bool = False,
    ) -> None:
        """Give one score to each target in `seen`, as a single change that `undo` takes back.

        `seen` holds the version of each that the marker was shown, and `revisions` the revision of
        the work. With no score and no items, the earlier score is withdrawn.
        """
        with self._database.transaction():
            for target, version in seen.items():
                self._check_version(target, version)
                self._check_score(target, score, comment, items)
                if excused and target.subject != TOTAL:
                    raise AutograderError("Only the total can be EX.")
                self.append(author, target, score, comment.strip(), items, excused=excused)
                shown = (revisions or {}).get(target)
                if shown is not None and shown != self.get(target).revision:
                    raise EditConflict(f"{target.student} has handed in new work. Read it first.")

    def confirm(self, target: DecisionTarget, version: int, author: str) -> None:
        """Give a decision again, to the student's work as it is now."""
        with self._database.transaction():
            old = self.get(target)
            score = old.typed_score
            if score is not None:
                score = old.score(maxima(self._scheme(), target.kind)[target.subject])
            self.save({target: version}, author, score, old.comment, [i.id for i in old.items])

    def set_comment(self, target: DecisionTarget, version: int, author: str, comment: str) -> None:
        """Change only the comment, which neither discards nor confirms an outdated score."""
        with self._database.transaction():
            self._check_version(target, version)
            if not self.get(target).gives_score:
                self.append(author, target, None, comment.strip())
                return
            kept = "kind, student, subject, score, items, revision, out_of, replaced"
            self._database.execute(
                f"INSERT INTO decisions ({kept}, comment, change) "
                f"SELECT {kept}, ?, ? FROM decisions WHERE version = ?",
                (comment.strip(), self._database.record_change(author), version),
            )

    def append(
        self,
        author: str,
        target: DecisionTarget,
        score: float | None,
        comment: str,
        items: Sequence[int] = (),
        *,
        revision: str | None = None,
        out_of: float | None = None,
        excused: bool = False,
    ) -> None:
        """Add a decision without checking it. It defaults to the present work and points."""
        scheme, student = self._scheme(), self._students.outline(target.student)
        if student is None:
            raise AutograderError(f"'{target.student}' is not a student in this folder.")
        student = with_group_decisions(scheme, student, tuple(self._groups.all().values()))
        row = (
            *(target.kind, target.student, target.subject),
            *(score, comment, json.dumps(sorted(set(items)))),
            revision or student.revision_of(target.subject),
            maxima(scheme, target.kind).get(target.subject, 0) if out_of is None else out_of,
            automatic_score(scheme, student, target.subject),
            *(self._database.record_change(author), excused),
        )
        self._database.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row
        )

    def append_row(
        self, author: str, target: DecisionTarget, row: SheetScore, revision: str, out_of: float
    ) -> None:
        """Add what a sheet's row says. A new comment alone changes nothing else."""
        old = self.get(target)
        stored = old.score(maxima(self._scheme(), target.kind).get(target.subject, old.out_of))
        if stored is not None and SheetScore(row.score).agrees_with(SheetScore(stored)):
            self.set_comment(target, old.version, author, row.comment)
            return
        score, excused = (None, True) if isinstance(row.score, str) else (row.score, False)
        self.append(
            author, target, score, row.comment, revision=revision, out_of=out_of, excused=excused
        )

    def _check_version(self, target: DecisionTarget, version: int) -> None:
        latest = self.get(target)
        if latest.version != version:
            raise EditConflict(
                f"{latest.author} changed this {target.kind} of {target.subject} first."
            )

    def _check_score(
        self, target: DecisionTarget, score: float | None, comment: str, items: Sequence[int]
    ) -> None:
        most, subject = maxima(self._scheme(), target.kind), target.subject
        if score is None and not items and self.get(target).version:
            return  # a score can be withdrawn even if its question has gone
        if subject not in most:
            raise AutograderError(f"'{subject}' takes no {target.kind}. {suggest(subject, most)}")
        if score is not None and not (math.isfinite(score) and 0 <= score <= most[subject]):
            raise AutograderError(f"Give {subject} a score from 0 to {number_text(most[subject])}.")
        if target.kind == "override" and (score is not None or items) and not comment.strip():
            raise AutograderError("An override needs a reason. Say why the score is being changed.")
        if set(items) - {item.id for item in self._rubric() if item.question == subject}:
            raise EditConflict(f"A rubric item of {subject} has been deleted. Choose again.")

    def _by_student(self, where: str, *values: str) -> defaultdict[str, StaffDecisions]:
        groups = tuple(self._groups.all().values())
        everyone = [doubt for _, doubt in self._doubts.found("student = ''")]
        found: defaultdict[str, StaffDecisions] = defaultdict(
            lambda: StaffDecisions(groups=groups, found_doubts=list(everyone))
        )
        for decision in self._latest(where, *values):
            target = decision.target
            found[target.student].of_kind(target.kind)[target.subject] = decision
        for student, key, ruling in self._doubts.rulings(where, *values):
            found[student].rulings[key] = ruling
        for clash in self._doubts.clashes(where, *values):
            if clash.key not in (own := found[clash.target.student]).rulings:
                own.clashes.append(clash)
        for student, doubt in self._doubts.found(f"student != '' AND {where}", *values):
            found[student].found_doubts.append(doubt)
        for student, comments in read_line_comments(self._database, where, *values).items():
            found[student].line_comments.extend(comments)
        regrades = RegradeTable(self._database)
        for regrade in regrades.of_student(*values) if values else regrades.all():
            found[regrade.student].regrades.append(regrade)
        return found

    def _latest(self, where: str, *values: str) -> list[Decision]:
        # With max(), SQLite takes the other columns from the row that has the maximum.
        grouped = f"{where} GROUP BY student, subject, kind"
        return self._select(_SELECT.format(version="max(version)", where=grouped), *values)

    def _select(self, query: str, *values: str) -> list[Decision]:
        rows = self._database.execute(query, values).fetchall()
        rubric, decisions = self._rubric() if rows else [], []
        for kind, student, subject, score, comment, item_ids, *middle, time, excused in rows:
            applied = json.loads(item_ids)
            items = tuple(item for item in rubric if item.id in applied)
            fields: tuple[Any, ...] = (
                score,
                comment,
                items,
                *middle,
                datetime.fromisoformat(time),
                bool(excused),
            )
            target = DecisionTarget(kind, student, subject)
            decisions.append(Decision(target, *fields))
        return decisions
