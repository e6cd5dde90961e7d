"""TAs' links, what each role may do, and sharing out the marking."""

import re
import shutil

import pytest

from autograder.gradebook.folder import GradingFolder
from tests.support import cli
from tests.web.support import TOKEN, answer_of, app_of, new_link, open_link, scores, sign_in

FOR_TAS = {
    *("account.undo", "doubts.index", "regrades.index", "regrades.reply"),
    *("groups.index", "groups.show", "groups.change", "groups.pictures"),
    *("marking.index", "marking.start", "marking.show", "marking.change"),
    *("overview.report", "overview.review", "overview.tick", "overview.similar"),
    *("rubric.preview", "rubric.change", "students.show", "students.feedback", "students.comment"),
}


@pytest.fixture
def ta(app, page):
    return open_link(app, new_link(page, "ta-a")).go(page.url.partition("?")[0])


def test_a_ta_is_refused_every_other_address(app, ta):
    csrf = {"csrf": ta.forms["mark"][1]["csrf"]}
    for rule in app.url_map.iter_rules():
        url = re.sub("<.*?>", "1", rule.rule) + "?as=ta-a"
        answer = ta.client.post(url, data=csrf) if "POST" in rule.methods else ta.client.get(url)
        assert ("Only an instructor" in answer.text) == (rule.endpoint not in FOR_TAS), rule


def test_a_ta_marks_under_their_own_name_only(ta, out):
    assert "saved by ta-a" in ta.send("mark", "full").text
    url, fields = answer_of(ta, "student-b").forms["mark"]
    for other in ("marker-a", ""):
        answer = ta.client.post(url.replace("ta-a", other), data={**fields, "action": "full"})
        assert answer.status_code == 403
    assert scores(out) == dict(a=2)
    assert "Override" not in ta.go("/student?id=student-a").text


def test_a_ta_cannot_undo_an_override_made_under_their_name(app, page, out):
    sign_in(app, "ta-a").go("/student?id=student-b").send(
        "set-override-total", score="1", reason="x"
    )
    assert open_link(app, new_link(page, "ta-a")).send("undo").status == 403
    assert scores(out, "total")["b"] == 1
    assert "is a TA" in page.send("rename", name="ta-a").text


def test_a_link_outlasts_the_server_until_it_is_replaced_or_withdrawn(app, page, out):
    old = new_link(page, "ta-a")
    assert old.partition("token=")[2].encode() not in b"".join(
        p.read_bytes() for p in out.glob("grading.*")
    )
    ta = open_link(app_of(out, "the-next-days-token"), old).go("/mark/why")
    assert ta.status == 200
    assert "has a link already" in page.go("/team").send("add-ta", "add", name="ta-a").text
    behind_tls = {"Origin": "https://localhost"}
    replaced = page.go("/team").send("link-", "replace", behind_tls)
    new = re.search(r"https://localhost(/\S+)", replaced.text)[1]
    assert (ta.send("mark", "full").status, open_link(app, old).status) == (403, 403)
    assert open_link(app, new).status == 200
    page.go("/team").send("link-", "withdraw")
    assert open_link(app, new).status == 403
    assert scores(out) == {}


def test_an_instructor_who_tries_a_tas_link_is_still_the_instructor_in_their_own_tab(page):
    as_ta = page.go(new_link(page, "ta-a"))
    assert as_ta.go("/team?as=ta-a").status == 403
    assert "saved by marker-a" in page.send("mark", "full").text
    assert page.go(f"/team?token={TOKEN}").status == 200


def test_shared_out_answers_are_each_met_by_one_marker(app, page, out):
    tas = [open_link(app, new_link(page, name)) for name in ("ta-a", "ta-b")]
    page.go("/team").send("shares", **{"markers:why": ["ta-a", "ta-b"]})
    shares = re.findall(r"ta-[ab]: (\d) of (\d) left", page.go("/").text)
    assert [left == count for left, count in shares] == [True, True]
    for ta, action in zip(tas, ("full", "zero")):
        shown = ta.go("/mark/why")
        for _ in range(3):  # there are six different answers
            shown = shown.send("mark", action).send("mark", "unmarked")
        assert "Your share of why is marked." in shown.text
    assert sorted(scores(out).values()) == [0] * int(shares[1][0]) + [2] * int(shares[0][0])
    assert len(scores(out)) == 8


def test_the_markers_command(home, out):
    later = shutil.copytree(out, home / "later")
    said = cli(home, "markers", "out", "--add", "ta-a", "--add", "ta-b", "--share", "why=ta-a")
    first, second = re.findall(r"http://127.0.0.1:8000(/\?token=\S+)", said)
    assert "ta-a  (has a link)  why: 8 of 8 left" in said
    assert "ta-b  (withdrawn)" in cli(home, "markers", "out", "--withdraw", "ta-b")
    cli(home, "markers", "later", "--from", "out")
    assert [open_link(app_of(later), link).status for link in (first, second)] == [200, 403]
    assert "has no link" in cli(home, "markers", "out", "--withdraw", "ta-c", status=1)
    assert "not a written" in cli(
        home, "markers", "out", "--add", "ta-d", "--share", "double=ta-a", status=1
    )
    with GradingFolder(out).open() as store:
        assert len(store.database.execute("SELECT * FROM markers").fetchall()) == 2
