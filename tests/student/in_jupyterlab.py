"""A student's steps in a real JupyterLab. `make jupyterlab` runs this; it takes a few minutes."""

import zipfile

import pytest

from autograder.grading.grader import grade
from tests.student.jupyterlab import serving
from tests.student.practice import ANSWERS, EXPORT, MODULES, ZIP, unpack_handout
from tests.support import lost, save

CHECK = 'grader.check("double")'


@pytest.fixture(scope="module")
def open_notebook(tmp_path_factory):
    with serving(tmp_path_factory.getbasetemp(), tmp_path_factory.mktemp("jupyter")) as opener:
        yield opener


@pytest.fixture
def tab(open_notebook, practice, tmp_path):
    save(unpack_handout(practice, tmp_path), MODULES)
    return open_notebook(f"{tmp_path.name}/practice.ipynb")


def test_save_as_unsaved_edits_and_run_all_twice(tab, tmp_path, grader):
    tab.run_all()
    assert "Not written yet: double, summed" in tab.output(EXPORT)
    tab.write("def double", ANSWERS["def double"])
    tab.save_as(f"{tmp_path.name}/mine.ipynb")
    for text, source in ANSWERS.items():
        tab.write(text, source)
    tab.run_all()
    tab.run_all()
    tab.photograph(EXPORT, tmp_path / "export.png")
    assert f"Hand in {ZIP}\nIt holds mine.ipynb, which was saved just now" in tab.output(EXPORT)
    assert [path.name for path in tmp_path.glob("*.zip")] == [ZIP]
    assert lost(grade(grader, {ZIP: (tmp_path / ZIP).read_bytes()})) == set()

    tab.write("Answer (why)", "**Answer (why):** A thought that was never saved.")
    tab.run(EXPORT)
    assert b"never saved" in zipfile.ZipFile(tmp_path / ZIP).read("mine.ipynb")


def test_what_a_check_shows(tab, tmp_path):
    tab.run("# Set-up")
    tab.run("import numpy")
    line = "if len(A)<len(B) and len(B)>1: return A @ B"
    for body, words in [
        (f"A, B = np.ones(2), np.ones(3)\n    {line}", line),
        ("print('<b>$a$ and $b$')\n    return x + x", "<b>$a$ and $b$"),
        ("import time; time.sleep(1)\n    return x + x", "time limit"),
        ("import yaml\n    return x + x", "does not allow the library `yaml`"),
        ("while True: pass", "time limit"),
        ("return (x + x", "SyntaxError"),
    ]:
        tab.write("def double", f"def double(x):\n    {body}")
        tab.run("def double")
        assert words in tab.run(CHECK)
    tab.photograph(CHECK, tmp_path / "syntax.png")
    tab.restart()
    tab.run("# Set-up")
    assert "Run the cell that defines it" in tab.run(CHECK)
