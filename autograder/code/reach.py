"""Walk the source that an answer can reach: its helpers, their methods, the student's modules."""

from __future__ import annotations

import ast
import builtins
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..records.questions import Question
from .names import COMPREHENSIONS, FUNCTIONS, methods_of, split_name
from .scopes import (
    Binding,
    Scope,
    TopLevel,
    children,
    reachable,
    stored_names,
)

MAX_ALIASES = 200
"""How many imports and assignments are followed to learn what one name stands for."""
_CALLED_BY_LIBRARIES = ("forward", "backward")
_ONLY_FOR_DISPLAY = ("__repr__", "__str__", "__format__")


@dataclass(frozen=True)
class Place:
    """Where a piece of code stands, and when it runs."""

    scope: Scope
    origin: TopLevel
    before: int | None
    """It sees only its module's bindings below this number; None for all of them."""
    loading: bool
    """Whether it runs once, while a function is being set up, and never on a check's inputs."""


@dataclass(frozen=True)
class Reached:
    """One node that the answer can reach."""

    node: ast.AST
    place: Place
    names: frozenset[str] = frozenset()
    """The imported or built-in things that it may stand for, as in `numpy.linalg.solve`."""
    call: ast.Call | None = None
    """The call whose function it is."""


class Walk:
    """One walk from one graded name."""

    def __init__(
        self, modules: Mapping[str, Sequence[TopLevel]], exempt: Collection[str], variable: bool
    ) -> None:
        """`modules` has the notebook or script under "". `exempt` names are not followed."""
        self.variable = variable
        self.modules = {name: _module_scope(name, body) for name, body in modules.items()}
        self._exempt: set[Binding] = set()
        self._exempt_methods: set[ast.AST | None] = set()
        found = [(name, binding) for name in exempt for binding in self._definitions(name)]
        for name, binding in found:
            if method := split_name(name, modules).method:
                self._exempt_methods.add(methods_of(binding.node).get(method))
            else:
                self._exempt.add(binding)
        self._pending: deque[tuple[ast.AST, Place]] = deque()
        self._visited: set[tuple[ast.AST, bool]] = set()
        self._attributes: set[str] = set(_CALLED_BY_LIBRARIES)
        self._methods: dict[str, list[tuple[ast.AST, Place]]] = defaultdict(list)
        """By name: the methods of reached classes that nothing has mentioned yet."""

    def reached_by_answer(self, question: Question) -> Iterator[Reached]:
        """Yield what a question's graded names reach."""
        experiments = " ".join(check.experiment for check in question.checks)
        attributes = re.findall(r"""[."'](\w+)""", experiments)
        for name in question.own_names:
            yield from self.reached_from(name, attributes)

    def reached_from(self, name: str, attributes: Collection[str]) -> Iterator[Reached]:
        """Yield what `name` reaches, nearest first. `attributes` are those that checks use."""
        self._attributes.update(attributes, name.split("."))
        for binding in self._definitions(name):
            self._exempt.discard(binding)
            methods = methods_of(binding.node)
            if not any(m in self._attributes for m in methods if not m.startswith("_")):
                # The checks hand the object to a library, which may call any public method.
                self._attributes.update(m for m in methods if not m.startswith("_"))
            self._follow(binding, None, False)
            if binding.imported:  # from library import function as answer
                place = Place(binding.scope, binding.origin, None, False)
                yield Reached(binding.node, place, frozenset([binding.imported]))
        while self._pending:
            yield from self._visit(*self._pending.popleft())

    def _definitions(self, name: str) -> list[Binding]:
        """Return the bindings of a graded name, which may be dotted."""
        first, *rest = name.split(".")
        if rest and self._split(name):
            return self._resolve(None, first, rest, None)[1]
        return self._resolve(self.modules.get(""), first, rest, None)[1]

    def _split(self, dotted: str) -> tuple[Scope, list[str]] | None:
        """Return the student's module that a dotted name lies in, and the rest of the name."""
        parts = dotted.split(".")
        for length in range(len(parts), 0, -1):
            if scope := self.modules.get(".".join(parts[:length])):
                return scope, parts[length:]
        return None

    def _resolve(
        self, scope: Scope | None, first: str, rest: list[str], before: int | None
    ) -> tuple[frozenset[str], list[Binding]]:
        """Return the dotted names that `first.rest` may stand for, and the bindings on the way.

        Without a scope, `first` is the name of a module.
        """
        names: set[str] = set()
        found: list[Binding] = []
        pending = [(scope, first, rest, before)]
        for _ in range(MAX_ALIASES):
            if not pending:
                break
            scope, first, rest, before = pending.pop()
            if scope is None:
                names.add(dotted := ".".join([first, *rest]))
                if (inside := self._split(dotted)) and inside[1]:
                    pending.append((inside[0], inside[1][0], inside[1][1:], None))
                continue
            bindings = [b for b in scope.look_up(first, before) if b not in self._exempt]
            found += bindings
            for binding in bindings:
                if binding.imported:
                    pending.append((None, binding.imported, rest, None))
                elif binding.value and (chain := _chain(binding.value)):
                    seen = before if binding.scope.parent else binding.order
                    inner = None if chain.imported else binding.scope
                    pending.append((inner, chain.first, [*chain.attributes, *rest], seen))
            if all(binding.changes for binding in scope.look_up(first, before)):
                pending += [(None, m, [first, *rest], None) for m in self._starred(scope, first)]
        return frozenset(names), found

    def _starred(self, scope: Scope, name: str) -> list[str]:
        """Return the modules that may supply a name which the scope does not bind."""
        modules = [binding.imported for binding in scope.module.look_up("*")]
        own = [module for module in modules if module in self.modules]
        if any(name in self.modules[module].bindings for module in own):
            return own
        # Which library exports the name is unknown, so such a name is marked with a star.
        libraries = [f"{module}.*" for module in modules if module not in own]
        return [*own, *libraries, *(["builtins"] if hasattr(builtins, name) else [])]

    def _follow(self, binding: Binding, user: Place | None, called: bool) -> None:
        """Queue the statement that gives a name its value."""
        node, top_level = binding.node, not binding.scope.parent
        # A variable's helpers ran when it was computed, and saw the globals of that moment.
        same_module = user and user.scope.module is binding.scope.module
        before = user.before if user and same_module and (self.variable or called) else None
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            loading = bool(user and user.loading and called)
            place = Place(binding.scope, binding.origin, before, loading)
            self._queue(node, place)
        elif top_level:
            place = Place(binding.scope, binding.origin, binding.order, not self.variable)
            for loop in binding.loops:
                self._queue(loop, place)
            targets = node.targets if isinstance(node, ast.Assign) else []
            if binding.changes and isinstance(targets and targets[0], ast.Attribute):
                self._add_method(targets[0].attr, node, place)  # type: ignore[attr-defined]
            else:
                self._queue(node, place)

    def _queue(self, node: ast.AST, place: Place) -> None:
        if (node, place.loading) not in self._visited and node not in self._exempt_methods:
            self._visited.add((node, place.loading))
            self._pending.append((node, place))

    def _add_method(self, name: str, node: ast.AST, place: Place) -> None:
        special = name.startswith("__") and name.endswith("__") and name not in _ONLY_FOR_DISPLAY
        if special or name in self._attributes:
            self._queue(node, place)
        else:
            self._methods[name].append((node, place))

    def _mention(self, attribute: str) -> None:
        self._attributes.add(attribute)
        for node, place in self._methods.pop(attribute, ()):
            self._queue(node, place)

    def _visit(self, top: ast.AST, place: Place) -> Iterator[Reached]:
        """Yield the nodes of one statement or definition, in the order of the source."""
        stack: list[tuple[ast.AST, Place, ast.Call | None]] = [(top, place, None)]
        while stack:
            node, place, call = stack.pop()
            parts: list[tuple[ast.AST, Place]]
            if chain := _chain(node):
                yield Reached(node, place, self._use(chain, place, bool(call)), call)
                continue
            yield Reached(node, place, call=call)
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node is not top:
                continue  # an inner definition counts once something mentions it
            if isinstance(node, ast.ClassDef):
                parts = self._class_parts(node, place)
            elif isinstance(node, (*FUNCTIONS, ast.Lambda)):
                parts = self._function_parts(node, place)
            elif isinstance(node, COMPREHENSIONS):
                scope = Scope(place.scope, place.scope.function)
                for clause in node.generators:
                    scope.add_parameters(stored_names(clause.target), place.origin)
                parts = [(part, replace(place, scope=scope)) for part in children(node)]
            else:
                if isinstance(node, ast.Attribute):
                    self._mention(node.attr)
                # Of a top-level loop, only the statements that bind a needed name are followed.
                skipped = (ast.stmt,) if not place.scope.parent else ()
                parts = [(part, place) for part in children(node) if not isinstance(part, skipped)]
            own_call = node if isinstance(node, ast.Call) else None
            for part, where in reversed(parts):
                stack.append(
                    (part, where, own_call if own_call and part is own_call.func else None)
                )

    def _use(self, chain: _Chain, place: Place, called: bool) -> frozenset[str]:
        """Follow a name that the code reads, and return what it may stand for."""
        scope = None if chain.imported else place.scope
        names, bindings = self._resolve(scope, chain.first, chain.attributes, place.before)
        for binding in bindings:
            self._follow(binding, place, called and place.loading)
        if not names or any(self._split(name) for name in names):
            for attribute in chain.attributes:
                self._mention(attribute)
        return names

    def _function_parts(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, place: Place
    ) -> list[tuple[ast.AST, Place]]:
        is_lambda = isinstance(node, ast.Lambda)
        scope = Scope(place.scope, getattr(node, "name", place.scope.function))
        parameters = [n.arg for n in ast.iter_child_nodes(node.args) if isinstance(n, ast.arg)]
        scope.add_parameters(parameters, place.origin)
        inside = replace(place, scope=scope)
        if is_lambda and not self.variable:
            inside = Place(scope, place.origin, None, False)
        body = reachable(node.body) if isinstance(node.body, list) else [node.body]
        if isinstance(node.body, list):
            scope.add_statements(node.body, place.origin)
        outside = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        outside += getattr(node, "decorator_list", [])
        return [(part, place) for part in outside] + [(part, inside) for part in body]

    def _class_parts(self, node: ast.ClassDef, place: Place) -> list[tuple[ast.AST, Place]]:
        methods = set(methods_of(node))
        for base in filter(None, map(_chain, node.bases)):
            if not any(_chain(part) in (base, _SUPER) for s in node.body for part in ast.walk(s)):
                self._skip_overridden(base, methods, place)
        for member in node.body:
            if isinstance(member, FUNCTIONS):
                self._add_method(member.name, member, replace(place, loading=False))
        others = [member for member in node.body if not isinstance(member, FUNCTIONS)]
        once = replace(place, loading=not self.variable)
        return [(part, once) for part in [*node.bases, *node.decorator_list, *others]]

    def _skip_overridden(self, base: _Chain, methods: set[str], place: Place) -> None:
        for binding in self._resolve(place.scope, base.first, base.attributes, place.before)[1]:
            for name, member in methods_of(binding.node).items():
                if name in methods:
                    self._visited.add((member, False))


@dataclass(frozen=True)
class _Chain:
    """An expression such as `np.linalg.solve`."""

    first: str
    attributes: list[str]
    imported: bool = False
    """Whether `first` is the name of a module, as in `import_module("numpy").dot`."""


_SUPER = _Chain("super", [])


def _chain(node: ast.AST) -> _Chain | None:
    """Return the name and attributes that an expression reads, if it is no more than that."""
    attributes: list[str] = []
    while True:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            return _Chain(node.id, attributes[::-1])
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
            continue
        if not isinstance(node, ast.Call):
            return None
        function = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        texts = [part.value if isinstance(part, ast.Constant) else None for part in node.args]
        if function == "getattr" and len(texts) == 2 and isinstance(texts[1], str):
            attributes.append(texts[1])
            node = node.args[0]
        elif function in ("import_module", "__import__") and texts and isinstance(texts[0], str):
            module = texts[0] if function == "import_module" else texts[0].partition(".")[0]
            return _Chain(module, attributes[::-1], imported=True)
        else:
            return None


def _module_scope(name: str, statements: Sequence[TopLevel]) -> Scope:
    is_package = any(statement.label.endswith("__init__.py") for statement in statements)
    scope = Scope(package=name if is_package else name.rpartition(".")[0])
    for statement in statements:
        scope.add_statements([statement.node], statement)
    return scope
