"""The course and the submissions change after staff have begun to mark."""

import json
import os
import shutil
import stat

import pytest

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from tests import lms
from tests.support import change, cli, grades, rows, save, tiny

CHECKS, CONFIG = "solutions/tiny/checks.py", "grading_config.yaml"
WRONG = tiny("return 2 * x", "return 3 * x")
SHEETS = {
    "marks.csv": "student,question,score\nstudent-a,why,2\nstudent-b,why,1\n",
    "overrides.csv": "student,question,score,reason\nstudent-b,double,3,A typo\n",
}


def grade(course, name="tiny"):
    return cli(course, "grade", name, "class.zip", "--out", "out")


def exported(course, folder="out"):
    cli(course, "export", folder, "--to", "csv", "--out", "final.csv")
    return [row["total"] for row in rows(course / "final.csv")]


def hand_in(course, first=None, second=WRONG, days_late=0):
    work = {"student-a": {"tiny.py": first or tiny()}, "student-b": {"tiny.py": second}}
    times = {"student-a": lms.late(days=days_late)}
    lms.download("blackboard", course / "class.zip", work, times, "tiny")


@pytest.fixture
def marked(course, pool):
    """student-a has 10 and student-b has 8, with a mark each and an override of `double`."""
    late = "  tiny:\n    due: 2030-01-15 23:59\n    late: {percent_per_day: 25, max_days: 2}"
    change(course / CONFIG, "  tiny:", late)
    hand_in(course)
    grade(course)
    save(course / "out", SHEETS)
    assert exported(course) == ["10", "8"]
    return course


@pytest.mark.parametrize(("points", "totals"), [(20, ["28", "17"]), (1, ["9", "7.5"])])
def test_changed_points_hold_the_marks_until_they_are_scaled(marked, points, totals):
    change(marked / CONFIG, "why: 2", f"why: {points}")
    assert exported(marked) == ["", ""]
    assert "why: The mark (2) was given out of 2" in grade(marked)
    assert exported(marked) == ["", ""]
    cli(marked, "confirm", "out", "--cause", "points_changed", "--choose", "scale")
    assert exported(marked) == totals


def test_a_mark_typed_before_the_points_changed_is_out_of_the_old_points(marked):
    change(marked / "out/marks.csv", "student-b,why,1", "student-b,why,0.5")
    change(marked / CONFIG, "why: 2", "why: 20")
    grade(marked)
    cli(marked, "confirm", "out", "--all", "--choose", "scale")
    assert exported(marked) == ["28", "12"]


def test_a_renamed_question_keeps_its_marks_and_overrides(marked):
    old_sheet = (marked / "out/overrides.csv").read_bytes()
    change(marked / CONFIG, "double:", "twice:", "why:", "reason:")
    change(marked / "solutions/tiny/tiny.py", "(why)", "(reason)")
    change(
        marked / CHECKS,
        *("check, mistake", 'check, mistake, question\n\nquestion("twice", name="double")'),
        *('in ("double"', 'in ("twice"', 'mistake("double"', 'mistake("twice"'),
    )
    assert "Moved" not in grade(marked)
    assert rows(marked / "out/overrides.csv")[0]["question"] == "twice"
    save(marked / "out", {"overrides.csv": old_sheet})
    assert exported(marked) == ["10", "8"]


def test_a_score_for_a_question_that_has_gone_is_held(marked):
    for file in (CONFIG, CHECKS, "solutions/tiny/tiny.py"):
        change(marked / file, "double", "twice")
    hand_in(marked, tiny("double", "twice"), WRONG.replace(b"double", b"twice"))
    assert "double: The override (3) is for a question that is no longer there" in grade(marked)
    assert exported(marked) == ["10", ""]
    change(marked / "out/overrides.csv", "double", "twice")
    cli(marked, "confirm", "out", "student-b", "twice")  # the work is new too
    assert exported(marked) == ["10", "8"]


def test_a_renamed_assignment_keeps_its_folder(marked):
    (marked / "graded").mkdir()
    (marked / "out").rename(marked / "graded/tiny")
    (marked / "solutions/tiny/tiny.py").rename(marked / "solutions/tiny/small.py")
    (marked / "solutions/tiny").rename(marked / "solutions/small")
    change(marked / CONFIG, "tiny:", "small:")
    for _ in range(2):
        cli(marked, "grade", "small", "class.zip")
        assert exported(marked, "graded/tiny") == ["10", "8"]
    assert not (marked / "graded/small").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "holds"),
    [
        (CONFIG, "percent_per_day: 25", "percent_per_day: 10", True),
        (CONFIG, "a secret", "another secret", True),
        (CONFIG, "timezone: UTC", "timezone: [", True),
        (CHECKS, "trials=3", "trials=4", True),
        (CONFIG, "  tiny:", "  tiny:\n    weight: 3\n    hidden_visibility: visible", False),
    ],
)
def test_an_edited_course_holds_every_grade(marked, file, old, new, holds):
    change(marked / file, old, new)
    assert exported(marked) == (["", ""] if holds else ["10", "8"])
    change(marked / file, new, old)
    assert exported(marked) == ["10", "8"]


def test_the_course_is_found_from_elsewhere_and_its_change_can_be_waived(marked, tmp_path):
    shutil.move(marked / "out", elsewhere := tmp_path / "elsewhere" / "out")
    change(marked / CONFIG, "why: 2", "why: 3")
    assert exported(elsewhere.parent) == ["", ""]
    cli(elsewhere.parent, "confirm", "out", "--all")
    assert exported(elsewhere.parent) == ["10", "8"]
    change(marked / CONFIG, "why: 3", "why: 4")
    assert exported(elsewhere.parent) == ["", ""]


def test_an_extension_counts_without_another_run(marked):
    hand_in(marked, days_late=2)
    grade(marked)
    cli(marked, "confirm", "out", "--all")
    for days, total in ((0, "5"), (2, "10")):
        save(marked, {"extensions.csv": f"student,days\nstudent-a,{days}\n"})
        assert exported(marked) == [total, "8"]
    save(marked, {"extensions.csv": "student,days\nstudnet-a,2\n"})
    assert exported(marked) == ["", "8"]


@pytest.mark.parametrize(
    ("work", "days_late"), [(tiny(), 3), (b" ", 0), (WRONG, 0)], ids=["late", "empty", "wrong"]
)
def test_right_work_that_a_later_download_replaces_is_not_lost(marked, work, days_late):
    hand_in(marked, work, days_late=days_late)
    grade(marked)
    assert exported(marked) == ["", "8"]
    cli(marked, "confirm", "out", "--cause", "attempt", "--choose", "other")
    cli(marked, "confirm", "out", "--all")
    grade(marked)
    assert exported(marked) == ["10", "8"]


def test_a_better_attempt_in_the_same_download(marked, pool):
    attempts = [(tiny(), lms.ON_TIME), (WRONG, lms.late(minutes=5))]
    files = {}
    for work, time in attempts:
        files |= lms.members(
            "blackboard", {"student-b": {"tiny.py": work}}, {"student-b": time}, "tiny"
        )
    lms.save(marked / "class.zip", files)
    assert "student-b: This earns less than the earlier attempt of 2030-01-15 13:10" in grade(
        marked
    )
    pool.tasks.clear()
    assert "earlier attempt" in grade(marked) and not pool.tasks


def test_the_old_answer_is_shown_beside_the_new(marked):
    hand_in(marked, tiny("by construction", "by definition"), tiny())
    assert "2 grades in doubt" in grade(marked)
    shown = " ".join(cli(marked, "confirm", "out", "--cause", "work_changed").split())
    assert "by construction. Now: Because it is a whole multiple of two, by definition." in shown
    assert shown.index("Then: def double") < shown.index("3 * x") < shown.index("Now: def double")
    cli(marked, "confirm", "out", "student-a", "why")
    cli(marked, "confirm", "out", "student-b", "--withdraw")
    assert exported(marked) == ["10", "9"]
    assert "in doubt" not in grade(marked)


def test_an_override_waits_when_one_refused_submission_replaces_another(course, pool):
    change(course / CONFIG, "call_seconds: 0.4", "call_seconds: 0.4\n    members: 2")

    def totals(text):
        save(course / "class/student-a", {f"{name}.py": text for name in "abc"})
        save(course / "class", {"student-b.py": tiny()})
        cli(course, "grade", "tiny", "class", "--out", "out")
        assert grades(course / "out")["student-a"]["status"] == "refused"
        return exported(course)[:1]

    assert totals("x = 1") == [""]
    save(
        course / "out", {"overrides.csv": "student,question,score,reason\nstudent-a,total,7,Read\n"}
    )
    assert (totals("x = 1"), totals("x = 2")) == (["7"], [""])


def test_a_run_reports_only_what_it_moved(marked):
    with GradingFolder(marked / "out").open() as store:
        target = DecisionTarget("mark", "student-b", "why")
        store.decisions.save({target: store.decisions.get(target).version}, "marker-a", 2)
    assert "Moved" not in grade(marked)
    change(marked / CONFIG, "summed: 4", "summed: 5")
    grade(marked)
    assert {row["question"] for row in rows(marked / "out/changes.csv")} == {"summed", "total"}


def test_decisions_saved_with_the_assignment_count_in_a_new_folder(marked):
    with GradingFolder(marked / "out").open() as store:
        for check in store.students["student-b"].result.questions["double"].checks:
            store.group_decisions.save("double", check.group, 0.5, "Nearly.", "marker-a")
    assert "decisions.json" in cli(marked, "confirm", "out", "--save")
    assert json.loads((marked / "solutions/tiny/decisions.json").read_text())["version"] == 1
    assert exported(marked) == ["10", "8"]
    cli(marked, "grade", "tiny", "class.zip", "--out", "next")
    assert grades(marked / "next")["student-b"]["double"] == "2"


@pytest.mark.parametrize("exists", [False, True])
def test_other_users_can_read_nothing_that_a_run_wrote(course, pool, exists):
    hand_in(course)
    before = os.umask(0)
    try:
        if exists:
            save(course / "out", {"mine.txt": ""})
        grade(course)
    finally:
        os.umask(before)
    paths = [course / "out", *(course / "out").glob("[!.]*")]
    open_to_others = {path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077}
    assert open_to_others == ({"out", "mine.txt"} if exists else set())
