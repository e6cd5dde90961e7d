"""Marks, rubrics, history and the two sheets, on a store that is filled without grading."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path

import pytest

from autograder.batch.equal_answers import with_diagnoses_of
from autograder.batch.outputs import refresh_outputs
from autograder.errors import AutograderError
from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.late import Lateness, lateness
from autograder.gradebook.revisions import with_revision
from autograder.gradebook.sheets import Extension, check_extensions
from autograder.gradebook.store import EditConflict, GradingRun
from autograder.gradebook.student import Student
from autograder.gradebook.tables import xlsx_bytes
from autograder.grading.result import AnswerCell, SubmissionResult, WrittenAnswer, grader_error
from autograder.grading.scheme import QuestionPoints, Scheme
from autograder.intake.submission import Person, Submission
from autograder.pages.student_view import student_view
from autograder.records.result import CheckResult, Diagnosis, QuestionResult, Status
from autograder.settings import Late, Settings
from tests.support import change, cli, rows, save

CHECKED = QuestionPoints(Fraction(4), [Fraction(4)], [False])
SCHEME = Scheme(
    "tiny",
    {"f": CHECKED, "g": CHECKED, "why": QuestionPoints(Fraction(2), [], [])},
    {"why": "Why?"},
    Settings(due="2030-11-07 12:00", timezone="UTC", late=Late(percent_per_day=10)),
)
A, B = DecisionTarget("mark", "student-a", "why"), DecisionTarget("mark", "student-b", "why")
MARKS, OVERRIDES = "student,question,score,max,comment\n", "student,question,score,reason\n"
NOON = datetime(2030, 11, 6, 12, tzinfo=timezone.utc)


def work(student="student-a", answer="Because.", f="0", g="1", helper="0", **details):
    """A student whose f and g pass if they return 1."""
    code = f"K = {helper}\ndef f():\n    return {f} + K\ndef g():\n    return {g}\n"
    questions = {
        name: QuestionResult(
            [CheckResult("One", False, *((Status.PASSED, 1.0) if body == "1" else (Status.WRONG,)))]
        )
        for name, body in {"f": f, "g": g}.items()
    }
    written = {"why": WrittenAnswer([AnswerCell("markdown", answer)] if answer else [])}
    result = SubmissionResult("graded", "a.py", questions, written=written, code={"a.py": code})
    return Student(Person(student), result, student, **{"files": ascii(code + answer), **details})


def hand_in(store, student):
    old = store.students.get(student.person.id)
    store.students.save(with_revision(SCHEME, student, old, {"f": ["f"]}), ["why"])


@pytest.fixture
def folder(tmp_path):
    folder = GradingFolder(tmp_path / "graded")
    with folder.open_for_grading() as store:
        store.save_run(SCHEME, GradingRun())
        hand_in(store, work("student-a"))
        hand_in(store, work("student-b"))
        store.students.set_class(["student-a", "student-b"])
    folder.gradebook()
    return folder


@pytest.fixture
def store(folder):
    with folder.open() as store:
        yield store


def give(store, target, score=None, comment="", author="marker-a", **more):
    store.decisions.save(
        {target: store.decisions.get(target).version}, author, score, comment, **more
    )


def marks(folder):
    return [grade.scores["why"] for grade in folder.gradebook().grades]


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
    assert set(grade.unconfirmed) == set(to_confirm.split())
    assert len(grade.flags) == len(grade.unconfirmed)
    assert grade.scores["why"] == (None if "why" in to_confirm else 0)
    assert len(store.decisions.history("student-a")) == 4


def test_a_mark_survives_several_resubmissions_and_a_fault_of_the_grader(folder, store):
    give(store, A, 2)
    for student in (work(f="2"), work(f="3"), replace(work(files=""), result=grader_error("x"))):
        hand_in(store, student)
    hand_in(store, work(f="3"))
    assert marks(folder) == [2, None]


def test_an_override_of_a_refused_submission_survives_a_regrade(folder, store):
    refused = replace(work(files=""), result=SubmissionResult("refused"))
    hand_in(store, refused)
    give(store, DecisionTarget("override", "student-a", "total"), 7, "Marked by hand")
    hand_in(store, refused)
    assert folder.gradebook().grades[0].total == 7


def test_a_mark_for_an_empty_box_waits_once_the_answer_is_found(folder, store):
    hand_in(store, work(answer="", files="same"))
    give(store, A, 0)
    for _ in range(2):
        hand_in(store, work(files="same"))
        assert folder.gradebook().grades[0].unconfirmed == ("why",)


def test_work_that_arrives_after_a_zero_for_missing_work_is_put_before_staff(folder, store):
    hand_in(store, Student(Person("student-a")))
    give(store, DecisionTarget("override", "student-a", "total"), 0, "Nothing handed in")
    assert folder.gradebook().grades[0].total == 0
    hand_in(store, work())
    assert folder.gradebook().grades[0].unconfirmed == ("total",)


def test_an_override_is_flagged_when_new_checks_or_points_overtake_it(folder, store):
    give(store, DecisionTarget("override", "student-a", "f"), 1, "A typo")
    give(store, DecisionTarget("override", "student-a", "total"), 6, "Appeal")
    give(store, B, 1)
    hand_in(store, work(f="1", files=work().files))
    questions = SCHEME.questions | {"why": QuestionPoints(Fraction(10), [], [])}
    a_before = folder.gradebook().grades[0]
    store.save_run(replace(SCHEME, questions=questions), GradingRun())
    assert "now give f 4, which is more than its override of 1" in a_before.flags[0]
    assert "when the total was set to 6" in a_before.flags[1]
    assert "given out of 2, and now counts out of 10" in folder.gradebook().grades[1].flags[0]


def test_a_yes_in_the_sheet_confirms_one_change_only(folder, store, monkeypatch):
    sheet = save(folder.path, {"marks.csv": MARKS + "student-a,why,1,2,Short\n"}) / "marks.csv"
    assert marks(folder) == [1, None]
    hand_in(store, work(answer="Second."))
    assert marks(folder) == [None, None]
    change(sheet, rows(sheet)[0]["confirm"], "yes")
    with monkeypatch.context() as patch:  # as when the sheet is still open in Excel
        patch.setattr(GradingFolder, "is_writable", lambda self: False)
        folder.sync_sheets(store, store.students.outlines())
    assert store.gradebook().grades[0].scores["why"] == 1
    hand_in(store, work(answer="Third."))
    assert marks(folder) == [None, None]
    change(sheet, rows(sheet)[0]["confirm"], "yes")
    assert marks(folder) == [1, None]


def test_a_sheet_copied_to_a_new_folder_still_waits_for_its_yes(folder, store, tmp_path):
    give(store, A, 0)
    give(store, B, 1)
    hand_in(store, work(answer="Better."))
    folder.gradebook()
    with (new := GradingFolder(tmp_path / "new")).open_for_grading() as fresh:
        fresh.save_run(SCHEME, GradingRun())
        for student in store.students.ids():
            hand_in(fresh, store.students[student])
        fresh.students.set_class(store.students.ids())
    shutil.copy(folder.path / "marks.csv", new.path)
    assert marks(new) == [None, 1]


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
    assert lateness(SCHEME, Submission((person,), (), NOON), [old]) == Lateness()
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
    assert store.undo("marker-a") == [A, B]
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


@pytest.mark.parametrize(("keep", "score"), [("sheet", 1), ("browser", 2)])
def test_a_conflict_is_shown_until_it_is_settled(folder, store, keep, score):
    give(store, A, 2)
    save(folder.path, {"marks.csv": MARKS + "student-a,why,1,2,\nstudent-b,why,0,2,\n"})
    for _ in range(2):
        book = folder.gradebook()
        assert [grade.unconfirmed for grade in book.grades] == [("why",), ()]
        assert "marks.csv gives student-a 1 for why, but marker-a gave 2" in book.notices[0]
    assert "Nothing changed" in cli(folder.path, "confirm", ".", "--all", status=1)
    assert "1 settled, 0 waiting" in cli(folder.path, "confirm", ".", "--all", "--keep", keep)
    assert marks(folder) == [score, 0]
    assert rows(folder.path / "marks.csv")[0]["score"] == str(score)


def test_a_spreadsheet_that_stayed_open_undoes_nothing_unseen(folder, store):
    give(store, A, 1)
    folder.gradebook()
    stale = (folder.path / "marks.csv").read_bytes()
    give(store, A, 2)
    give(store, B, 2)
    folder.gradebook()
    book = save(folder.path, {"marks.csv": stale}) and folder.gradebook()
    assert [(g.scores["why"], g.unconfirmed) for g in book.grades] == [(2, ("why",)), (2, ())]
    assert "has lost scores that were given in the browser: student-b" in book.notices[0]


def test_deleting_a_row_withdraws_it_but_a_lost_sheet_is_written_again(folder, store):
    save(folder.path, {"overrides.csv": OVERRIDES + "student-a,f,3,Appeal\n"})
    folder.gradebook()
    hand_in(store, work(f="2"))
    cli(folder.path, "confirm", ".", "student-a", "f", "--by", "marker-a")
    for lose in (Path.unlink, lambda path: path.write_text("")):
        lose(folder.path / "overrides.csv")
        book = folder.gradebook()
        assert book.grades[0].scores["f"] == 3 and "was missing or empty" in book.notices[0]
        assert rows(folder.path / "overrides.csv")[0]["reason"] == "Appeal"
    save(folder.path, {"overrides.csv": OVERRIDES})
    assert folder.gradebook().grades[0].scores["f"] == 0


def test_a_workbook_is_read_but_never_written(folder, store):
    workbook = xlsx_bytes([MARKS.strip().split(","), ["student-a", "why", 1]])
    save(folder.path, {"marks.xlsx": workbook})
    assert marks(folder) == [1, None]
    give(store, A, 2)
    assert "marks.xlsx is out of date" in folder.gradebook().notices[0]
    assert marks(folder) == [2, None]
    assert (folder.path / "marks.xlsx").read_bytes() == workbook


def test_a_late_submission_takes_its_place_in_the_sheet(folder, store):
    hand_in(store, work("student-ab"))
    store.students.set_class(["student-a", "student-ab", "student-b"])
    folder.gradebook()
    assert [row["student"] for row in rows(folder.path / "marks.csv")] == store.students.ids()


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
    student = work(answer="half an emoji \ud83d and \0", flags=("caf\udce9",))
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
