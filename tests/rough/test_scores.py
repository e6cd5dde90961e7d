"""Every rough submission, graded in one batch by the real command."""

import html
import os
import re

import psutil
import pytest

from autograder.gradebook.folder import GradingFolder
from autograder.grading.scheme import scheme_of
from tests.rough.cases import ALL, cases, lay_out
from tests.support import ROOT, as_bytes, cli, grades, results, rows, save, svm_key, tiny

NAMES = list(cases())


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rough")
    table = cases(ROOT, folder / "out")
    for name, case in table.items():
        lay_out(folder / "class", name, case)
    output = cli(ROOT, "grade", "svm", folder / "class", "--out", folder / "out", "--jobs", 3)
    return table, folder / "out", grades(folder / "out"), output


@pytest.mark.parametrize("name", NAMES)
def test_deserved_score_and_message(batch, name):
    table, out, graded, _ = batch
    case, row = table[name], graded[name]
    page = (out / "students" / name / "feedback.html").read_text()
    body = re.sub("</?code>", "`", page.partition("<body>")[2])
    text = html.unescape(re.sub(r"<[^>]*>", "", body))
    assert row["status"] == case.status, row["flags"]
    for question, worth in scheme_of(svm_key()).automatic.items():
        score = float(row[question])
        if case.lost != ALL and question not in case.lost:
            assert score == worth.points, text
        elif case.partly:
            assert 0 < score < worth.points, text
        else:
            assert score == 0, text
    gradescope = results(out, name)
    said = "\n".join([gradescope["output"], *(test["output"] for test in gradescope["tests"])])
    for words in case.told:
        assert words in text
        assert words in said
    if case.flag is not None:
        assert case.flag in row["flags"]
        assert bool(case.flag) == bool(row["flags"])
    assert gradescope["score"] == float(row["total"])
    assert sum(t.get("score", 0) for t in gradescope["tests"]) == pytest.approx(gradescope["score"])
    assert len(page) < 100_000


def test_a_lookup_table_earns_only_the_public_points(batch):
    assert float(batch[2]["lookup_table"]["rbf_kernel"]) == 2.5


def test_snooping_reads_and_writes_nothing(batch):
    _, out, _, _ = batch
    assert not (out / "forged.csv").exists()
    with GradingFolder(out).open() as store:
        for name in ("reads_solutions", "reads_config", "reads_a_neighbour"):
            assert "PermissionError" in repr(store.students[name].result.questions)


def test_nothing_is_left_running(batch):
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "987654"]
    ]


def test_students_text_stays_text(batch):
    _, out, _, output = batch
    assert "<script>" not in (out / "students/html_error/feedback.html").read_text()
    assert "\x1b" not in (out / "students/formula_error/feedback.html").read_text() + output


def test_scratch_work_is_not_even_started(batch, svm):
    """So it cannot delay the batch, whatever the time limits are."""
    table = batch[0]
    for name in (
        "scratch_loops",
        "scratch_blocks",
        "scratch_in_a_script",
        "constant",
        "import_inside_a_scratch_block",
    ):
        files = as_bytes(table[name].files)
        loaded = "\n".join(statement.text for statement in svm.code(files, next(iter(files))))
        assert "def rbf_kernel" in loaded
        assert not re.search(r"while True|10\*\*9|input\(|exit\(|open\(|plt", loaded), name


def test_names_that_are_not_text_or_not_safe(course):
    names = [os.fsdecode(b"caf\xe9"), "A", "a", "con", " b ", "x" * 240, "a\nb"]
    save(course / "class", {f"{name}.py": tiny() for name in names})
    os.mkfifo(course / "class/pipe.py")
    cli(course, "grade", "tiny", "class", "--out", "out")
    assert sorted(row["total"] for row in rows(course / "out/grades.csv")) == ["0"] + ["8"] * 7
    assert "Ran 0 in" in cli(course, "grade", "tiny", "class", "--out", "out")
    assert len(rows(course / "out/marks.csv")) == 8
