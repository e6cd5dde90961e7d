"""Random notebooks for invariant 8, and what Python itself makes of them.

Each answers `weights` (a variable) and `double` (a function). The answers are scaled so that they are
right in one chosen state of the notebook, which may be one that plain Python never reaches.
"""

import contextlib
import json
import math
import random
from dataclasses import dataclass

import numpy as np

from tests.support import cell, save

MASTER = '''\
# %% [markdown]
# # State

# %%
import numpy as np

weights = np.array([1.0, 2.0, 3.0])  # SOLUTION


# %%
def double(x):
    """Twice x."""
    return 2 * x  # SOLUTION
'''
CHECKS = '''\
from autograder import check


@check("weights", public=True)
def value():
    """Its value"""


@check("double", public=True)
def three_numbers(rng):
    return dict(x=rng.uniform(1, 2, 3))


@check("double")
def nine_numbers(rng):
    return dict(x=rng.uniform(1, 2, 9))
'''
CONFIG = "seed: a secret for tests\nassignments:\n  state:\n    allowed_imports: [numpy]\n"

START = """\
import numpy as np
rng = np.random.default_rng(0)
class Box:
    def __init__(self, held):
        self.held = held
    def grow(self):
        self.held += 1
def halve(values):
    values /= 2
K, T = 1.0, {'k': 1.0}
w = np.ones(3)
alias, view, box, other = w, w[1:], Box(w), T"""
HABITS = [
    # Aliases and changes in place
    *("alias *= 2", "view += 1", "np.add(w, 1, out=alias)", "halve(alias)", "box.grow()", "other['k'] += 1"),
    *("for part in (view, alias):\n    part[0] += 1", "w.T[0] = 5", "alias = alias + 1", "w = w.copy()"),
    # Generators
    *("rng.normal()", "K = rng.uniform(1, 2)", "np.random.rand()", "K = 1 + np.random.rand()", "np.random.seed(3)"),
    *("stream = (k for k in (2.0, 3.0, 4.0))", "K = next(stream)"),
    # Errors
    *("1 / 0", "print(undefined)", "1 / 0\nK = 7.0", "alias += 1\nT['absent']\nalias += 1", "K = (", "raise SystemExit"),
    # Redefinitions
    *("K = K * 2", "K = 3.0", "def halve(values):\n    values *= 3", "T = {'k': 4.0}"),
]  # fmt: skip
AFTER_WEIGHTS = ["held = weights\nheld *= 2", "halve(weights)", "weights[:2][0] += 1", "np.add(weights, 1, out=weights)", "Box(weights).grow()", "weights = weights * 2", "weights = weights / 2"]  # fmt: skip
STATE = "(K + T['k'] + w.sum())"
CHECK = {question: f'grader.check("{question}")' for question in ("weights", "double")}


def state_course(folder):
    files = {"solutions/state/state.py": MASTER, "solutions/state/checks.py": CHECKS}
    return save(folder, {**files, "grading_config.yaml": CONFIG})


@dataclass
class Notebook:
    cells: list
    right: dict
    """By question: whether plain Python has it right, at its check cell or at the end."""

    @classmethod
    def of(cls, cells):
        runs = [_verdicts(cells, by_statement) for by_statement in (True, False)]
        return cls(cells, {question: any(run[question] for run in runs) for question in CHECK})

    @property
    def ipynb(self):
        return json.dumps({"cells": list(map(cell, self.cells)), "metadata": {}, "nbformat": 4})

    @property
    def script(self):
        return "".join(f"# %%\n{source}\n\n" for source in self.cells)


def random_notebook(seed):
    rng = random.Random(seed)

    def some(habits):
        return rng.choices(habits, k=rng.randint(0, 3))

    above = [START, *some(HABITS), *some(HABITS)]
    between = some(HABITS + AFTER_WEIGHTS * 2)
    below = some(HABITS), some(HABITS + AFTER_WEIGHTS)
    # Each is right in the state that some of the cells make: mostly all, and sometimes too few.
    weights = _state([c for c in above if c is START or rng.random() < 0.85])
    double = _state([*above, *between, *below[0], *below[1] * rng.randint(0, 1)][: rng.choice([2, 99, 99])])  # fmt: skip
    cells = [*above, f"weights = np.array([1.0, 2.0, 3.0]) * {STATE} / {weights!r}", *between, CHECK["weights"]]  # fmt: skip
    cells += [f"def double(x):\n    return 2 * x * {STATE} / {double!r}", *below[0], CHECK["double"], *below[1]]  # fmt: skip
    return Notebook.of(cells)


def _execute(source, namespace, by_statement=True):
    """Run a cell with `exec`: each statement failing alone, or as Jupyter does."""
    pieces = source.replace("\n ", "\0").split("\n") if by_statement else [source]
    for piece in pieces:
        with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(None):
            exec(piece.replace("\0", "\n "), namespace)


def _state(cells):
    np.random.seed(0)
    namespace = {}
    for source in cells:
        _execute(source, namespace)
    return float(eval(STATE, namespace))


def _verdicts(cells, by_statement):
    np.random.seed(0)
    namespace, right = {}, dict.fromkeys(CHECK, False)
    tests = {
        "weights": lambda: np.allclose(namespace["weights"], [1, 2, 3], rtol=1e-4),
        "double": lambda: math.isclose(namespace["double"](1.0), 2, rel_tol=1e-4),
    }
    for source in [*cells, *CHECK.values()]:
        for question in (q for q in CHECK if CHECK[q] == source):
            with contextlib.suppress(KeyError, TypeError):
                right[question] |= bool(tests[question]())
        _execute(source, namespace, by_statement)
    return right
