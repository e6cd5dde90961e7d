"""Deciding on groups of equal answers, and settling doubts by the group."""

import re
from dataclasses import replace

import pytest

from autograder.gradebook.folder import GradingFolder
from autograder.judging.decisions import parse_decisions
from autograder.records.result import QuestionResult
from tests.web import stored_class
from tests.web.stored_class import picture, store_class, student, totals, wrong
from tests.web.support import ATTACK, app_of, new_link, open_link, sign_in


@pytest.fixture
def out(tmp_path):
    return store_class(tmp_path / "out", stored_class.with_groups())


@pytest.fixture
def page(app):
    return sign_in(app).go("/groups").follow("Decide 2 groups")


def test_the_largest_group_comes_first_with_all_that_is_needed_to_decide(page):
    for shown in (
        "means · 5 students",
        "It is in percent.",
        f"theirs {ATTACK}",
        "The reference ours",
        "Give a fraction",
    ):
        assert shown in page.text
    assert "means = cars.mean()" in page.text
    assert "unrelated" not in page.text
    plot = page.send("decide", "next")
    assert re.findall(r'base64,([^"]+)', plot.html) == [picture("red"), picture("blue")]


def test_a_decision_covers_the_group_and_later_work_and_can_be_undone(page, out):
    assert totals(out) == [None] * 8 + [4, 4, 8, 8]
    done = page.send("decide", "part:5", comment="Give shares.").send("decide", "accept")
    assert "Every unsure group is decided." in done.text
    assert totals(out) == [6] * 5 + [8] * 3 + [4, 4, 8, 8]
    assert "Give shares." in page.go("/student/feedback?id=student-000").text
    late = student(12, means=wrong("percent", "It is in percent."))
    store_class(out, [*stored_class.with_groups(), late])
    assert totals(out)[12] == 6
    assert "plot · 3 students" in done.send("undo").text
    assert totals(out)[4:9] == [6, None, None, None, 4]


def test_a_comment_is_never_dropped_in_silence(page, out):
    assert "A comment goes with a decision" in page.send("decide", "next", comment="Hm.").text
    page.send("decide", "reject")
    page.go(page.url).send("decide", "next", comment="Give shares.")
    assert "Give shares." in page.go("/student/feedback?id=student-000").text
    assert totals(out)[0] == 4


def test_two_markers_on_one_group_overwrite_nothing(app, page, out):
    sign_in(app, "marker-b").go(page.url.partition("?")[0]).send("decide", "accept")
    assert page.send("decide", "reject").status == 409
    assert totals(out)[0] == 8


def test_a_ta_decides_what_is_unsure_and_only_an_instructor_what_failed(app, page, out):
    ta = open_link(app, new_link(page, "ta-a")).go("/groups")
    ta.follow("It is in percent").send("decide", "accept")
    assert ta.follow("Fails").send("decide", "accept").status == 403
    assert totals(out)[:10] == [8] * 5 + [None] * 3 + [4, 4]
    page.go("/groups").follow("Fails").send("decide", "accept")
    assert totals(out)[8:10] == [8, 8]
    page.send("undo")
    assert totals(out)[8:10] == [4, 4]


def test_checks_that_are_unsure_for_one_reason_take_one_decision(tmp_path):
    def extra_line(*groups):
        checks = zip(wrong("", "It also shows a line.").checks, groups)
        return QuestionResult([replace(check, group=group) for check, group in checks])

    same = [student(n, plot=extra_line("public", "hidden")) for n in range(2)]
    out = store_class(tmp_path / "lab", [*same, student(2, plot=extra_line("public", "other"))])
    page = sign_in(app_of(out)).go("/groups").follow("Decide 2 groups")
    assert "1 other student had the same result on some of these checks" in page.text
    page = page.send("decide", "accept")
    assert totals(out) == [8, 8, None]
    assert "Every unsure group is decided." in page.send("decide", "reject").text
    assert totals(out) == [6, 6, 4]


def test_decisions_are_saved_with_the_assignment(home):
    page = sign_in(app_of(home / "out")).go("/groups").follow("three times x")
    saved = page.send("decide", "part:5", comment="Close.").go("/groups").send("save-decisions")
    assert "decisions.json" in saved.text
    decisions = parse_decisions((home / "solutions/tiny/decisions.json").read_text())
    assert {(d.question, d.score, d.comment) for d in decisions} == {("double", 0.5, "Close.")}


def test_the_sheet_has_each_different_picture_once(page):
    sheet = page.go("/groups/pictures/plot")
    assert re.findall(r'base64,([^"]+)', sheet.html) == [picture("blue"), picture("red")]
    assert re.search("9 students passed.*3 students undecided", sheet.text)


def test_sixty_doubts_of_five_causes_are_settled_in_five_steps(tmp_path):
    out = store_class(tmp_path / "class", stored_class.with_doubts())
    page = sign_in(app_of(out)).go("/doubts")
    assert "60 of 300 grades are held" in page.text
    assert "As graded4 points from the checksWith the earlier attempt8 points" in page.text
    assert page.text.count(f"line 0 {ATTACK}") == 3  # once a cause, for all who have that line
    stale = page
    for choice, typed in [
        ("other", {}),
        ("late", dict(number="1")),
        ("reject", {}),
        ("accept", {}),
    ]:
        page = page.send("doubts-", choice, **typed)
    assert "No grade is held" in page.send("doubts-", "part", number="0,5").text
    assert totals(out)[:5] == [4, 8, 6, 8, 8]
    assert None not in totals(out)
    assert stale.send("doubts-", "keep").status == 409
    assert "12 of 300 grades are held" in page.send("undo").text
    with GradingFolder(out).open() as store:
        assert store.gradebook().grades[3].days_late == 1


def test_checks_that_are_unsure_for_one_reason_count_once(tmp_path):
    first, second = (wrong(group, "It has an extra line.").checks[0] for group in ("a", "b"))
    out = store_class(tmp_path / "out", [student(0, plot=QuestionResult([first, second]))])
    with GradingFolder(out).open() as store:
        assert store.gradebook().grades[0].flags == ("plot: It has an extra line.",)
    assert "1 \u00d7" in sign_in(app_of(out)).go("/doubts").text
