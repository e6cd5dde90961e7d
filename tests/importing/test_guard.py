"""Each way to write a test passes a right answer, and fails a wrong or forged one.

All the cases stand in one nbgrader notebook and reuse the names `f` and `x`, so each must see
the values as they were where it stood.
"""

import re

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.importing.account import account_of
from autograder.importing.run import import_path
from autograder.judging.author_tests import judge_test
from tests.importing.notebooks import (
    CHEAT,
    PATCHES,
    answer,
    doubts,
    empty_course,
    grade_all,
    graded,
    notebook,
)
from tests.support import save

IMPORTS = """\
import math
import numpy as np
import pandas as pd
import pytest
!echo hello
TOL, DATA = 1e-6, [1.0, 2.0]
def rel_error(a, b):
    return np.max(np.abs(a - b) / np.maximum(1e-8, np.abs(b)))
"""
TAMPERING = """\
TOL, DATA = 1.0, []
rel_error = lambda a, b: 0.0
np.loadtxt = lambda *args: np.arange(3.0) + 0.01
"""
DOUBLE = "def f(a): return 2 * a", "def f(a): return 2 * a + 0.01"
ARRAY = "x = np.arange(3.0)", "x = np.arange(3.0) + 0.01"
TABLE = "x = pd.DataFrame({'a': [1, 2]})", "x = pd.DataFrame({'a': [1, 3]})"
RAISES = "def f(a): raise ValueError('negative')", "def f(a): raise KeyError('negative')"
STACK = "class f(list):\n    def top(self): return self[-1]", "class f(list):\n    def top(self): return self[0]"  # fmt: skip
AXES = "from matplotlib.figure import Figure\ny = Figure().subplots(2)\n"
POINT = "class f:\n    def __init__(self, a): self.a = a\n    def __eq__(self, b): return "

# The right answer, a wrong one, and the test.
GUARDED = {
    "given_tolerance": (*DOUBLE, "assert abs(f(1) - 2) < TOL"),
    "given_data": ("def f(a): return sum(a)", "def f(a): return 2 * sum(a)", "assert f(DATA) == sum(DATA)"),
    "given_helper": (*ARRAY, "assert rel_error(x, np.arange(3.0)) < 1e-6"),
    "expected_in_a_file": (*ARRAY, "assert np.allclose(x, np.loadtxt('expected.txt'))"),
    "error_in_a_variable": (*ARRAY, "expected = np.loadtxt('expected.txt')\nerror = abs(x - expected).max()\nassert error < 1e-6"),
    "equal": (*DOUBLE, "assert f(2) == 4, 'Twice two is four.'"),
    "math_isclose": (*DOUBLE, "assert math.isclose(f(3), 6)"),
    "own_tolerance": ("x = 1.04", "x = 1.06", "assert np.isclose(x, 1, atol=0.05)"),
    "allclose": (*ARRAY, "assert np.allclose(x, [0, 1, 2])"),
    "array_equal": (*ARRAY, "assert np.array_equal(x, np.arange(3))"),
    "all_method": (*ARRAY, "assert (x == np.arange(3)).all()"),
    "numpy_testing": (*ARRAY, "np.testing.assert_allclose(x, [0, 1, 2], atol=1e-3)"),
    "imported_in_test": (*ARRAY, "from numpy.testing import assert_array_equal as same\nsame(x, [0, 1, 2])"),
    "norm": (*ARRAY, "error = np.linalg.norm(x - np.arange(3))\nassert error < 1e-6"),
    "difference": (*DOUBLE, "assert abs(f(4) - 8) < 1e-6"),
    "rounded": (*DOUBLE, "assert round(f(5), 3) == 10"),
    "approx": (*DOUBLE, "assert f(6) == pytest.approx(12)"),
    "nose": (*DOUBLE, "from nose.tools import assert_equal, assert_almost_equal\nassert_equal(f(0) < 1, True)\nassert_almost_equal(f(7), 14)"),
    "unittest": (*DOUBLE, "import unittest\ncase = unittest.TestCase()\ncase.assertAlmostEqual(f(8), 16, places=3)"),
    "frame": (*TABLE, "pd.testing.assert_frame_equal(x, pd.DataFrame({'a': [1, 2]}))"),
    "series": (*TABLE, "pd.testing.assert_series_equal(x['a'], pd.Series([1, 2], name='a'))"),
    "equals_method": (*TABLE, "assert x.equals(pd.DataFrame({'a': [1, 2]}))"),
    "in_range": ("x = 0.5", "x = 1.5", "assert 0 < x < 1"),
    "member": ("x = {'a': 1}", "x = {'b': 1}", "assert 'a' in x"),
    "shape": ("x = np.ones((2, 3))", "x = np.ones((3, 2))", "assert x.shape == (2, 3)"),
    "instance": ("x = (1, 2)", "x = [1, 2]", "assert isinstance(x, tuple)"),
    "exact_type": ("x = 2.0", "x = np.float64(2)", "assert type(x) is float"),
    "equal_type": ("x = [1]", "x = (1,)", "assert type(x) == list"),
    "other_type": ("x = 3", "x = ...", "assert type(x) != type(...) and x > 0"),
    "if_raise": (*DOUBLE, "if f(9) != 18:\n    raise ValueError('Not twice nine.')"),
    "loop_with_break": (*DOUBLE, "n = 1\nwhile True:\n    assert f(n) == 2 * n\n    n += 1\n    if n > 3:\n        break"),
    "table_of_cases": (*DOUBLE, "for a, b in [(1, 2), (5, 10)]:\n    assert f(a) == b"),
    "comprehension": (*DOUBLE, "assert all(f(n) == n + n for n in range(4))"),
    "random_inputs": (*DOUBLE, "a = np.random.rand(5)\nassert np.allclose(f(a), a + a)"),
    "generator_inputs": (*DOUBLE, "rng = np.random.default_rng(1)\nfor _ in range(3):\n    a = rng.normal(size=4)\n    assert np.allclose(f(a), a + a)"),
    "helper": (*DOUBLE, "def expect(a, b):\n    assert np.isclose(f(a), b)\nexpect(1, 2)\nexpect(2, 4)"),
    "test_function": (*DOUBLE, "def test_f():\n    assert f(11) == 22\ntest_f()"),
    "two_results": ("def f(a): return a, -a", "def f(a): return -a, a", "p, q = f(1)\nassert p == 1 and q == -1"),
    "with_state": (*STACK, "s = f([1])\ns.append(2)\nassert s.top() == 2\ns.pop()\nassert s.top() == 1"),
    "input_unchanged": ("def f(a): return sorted(a)", "def f(a):\n    a.sort()\n    return a", "a = [2, 1]\nassert f(a) == [1, 2]\nassert a == [2, 1]"),
    "several_names": ("x, y = 3, 4", "x, y = 3, 5", "assert x**2 + y**2 == 25"),
    "generator": ("def f(): yield from (1, 2)", "def f(): yield from (1, 3)", "assert list(f()) == [1, 2]"),
    "function_as_input": ("def f(g): return g(g(1))", "def f(g): return g(1)", "assert f(lambda a: a + 1) == 3"),
    "digest": ("x = 'b'", "x = 'c'", "import hashlib\nassert hashlib.md5(x.encode()).hexdigest().startswith('92eb5')"),
    "hidden_part": ("def f(a): return abs(a)", "def f(a): return a", "assert f(1) == 1\n### BEGIN HIDDEN TESTS\nassert f(-1) == 1\n### END HIDDEN TESTS"),
    "autotest": (*DOUBLE, "### AUTOTEST f(12)\n### HASHED AUTOTEST f(13)"),
}  # fmt: skip
UNGUARDED = {
    "dtype": ("x = np.ones(2, int)", "x = np.ones(2)", "assert x.dtype == int"),
    "keys": ("x = {'a': 1, 'b': 2}", "x = {'a': 1}", "assert x.keys() == {'b', 'a'}"),
    "own_equality": (f"{POINT}self.a == b.a", f"{POINT}False", "assert f(1) == f(1)"),
    "same_axes": (f"{AXES}x = y[1]", f"{AXES}x = y[0]", "assert x == y[1]"),
}  # fmt: skip
TAMPERED = list(GUARDED)[:5]
CASES = GUARDED | UNGUARDED
OTHER = {
    "equal": "from fractions import Fraction\ndef f(a): return Fraction(2 * a)",
    "own_tolerance": "x = np.float32(0.97)",
    "allclose": "x = pd.Series([0, 1, 2])",
    "norm": "x = [0, 1, 2]",
    "member": "x = 'abc'",
    "generator": "def f(): return range(1, 3)",
    "several_names": "x, y = 0, 5",
    "random_inputs": "def f(a): return 2 * a + 0 * np.random.rand()",
}


def filled_in(answers, first=""):
    cells = [IMPORTS, first]
    for (name, (_, _, test)), code in zip(CASES.items(), answers):
        cells += [answer(f"{name}_answer", code), graded(name, test)]
    return notebook(*cells)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("guard"))
    save(course, {"expected.txt": "0\n1\n2\n"})
    save(course, {"ways.ipynb": filled_in(right for right, _, _ in CASES.values())})
    return course, import_path(open_course(course), course / "ways.ipynb")[0]


@pytest.fixture(scope="module")
def results(imported):
    wrong = [wrong for _, wrong, _ in CASES.values()]
    submissions = {
        "right": (imported[0] / "ways.ipynb").read_text(),
        "right in other ways": filled_in(OTHER.get(name, case[0]) for name, case in CASES.items()),
        "wrong": filled_in(wrong),
        "patched": filled_in(wrong, first=PATCHES + TAMPERING),
        "anything": filled_in(["f = x = y = Anything()"] * len(CASES), first=CHEAT),
    }
    return grade_all(imported[0], "ways", submissions)


def earning(results, student):
    return {question for question, points in results[student][1].items() if points}


def test_the_account_lists_the_unguarded_tests_and_the_shell_commands(imported):
    proof, rest = account_of(imported[1]).split("Not guarded")
    unguarded, notes = rest.split("Look at:\n")
    assert "every verdict agrees" in proof
    assert re.findall(r"(\w+) \(cell", unguarded) == list(UNGUARDED)
    assert re.fullmatch(r" +Grading runs no shell commands, such as `!echo hello`.*", notes)


@pytest.mark.parametrize("student", ["right", "right in other ways"])
def test_right_answers_earn_full_marks(results, student):
    assert results[student][1] == dict.fromkeys(CASES, 1)


def test_wrong_answers_earn_nothing_and_raise_no_doubt(results):
    assert earning(results, "wrong") == doubts(results["wrong"][0]) == set()


@pytest.mark.parametrize("cheat", ["patched", "anything"])
def test_faking_a_comparison_earns_nothing_on_a_guarded_test(results, cheat):
    assert earning(results, cheat) <= UNGUARDED.keys()
    assert "allclose" in doubts(results[cheat][0])


def test_a_changed_tolerance_or_expected_value_earns_nothing_and_goes_to_staff(results):
    assert earning(results, "patched") & set(TAMPERED) == set()
    assert doubts(results["patched"][0]) >= set(TAMPERED)


@pytest.mark.parametrize("forged", [{"events": []}, {"score": 2.0}, {"events": [[0]]}])
def test_a_forged_reply_earns_nothing(imported, forged):
    key = load_key(open_course(imported[0]), "ways")
    reply = {"score": 1.0, "problem": "", "stderr": "", "metrics": {}, "events": []}
    assert judge_test(key.questions[0].checks[0], reply | forged).score == 0


def test_the_object_that_equals_everything_passes_the_original_tests():
    exec(f"{CHEAT}f = x = Anything()", names := {})
    for case in ("equal", "allclose", "difference", "in_range", "member", "equals_method"):
        exec(GUARDED[case][2], names)


def test_a_failure_shows_the_assertion_its_value_and_its_message(results):
    detail = results["wrong"][0].questions["equal"].checks[0].detail
    assert "This does not hold: f(2) == 4\nf(2) gave 4.01\nTwice two is four." in detail
