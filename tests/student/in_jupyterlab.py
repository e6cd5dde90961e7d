"""A student's steps in a real JupyterLab. `make jupyterlab` runs this; it takes a few minutes."""

import zipfile

import pytest

from autograder.grading.grader import grade
from autograder.student.feedback import GREEN, RED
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
    assert f"Hand in {ZIP}\n\nIt holds mine.ipynb, which was saved just now" in tab.output(EXPORT)
    assert tab.colour(EXPORT) == GREEN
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
        ("import yaml\n    return x + x", "does not allow the library yaml"),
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


def finish(tab):
    for text, source in ANSWERS.items():
        tab.write(text, source)


def test_a_syntax_error_stops_run_all_and_the_last_cell_is_still_true(tab, tmp_path):
    finish(tab)
    tab.write("def summed", "def summed(x):\n    return (double(x).sum()")
    tab.run_all()
    output = tab.run(EXPORT)
    tab.photograph(EXPORT, tmp_path / "export.png")
    assert "Not passing: summed.\n" in output and "SyntaxError" in output and tab.has_link(EXPORT)
    assert "tallest" in output.partition("Passing the public checks")[2]


def test_after_an_interrupted_loop_the_last_cell_names_its_line(tab, tmp_path):
    finish(tab)
    tab.write("tallest = max", "tallest = 0\nwhile tallest < 9:\n    open('started', 'w').close()")
    tab.menu("Run", "Run All Cells")
    while not (tmp_path / "started").exists():
        tab.page.wait_for_timeout(100)
    tab.interrupt()
    output = tab.run(EXPORT)
    tab.photograph(EXPORT, tmp_path / "export.png")
    assert "Not passing: tallest.\n" in output and "while tallest < 9:" in output
    assert tab.has_link(EXPORT)


def test_with_only_the_first_question_done(tab):
    tab.write("def double", ANSWERS["def double"])
    for text in ("# Set-up", "import numpy", "def double"):
        tab.run(text)
    output = tab.run(EXPORT)
    assert "Not written yet: summed, tallest" in output and "Not passing" not in output
    assert "double" in output.partition("Passing the public checks")[2] and tab.has_link(EXPORT)


def assert_not_green_with_an_unsaved_answer(tab, tmp_path):
    tab.write("Answer (why)", "**Answer (why):** A thought that cannot be saved.")
    output = tab.run(EXPORT)
    tab.dismiss_dialogs()
    tab.photograph(EXPORT, tmp_path / "export.png")
    assert b"cannot be saved" not in zipfile.ZipFile(tmp_path / ZIP).read("practice.ipynb")
    assert "could not be saved" in output and tab.colour(EXPORT) == RED


def test_a_save_that_a_second_tab_blocks(tab, open_notebook, tmp_path):
    finish(tab)
    tab.run_all()
    other = open_notebook(f"{tmp_path.name}/practice.ipynb", new_window=True)
    other.write("Answer (why)", "**Answer (why):** A thought in the other tab.")
    other.command("docmanager:save")
    while b"other tab" not in (tmp_path / "practice.ipynb").read_bytes():
        other.page.wait_for_timeout(100)
    other.page.close()
    assert_not_green_with_an_unsaved_answer(tab, tmp_path)


def test_a_save_that_goes_to_another_folder(tab, tmp_path):
    finish(tab)
    tab.run_all()
    old = (tmp_path / "practice.ipynb").read_bytes()
    (tmp_path / "moved").mkdir()
    move = "([old, new_]) => jupyterapp.serviceManager.contents.rename(old, new_)"
    tab.page.evaluate(move, [f"{tmp_path.name}/{p}practice.ipynb" for p in ("", "moved/")])
    (tmp_path / "practice.ipynb").write_bytes(old)
    assert_not_green_with_an_unsaved_answer(tab, tmp_path)
