"""`autograder serve` as markers use it: a real server, and real Chromium."""

import contextlib
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from autograder.gradebook.folder import GradingFolder
from autograder.web.answers import answer_key
from tests.browser import CUT_OFF, UNFOLD, chromium, watched_page
from tests.support import grades, results, rows
from tests.web.support import ATTACK, HOSTILE, running_server, scores

expect.set_options(timeout=30_000)
HOLD = """() => {
    const real = fetch, held = new Promise(resolve => window.release = resolve);
    window.fetch = (...request) => held.then(() => real(...request));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(graded_course, tmp_path_factory):
    out = shutil.copytree(graded_course / "out", tmp_path_factory.mktemp("served") / "out")
    with running_server(out) as (_, address):
        yield out, address


@pytest.fixture
def out(served):
    """The served folder. Each test's changes are undone after it."""
    yield served[0]
    with GradingFolder(served[0]).open() as store:
        for marker in ("ta-b", "ta-a", "marker-b", "marker-a"):
            while store.undo(marker) is not None:
                pass


@pytest.fixture
def sign_in(browser, served, out):
    with contextlib.ExitStack() as pages:

        def sign_in(marker="marker-a", address=served[1]):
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
    page.keyboard.type("2\n" + "1\n" + "f\n")
    expect(page.locator("#progress")).to_have_text("6 of 8 marked")
    page.keyboard.type("0\n")
    expect(page.locator("#messages")).to_contain_text("Every answer to why is marked.")
    assert scores(out) == dict(a=2, b=0.5, c=0.5, d=0.5, e=0, f=0, g=2, z=2)

    page.keyboard.press("u")
    expect(page.locator("#progress")).to_have_text("7 of 8 marked")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#total")).to_have_text("total 10")
    page.keyboard.press("e")
    page.locator("#edit-rubric [name=points]").first.fill("1,5")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("total 9.5")
    assert scores(out) == dict(a=1.5, b=0.5, c=0.5, d=0.5, e=0, f=0, g=1.5)


def test_two_markers_on_one_answer_overwrite_nothing(sign_in, out):
    first, second = sign_in("marker-a"), sign_in("marker-b")
    visit(second, "/mark/why")
    expect(second.locator("#who")).to_have_text("student-b")  # marker-a has the first one open
    second.goto(first.url)
    expect(second.locator("#also-here")).to_contain_text("marker-a")
    first.keyboard.press("f")
    expect(first.locator("#given")).to_have_text("2 / 2")
    second.keyboard.type("cSay why.\n0\n")
    expect(second.locator("#failure")).to_contain_text("marker-a changed this mark first")
    expect(second.locator("#failure")).to_contain_text("Say why.")
    expect(second.locator("#given")).to_have_text("2 / 2")
    assert scores(out) == dict(a=2)
    second.keyboard.press("Escape")
    second.keyboard.type("s1\n")
    expect(second.locator("#given")).to_have_text("1 / 2")
    second.click("#who")
    history = second.inner_text("#history")
    assert history.index("marker-b") < history.index("marker-a")


def test_a_killed_server_loses_nothing(sign_in, graded_course, tmp_path):
    out = shutil.copytree(graded_course / "out", tmp_path / "out")
    with running_server(out) as (process, address):
        page = sign_in(address=address)
        page.keyboard.type("s1.5\ncNearly.\n\n")
        expect(page.locator("#who")).to_have_text("student-b")
        process.kill()
        process.wait()
        page.keyboard.press("f")
        expect(page.locator("#failure")).to_contain_text("The server cannot be reached")
    with running_server(out) as (process, address):
        assert grades(out)["student-a"]["total"] == "9.5"
        page = sign_in("marker-b", address)
        visit(page, "/mark/why")
        expect(page.locator("#who")).to_have_text("student-b")
        page.keyboard.type("fk")
        expect(page.locator("#mark")).to_contain_text("saved by marker-a")
        expect(page.locator("#comment")).to_have_value("Nearly.")
    assert process.returncode == 0  # asked to stop, it brings the files up to date first
    assert [row["score"] for row in rows(out / "marks.csv")[:3]] == ["1.5", "2", ""]
    assert results(out, "student-b")["score"] == 6


def test_a_browser_without_the_token_sees_nothing(browser, served):
    origin, _, token = served[1].partition("/?token=")
    assert origin.startswith("http://127.0.0.1:")
    with watched_page(browser, origin) as page:
        for path in ("/", "/mark/why", f"/student?id=student-a&token={token[:-1]}"):
            assert page.goto(origin + path).status == 403
            assert "This needs the token" in page.inner_text("body")
            assert "student-" not in page.content()
        assert page.goto(served[1]).status == 200
        assert page.url == f"{origin}/"  # so that it is not copied or bookmarked by accident


def test_feedback_and_every_other_page_fit_a_phone_and_run_nothing(sign_in):
    page, hostile = sign_in(), quote(HOSTILE)
    page.set_viewport_size({"width": 390, "height": 800})
    page.keyboard.type(f"kr{ATTACK}\n1\nc{ATTACK}\n")
    expect(page.locator("[name=shown_comment]")).to_have_value(ATTACK)
    answer = page.locator("#answer")
    assert answer.locator("mfrac").bounding_box()["height"] > 15
    assert answer.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [700]
    assert f"printed {ATTACK}" in answer.inner_text()
    marking = page.url.removeprefix(page.evaluate("location.origin"))
    others = "/", "/mark", marking, "/review", "/similar", f"/student?id={hostile}"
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
