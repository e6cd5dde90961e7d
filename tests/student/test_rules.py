import ast
from types import SimpleNamespace

import pytest

from autograder.code.rules import find_broken_rule
from autograder.records.questions import Check, Question
from autograder.records.result import CheckResult, Status

SOLVE = "numpy.linalg.solve"
LOOP = "def slow(x):\n for i in x: pass\n"
MODEL = "class f:\n def fit(self, x): return self.step(x)\n def naive(self, x):\n  while x: pass\n"

BROKEN = [
    ("loops", "def f(x):\n for i in x: pass", "for i in x: pass"),
    ("loops", "def f(x):\n while x: x -= 1", "while x: x -= 1"),
    ("loops", "def f(x):\n return sum(i for i in x)", "return sum(i for i in x)"),
    ("loops", "f = lambda x: [i for i in x]", "f = lambda x: [i for i in x]"),
    ("loops", "def f(x): return g(x)\ndef g(x): return slow(x)\n" + LOOP, "for i in x: pass"),
    ("loops", LOOP + "f = slow", "for i in x: pass"),
    ("loops", LOOP + "import functools\nf = functools.partial(slow)", "for i in x: pass"),
    ("loops", LOOP + "T = {}\nT['a'] = slow\ndef f(x): return T['a'](x)", "for i in x: pass"),
    ("loops", LOOP + "def f(x, g=slow): return g(x)", "for i in x: pass"),
    ("loops", "def make():\n def g(x):\n  while x: pass\n return g\nf = make()", "while x: pass"),
    ("loops", "def f(x):\n def g():\n  while x: pass\n return g()", "while x: pass"),
    ("loops", "def f(x):\n return list(map(abs, x))", "return list(map(abs, x))"),
    ("loops", "f = np.vectorize(abs)", "f = np.vectorize(abs)"),
    ("loops", "@np.vectorize\ndef f(x): return x", "@np.vectorize"),
    ("loops", MODEL + " def step(self, x): return self.naive(x)", "while x: pass"),
    ("loops", LOOP + "class f: pass\nf.fit = slow", "for i in x: pass"),
    ("loops", "class A:\n def fit(s):\n  while s: pass\nclass f(A): pass", "while s: pass"),
    ("loops", "class A:\n def go(s):\n  while s: pass\ndef f(): return A().go()", "while s: pass"),
    ("loops", "class A:\n def go(s):\n  while s: pass\na = A()\ndef f(): a.go()", "while s: pass"),
    (SOLVE, "def f(a): return np.linalg.solve(a, a)", "def f(a): return np.linalg.solve(a, a)"),
    (SOLVE, "from numpy.linalg import solve as s\ndef f(a):\n s(a)", "s(a)"),
    (SOLVE, "from numpy.linalg import *\ndef f(a):\n solve(a)", "solve(a)"),
    (SOLVE, "def f(a):\n import numpy.linalg as la\n la.solve(a)", "la.solve(a)"),
    (SOLVE, "la = np.linalg\ndef f(a):\n m = la\n m.solve(a)", "m.solve(a)"),
    (SOLVE, "def f(a):\n getattr(np.linalg, 'solve')(a)", "getattr(np.linalg, 'solve')(a)"),
    (SOLVE, "def f(a):\n __import__('numpy').linalg.solve(a)", "__import__('numpy').linalg.solve(a)"),
    (SOLVE, "def f(a):\n np.linalg._linalg.solve(a)", "np.linalg._linalg.solve(a)"),
    ("sklearn", "from sklearn.svm import SVC\ndef f(a):\n SVC().fit(a)", "SVC().fit(a)"),
    ("sklearn", "from sklearn.svm import *\ndef f(a):\n SVC().fit(a)", "SVC().fit(a)"),
    ("sklearn", "from sklearn.svm import SVC as f", "from sklearn.svm import SVC as f"),
    ("sorted", "def f(a):\n return sorted(a)", "return sorted(a)"),
    ("pandas.DataFrame.apply", "def f(t):\n return t.apply(len)", "return t.apply(len)"),
]  # fmt: skip

KEPT = [
    ("loops", LOOP + "def f(x): return x\nfor i in range(3): print(f(i), slow(i))"),
    ("loops", "def f(x):\n for i in x: pass\ndef f(x): return x"),
    ("loops", LOOP + "def f(slow): return slow"),
    ("loops", LOOP + "def f(x):\n slow = 2\n return slow * x"),
    ("loops", "def f(x):\n 'for i in x'\n return x\n for i in x: pass"),
    ("loops", "def f(x):\n if False:\n  while x: pass\n def old():\n  while x: pass\n return x"),
    ("loops", "def f(A, B):\n A, B = (np.asarray(M) for M in (A, B))\n A, B = map(abs, [A, B])"),
    ("loops", "T = [i for i in range(9)]\nfor i in T: T[i] = 1\ndef f(x): return T[x]"),
    ("loops", LOOP + "T = slow([1])\ndef f(x): return T"),
    ("loops", MODEL + " def step(self, x): return x\n def __repr__(s): return [i for i in s]"),
    ("loops", "class A:\n def fit(s):\n  while s: pass\nclass f(A):\n def fit(s): pass"),
    ("loops", "def f(t): return t.map(abs)\nf = f"),
    ("loops", "def map(x): return x\ndef f(x): return map(x) + f(x - 1)"),
    (SOLVE, "def solve(a): return a\ndef f(a): return solve(a) + np.linalg.norm(a)"),
    (SOLVE, "from numpy.linalg import solve\ndef f(a): return a\nassert f(1) == solve(1)"),
    (SOLVE, "from numpy.linalg import solve\ndef solve(a): pass\ndef f(a): solve(a)"),
    (SOLVE, "from scipy.linalg import solve\ndef f(a): np.linalg.solve_other(solve(a))"),
    ("scipy", "from numpy import *\nfrom scipy.linalg import *\ndef f(a): zeros(len(a))"),
    ("sklearn", "from sklearn.svm import *\nimport sklearn\ndef f(a: sklearn.X): return len(a)"),
    ("numpy.power", "def f(a): return np.random.power(a)"),
]  # fmt: skip


def statements(source, label="hw.py"):
    return [SimpleNamespace(node=n, label=label, source=source) for n in ast.parse(source).body]


def broken(rule, source, modules=(), name="f", variable=False, given="", exempt=()):
    check = Check("", False, 1, [{}], [0], "", 0, 0, "def run(code): code.f().fit(1)")
    question = Question("q", name, variable, [check], [], [], [rule])
    code = {"": statements(f"import numpy as np\n{source}")}
    for path, text in dict(modules).items():
        code[path[:-3].removesuffix("/__init__").replace("/", ".")] = statements(text, path)
    return find_broken_rule(question, code, ast.parse(given).body, exempt)


@pytest.mark.parametrize(("rule", "source", "line"), BROKEN)
def test_a_broken_rule_is_found_at_its_line(rule, source, line):
    assert broken(rule, source).code == line


@pytest.mark.parametrize(("rule", "source"), KEPT)
def test_a_right_answer_is_not_accused(rule, source):
    assert broken(rule, source) is None


def test_rules_hold_across_the_students_modules():
    modules = {
        "hw/__init__.py": "from .util import *",
        "hw/util.py": LOOP + "def fast(x): return x",
        "hw/net.py": "from . import slow, util\ndef a(x): slow(x)\ndef b(x): util.fast(x)",
    }
    assert broken("loops", "", modules, "hw.net.a").text == (
        "This question must be answered without loops, but your code uses a `for` loop at "
        "hw/util.py, line 2, in `slow`."
    )
    assert broken("loops", "", modules, "hw.net.b") is None
    assert broken("loops", "import hw.net as n\ndef f(x): n.a(x)", modules).label == "hw/util.py"
    assert broken("loops", "", modules, "hw.net.a", exempt=["hw.util.slow"]) is None


def test_the_handouts_own_code_is_not_the_students():
    given = LOOP + "def f(x):\n for epoch in range(9):\n  ...\n np.linalg.solve(x, 1)"
    filled = given.replace("...", "x = slow(x)")
    assert broken("loops", filled, given=given) is None
    assert broken(SOLVE, filled, given=given) is None
    assert broken("loops", given.replace("...", "for i in x: pass"), given=given).line == 6
    assert broken(SOLVE, given.replace("...", "np.linalg.solve(x, 2)"), given=given).line == 6


def test_a_variable_is_judged_by_the_statements_that_built_it():
    def line(source, **options):
        found = broken("loops", source, variable=True, **options)
        return found and found.code

    assert line("f = []\nfor i in x:\n f.append(i)") == "for i in x:"
    assert line("t = 0\nwhile t < 9:\n t += 1\nf = t") == "while t < 9:"
    assert line("t = 0\nwhile t < 9:\n t += 1\nf = t", exempt=["t"]) is None
    assert line("f = np.ones(3)\nfor v in f:\n print(v)") is None
    assert line("f = [i for i in x]\nf = np.ones(3)") is None
    assert line("def slow(x): return x\nf = slow(1)\n" + LOOP) is None


def test_a_broken_rule_takes_the_score_and_keeps_other_failures():
    results = [CheckResult("a", False, Status.PASSED, 1), CheckResult("b", True, Status.WRONG)]
    first, second = broken("loops", LOOP + "f = slow").fail(results)
    assert (first.status, first.score, second) == (Status.FORBIDDEN, 0, results[1])
    assert first.detail.endswith("in `slow`.\n    for i in x: pass")
