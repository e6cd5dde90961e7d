"""What students typed, attached and called their files, followed through one graded batch."""

import json

import pytest

from tests.grading.test_written import PNG, PNG64
from tests.support import cell, cli, grades, save, tiny, tiny_course

CONTROL = "student\x1b[2J-b"


def notebook(*answer):
    code = tiny().decode().split("# %% [markdown]\n# Why")[0]
    cells = [cell(code), cell("Why is $2x$ even?", "markdown"), *answer]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The grading folder, and what `grade` printed."""
    course = tiny_course(tmp_path_factory.mktemp("batch"))
    label = "**Answer (why):** [My source](https://example.org/even) ![a](fig.png) ![b](lost.png)"
    printed = {"output_type": "stream", "name": "stdout", "text": "remainder zero\n"}
    answer = [cell("Typed above.", "markdown"), cell(label, "markdown")]
    answer.append({**cell("show(4 % 2)"), "outputs": [printed]})
    work = {"student-a/tiny.ipynb": notebook(*answer), "student-a/fig.png": PNG}
    save(course / "class", {**work, f"{CONTROL}/tiny\x07.py": tiny()})
    return course / "out", cli(course, "grade", "tiny", "class", "--out", "out", "--jobs", "1")


def test_the_marker_sees_all_of_an_answer(graded):
    pages = [path for path in graded[0].glob("marking*/**/*") if path.is_file()]
    shown = "".join(path.read_text() for path in pages if path.suffix == ".html")
    for part in (
        "Typed above.",
        "https://example.org/even",
        "remainder zero",
        "lost.png is linked",
    ):
        assert part in shown
    assert PNG64 in shown


def test_the_student_and_staff_hear_of_what_is_missing(graded):
    out, _ = graded
    assert "lost.png is linked" in (out / "students/student-a/feedback.html").read_text()
    assert "lost.png is linked" in grades(out)["student-a"]["staff_notes"]


def test_escape_bytes_in_names_reach_no_table_or_terminal(graded):
    out, said = graded
    marks = out / "marks.csv"
    marks.write_text(marks.read_text().replace("-b,why,,", "-b,why,1.5,"))
    for command in (["export", "--to", "otter"], ["export", "--to", "csv"], ["term", "--details"]):
        said += cli(out.parent, *command, out, "--out", out / f"{command[-1].strip('-')}.csv")
    tables = {path.stem: path.read_text() for path in out.glob("*.csv")}
    assert not {"\x1b", "\x07"} & set(said + "".join(tables.values()))
    assert all(r"student\x1b[2J-b" in tables[name] for name in ("grades", "marks", "otter", "csv"))
    assert r"student\x1b[2J-b,95,0,95," in tables["details"]
