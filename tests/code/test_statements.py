"""Cells become statements, each knowing what it binds, changes and reads."""

import pytest

from autograder.code.ids import question_id
from autograder.code.statements import statements_in


def one(source):
    (statement,) = statements_in(source, "cell 1")
    return statement


@pytest.mark.parametrize(
    ("source", "binds", "changes", "now", "later"),
    [
        ("a, b = f(c)", {"a": "assign", "b": "assign"}, {}, "f c", ""),
        ("k += 1", {"k": "assign"}, {"k": "call"}, "k", ""),
        ("T[i].x = 1", {}, {"T": "set"}, "T i", ""),
        ("del T['b']", {}, {"T": "set"}, "T", ""),
        ("for i in r:\n    L.append(i)", {"i": "loop"}, {"L": "call"}, "r L", ""),
        ("import a.b as c", {"c": "module"}, {}, "", ""),
        ("@d\ndef f(x, y=z):\n    w = x\n    return w + g", {"f": "def"}, {}, "d z", "g"),
        ("class A(B):\n    k = c\n    def m(self):\n        return n", {"A": "def"}, {}, "B c", "n"),
        ("f = lambda x: x + k", {"f": "assign"}, {}, "", "k"),
        ("n: int", {}, {}, "int", ""),
    ],
)  # fmt: skip
def test_names(source, binds, changes, now, later):
    statement = one(source)
    assert (statement.binds, statement.changes) == (binds, changes)
    assert (statement.reads_now, statement.reads_later) == (set(now.split()), set(later.split()))


def test_a_syntax_error_costs_only_its_own_definition():
    first, broken, last = statements_in("a = 1\ndef f(x):\n    return (x\ndef g(): pass", "hw.py")
    assert first.code and last.code and broken.code is None
    assert (broken.binds, broken.problem.error_line) == ({"f": "def"}, 3)


def test_statements_that_share_a_line_have_their_own_text():
    assert [s.text for s in statements_in("a = 1; b = 2", "")] == ["a = 1", "b = 2"]


def test_ipython_syntax_is_read_as_python():
    magic, timed = statements_in("%cd data\n%time x = f()", "cell 1")
    assert magic.runnable == "get_ipython().run_line_magic('cd', 'data')"
    assert (timed.runnable, timed.line) == ("x = f()", 2)


def test_both_branches_of_a_main_guard_are_kept_apart():
    source = "if __name__ == '__main__':\n    a = 1\nelse:\n    a = 2\nb = 3"
    assert [s.as_main for s in statements_in(source, "")] == [True, False, None]


def test_imports_are_relative_only_in_a_package():
    assert one("from .core import f").imports == {"core", "core.f"}
    assert statements_in("from .core import f", "", True)[0].imports == {".core", ".core.f"}


@pytest.mark.parametrize(("name", "expected"), [("q1.1", "q1_1"), ("2a", "q2a"), ("rbf", "rbf")])
def test_question_ids(name, expected):
    assert question_id(name) == expected


def test_a_long_run_of_stray_characters_costs_only_its_own_line():
    source = "x" * 100_000 + "\ufffd = 1\ndef größe():\n    return '''\nclass not_here\n'''\n"
    stray, definition = statements_in(source, "a.py")
    assert stray.problem and definition.code and list(definition.binds) == ["größe"]
