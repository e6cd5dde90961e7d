"""An nbgrader folder is imported, verified, and used to grade work on nbgrader's own handout."""

import pytest

from tests.importing.notebooks import (
    answer,
    empty_course,
    grade_all,
    graded,
    handout,
    nbgrader_cell,
    notebook,
    prose,
)
from tests.support import cli, save

STUB = "# YOUR CODE HERE\n{}raise NotImplementedError()"
HIDDEN = "\n### BEGIN HIDDEN TESTS\nassert mean([-1, 1, 6]) == 2\n### END HIDDEN TESTS"
SCORE = "score = 0\nif longest == 'three':\n    score += 1\nif count == 3:\n    score += 3\nscore"


def problem_set(mean, words, why, hidden=""):
    return notebook(
        prose("# Averages"),
        "from tools import read_words",
        answer("mean", f"def mean(values):\n    {mean}"),
        graded("test-mean", f"sample = [1, 2, 3]\nassert mean(sample) == 2{hidden}", points=2),
        "print(len(sample))",
        answer("words", words),
        graded("test-words", SCORE, points=4),
        prose("Why is the mean not robust?"),
        nbgrader_cell("why", why, "markdown", grade=True, solution=True, points=3),
    )


SOURCE = problem_set(
    "### BEGIN SOLUTION\n    return sum(values) / len(values)\n    ### END SOLUTION",
    "count = len(read_words())\nlongest = max(read_words(), key=len)",
    "One outlier can move it as far as it likes.",
    HIDDEN,
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "problem.ipynb": SOURCE,
        "tools.py": "def read_words():\n    return open('words.txt').read().split()\n",
        "words.txt": "one two three",
    }
    course = empty_course(tmp_path_factory.mktemp("nbgrader"))
    save(course / "source/ps1", files)
    assert "every verdict agrees" in cli(course, "import", "source/ps1")
    return course


@pytest.fixture(scope="module")
def results(course):
    submissions = {
        "right": problem_set("return sum(values) / 3", "count, longest = 3, 'three'", "Outliers."),
        "wrong": problem_set("return values[1]", "count, longest = 3, 'one'", "It is."),
        "blank": problem_set(STUB.format("    "), STUB.format(""), "YOUR ANSWER HERE"),
    }
    return grade_all(course, "ps1", submissions)


def test_it_passes_verify_with_no_edit(course):
    assert "ps1: ok" in cli(course, "verify", "ps1")


def test_the_handout_has_the_files_but_no_solution_or_hidden_test(course):
    files = handout(course, "ps1")
    text = "\n".join(files.values())
    assert "sample = [1, 2, 3]" in text
    assert [part for part in ("sum(values)", "key=len", "outlier", "[-1,") if part in text] == []
    assert "words.txt" in files


@pytest.mark.parametrize(
    ("student", "points"), [("right", [2, 4]), ("wrong", [0, 3]), ("blank", [0, 0])]
)
def test_a_test_cell_is_all_or_nothing_unless_it_gives_a_score(results, student, points):
    assert results[student][1] == dict(zip(["test_mean", "test_words"], points))


def two_variables(x, y):
    tests = {"x": "assert x == 1", "y": "assert y == 2", "both": "assert y == 2 * x"}
    cells = [graded(f"test-{name}", test) for name, test in tests.items()]
    return notebook(answer("x", x), cells[0], answer("y", y), *cells[1:])


@pytest.fixture(scope="module")
def points_for_variables(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("variables"))
    cli(save(course, {"hw.ipynb": two_variables("x = 1", "y = x + 1")}), "import", "hw.ipynb")
    submissions = {
        "blank": two_variables(STUB.format(""), STUB.format("")),
        "wrong x": two_variables("x = 5", "y = x + 1"),
        "wrong x, unused": two_variables("x = 5", "y = 2"),
    }
    found = grade_all(course, "hw", submissions)
    return {student: list(points.values()) for student, (_, points) in found.items()}


def test_an_untouched_handout_that_defines_no_name_is_graded(points_for_variables):
    assert points_for_variables["blank"] == [0, 0, 0]


def test_only_an_answer_that_a_later_one_uses_is_charged_once(points_for_variables):
    assert points_for_variables["wrong x"] == [0, 1, 1]
    assert points_for_variables["wrong x, unused"] == [0, 1, 0]


def test_a_written_answer_is_found_in_the_old_handout(results):
    assert "Outliers." in str(results["right"][0].written["why"])
