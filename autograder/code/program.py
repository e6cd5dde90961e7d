"""Choose the statements that a name seems to need, leaving out training, plots and scratch work.

This serves the rescue. Where it misses a statement, a plain run decides the score.
"""

from __future__ import annotations

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from .names import IMPORTS, root_name
from .statements import Statement

_BUILTINS = frozenset(dir(builtins))
_FUNCTION_VALUES = (ast.Lambda, ast.Name, ast.Attribute, ast.Call)


@dataclass(frozen=True)
class Needs:
    """What one name depends on."""

    indices: set[int]
    """The statements to run."""
    names: set[str]
    """The names that they read, and the name itself."""


class Program:
    """A file's statements, in order, indexed by the names that they bind or change."""

    def __init__(self, statements: Sequence[Statement], graded: Collection[str] = ()) -> None:
        """`graded` are the functions and classes that no import or scratch work may replace."""
        self.statements, self.graded = statements, graded
        self.end = len(statements)
        self.touching: dict[str, list[int]] = defaultdict(list)
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._defined: set[str] = set()
        imported = set()
        self._needs: dict[tuple[str, frozenset[str], int | None], Needs] = {}
        helpers: dict[str, Statement] = {}
        for index, statement in enumerate(statements):
            for name in {*statement.binds, *statement.changes, *_effects(statement, helpers)}:
                self.touching[name].append(index)
            for name, how in statement.binds.items():
                self._binders[name].append(index)
                if how == "def":
                    self._defined.add(name)
                elif how in ("module", "import"):
                    imported.add(name)
            if isinstance(statement.node, ast.FunctionDef) and statement.node.name not in graded:
                helpers[statement.node.name] = statement
        self.functions = self._defined.union(graded)
        self._imported = {name: self._imports(name) for name in imported}

    @property
    def bound(self) -> Collection[str]:
        """Every name that some statement binds."""
        return self._binders.keys()

    @property
    def protected(self) -> frozenset[str]:
        """The names that hold a function or module, which scratch work must not replace."""
        return frozenset(self.functions.union(self._imported))

    def binders(self, name: str) -> list[int]:
        """Return the indices of the statements that bind `name`."""
        return self._binders.get(name, [])

    def touched_by(self, name: str) -> list[Statement]:
        """Return the statements that bind or visibly change `name`."""
        return [self.statements[index] for index in self.touching.get(name, ())]

    def source(
        self, names: Iterable[str], given: frozenset[str] = frozenset(), at: int | None = None
    ) -> str:
        """Return what `names` need, as a script."""
        chosen = sorted(self.needs_of(names, given, at).indices)
        return "".join(self.statements[index].runnable + "\n" for index in chosen)

    def needs(self, name: str, given: frozenset[str] = frozenset(), at: int | None = None) -> Needs:
        """Return what `name` needs if it is used after `at` statements. `given` names need none."""
        request = name, given, at
        if request not in self._needs:
            self._needs[request] = self.needs_of([name], given, at)
        return self._needs[request]

    def needs_of(
        self, wanted: Iterable[str], given: frozenset[str] = frozenset(), at: int | None = None
    ) -> Needs:
        """Return what several names need together."""
        at = self.end if at is None else at
        chosen: set[int] = set()
        names, seen = set(wanted), set()
        pending = [i for name in names - given for i in self._sources(name, at, deferred=True)]
        while pending:
            index = pending.pop()
            if index in chosen:
                continue
            chosen.add(index)
            statement = self.statements[index]
            names |= statement.reads
            for name in statement.reads - given:
                if name in statement.reads_now:
                    pending += self._sources(name, index, deferred=False)
                if name in statement.reads_later and (name, max(index, at)) not in seen:
                    seen.add((name, max(index, at)))
                    pending += self._sources(name, max(index, at), deferred=True, reader=index)
        if chosen:
            chosen.update(self.binders("*"))  # a star import may supply any name
        return Needs(chosen, names)

    def _sources(
        self, name: str, moment: int, deferred: bool, reader: int | None = None
    ) -> list[int]:
        """Return the statements that give `name` its value after `moment` statements."""
        events = self.touching.get(name)
        if not events:
            return []
        if name in self.functions:
            above = [] if deferred else self._function(name, events, moment)
            # With no definition above, the cells were run out of order.
            return above or self._function(name, events, self.end)
        if self._imported.get(name):
            return self._imported[name]
        if name in _BUILTINS and reader is not None and name in self.statements[reader].calls:
            return []  # `range = 5` is scratch work
        return self._data(name, events, moment, reader)

    def _function(self, name: str, events: list[int], moment: int) -> list[int]:
        """Return the last definition, and what wraps it or attaches methods to it."""
        chosen = []
        for position in reversed(range(bisect_left(events, moment))):
            statement = self.statements[events[position]]
            if self._makes_function(statement, name):
                chosen.append(events[position])
                defines = statement.binds.get(name) == "def" and statement.always_binds
                if defines or name in statement.reads_now:
                    break
        return chosen

    def _makes_function(self, statement: Statement, name: str) -> bool:
        how = statement.binds.get(name)
        if how in ("import", "module"):
            return name not in self.graded or name not in self._defined
        if how == "assign":
            # `f = wrap(f)` may make a function; `f = f(x)` and `f = 3` are scratch work.
            called = name in statement.calls and name in statement.reads_now
            value = getattr(statement.node, "value", None)
            if isinstance(value, ast.Attribute) and root_name(value) in self._imported:
                return name not in self.graded or name not in self._defined  # as an import does
            return isinstance(value, _FUNCTION_VALUES) and not called
        return how == "def" or statement.changes.get(name) == "set"

    def _imports(self, name: str) -> list[int]:
        """Return the imports of a name, or none if it is data that other statements change."""
        ways = {index: self.statements[index].binds.get(name) for index in self.touching[name]}
        found = [index for index, how in ways.items() if how in ("module", "import")]
        if "module" not in ways.values() and "assign" in ways.values():
            return []
        # The same import again, inside a block that also trains or plots, adds nothing.
        return [
            index for index in found if isinstance(self.statements[index].node, IMPORTS)
        ] or found

    def _data(self, name: str, events: list[int], moment: int, reader: int | None) -> list[int]:
        """Return the statements that built a value, from its last plain assignment onwards."""
        binders = self.binders(name)
        if binders and binders[0] >= moment and name not in _BUILTINS:
            return binders[:1]  # the cells were run out of order
        chosen = []
        for position in reversed(range(bisect_left(events, moment))):
            index = events[position]
            statement = self.statements[index]
            below = reader is not None and binders and binders[0] < reader < index
            if below and statement.calls & self.functions:
                continue  # training that reuses the name of a function's constant
            chosen.append(index)
            # One that reads the name leads on to those before it, which keeps this linear.
            if name in statement.reads_now or (statement.always_binds and name in statement.binds):
                break
        return chosen


def _effects(statement: Statement, helpers: dict[str, Statement]) -> Iterable[str]:
    """Return the globals that a statement sets by calling helpers, as `init()` or `@register`."""
    node = statement.node
    called = [node.value] if isinstance(node, ast.Expr) else getattr(node, "decorator_list", [])
    names = (getattr(getattr(call, "func", call), "id", "") for call in called)
    return [effect for name in names if name in helpers for effect in helpers[name].effects]
