"""Which loops are proved endless. `look()` asks, from inside the loop, and then leaves it."""

import linecache
import sys
import textwrap

import numpy as np
import pytest

from autograder.sandbox.inside.endless import find_endless_loop

ENDLESS = [
    "while True:\n    look()",
    "while 1:\n    for k in x:\n        look()\n        break",
    "i = 0\nwhile i < n:\n    total = x[i] + look()",
    "i = 0\nwhile i < len(x) and n:\n    look()",
    "i = 0\nwhile i < x.shape[0]:\n    look()",
    "error = np.float64(1)\nwhile error > 1e-6:\n    x = x - look()",
    "while True:\n    for k in range(9):\n        look()",
    "i = 0\nwhile i >= 0:\n    i += 1\n    look()",
    "i = 0.5\nwhile i < len(x):\n    i = i - 2\n    look()",
]
MAY_END = [
    "i = 0\nwhile i < n:\n    i += 1\n    look()",
    "i = 0\nwhile i < n:\n    i -= -1\n    look()",
    "i = 0\nwhile i < n:\n    i -= 1\n    look()\n    i += 2",
    "i = 0\nwhile i < n:\n    i -= 1\n    n -= 2\n    look()",
    "i = 0\nwhile i < n:\n    look()\n    i = n - 0",
    "i = 1\nwhile i > i * i - 99:\n    i += 1\n    look()",
    "i = np.int32(1)\nwhile i > 0:\n    i += 1\n    look()",
    "while True:\n    if look():\n        break",
    "while True:\n    for k in x:\n        look()\n    else:\n        break",
    "while True:\n    if look():\n        return 1",
    "while True:\n    if look():\n        raise ValueError",
    "i = 0\nwhile i < n:\n    i += look()",
    "i = 0\nwhile i < n:\n    for i in x:\n        look()",
    "i = 0\nwhile i < n:\n    [i := look() for _ in x]",
    "left = [1]\nwhile left:\n    look()",
    "left = [1]\nwhile len(left):\n    look()",
    "while x[0] > 0:\n    look()",
    "while GOING:\n    look()",
    "def stop():\n    nonlocal n\n    n = 0\nwhile n:\n    look()",
    "try:\n    while True:\n        look()\nexcept IndexError:\n    pass",
    "with np.errstate():\n    while True:\n        look()",
    "def inner():\n    while True:\n        look()\ntry:\n    inner()\nexcept IndexError:\n    pass",
    "while not n:\n    pass\nelse:\n    look()",
    "while not look():\n    pass",
    "while True:\n    next(iter([look()]))",
]


class Looked(BaseException):
    pass


def proved(body, shown=None):
    def source(text):
        return "def answer(x, n):\n" + textwrap.indent(text, "    ")

    def look():
        stack, frame = [], sys._getframe(1)
        while frame.f_globals is namespace:
            stack, frame = [*stack, frame], frame.f_back
        raise Looked(find_endless_loop(stack, lambda frame: True))

    namespace = {"look": look, "np": np, "GOING": True}
    linecache.cache["cell"] = (0, None, source(shown or body).split("\n"), "cell")
    exec(compile(source(body), "cell", "exec"), namespace)
    with pytest.raises(Looked) as caught:
        namespace["answer"](np.ones(3), 3)
    return caught.value.args[0]


@pytest.mark.parametrize("body", ENDLESS)
def test_an_endless_loop_is_found_with_its_line(body):
    assert proved(body) == (0, 2 if body.startswith("while") else 3)


@pytest.mark.parametrize("body", MAY_END)
def test_a_loop_that_may_end_is_left_to_run(body):
    assert proved(body) is None


def test_source_that_is_not_the_running_codes_proves_nothing():
    running, shown = "while n:\n    n -= look()", "while n:\n    k = look()"
    assert proved(shown)
    assert proved(running, shown) is None
