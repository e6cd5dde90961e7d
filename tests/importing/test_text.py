"""What is worked out from the text of code alone: markers, pruning, and tests that cannot fail."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.author_tests.idle import why_it_cannot_fail
from autograder.course.author_tests.pruning import with_one_test
from autograder.course.markers import without_solutions
from autograder.importing.readers.starter import marked_by_names, marked_by_starter
from tests.support import examples

LINES = ["x = 1", "y = (2,\n    3)", 's = """a\nb"""', 's = """a\nc"""', "z = 1 + \\\n    2", "# A note."]  # fmt: skip
LINES += ["", "def f():\n    return 1", "def f():\n    pass", "# Solution", "t = 1  # solution"]
programs = st.lists(st.sampled_from(LINES), max_size=6).map("\n".join)


@settings(max_examples=examples(100))
@given(programs, programs, st.sampled_from(["", "\n# BEGIN SOLUTION", "\ndef g(:"]))
def test_a_marked_solution_runs_as_the_solution_and_is_handed_out_as_the_starter(a, b, extra):
    marked = marked_by_starter(a, b + extra)
    assert ast.dump(ast.parse(marked)) == ast.dump(ast.parse(a))
    assert without_solutions(marked) == b + extra


def test_blanking_keeps_signatures_and_docstrings_and_nothing_else():
    code = 'class A:\n    def f(self):\n        """Doc."""\n        # Add.\n        return 1 + 1\ndef g(x): return 3\nk = 5'  # fmt: skip
    blank = without_solutions(marked_by_names(code, {"A", "g", "k"}), {"g", "k"})
    assert [part for part in ("Doc.", "def g(x)", "k = ...") if part not in blank] == []
    assert [part for part in ("Add.", "1 + 1", "3", "5") if part in blank] == []


SUITE = """\
import pytest
SHARED, LIMIT = 1, 2
SECRET = [4, 5]
def model(x):
    return SECRET
@pytest.fixture
def data():
    return SHARED
class Base:
    def test_inherited(self, data):
        assert data
class TestA(Base):
    def test_other(self):
        assert model(1)
def test_function():
    assert model(2)
"""


@pytest.mark.parametrize(
    ("test", "kept"),
    [
        ("TestA::test_inherited", {"SHARED", "data", "test_inherited"}),
        ("TestA::test_other", {"SECRET", "model", "test_other"}),
        ("test_function", {"SECRET", "model", "test_function"}),
    ],
)
def test_a_test_comes_with_only_what_it_needs(test, kept):
    text = with_one_test(SUITE, test)
    names = ["SHARED", "SECRET", "model", "data", "test_inherited", "test_other", "test_function"]
    assert {name for name in names if name in text} == kept
    assert ast.parse(text)
    assert text.count("\n") == SUITE.count("\n")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("assert f(1) == 2", ""),
        ("check(f)", ""),
        ("def t():\n    assert f()\nt()", ""),
        ("try:\n    f()\nexcept ValueError:\n    pass\nelse:\n    assert False", ""),
        ("def t():\n    assert f()", "never calls it"),
        ("assert (f(1) == 2, 'Wrong')", "always true"),
        ("assert True", "a constant"),
        ("f(1) == 2", "no `assert` before it"),
        ("np.allclose(f(1), 2)", "no `assert` before it"),
        ("try:\n    assert f()\nexcept Exception:\n    print('Wrong')", "catches the failure"),
        ("print(x)", "only shows values"),
    ],
)
def test_why_a_test_cannot_fail(cell, cause):
    found = why_it_cannot_fail({"style": "cell", "source": cell})
    assert cause in found if cause else not found
