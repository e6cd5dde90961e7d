"""Choose the statements that some names need, leaving out training, plots and scratch work."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from autograder.loading.statements import Statement

_BUILTINS = frozenset(dir(builtins))
_SLOW_CALLS = {"input", "open", "exit", "quit", "sleep", ".exit", ".sleep", ".fit", ".show"}
_FUNCTION_VALUES = (ast.Lambda, ast.Name, ast.Attribute, ast.Call, ast.IfExp, ast.Subscript)


class Program:
    """A document's statements, in order, indexed by the names that they touch."""

    def __init__(self, statements: Sequence[Statement], graded: Collection[str] = ()) -> None:
        """`graded` are the functions and classes that neither import nor scratch may replace."""
        self.statements, self.graded = statements, graded
        self.end = len(statements)
        self.touching: dict[str, list[int]] = defaultdict(list)
        self.defined = set(graded)
        for index, statement in enumerate(statements):
            for name in statement.binds.keys() | statement.changes.keys():
                self.touching[name].append(index)
            self.defined.update(name for name, how in statement.binds.items() if how == "def")
        self._needs: dict[tuple[str, frozenset[str]], tuple[set[int], set[str]]] = {}

    def binders(self, name: str) -> list[int]:
        return [i for i in self.touching.get(name, ()) if name in self.statements[i].binds]

    def needs(self, name: str, given: frozenset[str] = frozenset()) -> tuple[set[int], set[str]]:
        """The statements that `name` needs, and the names they read. `given` names need none."""
        if (name, given) not in self._needs:
            self._needs[name, given] = self._follow(name, given)
        return self._needs[name, given]

    def source(self, names: Iterable[str], given: frozenset[str] = frozenset()) -> str:
        """Those statements as a script."""
        chosen = sorted({index for name in names for index in self.needs(name, given)[0]})
        return "".join(self.statements[index].text + "\n" for index in chosen)

    def _follow(self, start: str, given: frozenset[str]) -> tuple[set[int], set[str]]:
        chosen: set[int] = set()
        # A name, the moment at which its value is wanted, and the statement that wants it.
        pending = [(start, self.end, self.end)]
        seen = set(pending)
        while pending and len(seen) < 200_000:
            name, moment, reader = pending.pop()
            for index in () if name in given else self._sources(name, moment, reader):
                chosen.add(index)
                now, later = self.statements[index].reads
                wants = {(n, index, index) for n in now}
                wants |= {(n, at, index) for n in later for at in (moment, self.end)}
                pending += sorted(wants - seen)
                seen |= wants
        names = {name for name, _, _ in seen}
        if chosen:
            # A star import may supply any name, and replace builtins such as `sum`.
            chosen.update(self.binders("*"))
            for index in self.touching.get("sys", ()):
                if ".setrecursionlimit" in self.statements[index].calls:
                    chosen.update([index, *self.binders("sys")])
        return chosen, names

    def _sources(self, name: str, moment: int, reader: int) -> list[int]:
        everywhere = self.touching.get(name, [])
        events = [i for i in everywhere if i < moment]
        ways = [self.statements[i].binds[name] for i in events if name in self.statements[i].binds]
        if not ways:
            if name in _BUILTINS:
                return []
            if moment < self.end and self.binders(name):
                # The cells were run out of order.
                return [i for i in self._sources(name, self.end, reader) if i != reader]
        if name in self.graded or "def" in ways:
            return self._function(name, events)
        if "module" in ways or "import" in ways:
            return self._imported(name, events)
        if name in _BUILTINS:
            return self._builtin(name, events, reader)
        return self._data(name, sorted({*events, *self._setters(name, moment, reader)}), reader)

    def _function(self, name: str, events: list[int]) -> list[int]:
        chosen: list[int] = []
        written = any(self.statements[i].binds.get(name) == "def" for i in events)
        for index in events:
            statement = self.statements[index]
            how = statement.binds.get(name)
            if how == "def":
                chosen = [index] if statement.certain else [*chosen, index]
            elif how in ("import", "module"):
                if not (written and name in self.graded):
                    chosen.append(index)
            elif self._makes_function(statement, name) or self._attaches(statement, name):
                chosen.append(index)
        return chosen

    def _imported(self, name: str, events: list[int]) -> list[int]:
        ways = {index: self.statements[index].binds.get(name) for index in events}
        is_module = "module" in ways.values()
        if any(isinstance(self.statements[i].node, (ast.Import, ast.ImportFrom)) for i in events):
            # The same import again, inside a block that also trains or plots, adds nothing.
            ways = {index: how for index, how in ways.items() if self._quick(index)}
        return [
            index
            for index, how in ways.items()
            if how in ("module", "import")
            or (how == "assign" and not is_module and self._quick(index))
            or (how is None and self._attaches(self.statements[index], name) and self._quick(index))
        ]

    def _builtin(self, name: str, events: list[int], reader: int) -> list[int]:
        """`list = [1, 2]` is scratch, but not `iter = 100` above a loop that counts to it."""
        if reader < self.end and name in self.statements[reader].calls:
            return [
                i for i in events if i < reader and self._makes_function(self.statements[i], name)
                if not isinstance(getattr(self.statements[i].node, "value", None), ast.Call)
            ]  # fmt: skip
        return self._data(name, [i for i in events if i < reader], reader)

    def _data(self, name: str, events: list[int], reader: int) -> list[int]:
        """All that built the value above its reader, and only quick changes below."""
        binders = [i for i in events if self._binds(i, name)]
        if not binders:
            return []
        if binders[0] >= reader:
            quick = (i for i in binders if self._quick(i) and self.statements[i].certain)
            reader = next(quick, binders[0]) + 1
        certain = [i for i in binders if i < reader and self.statements[i].certain]
        start = max([i for i in certain if name in self.statements[i].binds], default=0)
        return [
            index
            for index in events
            if start <= index < reader
            or (index >= reader and self._harmless(index, name, self.statements[index]))
        ]

    def _binds(self, index: int, name: str) -> bool:
        statement = self.statements[index]
        return name in statement.binds or name not in statement.changes

    def _harmless(self, index: int, name: str, statement: Statement) -> bool:
        if name not in statement.binds and name not in statement.changes:
            return True  # it calls a function that sets the name
        if name in statement.binds and isinstance(statement.node, ast.For):
            return False
        return statement.changes.get(name) != "pass" and self._quick(index)

    def _setters(self, name: str, moment: int, reader: int) -> list[int]:
        """Plain calls, such as `init()` or `@register`, to helpers that set a global."""
        helpers = {helper for index, helper in self._affecting.get(name, ()) if index != reader}
        return [
            index
            for index, statement in enumerate(self.statements[:moment] if helpers else ())
            if helpers & statement.reads[0] & statement.calls
            and not isinstance(statement.node, (ast.While, ast.Try))
        ]

    @cached_property
    def _affecting(self) -> dict[str, list[tuple[int, str]]]:
        """For each global, the helpers that set or change it."""
        found = defaultdict(list)
        for index, statement in enumerate(self.statements):
            for helper in statement.binds.keys() - set(self.graded):
                for name in statement.effects:
                    found[name].append((index, helper))
        return found

    def _makes_function(self, statement: Statement, name: str) -> bool:
        """`f = wrap(f)` and `f = lambda ...` may; `f = f(x)` and `f = 3` do not."""
        if statement.binds.get(name) != "assign":
            return False
        if not isinstance(statement.node, (ast.Assign, ast.AnnAssign)):
            return isinstance(statement.node, (ast.If, ast.Try)) and name not in statement.calls
        value = statement.node.value
        if isinstance(value, ast.Tuple):
            return all(isinstance(item, (ast.Lambda, ast.Name)) for item in value.elts)
        called = name in statement.calls and name in statement.reads[0]
        return isinstance(value, _FUNCTION_VALUES) and not called

    def _attaches(self, statement: Statement, name: str) -> bool:
        return statement.changes.get(name) == "set" and not isinstance(statement.node, ast.While)

    def _quick(self, index: int, depth: int = 0) -> bool:
        """Whether a statement, and all that it reads, is plain bookkeeping."""
        statement = self.statements[index]
        if isinstance(statement.node, (ast.Import, ast.ImportFrom)):
            return True
        if depth > 3 or any(isinstance(node, ast.While) for node in ast.walk(statement.node)):
            return False
        now = statement.reads[0]
        if statement.calls & (_SLOW_CALLS | (self.defined & now)):
            return False
        if any(call.startswith((".read_", ".load")) for call in statement.calls):
            return False
        for name in now - self.defined - statement.binds.keys() - statement.changes.keys():
            earlier = [i for i in self.binders(name) if i < index]
            if earlier and not self._quick(earlier[-1], depth + 1):
                return False
        return True
