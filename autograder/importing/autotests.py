"""Turn nbgrader's AUTOTEST lines into assertions, with the values that the solution gives."""

from __future__ import annotations

import hashlib
import itertools
import re
from collections.abc import Callable, Mapping
from typing import Any

AUTOTEST = re.compile(r"(?m)^([ \t]*)#[# ]*(HASHED )?AUTOTEST (.*)")
RECORDER = "__autotest__"

_COMPARED = {
    "float": "round({0}, 2)",
    "set": "sorted(map(str, {0}))",
    "dict": "sorted(map(str, ({0}).items()))",
    "DataFrame": "({0}).reindex(sorted(({0}).columns), axis=1)",
}
"""By type, what nbgrader's default templates compare in place of the value itself."""


def recording(code: str) -> str:
    """Return a test cell in which each AUTOTEST expression is passed to the RECORDER."""
    return _replaced(code, lambda n, text, hashed: [f"{RECORDER}({n}, {text!r}, {hashed}, {text})"])


def with_assertions(code: str, recorded: Mapping[int, list[str]]) -> str:
    """Return a test cell with what `assertions_for` gave for each AUTOTEST expression."""
    return _replaced(code, lambda number, text, _: recorded.get(number, [text]))


def assertions_for(code: str, value: Any, hashed: bool) -> list[str]:
    """Return the lines that check an expression's type and text."""
    kind = type(value).__name__
    template = _COMPARED.get(kind, "{0}")
    text = str(eval(template.format("value"), {"value": value}))
    lines = [f"assert type({code}).__name__ == {kind!r}"]
    if not hashed:
        return [*lines, f"assert str({template.format(code)}) == {text!r}"]
    digest = hashlib.sha256(text.encode()).hexdigest()
    check = f"assert sha256(str({template.format(code)}).encode()).hexdigest() == {digest!r}"
    return [*lines, "from hashlib import sha256", check]


def _replaced(code: str, lines_for: Callable[[int, str, bool], list[str]]) -> str:
    numbers = itertools.count()

    def replace(match: re.Match[str]) -> str:
        texts = filter(None, map(str.strip, match[3].split(";")))
        lines = (line for text in texts for line in lines_for(next(numbers), text, bool(match[2])))
        return "\n".join(match[1] + line for line in lines)

    return AUTOTEST.sub(replace, code)
