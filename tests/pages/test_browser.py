"""The pages in a real browser, for a class in which everything that can be hostile is."""

import base64
import io
import json

import openpyxl
import pytest

from tests.browser import chromium, watched_page
from tests.support import TINY_MASTER, cell, cli, grades, save, tiny, tiny_course

ATTACK = "<img src=x onerror=alert(1)>\"'"
NAME = "=1+1 <b>élève 学生 &amp; #1?"
ANSWER = (
    "**Answer (why):** Since $\\frac{2x}{2} = x$, it is *even*.\n\n<script>alert(1)</script> [a](javascript:alert(1)) "
    "![b](http://127.0.0.1:9/b.png) $\\href{javascript:alert(1)}{c} \\text{<img src=x onerror=alert(1)>}$ $\\def\\a{\\a\\a}\\a$"
)


def plot():
    from matplotlib.figure import Figure

    Figure(figsize=(1, 1)).savefig(buffer := io.BytesIO(), format="png", dpi=50)
    data = {
        "image/png": base64.b64encode(buffer.getvalue()).decode(),
        "text/html": "<script>alert(1)</script>",
    }
    return {**cell("plt.plot(x)"), "outputs": [{"output_type": "display_data", "data": data}]}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    home = tiny_course(tmp_path_factory.mktemp("pages"))
    bodies = ["2 * x", "3 * x", "x + 2", "2 + x", "x * 2"]
    work = {f"student-{n}.py": tiny("2 * x", bodies[n % 5]) for n in range(10)}
    code = TINY_MASTER.partition("# Why")[0].replace(
        "return 2 * x", f"raise ValueError({ATTACK!r})"
    )
    work[f"{NAME}.ipynb"] = json.dumps({"cells": [cell(code), cell(ANSWER, "markdown"), plot()]})
    save(home / "class", work | {"<i onmouseover=alert(1)>.pdf": "%PDF"})
    absent = "".join(f"absent-{n},\n" for n in range(300))
    save(
        home,
        {
            "roster.csv": f'username,name\nstudent-1,"@SUM(1) <img src=x onerror=alert(1)>"\n{absent}'
        },
    )
    cli(home, "grade", "tiny", "class", "--out", "out", "--roster", "roster.csv")
    return home / "out"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


def test_the_report_finds_mistakes_and_unnamed_groups(page, out):
    page.goto((out / "report.html").as_uri())
    causes = page.locator("#question-double .cause")
    assert "2 × Known mistake: triples" in causes.nth(1).inner_text()
    assert causes.first.inner_text().startswith("4 ×")
    causes.first.locator("summary").first.click()
    assert "Returned:" in causes.first.inner_text()
    assert '@mistake("double"' in page.inner_text(".paste")
    assert "<i onmouseover=alert(1)>" in page.inner_text("#doubts")
    assert page.locator("img, i[onmouseover]").count() == 0


def test_the_table_sorts_filters_pages_and_links(page, out):
    page.goto((out / "report.html").as_uri())
    shown = page.locator("#students tbody tr:visible")
    assert shown.count() == 300
    page.click("#more")
    assert shown.count() == 312
    for _ in range(2):
        page.get_by_role("button", name="Total").click()
    assert shown.locator("td:nth-child(2)").all_inner_texts()[:5] == ["8", "8", "8", "8", "4"]
    page.fill("#filter", "学生")
    shown.get_by_role("link").click()
    assert f"Feedback for {NAME}" in page.inner_text("body")
    assert f"ValueError: {ATTACK}" in page.inner_text("#question-double")


def test_written_answers_show_formulas_and_plots_and_nothing_else(page, out):
    page.goto((out / "marking/why.html").as_uri())
    answer = page.locator("section", has_text="学生")
    answer.scroll_into_view_if_needed()
    assert answer.locator("mfrac").bounding_box()["height"] > 15
    assert answer.locator("em").inner_text() == "even"
    assert "<script>alert(1)</script>" in answer.inner_text()
    assert answer.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [50]
    assert answer.locator("script, [href], [onerror]").count() == 0


@pytest.mark.parametrize(
    "name", ["report.html", "marking/why.html", "students/student-1/feedback.html"]
)
def test_pages_fit_a_phone(page, out, name):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((out / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_markdown_is_shown_as_a_notebook_shows_it():
    from nbconvert.filters import markdown2html_mistune

    from autograder.pages.markdown import to_html

    text = "Some *prose*, `code` and a list:\n\n- one\n- two\n\n| a |\n|---|\n| 1 |"
    plain = "".join(markdown2html_mistune(text).split())
    assert "".join(to_html(text).split()) == plain


def test_spreadsheets_hold_no_formula(out):
    assert grades(out)[f"'{NAME}"]["total"] == "4"
    assert grades(out)["student-1"]["name"].startswith("'@SUM")
    assert f"'{NAME}" in (out / "marks.csv").read_text()
    cli(out, "export", ".", "--to", "xlsx", "--out", "final.xlsx")
    cells = [c for row in openpyxl.load_workbook(out / "final.xlsx").active for c in row]
    assert NAME in [c.value for c in cells]
    assert "f" not in {c.data_type for c in cells}
