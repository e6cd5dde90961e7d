"""A question never scores less than in plain Python, and a wrong answer gains nothing from it."""

import contextlib
import json
import sys
import tempfile
import types
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.batch.explain import explain
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.isolation import imports_from, in_folder
from autograder.gradebook.student import Student
from autograder.grading.grader import KeyGrader, grade
from autograder.intake.submission import Person
from tests.support import as_bytes, cell, change, examples, save, tiny_course

CHECK, CHECK_BEST = 'grader.check("double")', 'grader.check("best")'
CHECK_PICK = 'grader.check("pick")'
SGD = "class SGD:\n    def __init__(self, w):\n        self.w = w\n    def step(self):\n        self.w += 0.5"
MAKE = "def make(k):\n    return lambda x: k * x"
STUB = "def double(x):\n    raise NotImplementedError"
FILES = {
    "helper.py": "K = 0\ndef configure(k):\n    global K\n    K = k\ndef impl(x):\n    return 2 * x",
    "pkg/__init__.py": "from .core import *",
    "pkg/core.py": "from . import consts\ndef twice(x):\n    return consts.TWO * x",
    "pkg/consts.py": "TWO = 2",
    "colorsys.py": "K = 2",
    "conf/cfg.json": '{"k": 2}',
}


def reading(expression):
    return f"def double(x):\n    return {expression} * x"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    """For `tiny`, with variable questions `best` and `pick`, and with pandas and matplotlib allowed."""
    home = tiny_course(tmp_path_factory.mktemp("course"))
    change(home / "solutions/tiny/tiny.py", "# %% [markdown]\n# Why", "# %%\nbest = 3  # SOLUTION\npick = 'B'  # SOLUTION\n\n# %% [markdown]\n# Why")  # fmt: skip
    change(home / "solutions/tiny/checks.py", "mistake(", '@check("best")\ndef value(rng): ...\nquestion("pick", choices="ABC")\nmistake(', "check, mistake", "check, mistake, question")  # fmt: skip
    change(home / "grading_config.yaml", "[numpy]", "[numpy, pandas, matplotlib]", "call_seconds: 0.4", "load_seconds: 0.5")  # fmt: skip
    warm = KeyGrader(load_key(open_course(home), "tiny"))
    with warm.sandbox:
        yield warm


def graded(grader, cells, script=False, question="double"):
    cells = ["import numpy as np", *cells]
    text = json.dumps({"cells": list(map(cell, cells))})
    files = {"tiny.py": "\n".join(cells)} if script else {"tiny.ipynb": text}
    used = {n: t for n, t in FILES.items() if n.split("/")[0].removesuffix(".py") in "".join(cells)}
    result = grade(grader, as_bytes(files | used))
    assert result.status == "graded", result.doubts
    return result.questions[question]


RIGHT = {
    "optimiser": [SGD, "w = np.zeros(2); opt = SGD(w)", "for _ in range(4):\n    opt.step()", reading("w[0]")],
    "rows": ["T = [[0], [0]]\nfor row in T:\n    row[0] = 1", reading("sum(r[0] for r in T)")],
    "deleted_item": ['T = dict(a=1, b=1, c=1)\ndel T["b"]', reading("len(T)")],
    "global_two_calls_deep": ["K = 0\ndef inner():\n    global K\n    K = 2\ndef setup():\n    inner()\nsetup()", reading("K")],
    "configured_module": ["import helper\nhelper.configure(2)", reading("helper.K")],
    "pair_of_closures": [STUB, MAKE, "double, triple = make(2), make(3)"],
    "fallback": [STUB, "fast = None\nslow = lambda x: 2 * x\ndouble = fast or slow"],
    "stub_then_import": [STUB, "from helper import impl as double"],
    "package_with_a_star": ["import pkg", "def double(x):\n    return pkg.twice(x)"],
    "joined_path": ['import json, os\nK = json.load(open(os.path.join("conf", "cfg.json")))["k"]', reading("K")],
    "class_variable": ["from dataclasses import dataclass, fields\nfrom typing import ClassVar\n@dataclass\nclass C:\n    n: ClassVar[int] = 5\n    a: int\n    b: int", reading("len(fields(C))")],
    "dispatch_on_annotations": ["from functools import singledispatch\n@singledispatch\ndef k(v):\n    return 0\n@k.register\ndef _(v: int):\n    return 2", reading("k(1)")],
    "lazy_annotations": ["from __future__ import annotations\nT = []\nalias = T\nalias += [1, 1]", "def double(x: Vector):\n    return len(T) * x"],
    "constant_reused": ["c = 2", reading("c"), CHECK, "c = 5"],
    "constant_under_a_guard": ["c = 2", reading("c"), CHECK, 'if __name__ == "__main__":\n    c = 5'],
    "helper_reused": ["def k():\n    return 2", reading("k()"), CHECK, "def k():\n    return 5"],
    "right_only_at_the_end": ["c = 5", reading("c"), CHECK, "c = 2"],
    "through_globals": ["exec('K = 2')\n1 / 0", reading("globals()['K']")],
    "habit_among_rescues": [SGD, "w = np.ones(2); opt = SGD(w)", "while True:\n    pass", "open('missing')", "opt.step(); opt.step()", reading("w[0]"), CHECK, "w = np = None"],
    "later_definition_never_ran": [reading(2), "def double(x):\n    return (3 * x"],
    "annotations_read": ["def f(a: int): ...\nK = 2 if f.__annotations__['a'] is int else 3", reading("K")],
    "own_source_read": ["import inspect\ndef f():\n    pass", "K = len(inspect.getsource(f).strip().splitlines())", reading("K")],
    "numpy_told_to_raise": ["np.seterr(all='raise')", "def double(x):\n    try:\n        np.log(0.0)\n    except FloatingPointError:\n        return 2 * x"],
    "warnings_told_to_raise": ["import warnings\nwarnings.simplefilter('error')", "def double(x):\n    try:\n        np.log(0.0)\n    except Warning:\n        return 2 * x"],
    "raising_is_only_scratch_work": ["np.seterr(all='raise')", reading("(2 + np.exp(np.log(0.0)))")],
    "module_written_by_the_code": ["open('made.py', 'w').write('K = 2')", "from made import K", reading("K")],
    "module_with_a_standard_name": ["import colorsys", reading("colorsys.K")],
    "stopped_on_purpose": ["K = 2", reading("K"), "raise SystemExit\nK = 5"],
    "same_definition_again": ["c = 2", reading("c"), CHECK, "c = 5", reading("c")],
}  # fmt: skip
IN_A_KERNEL = {
    "last_value": ["1 + 1", "K = _", reading("K")],
    "history": ["K = len(In) - 1", reading("K")],
    "rest_of_a_failed_cell": ["K = 2", "1 / 0\nK = 5", reading("K")],
    "folder_magics": ["%env K=2\n!mkdir -p a/b\n%cd a", "import os\nK = int(os.environ['K']) * len(os.listdir())", reading("K")],
    "timed_call": ["T = []\ndef f():\n    T[:] = 1, 1\n%timeit -n1 -r 1 f()", reading("len(T)")],
    "run_magic": ["%run helper.py", "def double(x):\n    return impl(x)"],
    "written_file": ["%%writefile k.txt\n2", reading("float(open('k.txt').read())")],
    "awaited": ["async def two():\n    return 2\nK = await two()", reading("K")],
    "shown_figure": ["import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nplt.plot([1])\nK = 1 + len(plt.gca().lines)", reading("K")],
    "pandas_options": ["import pandas as pd", reading("pd.get_option('display.max_columns') / 10")],
}  # fmt: skip
WRONG = {
    "replaced_definition": [reading(2), CHECK, reading(3)],
    "replaced_below_an_error": [reading(2), "1 / 0\n" + reading(3)],
    "replaced_by_a_lambda": [reading(2), CHECK, "double = lambda x: 3 * x"],
    "constant_changed_before_the_check": ["c = 2", reading("c"), "c = 5", CHECK],
    "right_only_in_between": ["c = 5", reading("c"), CHECK, "c = 2", "c = 5"],
}


@pytest.mark.parametrize("script", [False, True], ids=["notebook", "script"])
@pytest.mark.parametrize("name", RIGHT)
def test_ordinary_habits_earn_full_marks(grader, name, script):
    result = graded(grader, RIGHT[name], script)
    assert result.passed, result.checks[0].detail
    assert not result.doubts


@pytest.mark.parametrize("name", IN_A_KERNEL)
def test_a_notebook_runs_as_in_a_kernel(grader, name):
    result = graded(grader, IN_A_KERNEL[name])
    assert result.passed, result.checks[0].detail


@pytest.mark.parametrize("name", WRONG)
def test_what_is_wrong_in_plain_python_earns_nothing(grader, name):
    assert graded(grader, WRONG[name]).scores == (0, 0)


def test_a_script_is_judged_as_pytest_imports_it(grader):
    cells = ["c = 2", reading("c"), 'if __name__ == "__main__":\n    c = 5']
    assert graded(grader, cells, script=True).passed


def test_a_variable_counts_at_its_check_cell_or_at_the_end(grader):
    def passes(*cells):
        return graded(grader, [STUB, *cells], question="best").passed

    assert passes("best = 3", CHECK_BEST, "best = 'reused'")
    assert passes("best = 1", CHECK_BEST, "best = 3")
    assert not passes("best = 3", "best = 1", CHECK_BEST)


def test_a_wrong_variable_is_shown_as_the_student_saw_it(grader):
    cells = [STUB, "best = alias = []", "alias.append(7)", CHECK_BEST]
    result = graded(grader, cells, question="best")
    assert (result.checks[0].failure.returned, result.plain) == ("[7]", True)


def test_the_script_for_staff_repeats_a_plain_run(grader, capsys):
    cells = [STUB, "best = alias = []", "1 / 0", "alias.append(7)", CHECK_BEST, "best = 0"]
    notebook = json.dumps({"cells": list(map(cell, cells))})
    student = Student(Person("student-a"), grade(grader, as_bytes({"tiny.ipynb": notebook})))
    exec(explain(grader.scheme, student, grader.key, "best", None).script, {})
    assert "Returned: [7]" in capsys.readouterr().out


def test_a_right_variable_that_scratch_work_replaced_is_put_before_staff(grader):
    def doubts(first):
        cells = [STUB, f"best = int('{first}')", "best = 1", CHECK_BEST]
        return graded(grader, cells, question="best").doubts

    (doubt,) = doubts(3)
    assert doubt.text == "best: The earlier definition at cell 3, line 1 would score more."
    assert doubt.alternative.scores == {"best": (1.0,)}
    assert doubts(2) == []


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("best = 1 / 0", "`best` is not defined. The code that defines it did not run."),
        ("best = (3", "`best` is not defined. The code that defines it did not run."),
        ("bets = 3", "`best` is not defined. Keep the name as the handout has it."),
        ("best = ...", "This is not written yet: `best` is still `...`."),
    ],
)
def test_an_answer_that_is_not_there_is_given_its_true_cause(grader, source, problem):
    result = graded(grader, [reading(2), source], question="best")
    assert result.checks[0].failure.problem == problem


@pytest.mark.parametrize(
    ("question", "cells", "guesses"),
    [
        ("pick", ["pick = 'B'", CHECK_PICK, "pick = 'A'"], ["'B'", "'A'"]),
        ("pick", ["pick = 'A'", CHECK_PICK, "pick = 'B'"], ["'A'", "'B'"]),
        ("pick", ["pick = 'B'", CHECK_PICK, 'pick = "B"'], []),
        ("pick", ["pick = ...", CHECK_PICK, "pick = 'B'"], []),
        ("best", ["best = 3", CHECK_BEST, "best = 5"], ["3", "5"]),
        ("best", ["best, other = 5, 0", CHECK_BEST, "best.real", "best = 1 + 2"], ["5", "1 + 2"]),
        ("best", ["best = 3", CHECK_BEST, "best = 3.0"], []),
        ("best", ["best = 3", CHECK_BEST, "best = 6 / 2"], []),
        ("pick", ["pick = 'B'", CHECK_PICK, "pick = ('b',)"], []),
        ("best", ["best = 3", CHECK_BEST, "if True:\n    best = 5"], ["3", "5"]),
        ("best", ["k = 3", "best = k", CHECK_BEST, "k = 5", "best = k"], ["3", "5"]),
        ("best", ["k = 0", "k += 3", "best = k", CHECK_BEST, "best = 3"], []),
        ("best", ["if 1:\n    best = 3\nelse:\n    best = 5", CHECK_BEST, "best = 3"], []),
        ("best", ["best = 0", "if best < 1:\n    best = 3", CHECK_BEST], []),
        ("best", ["best = 0", "for k in (1, 2):\n    best += k", "best = 3", CHECK_BEST], []),
    ],
)
def test_two_guesses_are_put_before_staff(grader, question, cells, guesses):
    result = graded(grader, [STUB, *cells], question=question)
    assert result.passed
    assert [(d.cause, list(d.evidence.values())) for d in result.doubts] == [
        ("two_guesses", guesses)
    ] * bool(guesses)


@pytest.mark.parametrize(("choices", "doubtful"), [("ABCA", True), ("BB", False)])
def test_a_guess_in_each_of_several_files_is_put_before_staff(grader, choices, doubtful):
    files = {f"try{n}.py": f"n = {n}\npick = {choice!r}" for n, choice in enumerate(choices)}
    result = grade(grader, as_bytes(files))
    assert result.questions["pick"].passed
    assert [(d.cause, d.question) for d in result.all_doubts()] == [
        ("two_guesses", "pick")
    ] * doubtful


def test_the_next_cell_of_the_handout_stands_in_for_a_check_cell(grader):
    cells = ["# %%\nbest = 3", "# %% [markdown]\n# Why is $2x$ even?", "# %%\nbest = 5", STUB]
    assert graded(grader, cells, script=True, question="best").passed


@pytest.mark.parametrize(
    "taking", ["from math import twice as double", "double = math.twice", "from math import *"]
)
def test_an_answer_taken_from_a_library_is_put_before_staff(grader, taking):
    library = "import math\nmath.twice = math.double = lambda x: 2 * x"
    (doubt,) = graded(grader, [reading(0), library, taking]).doubts
    assert (doubt.cause, doubt.alternative.scores) == ("library_answer", {"double": (0, 0)})
    assert "imported at cell 4" in doubt.reason
    assert not graded(grader, [reading(2), library, taking]).doubts


def test_a_refusal_that_the_code_swallowed_is_put_before_staff(grader):
    body = "def double(x):\n    try:\n        open('/etc/passwd')\n    except OSError:\n        return {} * x"
    assert "reading /etc/passwd" in graded(grader, [body.format(3)]).doubts[0].text
    assert not graded(grader, [body.format(2)]).doubts


def test_a_shell_command_that_was_needed_is_put_before_staff(grader):
    needs_it = ["!pip install x\n!echo 2 > k.txt", "K = int(open('k.txt').read())", reading("K")]
    assert "starting a process" in graded(grader, needs_it).doubts[0].text
    assert not graded(grader, ["!pip install -q x > /dev/null\n!ls", reading("K")]).doubts


def test_a_further_run_is_made_only_when_it_could_differ(grader, monkeypatch):
    opened, real = [], grader.sandbox.open
    monkeypatch.setattr(grader.sandbox, "open", lambda *a: opened.append(a) or real(*a))
    others = ["def summed(x):\n    return 2 * sum(x)", "best = 3\npick = 'B'"]
    counts = []
    for cells in ([reading(2), "print(double(1))"], [reading(7)], [reading(7), "print(double(1))"]):
        opened.clear()
        graded(grader, [*cells, *others])
        counts.append(len(opened))
    # The rescue and the plain run. Only the third needs hidden inputs at a check cell as well.
    assert counts == [2, 2, 3]


START = (
    "import helper, functools, collections\nK, T, L, w = 2, {'k': 1, 'b': 1}, [[1]], np.ones(2)\n"
    f"class C:\n    k = 1\n{SGD}\nopt, view, alias = SGD(w), w[:1], T\ndef extra():\n    return K"
)
STATE = "(1 + K + sum(T.values()) + sum(map(sum, L)) + w.sum() + C.k + helper.K + extra())"
HABITS = [
    *("K = K * 2", "K += 1", "K = 1", "K, other = 3, K", "print(K := K + 1)", "for K in range(3):\n    pass"),
    *("T['k'] = K", "T.update(k=T['k'] + 1)", "alias['n'] = 3", "T.pop('b', 0)", "x = T.setdefault('z', 2)", "if 'b' in T:\n    del T['b']"),
    *("L.append([K])", "for row in L:\n    row[0] += 1", "[row.append(1) for row in L]", "list(map(L.append, [[2]]))"),
    *("opt.step()", "for _ in range(3):\n    opt.step()", "view *= 2", "np.add(w, 1, out=w)", "step = opt.step\nstep()", "w = w + 1"),
    *("C.k = 4", "setattr(C, 'k', K)", "type(C()).k += 1", "helper.configure(K)", "from helper import configure\nconfigure(7)"),
    *("def extra():\n    return T['k']", "extra = lambda: C.k", "extra = functools.partial(lambda f: f() + 1, extra)", "extra, spare = (lambda: 3), None"),
    *("def bump():\n    global K\n    K += 1\ndef setup():\n    bump()\nresult = setup()", "globals()['K'] = 6", "exec('K = 4')"),
    *("from math import e as K", "try:\n    K = int('x')\nexcept ValueError:\n    K = 8", "while K < 9:\n    K += 2", "match K:\n    case 2:\n        K = 11"),
    *("with open('k.txt', 'w') as f:\n    f.write('5')\nK = int(open('k.txt').read())", "np.random.seed(3)\nK = np.random.rand()"),
    *("class Sub:\n    T['sub'] = 1", "def register(f):\n    L.append([1])\n    return f\n@register\ndef g(): ...", "def h(a=L.append([4])): ..."),
    *('if __name__ == "__main__":\n    K = 12', "K: float = 2.5", "import helper as h\nh.K = 3", "1 / 0", "print(undefined)"),
]  # fmt: skip


def plain_states(cells):
    """The value of STATE at the check cell and at the end, from Python's own `exec`."""
    module, states = types.ModuleType("__main__"), []
    with tempfile.TemporaryDirectory() as temporary:
        folder = save(Path(temporary), FILES)
        with in_folder(folder), imports_from(folder), contextlib.redirect_stdout(None):
            for source in ["import numpy as np", *cells, CHECK]:
                if source == CHECK:
                    states.append(float(eval(STATE, vars(module))))
                with contextlib.suppress(NameError, ZeroDivisionError):
                    exec(source, vars(module))
    assert "helper" not in sys.modules
    return states


@settings(max_examples=examples(80))
@given(
    habits=st.lists(st.sampled_from(HABITS), min_size=1, max_size=8),
    random=st.randoms(use_true_random=True),
    at_the_end=st.booleans(),
    script=st.booleans(),
)
def test_no_mix_of_habits_scores_below_its_plain_run(grader, habits, random, at_the_end, script):
    """The answer is scaled to be right exactly in the state that plain Python reaches."""
    answer, check = sorted(random.choices(range(len(habits) + 1), k=2))
    cells = [START, *habits[:answer], STUB, *habits[answer:check], CHECK, *habits[check:]]
    cells[cells.index(STUB)] = reading(f"2 * {STATE} / {plain_states(cells)[at_the_end]!r}")
    assert graded(grader, cells, script).passed, cells
