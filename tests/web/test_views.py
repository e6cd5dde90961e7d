"""The web app's guards and rules, through Flask's test client."""

import re
import shutil
import socket

import pytest

from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store.regrades import RegradeTable
from autograder.intake.regrade import Regrade
from autograder.web import comparer
from tests.support import ROOT, change, cli, rows, save
from tests.web.support import ATTACK, TOKEN, Page, answer_of, app_of, notebook, scores, sign_in


def test_every_address_needs_the_token(app, out):
    client, stranger = app.test_client(), app_of(out, "another-servers-token").test_client()
    cookie = stranger.get("/mark?token=another-servers-token").headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    client.set_cookie(*cookie.partition(";")[0].split("=", 1))
    for rule in (
        *(re.sub("<.*?>", "1", rule.rule) for rule in app.url_map.iter_rules()),
        "/grades.csv",
    ):
        for send in (client.get, client.post):
            for query in ("", "?token=", "?token=é"):
                assert send(rule + query).status_code == 403, rule


@pytest.mark.parametrize(
    "forged",
    [
        dict(csrf=""),
        dict(csrf="guess"),
        *(dict(headers={"Sec-Fetch-Site": s}) for s in ("cross-site", "same-site")),
    ],
)
def test_another_site_cannot_write(page, out, forged):
    assert page.send("mark", "full", **forged).status == 403
    assert scores(out) == {}
    assert page.send("mark", "full", headers={"Sec-Fetch-Site": "same-origin"}).status == 200
    assert scores(out) == dict(a=2)


def test_pages_allow_only_our_scripts_and_lead_only_to_our_pages(page):
    policy = page.client.get("/mark").headers["Content-Security-Policy"]
    assert re.fullmatch(
        r"default-src 'none';.*frame-ancestors 'none'; script-src( 'sha256-\S+')+", policy
    )
    url, fields = page.forms["rename"]
    for back in ("//127.0.0.1:9/", "/\\127.0.0.1:9", "http://127.0.0.1:9/", "/\t/127.0.0.1:9"):
        assert page.client.post(url, data={**fields, "back": back}).location == "/?as=marker-a"
    assert page.go("/students/student-a/../../grading.sqlite").status == 404


def test_a_change_needs_a_name(app, out):
    client = app.test_client()
    refused = Page(client, client.get(f"/mark/why?token={TOKEN}", follow_redirects=True))
    assert "Type your name" in refused.send("mark", "full").text
    assert refused.send("sign-in", name="marks.csv").status == 400
    assert scores(out) == {}


@pytest.mark.parametrize(
    "typed, problem",
    [
        (dict(score="2.5"), "a score from 0 to 2"),
        (dict(score="-1"), "a score from 0 to 2"),
        (dict(score="nan"), "'nan' is not a number"),
        (dict(comment="x" * 10_001), "too long"),
        (dict(action="add", description="No points"), "needs a description, and points"),
        (dict(action="add", description="Fine", points="1", score="9"), "a score from 0 to 2"),
        (dict(action="item:7"), "has been deleted"),
    ],
)
def test_a_bad_mark_is_refused_whole(page, out, typed, problem):
    assert problem in page.send("mark", **typed).text
    assert scores(out) == {}
    assert "item-1" not in page.go(page.url).html


def test_identical_and_blank_answers_are_marked_together_unless_one_differs(page, out):
    blank = answer_of(page, "student-e")
    assert "2 students left this blank" in blank.text
    blank.send("mark", "zero")
    same = answer_of(page, "student-c")
    assert "2 students gave this same answer" in same.text
    page.go(answer_of(page, "student-d").url + "alone=1").send("mark", "full")
    assert same.send("mark", "zero").status == 409  # the group has changed since it was shown
    assert "1 other student gave the same answer" in page.go(same.url).send("mark", score="1").text
    assert scores(out) == dict(c=1, d=2, e=0, f=0)


def test_undo_takes_back_only_ones_own_changes_a_group_at_a_time(app, page, out):
    page.send("mark", "full")
    answer_of(page, "student-c").send("mark", "zero")
    other = sign_in(app, "marker-b")
    answer_of(other, "student-g").send("mark", "full")
    undone = page.send("undo").text
    assert "gave this same answer" in undone
    assert "Undone: the mark of why (0) for 2 students." in undone
    assert scores(out) == dict(a=2, g=2)
    answer_of(other, "student-a").send("mark", "zero")
    assert "marker-b has changed this since" in page.send("undo").text
    assert scores(out) == dict(a=0, g=2)


def test_the_history_shows_each_mark_as_it_was_given(app, page, out):
    page = page.send("new-item", "add", description="No reason", points="-0.5")
    assert scores(out) == dict(a=1.5)
    stale = sign_in(app, "marker-b").go(page.url)
    page = page.send("rubric-1", "change", points="-1").send("confirm-rubric", "change")
    assert stale.send("rubric-1", "change", points="-2").status == 409
    assert scores(out) == dict(a=1)
    page.send("rubric-1", "delete").send("confirm-rubric", "delete")
    assert scores(out) == {}
    assert "Undone: deleting the rubric item “No reason” (−1)." in page.send("undo").text
    history = page.go("/student?id=student-a").text.partition("History")[2]
    assert re.split(
        r" ?marker-a, \d{4}-\d\d-\d\d \d\d:\d\d [\w+-]+(?:, by undo)? ", history.strip()
    )[:4] == [
        "Rubric of why: No reason (−1) was brought back",
        "Rubric of why: No reason (−1) was deleted",
        "Rubric of why: No reason (−0.5) became No reason (−1)",
        "Mark of why: 1.5, No reason (−0.5)",
    ]


def test_hidden_names_are_nowhere_in_the_page(page):
    page = page.send("mark", "names")
    for _ in range(6):
        assert "student-" not in page.url + page.html
        page = page.send("mark", "next")
    assert "student-a" in page.send("mark", "names").text


def test_the_sheet_and_the_browser_each_see_the_others_marks(page, out):
    change(out / "marks.csv", "student-b,why,,2,", "student-b,why,1,2,From the sheet")
    assert "saved by marks.csv" in answer_of(page, "student-b").text
    page.send("mark", "full", comment="From the browser")
    page.go("/")
    assert [(row["score"], row["comment"]) for row in rows(out / "marks.csv")[:2]] == [
        ("2", "From the browser"),
        ("1", "From the sheet"),
    ]


@pytest.mark.parametrize("keep, score", [("sheet", 1), ("stored", 2)])
def test_a_clash_with_marks_csv_waits_for_a_choice(page, out, keep, score):
    page.send("mark", "full")
    change(out / "marks.csv", "student-a,why,,2,", "student-a,why,1,2,")
    page = page.go(page.url)
    for shown in (page, page.go("/doubts"), page.go("/student?id=student-a")):
        assert "marks.csv gives 1, but marker-a gave 2" in shown.text
    assert GradingFolder(out).gradebook().grades[0].is_held
    assert "disagree" not in page.send("doubts-", keep).text
    assert not GradingFolder(out).gradebook().grades[0].is_held
    assert scores(out) == dict(a=score)
    assert rows(out / "marks.csv")[0]["score"] == str(score)


def test_an_override_needs_a_reason_and_can_conflict_with_overrides_csv(page, out):
    page = page.go("/student?id=student-b")
    assert "needs a reason" in page.send("set-override-double", score="3").text
    page.send("set-override-double", score="3", reason="One slip")
    assert scores(out, "total")["b"] == 7
    with open(out / "overrides.csv", "a") as sheet:
        sheet.write("student-b,double,2,Regrade\n")
    page = page.go(page.url)
    assert "overrides.csv gives 2 ('Regrade'), but marker-a gave 3 ('One slip')" in page.text
    page = page.send("doubts-", "sheet")
    assert scores(out, "total")["b"] == 6
    page.send("set-override-double", "remove")
    assert scores(out, "total")["b"] == 4


def test_a_total_of_ex_excuses_a_student(page, out):
    page = page.go("/student?id=student-b").send("set-override-total", score="ex", reason="Ill")
    assert "Excused" in page.text
    assert GradingFolder(out).gradebook().grades[1].excused
    page.send("set-override-total", "remove")
    assert not GradingFolder(out).gradebook().grades[1].excused


def test_a_regrade_request_is_answered_beside_the_code(app, page, out):
    with GradingFolder(out).open() as store:
        RegradeTable(store.database).add([Regrade("1", "student-b", "double", f"Why? {ATTACK}")])
    asked, stale = (
        each.go("/regrades").follow("Answer the next of 1")
        for each in (page, sign_in(app, "marker-b"))
    )
    assert f"Why? {ATTACK}" in asked.text
    assert "return 3 * x" in asked.text
    assert "answered" in asked.send("regrade-", reply="It triples.").text
    assert stale.send("regrade-", reply="No.").status == 409
    with GradingFolder(out).open() as store:
        (request,) = RegradeTable(store.database).all()
    assert (request.reply, request.replied_by) == ("It triples.", "marker-a")
    assert "Answer the next of 1" in page.send("undo").go("/regrades").text


def test_a_broken_sheet_is_reported_and_marking_goes_on(page, out):
    change(out / "marks.csv", "student-b,why,,2,", "student-b,why,lots,2,")
    assert "lots" in page.send("mark", "full").text
    assert scores(out) == dict(a=2)
    assert "student-b,why,lots" in (out / "marks.csv").read_text()


def test_staff_see_the_code_and_the_hidden_inputs_and_students_do_not(page):
    staff, student = page.go("/student?id=student-b"), page.go("/student/feedback?id=student-b")
    assert "return 3 * x" in staff.text
    assert 'data-defines="double"' in staff.html
    assert (staff.text.count("Expected:"), "9 of the 9 entries" in staff.text) == (2, True)
    assert "9 of the 9 entries" not in student.text


def test_the_list_of_who_needs_a_look(page):
    looks = page.go("/review")
    for line in (
        "student-f The code is the untouched handout",
        "student-d A syntax error fails summed",
        "Every check of double ends in an exception",
        "student-e Time runs out in double",
    ):
        assert line in looks.text
    assert "student-a" not in looks.text
    page.go("/review?category=syntax").send("review-", "tick")
    assert "student-d" not in page.go("/review?open=1").text
    assert "student-d" in page.send("undo").go("/review?open=1").text


def test_decisions_about_replaced_work_wait_to_be_confirmed(home, page, out):
    old = page.send("mark", "zero")
    page.go("/student?id=student-b").send("set-override-double", score="1", reason="One slip")
    better = {"student-a.ipynb": notebook("Better."), "student-b.ipynb": notebook("Fixed.")}
    save(home / "class", better)
    cli(home, "grade", "tiny", "class", "--out", "out", "--jobs", 1)
    assert "has handed in a new answer" in old.send("mark", "full").text
    assert (doubts := page.go("/doubts").text).count("The work has changed since") == 2
    assert re.search(r"Then ?It is a multiple of two. ?Now ?Better.", doubts)
    assert (scores(out), scores(out, "double")["b"]) == ({}, 4)
    page.go(old.url).send("mark", "confirm")
    page.go("/student?id=student-b").send("doubts-", "withdraw")
    assert (scores(out), scores(out, "double")["b"]) == (dict(a=0), 4)
    assert "has changed" not in page.go("/doubts").text


def test_a_large_class_is_compared_in_the_background(app, page, monkeypatch):
    monkeypatch.setattr(comparer, "COMPARED_AT_ONCE", 2)
    assert "still comparing code" in page.go("/").text
    app.extensions["services"].comparer._process.wait()
    assert "still comparing code" not in page.go("/").text
    assert "8 submissions compared" in page.go("/similar").text


def test_a_folder_of_the_first_release_can_be_served(tmp_path):
    out = shutil.copytree(ROOT / "tests/batch/version_1", tmp_path / "out")
    page = sign_in(app_of(out))
    for url in ("/", "/review", "/similar", "/mark/why", "/doubts", "/groups", "/regrades"):
        assert page.go(url).status == 200
    assert "Grade the class again" in page.go("/student?id=student-b").text


def test_serve_says_why_it_cannot_start(home):
    assert "Give the folder that" in cli(home, "serve", "class", status=1)
    assert not (home / "class/grading.sqlite").exists()
    assert "too easy" in cli(home, "serve", "out", status=1, env={"AUTOGRADER_TOKEN": "short"})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli(
            home, "serve", "out", "--port", taken.getsockname()[1], status=1
        )
