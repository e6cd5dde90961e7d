"""Exports at a button, and the term's page."""

import csv
import io
import shutil
from dataclasses import replace

from autograder.gradebook.folder import GradingFolder
from tests.web.support import answer_of


def downloaded(page, name):
    return list(csv.DictReader(io.StringIO(page.follow(name).html.lstrip("\ufeff"))))


def test_an_export_has_final_grades_only(page):
    page.send("mark", "full")
    offered = page.go("/export")
    assert "7 of 8 grades are held" in offered.text
    rows = downloaded(offered.send("export", "csv"), "tiny-csv.csv")
    assert [row["total"] for row in rows] == ["10"] + [""] * 7
    automatic = downloaded(offered.send("export", "csv", auto_only="on"), "tiny-csv.csv")
    assert [row["total"] for row in automatic[:2]] == ["8", "4"]


def test_an_export_fills_in_the_lmss_own_download(page):
    page.send("mark", "full")
    text = "Student,ID,SIS User ID,SIS Login ID,Section,Homework (1)\nPoints Possible,,,,,20\nA,7,,student-a,S,\n"

    def export(**typed):
        template = io.BytesIO(text.encode()), "../gradebook.csv"
        return page.go("/export").send(
            "export", "canvas", template=template, column="Homework", **typed
        )

    assert export().status == 400  # 10 points here and 20 there: staff must say what to do
    assert downloaded(export(scale="yes"), "tiny-canvas.csv")[-1]["Homework (1)"] == "20"


def test_the_term_counts_the_folders_beside_this_one(page, home):
    page.send("mark", "full")
    answer_of(page, "student-b").send("mark", "zero")
    term = page.go("/term")
    assert "student-a100.0100.0%student-b40.040.0%student-cheld" in term.text.replace(" ", "")
    rows = downloaded(term.send("export", "csv"), "term-csv.csv")
    assert [row["total"] for row in rows[:3]] == ["100", "40", ""]
    shutil.copytree(home / "out", home / "copy")
    with GradingFolder(shutil.copytree(home / "out", home / "next")).open() as store:
        store.save_run(replace(store.scheme(), name="next"), store.run())
    assert "Two of these folders" in page.go("/term").text
    chosen = page.go("/term?folder=out&folder=next&folder=../elsewhere")
    rows = downloaded(chosen.send("export", "csv"), "term-csv.csv")
    assert (rows[1]["tiny"], rows[1]["next"]) == ("40", "40")
