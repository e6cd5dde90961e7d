"""`autograder serve` as markers use it: a real server, and real Chromium."""

import contextlib
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.web.answers import answer_key
from tests.browser import CUT_OFF, UNFOLD, chromium, watched_page
from tests.support import grades, results, rows
from tests.web.stored_class import store_class, totals, with_doubts, with_groups
from tests.web.support import ATTACK, HOSTILE, running_server, scores, serving

expect.set_options(timeout=30_000)
HOLD = """() => {
    const real = fetch, held = new Promise(resolve => window.release = resolve);
    window.fetch = (...request) => held.then(() => real(...request));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def served(out):
    with serving(out) as address:
        yield address


@pytest.fixture
def sign_in(browser, served, out):
    with contextlib.ExitStack() as pages:

        def sign_in(marker="marker-a", address=served):
            """Return a new browser's page, on the first student's answer."""
            page = pages.enter_context(watched_page(browser, address.partition("?")[0]))
            page.goto(address.replace("/?", f"/mark/why/{answer_key('student-a')}?"))
            expect(page.locator("#name")).to_be_focused()  # autofocus comes a frame after the load
            page.keyboard.type(f"{marker}\n")
            page.wait_for_selector("#undo")
            return page

        yield sign_in


def visit(page, path):
    page.goto(page.evaluate("location.origin") + path)


def settle(page):
    """Wait until no command is on its way."""
    page.wait_for_selector("html:not([aria-busy])")


@contextlib.contextmanager
def slow_server(page):
    """No request of the page is answered until the block ends."""
    page.evaluate(HOLD)
    yield
    page.evaluate("release()")
    settle(page)


def marks(out):
    """Each score and comment, by the letter after `student-`."""
    with GradingFolder(out).open() as store:
        decisions = store.decisions.of_class().items()
    found = {id[8]: each.marks["why"] for id, each in decisions if each.marks}
    return {id: (m.score(2), m.comment) for id, m in found.items() if m.gives_score or m.comment}


def test_two_keys_mark_an_answer_and_a_rubric_change_reaches_everyone(sign_in, out):
    page = sign_in()
    expect(page.locator("#model")).to_contain_text("a whole multiple of two")
    assert page.locator("#prompt math").count() == 1
    # The keys come faster than the pages, and none may be lost or land on the wrong answer.
    page.keyboard.type("rNames the factor\n2\n\n" + "rToo vague\n0.5\n\n")
    page.keyboard.type("1\n" + "2\n" + "f\n")
    expect(page.locator("#progress")).to_have_text("6 of 8 marked")
    page.keyboard.type("0\n")
    expect(page.locator("#messages")).to_contain_text("Every answer to why is marked.")
    assert scores(out) == dict(a=2, b=0.5, c=0.5, d=0.5, e=0, f=0, g=2, z=2)

    page.keyboard.press("u")
    expect(page.locator("#messages")).to_contain_text("Undone: the mark of why (0) for 2 students")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#total")).to_have_text("total 10")
    page.keyboard.press("e")
    page.locator("#edit-rubric [name=points]").first.fill("1,5")
    page.keyboard.press("Enter")
    expect(page.locator("#moves")).to_contain_text("2 students: student-a, student-g")
    assert scores(out)["a"] == 2
    page.keyboard.press("y")
    expect(page.locator("#total")).to_have_text("total 9.5")
    assert scores(out) == dict(a=1.5, b=0.5, c=0.5, d=0.5, g=1.5, z=2)


def test_text_that_is_typed_or_pasted_during_a_slow_save_reaches_its_answer(sign_in, out):
    page = sign_in()
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('pasted 0 fx')")
    with slow_server(page):
        page.keyboard.type("fcFix ")  # f, x, 0 and u are all shortcuts
        page.keyboard.press("Control+v")
        page.keyboard.type(" up\n\n" + "s1\ncSame\n\n" + "s1\ncSame\n\n" + "0")
        page.click("#comment")
        page.keyboard.type("Unfinished")
        page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text("é")  # the caret has stayed where it was
    expect(page.locator("#comment")).to_have_value("Unfinisheéd")
    with slow_server(page):
        page.click("#who")  # a link waits for the save
    page.wait_for_selector("#history")
    same = (1, "Same")
    assert marks(out) == dict(
        a=(2, "Fix pasted 0 fx up"), c=same, d=same, g=same, b=(0, "Unfinisheéd")
    )


def test_with_a_delay_text_follows_the_comment_that_the_next_answer_has(sign_in, out):
    page = sign_in()
    page.keyboard.type("cOld.\nj")
    settle(page)
    page.route("**/mark/**", lambda route: (page.wait_for_timeout(400), route.continue_()), times=1)
    page.keyboard.type("kcAnd a fix for u.\n", delay=25)  # the page arrives in mid-sentence
    settle(page)
    assert marks(out) == dict(a=(None, "Old. And a fix for u."))


def test_a_refused_save_keeps_all_that_was_typed_after_it(sign_in, out):
    page = sign_in()
    with slow_server(page):
        page.keyboard.type("s9\n\nfcFor the next")
    page.keyboard.type(" one: 0 fx\n")
    expect(page.locator("#failure")).to_contain_text("a score from 0 to 2")
    assert page.input_value("#unsaved") == "9\nFor the next one: 0 fx\n"
    assert marks(out) == {}


def test_two_tabs_keep_their_own_names_and_their_own_undo(sign_in, out):
    first = sign_in("marker-a")
    second = first.context.new_page()
    second.goto(first.url.partition("?")[0])
    second.fill("#name", "marker-b")
    second.keyboard.type("\nj0")
    expect(second.locator("#mark")).to_contain_text("saved by marker-b")
    first.reload()
    first.keyboard.press("f")
    expect(first.locator("#mark")).to_contain_text("saved by marker-a")
    first.keyboard.type("uu")
    expect(first.locator("#messages")).to_contain_text("There is nothing of yours to undo.")
    assert scores(out) == dict(c=0, d=0)


def test_a_comment_on_a_resubmitted_answer_keeps_the_old_mark(sign_in, out):
    with GradingFolder(out).open() as store:
        target = DecisionTarget("mark", "student-a", "why")
        store.decisions.append("marker-b", target, 1.5, "")
        store.database.execute(
            "UPDATE decisions SET revision = 'earlier' WHERE version = ?",
            (store.decisions.get(target).version,),
        )
    page = sign_in()
    with slow_server(page):
        page.keyboard.type("cBetter now.\n")
    expect(page.locator("#mark")).to_contain_text("The answer has changed since")
    assert scores(out) == {}
    page.keyboard.press("a")
    expect(page.locator("#given")).to_have_text("1.5 / 2")
    assert marks(out) == dict(a=(1.5, "Better now."))


def test_two_tas_mark_at_once_until_a_link_is_withdrawn(browser, served, sign_in, out):
    instructor, links = sign_in(), []
    instructor.get_by_role("link", name="Team").click()
    for name in ("ta-a", "ta-b"):
        instructor.fill("#ta-name", name)
        instructor.keyboard.press("Enter")
        expect(instructor.locator("#new-link")).to_contain_text(name)
        links.append(instructor.inner_text("#new-link pre"))
        instructor.get_by_label(f"{name} marks why").check()
    instructor.get_by_role("button", name="Share out").click()
    expect(instructor.locator("#shares")).to_contain_text("left")
    origin = served.partition("?")[0]
    with watched_page(browser, origin) as first, watched_page(browser, origin) as second:
        for page, link in zip((first, second), links):
            page.goto(link)
            assert page.get_by_role("link", name="Export").count() == 0
            assert page.goto(f"{origin}team").status == 403
            page.goto(f"{origin}mark/why")
        for _ in range(2):
            first.keyboard.type("f\n")
            second.keyboard.type("0\n")
        settle(first), settle(second)
        instructor.locator("#links form", has_text="ta-b").get_by_text("Withdraw").click()
        expect(instructor.locator("#links")).to_contain_text("withdrawn")
        before = scores(out)
        second.keyboard.press("u")
        expect(second.locator("#failure")).to_contain_text("withdrawn")
        assert scores(out) == before
        assert set(before.values()) == {0, 2}
        assert second.goto(links[1]).status == 403


def test_a_comment_on_a_line_of_code_is_shown_there(sign_in):
    page = sign_in()
    visit(page, "/student?id=student-b")
    with slow_server(page):
        page.locator("#code .line", has_text="return 3 * x").click()
        page.keyboard.type(f"Why 3? {ATTACK}")
        page.locator("#code").get_by_role("button", name="Save").click()
        page.locator("#code .line", has_text="np.sum").click()
        page.keyboard.type("Half")
    page.keyboard.type(" done")
    expect(page.locator("#code textarea")).to_have_value("Half done")
    page.get_by_role("button", name="Cancel").click()
    visit(page, "/student/feedback?id=student-b")
    assert page.locator(".line", has_text="return 3 * x").inner_text().endswith(f"Why 3? {ATTACK}")


def test_groups_take_a_key_each_and_doubts_a_click_for_each_cause(browser, tmp_path):
    students = [*with_doubts()[12:22], *with_groups()]
    out = store_class(tmp_path / "lab", students)
    with serving(out) as address, watched_page(browser, address.partition("?")[0]) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(address.replace("/?", "/doubts?"))
        page.fill("#name", "marker-a")
        page.keyboard.press("Enter")
        page.wait_for_selector("#undo")
        assert page.evaluate(CUT_OFF) == []
        assert page.locator("[onerror]").count() == 0
        page.get_by_label("Settle Name 015").uncheck()
        with slow_server(page):
            for cause, choice in [("refused", "full points"), ("Time ran out", "Keep")]:
                page.locator("form", has_text=cause).get_by_role("button", name=choice).click()
        assert totals(out)[:10] == [None, None, None, None, 4, None, None, None, 8, 4]
        page.get_by_role("link", name="Decide").click()
        page.wait_for_url("**/groups?*")
        page.keyboard.press("Enter")
        page.wait_for_selector("#decide")
        assert page.evaluate(CUT_OFF) == []
        with slow_server(page):
            page.keyboard.type("cGive a share.\n5" + "a")
        expect(page.locator("#messages")).to_contain_text("Every unsure group is decided.")
        assert totals(out)[10:18] == [6] * 5 + [8] * 3
    with GradingFolder(out).open() as store:
        assert [each.comment for each in store.group_decisions.all().values()] == [
            "Give a share.",
            "",
        ]


def test_two_markers_on_one_answer_overwrite_nothing(sign_in, out):
    first, second = sign_in("marker-a"), sign_in("marker-b")
    visit(second, "/mark/why")
    expect(second.locator("#who")).to_have_text("student-c")  # marker-a has the first one open
    second.goto(first.url.partition("?")[0])
    expect(second.locator("#also-here")).to_contain_text("marker-a")
    first.keyboard.press("f")
    expect(first.locator("#given")).to_have_text("2 / 2")
    second.keyboard.type("cSay why.\n0\n")
    expect(second.locator("#failure")).to_contain_text("marker-a changed this mark first")
    assert "Say why." in second.input_value("#unsaved")
    expect(second.locator("#given")).to_have_text("2 / 2")
    assert scores(out) == dict(a=2)
    second.keyboard.press("Escape")
    second.keyboard.type("s1\n")
    expect(second.locator("#given")).to_have_text("1 / 2")
    second.click("#who")
    history = second.inner_text("#history")
    assert history.index("marker-b") < history.index("marker-a")


def test_a_killed_server_loses_nothing(sign_in, out):
    with running_server(out) as (process, address):
        page = sign_in(address=address)
        page.keyboard.type("s1.5\ncNearly.\n\n")
        expect(page.locator("#who")).to_have_text("student-c")
        process.kill()
        process.wait()
        page.keyboard.press("f")
        expect(page.locator("#failure")).to_contain_text("The server cannot be reached")
    with running_server(out) as (process, address):
        assert grades(out)["student-a"]["total"] == "9.5"
        page = sign_in("marker-b", address)
        visit(page, "/mark/why")
        expect(page.locator("#who")).to_have_text("student-c")
        page.keyboard.type("fk")
        expect(page.locator("#mark")).to_contain_text("saved by marker-a")
        expect(page.locator("#comment")).to_have_value("Nearly.")
    assert process.returncode == 0  # asked to stop, it brings the files up to date first
    assert [row["score"] for row in rows(out / "marks.csv")[:3]] == ["1.5", "", "2"]
    assert results(out, "student-c")["score"] == 10


def test_a_browser_without_the_token_sees_nothing(browser, served):
    origin, _, token = served.partition("/?token=")
    assert origin.startswith("http://127.0.0.1:")
    with watched_page(browser, origin) as page:
        for path in ("/", "/mark/why", f"/student?id=student-a&token={token[:-1]}"):
            assert page.goto(origin + path).status == 403
            assert "This needs the token" in page.inner_text("body")
            assert "student-" not in page.content()
        assert page.goto(served).status == 200
        assert page.url == f"{origin}/"  # so that it is not copied or bookmarked by accident


def test_feedback_and_every_other_page_fit_a_phone_and_run_nothing(sign_in):
    page, hostile = sign_in(), quote(HOSTILE)
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, f"/mark/why/{answer_key(HOSTILE)}")
    page.keyboard.type(f"r{ATTACK}\n1\nc{ATTACK}\n")
    expect(page.locator("[name=shown_comment]")).to_have_value(ATTACK)
    answer = page.locator("#answer")
    assert answer.locator("mfrac").bounding_box()["height"] > 15
    assert answer.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [700]
    assert f"printed {ATTACK}" in answer.inner_text()
    marking = page.url.removeprefix(page.evaluate("location.origin"))
    others = (
        "/",
        "/mark",
        marking,
        "/review",
        "/similar",
        "/doubts",
        "/groups",
        "/team",
        "/export",
        "/term",
        f"/student?id={hostile}",
    )
    for path in (*others, "/student/feedback?id=student-b", f"/student/feedback?id={hostile}"):
        visit(page, path)
        page.evaluate(UNFOLD)
        assert page.evaluate(CUT_OFF) == [], path
        assert page.locator("svg, [onerror], [onmouseover], [href^=javascript]").count() == 0
    assert page.locator("h2").first.inner_text() == "What to fix"
    written = page.inner_text("#question-why")
    assert f"+1 {ATTACK}" in written
    assert f"Comment: {ATTACK}" in written
    assert "<script>alert(1)</script>" in written


def test_filters_and_ticks_survive_back(sign_in):
    page = sign_in()
    visit(page, "/")
    page.fill("#filter", "student-b")
    page.click("#students a")
    expect(page.locator("#question-double")).to_contain_text("That is three times x.")
    page.go_back()
    expect(page.locator("#students tbody tr")).to_have_count(1)
    visit(page, "/review")
    page.get_by_role("link", name="Time-out").click()
    page.get_by_label("Tick off student-e").click()
    expect(page.locator("#looks")).to_contain_text("Ticked off by marker-a")
    page.get_by_role("link", name="student-e").click()
    page.go_back()
    expect(page.locator("#looks form")).to_have_count(1)
    expect(page.locator("#looks")).to_contain_text("Ticked off by marker-a")
