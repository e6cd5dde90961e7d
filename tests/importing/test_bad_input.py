"""What cannot be imported gets a message that names the cause, and nothing is written."""

import jupytext
import nbformat
import pytest
import yaml

from autograder.importing.config_entry import with_entry
from autograder.importing.readers.recognise import read_sources
from tests.importing.notebooks import (
    CONFIG,
    answer,
    doctest,
    empty_course,
    graded,
    notebook,
    otter_question,
    prose,
    raw,
)
from tests.support import cli, save

QUESTION = otter_question("name: q1", "x = 1 # SOLUTION", doctest("x == 1"))
GOOD = notebook(*QUESTION)

REFUSED = {
    "empty": ("hw.ipynb", "", "hw.ipynb is not a notebook"),
    "cut short": ("hw.ipynb", GOOD[:99], "it is not valid JSON"),
    "other JSON": ("hw.ipynb", "[1]", "hw.ipynb is not a notebook"),
    "binary": ("hw.ipynb", bytes(range(256)), "hw.ipynb"),
    "zip": ("hw.zip", "PK", "`autograder grade hw.zip SUBMISSIONS`"),
    "R markdown": ("hw.Rmd", "", "is an R assignment"),
    "R notebook": ("hw.ipynb", notebook(*QUESTION, language="R"), "is written in R"),
    "no questions": ("hw.ipynb", notebook("x = 1"), "has no graded questions"),
    "no name": ("hw.ipynb", notebook(*otter_question("points: 1", "x = 1")), "cell 1: this question has no `name`"),
    "bad YAML": ("hw.ipynb", notebook(raw("# BEGIN QUESTION\nname: [")), "cell 1: this is not valid YAML"),
    "unclosed": ("hw.ipynb", notebook(*QUESTION[:-1], *QUESTION), "cell 8: `# BEGIN QUESTION` stands inside a question"),
    "same name": ("hw.ipynb", notebook(*QUESTION, *QUESTION), "a second question is named 'q1'"),
    "bad test": ("hw.ipynb", notebook(*otter_question("name: q", "x = 1", "x ==")), "cell 6: this test is not valid Python"),
    "bad points": ("hw.ipynb", notebook(graded("a", "assert x", points=-1)), "cell 1: its points are -1"),
    "open solution": ("hw.ipynb", notebook(answer("a", "### BEGIN SOLUTION\nx = 1")), "has no `END SOLUTION`"),
    "delimiter in code": ("hw.ipynb", notebook(*QUESTION[:4], "# BEGIN TESTS", *QUESTION[5:]), "cell 5: `# BEGIN TESTS` stands in a code cell"),
    "delimiters in prose": ("hw.ipynb", GOOD.replace('"raw"', '"markdown"'), "cell 1: `# BEGIN QUESTION` stands in a markdown cell"),
    "unknown delimiter": ("hw.ipynb", notebook(graded("a", "# START SECRET\nassert x\n# STOP")), "`# START SECRET` seems to start hidden tests"),
    "open hidden tests": ("hw.ipynb", notebook(graded("a", "### BEGIN HIDDEN TESTS\nassert x")), "has no `END HIDDEN TESTS`"),
    "bad MyST": ("hw.md", "```{code-cell}\n---\na: [\n---\n```", "hw.md is not a notebook"),
    "released": ("hw.ipynb", notebook(answer("a", "# YOUR CODE HERE\nraise NotImplementedError()")), "this is the students' version"),
}  # fmt: skip


@pytest.fixture
def course(tmp_path):
    course = empty_course(tmp_path)
    yield course
    assert (course / "grading_config.yaml").read_text() == CONFIG
    assert not (course / "solutions").exists()


@pytest.mark.parametrize(("file", "content", "words"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_cannot_be_imported(course, file, content, words):
    assert words in cli(save(course, {file: content}), "import", file, status=1)


@pytest.mark.parametrize(("name", "words"), [("../up", "cannot name"), ("numpy", "would hide")])
def test_a_name_that_cannot_be_used(course, name, words):
    save(course, {"hw.ipynb": GOOD})
    assert words in cli(course, "import", "hw.ipynb", "--name", name, status=1)


def test_a_folder_of_assignments_points_at_one_of_them(course):
    save(course, {"source/ps1/hw.ipynb": GOOD})
    assert "such as source/ps1" in cli(course, "import", "source", status=1)


def questions_in(tmp_path, content):
    path = save(tmp_path, {"hw.ipynb": content}) / "hw.ipynb"
    questions = read_sources(path, None)[0].questions
    return [(q.id, q.points, [(t.code[4:], t.hidden) for t in q.tests]) for q in questions]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_on_windows_reads_the_same(tmp_path, encoding):
    content = GOOD.replace("\\n", "\\r\\n").encode(encoding)
    assert questions_in(tmp_path, content) == [("q1", 1, [("x == 1", False)])]


def test_manual_questions_may_share_a_name(tmp_path):
    manual = otter_question("name: q1\nmanual: true", prose("Because."))
    found = questions_in(tmp_path, notebook(*manual, *QUESTION, *manual))
    assert [(name, len(tests)) for name, _, tests in found] == [("q1_2", 0), ("q1", 1), ("q1_3", 0)]


def test_a_master_in_myst(tmp_path):
    text = jupytext.writes(nbformat.reads(GOOD, 4), fmt="md:myst")
    (source,) = read_sources(save(tmp_path, {"hw.md": text, "README.md": "# Hello"}), None)
    assert [test.code for _, test in source.tests] == [">>> x == 1"]


def test_a_delimiter_that_is_computed_is_refused(course):
    config = "c.ClearHiddenTests.begin_test_delimeter = WORD + ' TESTS'"
    save(course, {"nbgrader_config.py": config, "hw.ipynb": notebook(graded("a", "assert x"))})
    assert "line 1: `begin_test_delimeter` decides" in cli(course, "import", "hw.ipynb", status=1)


def test_a_suite_that_cannot_be_loaded_names_the_cause(course):
    test = "import no_such_library\nfrom calc import f\ndef test_f():\n    assert f()"
    save(course, {"hw/calc.py": "def f():\n    return 1", "hw/test_calc.py": test})
    output = cli(course, "import", "hw", status=1)
    assert "test_calc.py cannot be loaded" in output
    assert "no_such_library" in output


def test_the_format_of_otter_3(tmp_path):
    question = prose("Set x.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```")
    tests = doctest("# TEST\nx > 0"), doctest("# HIDDEN TEST\nx == 1")
    assert questions_in(tmp_path, notebook(question, "x = 1 # SOLUTION", *tests)) == [
        ("q1", 2, [("x > 0", False), ("x == 1", True)])
    ]


@pytest.mark.parametrize(
    "config",
    [
        "seed: s",
        "assignments: {}\nseed: s\n",
        "assignments:\n    old:  # ours\n        due: 2030-01-01\n\n# The secret.\nseed: s\n",
    ],
)
def test_the_entry_is_added_without_disturbing_the_config(config):
    entry = {"load": "everything", "questions": {"q1": 2}}
    text, before = with_entry(config, "hw", entry), yaml.safe_load(config)
    assignments = before.get("assignments", {}) | {"hw": entry}
    assert yaml.safe_load(text) == before | {"assignments": assignments}
    assert text.count("#") == config.count("#")
