"""Marks, rubrics and their history, on a store that is filled without grading."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from autograder.batch.equal_answers import with_diagnoses_of
from autograder.batch.outputs import refresh_outputs
from autograder.errors import AutograderError
from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.late import Lateness, lateness
from autograder.gradebook.sheets.extensions import Extension, check_extensions
from autograder.gradebook.store import EditConflict
from autograder.gradebook.student import Student
from autograder.grading.result import grader_error
from autograder.intake.submission import Person, Submission
from autograder.pages.student_view import student_view
from autograder.records.feedback import Diagnosis
from autograder.records.result import CheckResult, QuestionResult, Status
from tests.gradebook.stores import (
    NOON,
    SCHEME,
    A,
    B,
    give,
    hand_in,
    marks,
    waiting,
    work,
)
from tests.support import rows


@pytest.mark.parametrize(
    ("resubmission", "to_confirm"),
    [
        ({}, ""),
        ({"files": "saved again"}, "penalty"),
        ({"answer": "A better one."}, "why total penalty"),
        ({"f": "1"}, "f total penalty"),
        ({"helper": "1 - 1"}, "f total penalty"),
        ({"g": "0"}, "total penalty"),
        ({"late": Lateness(1)}, "total penalty"),
    ],
)
def test_only_decisions_about_what_changed_wait(folder, store, resubmission, to_confirm):
    give(store, A, 0)
    for subject in ("f", "penalty", "total"):
        give(store, DecisionTarget("override", "student-a", subject), 1, "Appeal")
    hand_in(store, work(**resubmission))
    grade = folder.gradebook().grades[0]
    assert {s for s, why in waiting(folder).items() if why == "work_changed"} == set(
        to_confirm.split()
    )
    assert grade.scores["why"] == (None if "why" in to_confirm else 0)
    assert len(store.decisions.history("student-a")) == 4


def test_a_mark_survives_several_resubmissions_and_a_fault_of_the_grader(folder, store):
    give(store, A, 2)
    for student in (work(f="2"), work(f="3"), replace(work(files=""), result=grader_error("x"))):
        hand_in(store, student)
    hand_in(store, work(f="3"))
    assert marks(folder) == [2, None]


def test_a_mark_for_an_empty_box_waits_once_the_answer_is_found(folder, store):
    hand_in(store, work(answer="", files="same"))
    give(store, A, 0)
    for _ in range(2):
        hand_in(store, work(files="same"))
        assert waiting(folder) == {"why": "work_changed"}


def test_work_that_arrives_after_a_zero_for_missing_work_is_put_before_staff(folder, store):
    hand_in(store, Student(Person("student-a")))
    give(store, DecisionTarget("override", "student-a", "total"), 0, "Nothing handed in")
    assert folder.gradebook().grades[0].total == 0
    hand_in(store, work())
    assert waiting(folder) == {"total": "work_changed"}


def test_a_comment_neither_discards_nor_confirms_an_outdated_mark(folder, store):
    give(store, A, 1)
    hand_in(store, work(answer="Better."))
    store.decisions.set_comment(A, store.decisions.get(A).version, "marker-b", "See me")
    assert (store.decisions.get(A).typed_score, store.decisions.get(A).comment) == (1, "See me")
    assert waiting(folder) == {"why": "work_changed"}


def test_an_override_keeps_the_markers_comment(store):
    give(store, A, 1, "Say why it is whole.")
    give(store, replace(A, kind="override"), 2, "Appeal")
    view = student_view(
        SCHEME, store.students["student-a"], store.decisions.of_student("student-a")
    )
    assert view.grade.scores["why"] == 2
    assert view.comment("why") == "Say why it is whole.\nSet by staff: Appeal"


def test_an_extension_never_shortens_the_deadline():
    person, old = Person("student-a"), Extension("student-a", NOON - timedelta(days=1), None, "", 2)
    assert lateness(SCHEME, Submission((person,), (), NOON), [old]).days == 0
    (notice,) = check_extensions([old], [person], "tiny", class_due=NOON + timedelta(days=1))
    assert "line 2" in notice and "The later date is used" in notice


def test_a_rubric_item_changes_everyone_who_has_it(folder, store):
    vague = store.rubric.add("why", "Vague", -0.5, "marker-a")
    store.decisions.save({A: 0, B: 0}, "marker-a", items=[vague.id])
    assert marks(folder) == [1.5, 1.5]
    store.rubric.change(vague.id, vague.version, "Vague", -1, "marker-b")
    assert marks(folder) == [1, 1]
    assert [row["score"] for row in rows(folder.path / "marks.csv")] == ["1", "1"]
    with pytest.raises(EditConflict):
        store.rubric.delete(vague.id, vague.version, "marker-a")
    store.undo("marker-b")
    assert marks(folder) == [1.5, 1.5]
    for points, score in ((0, 2), (0.5, 2), (-1.5, 0.5)):  # it starts from full points throughout
        store.rubric.change(vague.id, store.rubric.items()[0].version, "Vague", points, "marker-b")
        assert marks(folder) == [score, score]
        store.undo("marker-b")
    assert store.undo("marker-a").targets == [A, B]
    assert marks(folder) == [None, None]


def test_history_and_undo(store):
    give(store, A, 1)
    give(store, A, 2, author="marker-b")
    with pytest.raises(EditConflict, match="marker-b has changed this since"):
        store.undo("marker-a")
    store.undo("marker-b")
    history = store.decisions.history("student-a")
    assert [(d.typed_score, d.author) for d in history] == [(1, "marker-a"), (2, "marker-b"), (1, "marker-b")]  # fmt: skip
    assert all(abs(datetime.now(timezone.utc) - d.time) < timedelta(hours=1) for d in history)
    assert store.undo("marker-b") is None


def test_of_markers_who_saw_the_same_version_only_one_saves(folder):
    def mark(number):
        with folder.open() as store:
            try:
                return store.decisions.save({A: 0}, f"marker-{number}", number / 4) or number
            except EditConflict:
                return None

    with ThreadPoolExecutor(8) as threads:
        (winner,) = filter(None, threads.map(mark, range(1, 9)))
    assert marks(folder) == [winner / 4, None]


def test_a_mark_for_work_that_was_replaced_while_it_was_read_is_refused(store):
    seen = store.students["student-a"].revision_of("why")
    hand_in(store, work(answer="New."))
    with pytest.raises(EditConflict, match="new work"):
        give(store, A, 0, revisions={A: seen})
    assert store.decisions.history("student-a") == []


def test_a_moved_folder_writes_its_files_from_the_store_alone(folder, store, tmp_path):
    give(store, A, 2, "Clear")
    moved = shutil.copytree(folder.path, tmp_path / "moved")
    refresh_outputs(GradingFolder(moved))
    assert rows(moved / "grades.csv")[0]["total"] == "6"
    assert "Clear" in (moved / "students/student-a/feedback.html").read_text()


def test_large_answers_are_spread_over_marking_pages(folder, store, monkeypatch):
    monkeypatch.setattr("autograder.pages.marking.PAGE_BYTES", 5000)
    hand_in(store, work(answer="long " * 1000))
    refresh_outputs(folder)
    assert "student-b" not in (folder.path / "marking/why.html").read_text()
    assert "student-b" in (folder.path / "marking/why-2.html").read_text()


def test_a_diagnosis_changes_no_score():
    wrong, found = work().result, work(f="1").result
    hint = Diagnosis("line", "Look at line 3.")
    found.questions["f"].diagnoses.append(hint)
    after = with_diagnoses_of(wrong, found).questions["f"]
    assert (after.scores, after.diagnoses) == ((0,), [hint])


def test_odd_text_and_numbers_can_be_stored(store):
    student = work(answer="half an emoji \ud83d and \0", notes=("caf\udce9",))
    check = CheckResult("One", False, Status.WRONG, metrics={"loss": math.inf})
    student.result.questions["f"] = QuestionResult([check])
    hand_in(store, student)
    result = store.students["student-a"].result
    assert result.written["why"].cells[0].text == "half an emoji ? and \0"
    assert result.questions["f"].checks == [check]


@pytest.mark.parametrize(
    ("score", "comment", "subject", "cause"),
    [(5, "x", "f", "from 0 to 4"), (math.nan, "x", "f", "from 0"), (1, " ", "f", "reason"), (1, "x", "totl", "'total'")],
)  # fmt: skip
def test_bad_overrides(store, score, comment, subject, cause):
    with pytest.raises(AutograderError, match=cause):
        give(store, DecisionTarget("override", "student-a", subject), score, comment)
