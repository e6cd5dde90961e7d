"""Random weeks of grading, against a model that knows nothing of stores, sheets or digests."""

import contextlib
import csv
import io
import itertools
import os
import random
from collections import Counter
from dataclasses import dataclass, replace
from unittest import mock

import pytest

import autograder
from autograder.gradebook.decisions import SHEETS, DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store.database import Database
from tests import lms
from tests.support import TINY_CONFIG, cli, edit, examples, rows, save, tiny

STUDENTS = ("student-a", "student-b", "student-c")
KINDS = {"why": "mark", "double": "override"}
STEPS = 60


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Work:
    is_right: bool
    answer: int
    days_late: int
    seen: dict
    """By question: a number that is new each time its answer changes."""


@dataclass(frozen=True)
class Given:
    """A score from staff. One without a number has the rubric's item."""

    number: float | None
    comment: str
    seen: int
    out_of: float


@dataclass
class Copy:
    """A sheet as someone opened it."""

    question: str
    rows: list
    shown: dict
    seen: dict
    out_of: float


class Week:
    def __init__(self, course, rng):
        self.course, self.rng, self.numbers = course, rng, itertools.count(1)
        self.folder = GradingFolder(course / "out")
        self.handed_in, self.graded, self.attempts = {}, {}, {s: [] for s in STUDENTS}
        self.config = self.points = {"why": 2, "double": 4}
        self.times, self.extensions, self.excused = {}, {}, set()
        self.given, self.clashes, self.copies, self.saved = {}, {}, [], []
        self.item_points, self.counts = -0.5, Counter()
        self.write_config()
        for student in STUDENTS:
            self.hand_in(student)
        self.grade()
        with self.folder.open() as store:
            store.rubric.add("why", "Vague", self.item_points, "marker-a")
        for student in STUDENTS:
            self.mark_in_browser(student, "why")
        self.check()

    # The model

    def score(self, question, given):
        most = self.points[question]
        return min(most + self.item_points if given.number is None else given.number, most)

    def row(self, student, question):
        given = self.given.get((student, question))
        return given and (self.score(question, given), given.comment)

    def take(self, key, given):
        """A row that keeps its score changes only the comment."""
        old = self.given.get(key)
        if old and given.number == self.score(key[1], old):
            given = replace(old, comment=given.comment)
        self.given[key] = given

    def total(self, student):
        """Return the final total, or None if it must be held."""
        work, scores = self.graded[student], {}
        if self.config != self.points or any(self.clashes.get((student, q)) for q in KINDS):
            return None
        for question in KINDS:
            if given := self.given.get((student, question)):
                if (given.seen, given.out_of) != (work.seen[question], self.points[question]):
                    return None
                scores[question] = self.score(question, given)
        if "why" not in scores:
            return None
        raw = scores["why"] + scores.get("double", self.points["double"] * work.is_right) + 4
        return raw * (1 - 0.25 * max(0, work.days_late - self.extensions.get(student, 0)))

    def had_a_better_attempt(self, student):
        now = self.graded[student]
        return any(
            old.is_right > now.is_right or old.days_late < now.days_late
            for old in self.attempts[student]
        )

    def check(self):
        autograder.export(self.folder.path, "csv", self.course / "final.csv")
        for row in rows(self.course / "final.csv"):
            student, total = row["student"], self.total(row["student"])
            if student in self.excused:
                assert row["total"] == "EX"
            elif row["total"]:
                assert float(row["total"]) == pytest.approx(total)
            else:
                assert total is None or self.had_a_better_attempt(student), row["flags"]
            self.counts["final" if row["total"] else "held"] += 1
        with self.folder.open() as store:
            for student, (question, kind) in itertools.product(STUDENTS, KINDS.items()):
                own, given = (
                    store.decisions.of_student(student),
                    self.given.get((student, question)),
                )
                stored = own.of_kind(kind).get(question)
                assert (stored.comment if stored else "") == (given.comment if given else "")
                if given:
                    assert stored.score(self.points[question]) == self.score(question, given)
                    assert (stored.typed_score is None) == (given.number is None)
                clashes = [c.typed.comment for c in own.clashes if c.target.subject == question]
                assert clashes == [
                    each.comment for each in self.clashes.get((student, question), ())
                ]

    # What people do

    def hand_in(self, student=None):
        student, rng = student or self.rng.choice(STUDENTS), self.rng
        days = max(
            self.handed_in[student].days_late if student in self.handed_in else 0,
            rng.choice([0, 0, 0, 1, 2]),
        )
        self.handed_in[student] = Work(rng.random() < 0.7, rng.randrange(2), days, {})
        self.times[student] = lms.late(days=days, minutes=next(self.numbers))

    def write_config(self):
        late = "  tiny:\n    due: 2030-01-15 23:59\n    late: {percent_per_day: 25}"
        points = [
            f"{q}: {p}"
            for q in ("why", "double")
            for p in ({"why": 2, "double": 4}[q], self.config[q])
        ]
        save(self.course, {"grading_config.yaml": edit(TINY_CONFIG, "  tiny:", late, *points)})

    def change_points(self):
        self.config = self.config | self.rng.choice(
            [{"why": 2}, {"why": 20}, {"double": 8}, {"double": 2}]
        )
        self.write_config()
        if self.rng.random() < 0.7:
            self.check()
            self.grade()

    def give_extension(self):
        self.extensions[self.rng.choice(STUDENTS)] = self.rng.randrange(3)
        lines = [f"{student},{days}\n" for student, days in self.extensions.items()]
        save(self.course, {"extensions.csv": "student,days\n" + "".join(lines)})

    def grade(self, kill=False):
        work = {
            student: {
                "tiny.py": tiny(
                    "2 * x", f"{3 - w.is_right} * x", "by construction", f"reason {w.answer}"
                )
            }
            for student, w in self.handed_in.items()
        }
        lms.download("blackboard", self.course / "class.zip", work, self.times, "tiny")
        command = "tiny", self.course / "class.zip", self.folder.path
        if kill:
            with self.killed_at(self.rng.randrange(1, 45)):
                autograder.grade(*command, course=self.course)
        autograder.grade(*command, course=self.course)
        self.points = self.config
        for student, new in self.handed_in.items():
            old, seen = self.graded.get(student), {q: next(self.numbers) for q in KINDS}
            if old:
                self.attempts[student].append(old)
                same = {"why": old.answer == new.answer, "double": old.is_right == new.is_right}
                # Code is compared function by function only where there is an override to keep.
                same["double"] &= same["why"] or (student, "double") in self.given
                seen |= {question: old.seen[question] for question in KINDS if same[question]}
            self.graded[student] = replace(new, seen=seen)

    def resubmit(self):
        self.hand_in()
        self.grade(kill=self.rng.random() < 0.5)

    @contextlib.contextmanager
    def killed_at(self, step):
        """Stop dead before this many commits and replacements of files."""
        steps, os_replace, transaction = itertools.count(1), os.replace, Database.transaction

        def count():
            if next(steps) >= step:
                self.counts["killed"] += 1
                raise Killed

        @contextlib.contextmanager
        def commit(database):
            with transaction(database):
                yield
                count()

        with (
            mock.patch("os.replace", lambda *paths: count() or os_replace(*paths)),
            mock.patch.object(Database, "transaction", commit),
            contextlib.suppress(Killed),
        ):
            yield

    def new_score(self, question, seen, out_of):
        number = self.rng.randint(1, 4) / 2
        return Given(number, f"Remark {next(self.numbers)}", seen, out_of)

    def mark_in_browser(self, student=None, question=None):
        student, question = (
            student or self.rng.choice(STUDENTS),
            question or self.rng.choice([*KINDS]),
        )
        given = self.new_score(question, self.graded[student].seen[question], self.points[question])
        if question == "why" and self.rng.random() < 0.5:
            given = replace(given, number=None)
        target = DecisionTarget(KINDS[question], student, question)
        with self.folder.open() as store:
            items = [item.id for item in store.rubric.items()] * (given.number is None)
            seen = {target: store.decisions.get(target).version}
            store.decisions.save(seen, "marker-a", given.number, given.comment, items)
        self.given[student, question] = given

    def excuse(self):
        student = STUDENTS[0]
        self.excused ^= {student}
        with self.folder.open() as store:
            target = DecisionTarget("override", student, "total")
            seen = {target: store.decisions.get(target).version}
            store.decisions.save(seen, "marker-a", excused=student in self.excused)

    def change_rubric(self):
        self.item_points = self.rng.choice([-1.5, -0.5, 0, 0.5])
        with self.folder.open() as store:
            (item,) = store.rubric.items()
            store.rubric.change(item.id, item.version, item.text, self.item_points, "marker-b")

    def open_sheet(self):
        question = self.rng.choice([*KINDS])
        text = (self.folder.path / SHEETS[KINDS[question]]).read_text("utf-8-sig")
        shown = {student: self.row(student, question) for student in STUDENTS}
        seen = {student: self.graded[student].seen[question] for student in STUDENTS}
        table = list(csv.reader(io.StringIO(text)))
        self.copies.append(Copy(question, table, shown, seen, self.points[question]))

    def edit_sheet(self):
        """Type a score into a copy that may have been open for long, and save it."""
        if not self.copies or self.rng.random() < 0.3:
            self.open_sheet()
        copy, student = (
            self.copies.pop(self.rng.randrange(len(self.copies))),
            self.rng.choice(STUDENTS),
        )
        key, header = (student, copy.question), copy.rows[0]
        row = next((row for row in copy.rows if tuple(row[:2]) == key), None)
        if row is None:
            copy.rows.append(row := [*key, *[""] * (len(header) - 2)])
        given = self.new_score(copy.question, copy.seen[student], copy.out_of)
        row[2], row[4 if copy.question == "why" else 3] = given.number, given.comment
        if self.row(*key) == copy.shown[student]:
            self.take(key, given)
            if any("another copy" in str(cell) for cell in row):
                self.clashes.pop(key, None)
        else:
            self.clashes.setdefault(key, []).append(given)
            self.counts["clashed"] += 1
        self.saved.append(copy)
        self.save(copy)

    def save_old_copy(self):
        if self.copies or self.saved:
            self.save(self.rng.choice(self.copies + self.saved))

    def save(self, copy):
        with open(self.folder.path / SHEETS[KINDS[copy.question]], "w", newline="") as file:
            csv.writer(file).writerows(copy.rows)
        if self.rng.random() < 0.3:
            with self.killed_at(self.rng.randrange(1, 8)):
                self.folder.gradebook()

    def settle(self):
        side, scale = self.rng.choice(["sheet", "stored"]), self.rng.random() < 0.5
        if self.config != self.points:
            self.grade()
        active = [key for key in itertools.product(STUDENTS, KINDS) if key[0] not in self.excused]
        if any(self.clashes.get(key) for key in active):
            cli(self.course, "confirm", "out", "--cause", "clash", "--choose", side)
        for key in active:
            if (clashes := self.clashes.pop(key, None)) and side == "sheet":
                for given in clashes:
                    self.take(key, given)
        for choice in ("scale", "keep") if scale else ("keep",):
            with contextlib.suppress(AssertionError):  # it exits with 1 if nothing fits
                cli(self.course, "confirm", "out", "--all", "--choose", choice)
        for student, question in active:
            if given := self.given.get((student, question)):
                most, seen = self.points[question], self.graded[student].seen[question]
                number = given.number and min(given.number, most)
                if scale and given.seen == seen and given.out_of != most:
                    then = min(given.out_of + self.item_points, given.out_of)
                    number = (given.number or then) * most / given.out_of
                self.given[student, question] = replace(
                    given, number=number, seen=seen, out_of=most
                )


ACTIONS = {
    Week.resubmit: 3,
    Week.mark_in_browser: 4,
    Week.open_sheet: 3,
    Week.edit_sheet: 5,
    Week.save_old_copy: 3,
    Week.change_rubric: 2,
    Week.change_points: 1,
    Week.give_extension: 2,
    Week.excuse: 0.5,
    Week.settle: 4,
}


@pytest.mark.parametrize("seed", range(examples(2)))
def test_exported_totals_are_the_models_and_no_decision_is_lost(course, pool, seed):
    week = Week(course, rng := random.Random(seed))
    for action in rng.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS):
        print(action.__name__)
        action(week)
        week.check()
    assert week.counts["final"] and week.counts["held"] and week.counts["killed"]
