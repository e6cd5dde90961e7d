"""An open store: its tables, and the gradebook that follows from them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import TypeAdapter

from autograder.gradebook.grades import Gradebook, Scores
from autograder.gradebook.store.database import Database
from autograder.gradebook.store.decision_log import DecisionLog
from autograder.gradebook.store.doubt_log import DoubtLog
from autograder.gradebook.store.group_decisions import GroupDecisionTable
from autograder.gradebook.store.rubric import RubricTable
from autograder.gradebook.store.students import StudentTable
from autograder.gradebook.store.undo import Undone, undo_last_change
from autograder.gradebook.student import Student
from autograder.gradebook.totals import grade_of
from autograder.grading.result import dump_record
from autograder.grading.scheme import Scheme, rounded
from autograder.intake.submission import RosterRow


@dataclass(frozen=True)
class CourseRecord:
    """The course that a class was graded in, as it was then."""

    root: str = ""
    seed: str = ""
    """A digest of the seed, by which the course is known after it has been moved."""
    solutions: str = ""
    """A digest of solutions/NAME. Empty if the assignment came from a zip."""
    gave_settings: bool = True
    """Whether the settings came from its config."""


@dataclass(frozen=True)
class GradingRun:
    """What the last run of `grade` knew about the class as a whole."""

    system: str = "folder"
    """Where the submissions came from."""
    roster: list[RosterRow] | None = None
    notices: list[str] = field(default_factory=list)
    handed_out: str = ""
    """Code that any student might have without copying."""
    names: dict[str, str] = field(default_factory=dict)
    """The graded function, class or variable, by question id. Empty for an otter assignment."""
    inputs: list[str] = field(default_factory=list)
    """The paths of the download and the roster, which no export may replace."""
    pictures: bool = False
    """Whether right figures are drawn too. Once it is asked for, later runs keep to it."""
    course: CourseRecord | None = None
    """None if it was graded outside any course."""


_SCHEME, _RUN = TypeAdapter(Scheme), TypeAdapter(GradingRun)
_load_scheme = lru_cache(maxsize=4)(_SCHEME.validate_json)


class Store:
    """Use it from one thread. Opening one is quick, so a server opens one for each request."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.students = StudentTable(database)
        self.rubric = RubricTable(database)
        self.doubts = DoubtLog(database)
        self.group_decisions = GroupDecisionTable(database)
        self.decisions = DecisionLog(database, self.students, self.scheme, self.rubric.items)

    def is_new(self) -> bool:
        """Return whether no run has begun here, so that there is no scheme yet."""
        return self.database.get("scheme") is None

    def scheme(self) -> Scheme:
        return _load_scheme(self.database.get("scheme") or "")

    def run(self) -> GradingRun:
        return _RUN.validate_json(self.database.get("run") or "{}")

    def save_run(self, scheme: Scheme, run: GradingRun) -> None:
        with self.database.transaction():
            self.database.set("scheme", _SCHEME.dump_json(scheme).decode())
            self.database.set("run", dump_record(_RUN, run).decode())

    def reference_pictures(self, question: str) -> list[str]:
        """Return what the reference drew for a question, each a PNG in base64."""
        return json.loads(self.database.get(f"pictures of {question}") or "[]")

    def save_reference_pictures(self, question: str, pictures: Sequence[str]) -> None:
        self.database.set(f"pictures of {question}", json.dumps(pictures))

    def is_current(self, output: str, source_digest: str) -> bool:
        """Return whether a page about the class was last written from this source."""
        return self.database.get(f"source of {output}") == source_digest

    def set_current(self, output: str, source_digest: str) -> None:
        self.database.set(f"source of {output}", source_digest)

    def has_read_sheets(self) -> bool:
        return bool(self.database.execute("SELECT 1 FROM sheet_versions").fetchone())

    def reported_scores(self) -> Scores:
        """Return the scores from which changes.csv starts."""
        return json.loads(self.database.get("reported_scores") or "{}")

    def save_reported_scores(self, scores: Scores) -> None:
        self.database.set("reported_scores", json.dumps(scores))

    def rename_students(self, new_ids: Mapping[str, str]) -> None:
        """Move students' results, decisions and history to new ids, unless those are in use."""
        taken = set(self.students.ids(ever=True))
        new_ids = {old: new for old, new in new_ids.items() if new not in taken}
        with self.database.transaction():
            self.students.rename(new_ids)
            self.database.rename("student", new_ids)
            scores = self.reported_scores()
            self.save_reported_scores({new_ids.get(id, id): row for id, row in scores.items()})

    def gradebook(self, students: Sequence[Student] | None = None) -> Gradebook:
        """Return the grades of `students` in their order; by default, of the whole class."""
        scheme, run, decisions = self.scheme(), self.run(), self.decisions.of_class()
        students = self.students.outlines() if students is None else students
        return Gradebook(
            scheme.name,
            {question: rounded(each.points) for question, each in scheme.questions.items()},
            tuple(scheme.written),
            [grade_of(scheme, student, decisions[student.person.id]) for student in students],
            run.system,
            out_of=scheme.out_of,
            settings=scheme.settings,
            roster=[row.person for row in run.roster] if run.roster else None,
            departed=[student.person for student in self.students.departed()],
            inputs=run.inputs,
        )

    def reviewed(self) -> dict[tuple[str, str], str]:
        """Return who ticked off each (student id, reason). A resubmission clears the ticks."""
        rows = self.database.execute(
            "SELECT reviews.student, reason, author, done AND revision = "
            "coalesce(json_extract(students.student, '$.revision'), ''), max(version) "
            "FROM reviews JOIN changes ON change = changes.id "
            "JOIN students ON reviews.student = students.id GROUP BY reviews.student, reason"
        )
        return {(student, reason): author for student, reason, author, done, _ in rows if done}

    def set_reviewed(self, student: Student, reason: str, author: str, done: bool = True) -> None:
        """Tick off one reason to look at a student, or take the tick away. No score changes."""
        with self.database.transaction():
            change = self.database.record_change(author)
            row = student.person.id, reason, student.revision, done, change
            self.database.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def undo(self, author: str) -> Undone | None:
        """Take back the author's last change."""
        return undo_last_change(self.database, author)
