"""marks.csv and overrides.csv, edited beside the browser and saved from old copies."""

import shutil
from pathlib import Path

import pytest

from autograder.batch.outputs import refresh_outputs
from autograder.errors import AutograderError
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.sheet_edits import WORK_CHANGED
from autograder.gradebook.sheets.scores import ScoreSheet
from autograder.gradebook.store import GradingRun
from autograder.gradebook.student import Student
from autograder.gradebook.tables import xlsx_bytes
from autograder.intake.submission import Person
from tests.gradebook.stores import (
    MARKS,
    OVERRIDES,
    SCHEME,
    A,
    B,
    give,
    hand_in,
    marks,
    waiting,
    work,
)
from tests.support import change, cli, edit, rows, save


def totals(folder):
    return [grade.total for grade in folder.gradebook().grades]


def opened(folder, name):
    """The text of a sheet that is up to date."""
    folder.gradebook()
    return (folder.path / name).read_text("utf-8-sig")


@pytest.mark.parametrize(("keep", "score"), [("sheet", 1), ("browser", 2)])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_score_changed_in_the_browser_and_then_in_an_open_sheet(
    folder, store, keep, score, by_hand
):
    text = MARKS + "student-a,why,,2,\n" if by_hand else opened(folder, "marks.csv")
    give(store, A, 2)
    folder.gradebook()
    for _ in range(2):
        save(folder.path, {"marks.csv": edit(text, "student-a,why,", "student-a,why,1")})
        (flag,) = folder.gradebook().grades[0].flags
        assert flag == "why: A copy of marks.csv gives 1, but marker-a gave 2."
    assert "Nothing changed" in cli(folder.path, "confirm", ".", "--all", status=1)
    assert "1 settled, 0 waiting" in cli(
        folder.path, "confirm", ".", "--all", "--keep", keep, "--by", "x"
    )
    assert (marks(folder), waiting(folder)) == ([score, None], {})
    assert rows(folder.path / "marks.csv")[0]["score"] == str(score)
    store.undo("x")
    assert (marks(folder), waiting(folder)) == ([2, None], {"why": "clash"})


def test_a_clash_can_be_settled_in_the_sheet(folder, store):
    text = opened(folder, "marks.csv")
    give(store, A, 2)
    save(folder.path, {"marks.csv": edit(text, "student-a,why,", "student-a,why,1")})
    assert "another copy says 1: type yes" in opened(folder, "marks.csv")
    change(folder.path / "marks.csv", "student-a,why,2", "student-a,why,1.5")
    assert (marks(folder), waiting(folder)) == ([1.5, None], {})


def test_a_sheet_that_was_open_during_a_rubric_change_adds_only_its_edit(folder, store):
    vague = store.rubric.add("why", "Vague", -0.5, "marker-a")
    give(store, A, items=[vague.id])
    text = opened(folder, "marks.csv")
    store.rubric.change(vague.id, vague.version, "Vague", -1, "marker-a")
    folder.gradebook()
    save(folder.path, {"marks.csv": edit(text, "student-b,why,", "student-b,why,2")})
    assert (marks(folder), waiting(folder)) == ([1, 2], {})
    assert [item.text for item in store.decisions.get(A).items] == ["Vague"]


@pytest.mark.parametrize("first", ["", "student-a,total,10,Appeal\n"])
def test_an_older_overrides_csv_does_not_undo_a_zero(folder, first):
    sheet = folder.path / "overrides.csv"
    sheet.write_text(before := opened(folder, sheet.name) + first)
    after = opened(folder, sheet.name)
    sheet.write_text(after.splitlines()[0] + "\nstudent-a,total,0,Misconduct\n")
    for old in (None, before, after):
        if old:
            sheet.write_text(old)
        assert (totals(folder)[0], waiting(folder)) == (0, {})
        assert rows(sheet)[0]["reason"] == "Misconduct"


@pytest.mark.parametrize("first", ["student-b,f,1,Typo\n", "student-a,total,10,Appeal\n"])
def test_an_older_copy_that_was_typed_by_hand_holds_the_zero(folder, first):
    sheet = folder.path / "overrides.csv"
    newer = first * first.startswith("student-b") + "student-a,total,0,Misconduct\n"
    for text in (first, newer, first):
        sheet.write_text(OVERRIDES + text)
        folder.gradebook()
    assert (totals(folder)[0], waiting(folder)) == (0, {"total": "clash"})


def test_a_sheet_typed_by_hand_changes_its_own_scores_and_keeps_the_browsers(folder, store):
    give(store, B, 2)
    for score in (1, 0.5):
        save(folder.path, {"marks.csv": f"student,question,score\nstudent-a,why,{score}\n"})
        assert (marks(folder), waiting(folder)) == ([score, 2], {})


def test_a_sheet_typed_afresh_does_not_withdraw_an_override_from_a_versioned_one(folder):
    save(
        folder.path,
        {"overrides.csv": opened(folder, "overrides.csv") + "student-a,total,0,Copied\n"},
    )
    folder.gradebook()
    save(folder.path, {"overrides.csv": OVERRIDES + "student-b,f,1,Typo\n"})
    assert (totals(folder), waiting(folder)) == ([0, 5], {"total": "clash"})


def test_a_current_sheet_can_withdraw_a_score_from_the_browser(folder, store):
    give(store, A, 2)
    save(folder.path, {"marks.csv": edit(opened(folder, "marks.csv"), "why,2,", "why,,")})
    assert marks(folder) == [None, None]


def test_a_sheet_cut_down_to_one_markers_share_withdraws_nothing_from_the_browser(folder, store):
    give(store, A, 2, "Clear")
    give(store, B, 1, "Short")
    header, _, second = (line.split(",") for line in opened(folder, "marks.csv").splitlines())
    del header[4], second[4]  # the comments
    save(folder.path, {"marks.csv": f"{','.join(header)}\n{','.join(second)}\n"})
    assert (marks(folder), store.decisions.get(B).comment) == ([2, 1], "Short")


@pytest.mark.parametrize(("confirm", "score"), [(WORK_CHANGED, None), ("yes", 1)])
def test_a_new_comment_does_not_confirm_an_outdated_mark(folder, store, confirm, score):
    give(store, A, 1, "Short")
    hand_in(store, work(answer="Better."))
    text = edit(opened(folder, "marks.csv"), "Short", "Too short", WORK_CHANGED, confirm)
    save(folder.path, {"marks.csv": text})
    assert (marks(folder)[0], store.decisions.get(A).comment) == (score, "Too short")


def test_a_mark_typed_before_a_resubmission_is_for_the_earlier_work(folder, store):
    text = opened(folder, "marks.csv")
    hand_in(store, work(answer="Better."))
    folder.gradebook()
    save(folder.path, {"marks.csv": edit(text, "student-a,why,", "student-a,why,0")})
    assert waiting(folder) == {"why": "work_changed"}


@pytest.mark.parametrize(
    ("old", "waits"),
    [(work(f="2"), True), (work(answer="Other."), False), (Student(Person("student-a")), True)],
)
def test_so_is_an_override_that_is_added_to_an_older_copy(folder, store, old, waits):
    hand_in(store, old)
    text = opened(folder, "overrides.csv")
    hand_in(store, work())
    save(folder.path, {"overrides.csv": text + "student-a,f,1,A typo\n"})
    assert (waiting(folder) == {"f": "work_changed"}) == waits


def test_a_file_that_cannot_be_written_can_be_edited_again(folder, monkeypatch):
    def refuse(*arguments):
        raise AutograderError("It is open in Excel.")

    text = opened(folder, "marks.csv")
    monkeypatch.setattr("autograder.gradebook.sheets.scores.write", refuse)
    for score in (1, 2):
        save(folder.path, {"marks.csv": edit(text, "student-a,why,", f"student-a,why,{score}")})
        assert (marks(folder), waiting(folder)) == ([score, None], {})


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("overrides.csv", "student-a,f,2,5,Appeal", "'Appeal' in the version column"),
        ("overrides.csv", "student-a,f,5,Appeal", "from 0 to 4"),
        ("overrides.csv", "student-a,f,EX,Ill", "not a number"),
        ("marks.csv", "student-a,why,2,1,2,", "from 0 to 1"),
    ],
)
def test_a_bad_row_changes_nothing(folder, store, name, row, cause):
    save(folder.path, {name: f"{opened(folder, name)}student-b,why,1,2\n{row}\n"})
    with pytest.raises(AutograderError, match=f"{name}, line .*{cause}"):
        folder.gradebook()
    assert store.decisions.history("student-b") == []


def test_a_score_for_a_mistyped_question_holds_the_grade(folder):
    save(folder.path, {"overrides.csv": OVERRIDES + "student-a,totl,0,Misconduct\n"})
    assert "Did you mean 'total'?" in folder.gradebook().grades[0].flags[0]
    change(folder.path / "overrides.csv", "totl", "total")
    assert (totals(folder)[0], waiting(folder)) == (0, {})


def test_a_score_for_a_mistyped_student_holds_the_likely_one(folder):
    save(folder.path, {"overrides.csv": OVERRIDES + "studnet-b,f,0,Copied\nstudent-z,f,0,Copied\n"})
    assert (waiting(folder, 0), waiting(folder, 1)) == ({}, {"": "identity"})


def test_ex_excuses_a_student_whatever_they_hand_in(folder, store):
    save(folder.path, {"overrides.csv": OVERRIDES + "student-a,total,ex,\n"})
    folder.gradebook()
    hand_in(store, work(f="1"))
    refresh_outputs(folder)
    grade = folder.gradebook().grades[0]
    assert (grade.excused, grade.total, grade.doubts) == (True, None, ())
    assert rows(folder.path / "grades.csv")[0]["total"] == "EX"
    change(folder.path / "overrides.csv", ",ex,", ",,")
    assert totals(folder)[0] == 8


def test_a_yes_in_the_sheet_confirms_one_change_only(folder, store, monkeypatch):
    sheet = save(folder.path, {"marks.csv": MARKS + "student-a,why,1,2,Short\n"}) / "marks.csv"
    assert marks(folder) == [1, None]
    hand_in(store, work(answer="Second."))
    assert marks(folder) == [None, None]
    change(sheet, rows(sheet)[0]["confirm"], "yes")
    with monkeypatch.context() as patch:  # as when the sheet is still open in Excel
        patch.setattr(ScoreSheet, "update", lambda *arguments: False)
        folder.sync(store)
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


def test_an_older_workbook_withdraws_nothing(folder):
    first = [MARKS.strip().split(","), ["student-b", "why", 1]]
    for table in (
        first,
        [*first, ["student-a", "why", 1]],
        [*first, ["student-a", "why", 2]],
        first,
    ):
        save(folder.path, {"marks.xlsx": xlsx_bytes(table)})
        folder.gradebook()
    assert (marks(folder), waiting(folder)) == ([2, 1], {"why": "clash"})


def test_a_late_submission_takes_its_place_in_the_sheet(folder, store):
    hand_in(store, work("student-ab"))
    store.students.set_class(["student-a", "student-ab", "student-b"])
    folder.gradebook()
    assert [row["student"] for row in rows(folder.path / "marks.csv")] == store.students.ids()
