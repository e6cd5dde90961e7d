"""What cannot be imported gets a message that names the cause, and nothing is written."""

import pytest
import yaml

from autograder.importing.config_entry import with_entry
from autograder.importing.from_otter import read_otter
from autograder.importing.source import read_notebook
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
    questions = read_otter(path, read_notebook(path)).questions
    return [(q.id, q.points, [(t.code, t.hidden) for t in q.tests]) for q in questions]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_on_windows_reads_the_same(tmp_path, encoding):
    content = GOOD.replace("\\n", "\\r\\n").encode(encoding)
    assert questions_in(tmp_path, content) == [("q1", 1, [("x == 1", False)])]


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
