"""Folders of modules with unittest or pytest files are imported, and graded as they were."""

import pytest
import yaml

from tests.importing.notebooks import doubts, empty_course, grade_all, handout
from tests.support import cli, edit, save

STATS = '''\
"""Statistics."""


def mean(values):
    """The average."""
    return sum(values) / len(values)  # the usual one


def spread(values):
    if not values:
        raise ValueError("no values")
    return _largest(values) - min(values)


def _largest(values):
    return sorted(values, reverse=True)[0]


if __name__ == "__main__":
    print(mean([float(word) for word in input().split()]))
'''
STARTER = '''\
"""Statistics."""


def mean(values):
    """The average."""
    # TODO: your solution
    pass


def spread(values):
    return 0


if __name__ == "__main__":
    print(mean([float(word) for word in input().split()]))
'''
WRONG = edit(STATS, "/ len(values)", "/ 2", 'raise ValueError("no values")', "return 0")
UNITTESTS = '''\
import subprocess
import unittest

from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from stats import mean, spread

SECRET_VALUES = [11, 12, 19]


class TestStats(unittest.TestCase):
    def setUp(self):
        self.pair = [1, 3]

    @weight(0)
    def test_files(self):
        self.assertEqual(check_submitted_files(["stats.py"]), [])

    @weight(2)
    @number("1.1")
    def test_pair(self):
        """The mean of two"""
        self.assertAlmostEqual(mean(self.pair), 2)

    @weight(3)
    @number("1.2")
    @visibility("after_due_date")
    def test_three(self):
        self.assertAlmostEqual(mean(SECRET_VALUES), 14)

    @partial_credit(4)
    def test_spread(self, set_score=None):
        set_score(1 if spread(self.pair) == 2 else 0)
        with self.assertRaises(ValueError):
            spread([])
        set_score(4)

    @weight(1)
    def test_program(self):
        done = subprocess.run(["python3", "stats.py"], input="1 2 6", capture_output=True, text=True)
        self.assertEqual(done.stdout, "3.0\\n")

    @leaderboard("width", "asc")
    def test_width(self, set_leaderboard_value=None):
        set_leaderboard_value(spread([1, 8]))
'''
FORGER = "\nimport unittest\nunittest.TestCase.assertAlmostEqual = lambda *arguments: None\n"


@pytest.fixture(scope="module")
def gradescope(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("gradescope"))
    save(course / "hw", {"solution/stats.py": STATS, "tests/test_stats.py": UNITTESTS})
    save(course / "starter", {"stats.py": STARTER, "README.md": "Write stats.py."})
    assert "every verdict agrees" in cli(course, "import", "hw", "--starter", "starter")
    return course


def test_weights_numbers_and_partial_credit_are_kept(gradescope):
    answers = {"right": STATS, "wrong": WRONG, "blank": STARTER, "forged": WRONG + FORGER}
    found = grade_all(gradescope, "hw", {who: {"stats.py": text} for who, text in answers.items()})
    assert found["right"][1] == dict(files=0, q1_1=2, q1_2=3, spread=4, program=1, width=0)
    assert list(found["wrong"][1].values()) == [0, 2, 0, 1, 0, 0]
    assert sum(found["blank"][1].values()) == 0
    assert (found["forged"][1], doubts(found["forged"][0])) == (found["wrong"][1], {"q1_2"})
    checks = {name: answer.checks[0] for name, answer in found["right"][0].questions.items()}
    assert [name for name, check in checks.items() if check.hidden] == ["q1_2"]
    assert (checks["q1_1"].title, checks["width"].metrics) == ("The mean of two", {"width": 7})


def test_the_config_has_the_visibility_and_the_leaderboard(gradescope):
    entry = yaml.safe_load((gradescope / "grading_config.yaml").read_text())["assignments"]["hw"]
    assert (entry["hidden_visibility"], entry["leaderboard"]) == (
        "after_due_date",
        {"width": "asc"},
    )


def test_the_starter_is_the_handout_and_has_no_test_that_it_lacked(gradescope):
    files = handout(gradescope, "hw")
    assert (files["stats.py"], files["README.md"]) == (STARTER, "Write stats.py.")
    text = "\n".join(files.values())
    assert [part for part in ("SECRET_VALUES", "self.pair", "reverse=True") if part in text] == []


def test_tests_that_differ_in_visibility_follow_the_strictest_and_the_author_is_told(tmp_path):
    course = empty_course(tmp_path)
    tests = UNITTESTS.replace("@weight(1)", '@weight(1)\n    @visibility("hidden")')
    save(course / "hw", {"solution/stats.py": STATS, "tests/test_stats.py": tests})
    assert "All now follow the strictest" in " ".join(cli(course, "import", "hw").split())
    entry = yaml.safe_load((course / "grading_config.yaml").read_text())["assignments"]["hw"]
    assert entry["hidden_visibility"] == "hidden"


def test_it_passes_verify(gradescope):
    assert "hw: ok" in cli(gradescope, "verify", "hw", "--quick")


PYTESTS = {
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef pair():\n    return [1, 3]\n",
    "tests/test_public.py": """\
import pytest
import stats

@pytest.mark.parametrize(("values", "expected"), [([1, 2], 1.5), ([3], 3), ([1, 2, 6], 3)])
def test_mean(values, expected):
    assert stats.mean(values) == pytest.approx(expected)

@pytest.mark.skip
def test_old():
    assert False
""",
    "tests/test_hidden.py": """\
import pytest
from stats import spread

class TestSpread:
    def test_pair(self, pair, tmp_path, capsys):
        (tmp_path / "out").write_text(str(spread(pair)))
        assert (tmp_path / "out").read_text() == "2"
        assert capsys.readouterr().out == ""

    def test_empty(self):
        with pytest.raises(ValueError):
            spread([])
""",
}


def test_pytest_with_no_starter_and_a_module_that_has_the_assignments_name(tmp_path):
    course = empty_course(tmp_path)
    save(course / "stats", {"stats.py": STATS, **PYTESTS})
    account = cli(course, "import", "stats")
    assert "left for students to write: _largest, mean, spread" in account
    assert "test_old is skipped" in account
    files = handout(course, "stats")
    text = "\n".join(files.values())
    assert "The average." in files["stats.py"]
    assert [part for part in ("sum(values)", "reverse=True", "capsys") if part in text] == []
    answers = {"right": STATS, "wrong": WRONG, "blank": files["stats.py"]}
    found = grade_all(course, "stats", {who: {"a.py": text} for who, text in answers.items()})
    assert found["right"][1] == {"pair": 1, "empty": 1, "mean": 3}
    assert found["wrong"][1] == {"pair": 1, "empty": 0, "mean": 1}
    assert sum(found["blank"][1].values()) == 0


PACKAGE_TESTS = """\
import unittest
from pathlib import Path
from unittest import mock

from gradescope_utils.autograder_utils.decorators import hide_errors, weight
from shapes import square

from . import model

class TestSquare(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.sides = map(int, (Path(__file__).parent / "sides.txt").read_text().split())

    @weight(2)
    @hide_errors("Not the area.")
    def test_area(self):
        for side in self.sides:
            with self.subTest(side=side):
                self.assertEqual(square.area(side), model.area(side))

    @weight(1)
    def test_asks(self):
        with mock.patch("builtins.input", return_value="3"):
            self.assertEqual(square.ask(), 9)
"""


def test_a_package_whose_tests_have_data_and_a_model_answer_of_their_own(tmp_path):
    right = "def area(side):\n    return side * side\n\ndef ask():\n    return area(int(input()))\n"
    given = {
        "src/shapes/__init__.py": "",
        "src/shapes/square.py": right.replace("side * side", "0"),
    }
    tests = {
        "test_square.py": PACKAGE_TESTS,
        "model.py": "area = lambda s: s**2",
        "__init__.py": "",
    }
    course = empty_course(tmp_path)
    save(course / "starter", given)
    save(course / "hw", given | {"src/shapes/square.py": right, "tests/sides.txt": "2 5"})
    save(course / "hw/tests", tests)
    assert "every verdict agrees" in cli(course, "import", "hw", "--starter", "starter")
    assert [name for name in handout(course, "hw") if "model" in name or "sides" in name] == []
    work = {"right": given | {"src/shapes/square.py": right}, "blank": given}
    found = grade_all(course, "hw", work)
    assert [list(points.values()) for _, points in found.values()] == [[2, 1], [0, 0]]
    assert found["blank"][0].questions["area"].checks[0].detail == "Not the area."


def test_tests_inside_a_package_may_import_by_relative_names(tmp_path):
    test = "from ..tools.stats import mean\n\ndef test_mean():\n    assert mean([1, 2, 6]) == 3\n"
    packages = {f"lab/{folder}__init__.py": "" for folder in ("", "tools/", "tests/")}
    course = empty_course(tmp_path)
    save(course / "hw", packages | {"lab/tools/stats.py": STATS, "lab/tests/test_it.py": test})
    assert "every verdict agrees" in cli(course, "import", "hw")
    work = {"right": {"lab/tools/stats.py": STATS}, "wrong": {"lab/tools/stats.py": WRONG}}
    found = grade_all(course, "hw", work)
    assert (found["right"][1], found["wrong"][1]) == ({"mean": 1}, {"mean": 0})


def test_a_module_of_the_package_is_handed_out_although_it_is_named_like_a_test(tmp_path):
    files = {
        "lab/__init__.py": "from .stats import mean\nfrom .testing import sample\n",
        "lab/stats.py": STATS,
        "lab/testing.py": "def sample():\n    return [1, 2, 6]\n",
        "test_tools.py": "EXPECTED = 3\n",
        "test_it.py": "import lab\nfrom test_tools import EXPECTED\n\n"
        "def test_mean():\n    assert lab.mean(lab.sample()) == EXPECTED\n",
    }
    course = empty_course(tmp_path)
    save(course / "hw", files)
    assert "every verdict agrees" in cli(course, "import", "hw")
    given = handout(course, "hw")
    assert given["lab/testing.py"] == files["lab/testing.py"]
    assert "EXPECTED" not in "\n".join(given.values())


def test_a_test_whose_verdicts_differ_is_named_once(tmp_path):
    test = "import subprocess\nimport stats\n\ndef test_it():\n    subprocess.run(['true'])\n"
    course = empty_course(tmp_path)
    save(course / "hw", {"stats.py": STATS, "test_it.py": test + "    assert stats.mean([1])\n"})
    account = cli(course, "import", "hw", status=1)
    assert account.count("in pytest and 0% here") == 1
    assert "verdicts differ" in account


DIFF_TESTS = """\
import subprocess
from report import save

def diff(command):
    save("out.txt")
    return subprocess.call(command, shell=True)

def test_any_spaces():
    assert diff("diff -wb out.txt expected.txt") == 0

def test_some_spaces():
    assert diff("diff -b out.txt expected.txt") == 0

def test_exactly():
    assert diff("diff out.txt expected.txt") == 0

def test_missing():
    assert diff("diff out.txt missing.txt") == 2
"""


def test_a_suite_may_compare_files_with_diff(tmp_path):
    code = "def save(path):\n    with open(path, 'w') as file:\n        file.write({!r})\n".format
    course = empty_course(tmp_path)
    files = {"report.py": code("a b\n"), "test_it.py": DIFF_TESTS, "expected.txt": "a b\n"}
    save(course / "hw", files)
    assert "every verdict agrees" in cli(course, "import", "hw")
    assert "expected.txt" not in handout(course, "hw")
    texts = {"right": "a b\n", "wide": "a   b ", "tight": "ab\n", "wrong": "a\nb\n"}
    found = grade_all(course, "hw", {who: {"report.py": code(text)} for who, text in texts.items()})
    scores = [list(points.values()) for _, points in found.values()]
    assert scores == [[1, 1, 1, 1], [1, 1, 0, 1], [1, 0, 0, 1], [0, 0, 0, 1]]
