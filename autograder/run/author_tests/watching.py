"""Note the values that a test compares, without changing what it does.

A *site* is an expression in the test, and its *operands* are the parts of it that come from the
student's code. Each is wrapped in a call that takes a copy of its value and hands the value on.
"""

from __future__ import annotations

import ast
import builtins
import copy
import itertools
from collections import Counter
from typing import Any, TypeVar

from ...values.display import show
from ...values.packing import Opaque, Packer, unpack

T = TypeVar("T")
Place = tuple[int, int, int, int]

VALUE_BYTES = 4_000_000
MOST_SHOWN = 4

_numbers = itertools.count()


def place_of(node: Any) -> Place:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class Watcher:
    """Collects an event `[site, {operand: value}, [result]]` each time that a site is evaluated.

    The last list stays empty if the site raised an exception.
    """

    def __init__(self, sites: list[dict[str, Any]]) -> None:
        """Each site has a `file`, a `place`, its `operands`' places by name, and a `limit`."""
        self.sites = sites
        self.events: list[list[Any]] = []
        self._latest: list[Any] | None = None
        self._texts: dict[tuple[int, str], str] = {}
        self._left = Counter({number: site["limit"] for number, site in enumerate(sites)})
        self._open: dict[int, list[Any] | None] = {}
        # A name of its own, since a later test may call a function that this one defines.
        self._name = f"__watcher_{next(_numbers)}__"
        if sites:
            setattr(builtins, self._name, self)

    def watched(self, file: str, nodes: list[ast.stmt]) -> list[ast.stmt]:
        """Return a copy of a file's statements in which the sites report to this watcher."""
        own = {number: site for number, site in enumerate(self.sites) if site["file"] == file}
        wrapper = _Wrapper(self._name, own, self._texts)
        return [ast.fix_missing_locations(wrapper.visit(copy.deepcopy(node))) for node in nodes]

    def last_operands(self) -> list[str]:
        """Return a line for each of the student's values at the latest site, if that failed."""
        site, operands, result = self._latest or (0, {}, [])
        if result and result[0] is not False:
            return []
        lines = [f"{self._texts[site, n][:120]} gave {show(v)}" for n, v in operands.items()]
        return list(dict.fromkeys(lines))[:MOST_SHOWN]

    def stop(self) -> None:
        self._left.clear()
        self._open.clear()

    def begin(self, site: int) -> int:
        self._left[site] -= 1
        self._latest = self._open[site] = [site, {}, []] if self._left[site] >= 0 else None
        if self._latest:
            self.events.append(self._latest)
        return site

    def operand(self, site: int, name: str, value: T) -> T:
        if event := self._open.get(site):
            event[1][name] = _copy(value)
        return value

    def end(self, site: int, value: T) -> T:
        self._latest = self._open.pop(site, None)
        if self._latest:
            self._latest[2].append(_copy(value))
        return value


def _copy(value: Any) -> Any:
    if isinstance(value, type):  # for `type(answer) == list`
        return f"<class '{value.__name__}'>"
    packer = Packer(VALUE_BYTES)
    try:
        return unpack(packer.finish(packer.add(value)))
    except Exception:  # an object of the student's that resists being read
        return Opaque(f"an object of type {type(value).__name__[:60]}")


class _Wrapper(ast.NodeTransformer):
    def __init__(
        self, watcher: str, sites: dict[int, dict[str, Any]], texts: dict[tuple[int, str], str]
    ) -> None:
        self.watcher, self.texts = watcher, texts
        self.sites = {tuple(site["place"]): number for number, site in sites.items()}
        self.operands = {
            tuple(place): (number, name)
            for number, site in sites.items()
            for name, place in site["operands"].items()
        }

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.expr):
            return self.generic_visit(node)
        # Taken out, since an inner node may have the same place.
        operand = self.operands.pop(place_of(node), None)
        site = self.sites.pop(place_of(node), None)
        if operand:
            self.texts[operand] = ast.unparse(node)
        wrapped: Any = self.generic_visit(node)
        if operand:
            wrapped = self._call("operand", *map(ast.Constant, operand), wrapped)
        if site is not None:
            wrapped = self._call("end", self._call("begin", ast.Constant(site)), wrapped)
        return ast.copy_location(wrapped, node)

    def _call(self, method: str, *arguments: ast.expr) -> ast.Call:
        function = ast.Attribute(ast.Name(self.watcher, ast.Load()), method, ast.Load())
        return ast.Call(function, list(arguments), [])
