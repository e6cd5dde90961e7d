"""Rewrite one expression for the judge, and yield the values that it needs from the sandbox."""

from __future__ import annotations

import ast
import contextlib
import copy
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from autograder.importing.lifting.libraries import has_comparison
from autograder.importing.lifting.sides import CannotLift, Side, Sides, as_data, label_of
from autograder.importing.lifting.slicing import backward_slice
from autograder.importing.lifting.syntax import (
    COMPREHENSIONS,
    called_name,
    expression,
    names_bound,
    names_read,
    rename,
    root_name,
    statement,
    text_of,
    walk,
)
from autograder.importing.lifting.tables import only_columns
from autograder.run.assertions import SEPARATOR


class ValueCollector:
    """Collects the experiment's statements while the judge's are being written."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self.experiment: list[ast.stmt] = []
        self.required: list[ast.stmt] = []
        """The statements of the experiment that must run even if nothing reads their result."""
        self.verdicts: set[str] = set()
        """Variables that hold the outcome of a comparison made in the sandbox."""
        self.literals: dict[str, ast.expr] = {}
        self.tables_read: set[str] = set()
        """Variables of the test from which the judge picks items."""
        self.reusable: dict[str, ast.expr] = {}
        self.latest: dict[str, ast.expr] = {}
        """By the text of an expression, how the judge reads the last value that it gave."""
        self._uses: Counter[str] = Counter()
        self._counters: list[str] = []
        self._conditional = False

    def add(self, node: ast.stmt, required: bool) -> None:
        self.experiment.append(node)
        self.required += [node] * required
        self.reusable.clear()

    def is_required(self, node: ast.stmt) -> bool:
        return node in self.required

    @contextlib.contextmanager
    def block(self) -> Iterator[list[ast.stmt]]:
        """Collect the experiment's statements in a list of their own."""
        outer, self.experiment = self.experiment, []
        self.reusable.clear()
        latest = dict(self.latest)
        yield self.experiment
        self.experiment, self.latest = outer, latest
        self.reusable.clear()

    @contextlib.contextmanager
    def conditional(self) -> Iterator[None]:
        """The test might not have reached these values, so failing to compute one is no fault."""
        before, self._conditional = self._conditional, True
        yield
        self._conditional = before

    def for_judge(self, node: Any) -> Any:
        """Return `node` with each part that the sandbox computes replaced by `got[label]`."""
        side = self.sides.of(node)
        if side is Side.EITHER:
            if isinstance(node, ast.Subscript):
                self.tables_read.add(root_name(node))
            return node
        if side is Side.SANDBOX and not isinstance(node, (ast.Starred, ast.keyword, ast.Slice)):
            return self.observe(as_data(node))
        if isinstance(node, COMPREHENSIONS):
            return self._comprehension(node)
        new = copy.copy(node)
        if isinstance(node, ast.Call):
            return self._call(new)
        if isinstance(node, ast.BoolOp):
            first = self.for_judge(node.values[0])
            with self.conditional():
                new.values = [first, *map(self.for_judge, node.values[1:])]
            return new
        with self.conditional() if isinstance(node, ast.IfExp) else contextlib.nullcontext():
            for name, part in ast.iter_fields(node):
                if isinstance(part, list):
                    setattr(new, name, [item and self.for_judge(item) for item in part])
                elif isinstance(part, ast.AST):
                    setattr(new, name, self.for_judge(part))
        return new

    def message_for_judge(self, node: Any) -> ast.expr | None:
        """Return an assertion's message in terms of values that the judge has, or None.

        Nothing is observed for a message, since the test computed it only on failure.
        """
        if not self.sides.of(node):
            return node
        if isinstance(node, ast.Name) and self.sides.of(node) is Side.JUDGE:
            return node
        if known := self.latest.get(text_of(node)):
            return known
        if isinstance(node, ast.Name) or called_name(node) in ("type", "shown"):
            return None
        new = copy.copy(node)
        for name, part in ast.iter_fields(node):
            parts = part if isinstance(part, list) else [part]
            changed = [self.message_for_judge(p) if isinstance(p, ast.AST) else p for p in parts]
            if isinstance(node, ast.JoinedStr):
                changed = [piece or ast.Constant("...") for piece in changed]
            elif changed.count(None) > parts.count(None):
                return None
            setattr(new, name, changed if isinstance(part, list) else changed[0])
        return None if self.sides.of(new) is Side.SANDBOX else new

    def observe(self, node: ast.expr) -> ast.expr:
        """Yield `node` in the experiment, and return the judge's expression for its value."""
        text, label = text_of(node), label_of(node)
        if label in self.sides.opaque:
            raise CannotLift(f"`{label}` is not plain data")
        if names_read(node) & self.verdicts or (
            called_name(node) == "printed" and has_comparison(node)
        ):
            raise CannotLift("its comparison is part of a longer computation")
        if isinstance(node, ast.Compare) and self.sides.reads_judge_variable(node):
            raise CannotLift("it tests whether two values are the same object")
        if text in self.reusable:
            return self.reusable[text]
        key = self._key(label)
        step = statement("yield KEY, VALUE", KEY=key, VALUE=node)
        if self._conditional:
            self.sides.imports.add_line("import contextlib")
            guarded = statement("with contextlib.suppress(Exception): pass")
            guarded.body, step = [step], guarded
        reusable = {} if any(map(called_name, walk(node))) else {**self.reusable, text: None}
        self.add(step, required=True)
        value = expression("got[KEY]", KEY=key)
        if not self._conditional:
            self.latest[text] = value
        if not self._conditional:
            self.reusable = {known: earlier or value for known, earlier in reusable.items()}
        return value

    def loop(
        self, target: ast.expr, items: ast.expr, write_body: Callable[[], list[Any]]
    ) -> tuple[ast.expr, ast.expr, list[Any]]:
        """Run a loop on both sides. Return the judge's target, items and body."""
        side, listed = self.sides.of(items), expression("list(A)", A=items)
        counts = side is Side.EITHER and called_name(items) == "range"
        counter = text_of(target) if counts else f"case{len(self._counters) + 1}".removesuffix("1")
        judge_target = target
        if side is Side.SANDBOX and label_of(listed) in self.sides.opaque:
            judge_items = expression("range(A)", A=self.observe(expression("len(A)", A=listed)))
            judge_target = expression(counter)
        else:
            judge_items = self.observe(listed) if side is Side.SANDBOX else self.for_judge(items)
            side = min(side, Side.JUDGE)
        self.sides.bind(target, side)
        self._counters.append(counter)
        with self.block() as steps:
            body = write_body()
        self._counters.pop()
        runs, needed = backward_slice(steps, self.is_required, set())
        unwanted = names_bound(target) & names_read(body) - needed
        if unwanted and runs and not counts:
            target, items = only_columns(target, items, unwanted, self.literals, self.sides)
        if counter in needed and not counts:
            numbered = ast.Tuple([ast.Name(counter, ast.Store()), target], ast.Store())
            target, items = numbered, expression("enumerate(A)", A=items)
            if text_of(judge_target) != counter:
                judge_target = ast.Tuple([numbered.elts[0], judge_target], ast.Store())
                judge_items = expression("enumerate(A)", A=judge_items)
        self.add(ast.For(target, items, steps, []), required=False)
        return judge_target, judge_items, body

    def _key(self, label: str) -> ast.expr:
        self._uses[label] += 1
        if self._uses[label] > 1:
            label += f"{SEPARATOR}{self._uses[label]}"
        parts: list[ast.expr] = []
        for counter in self._counters:
            parts += [ast.Constant(f"{label}{SEPARATOR}{counter.strip('_') or 'round'} ")]
            parts += [ast.FormattedValue(expression(counter), -1, None)]
            label = ""
        return ast.JoinedStr(parts) if parts else ast.Constant(label)

    def _call(self, call: ast.Call) -> ast.Call:
        if isinstance(call.func, ast.Attribute):
            call.func = ast.Attribute(self.for_judge(call.func.value), call.func.attr, ast.Load())
        arguments = list(map(self.for_judge, call.args))
        if self.sides.library_path(call.func).startswith("torch."):
            # A tensor leaves the sandbox as an array.
            torch = expression(root_name(call.func))
            arguments = [
                new if new is old else expression("T.as_tensor(A)", T=torch, A=new)
                for old, new in zip(call.args, arguments)
            ]
        call.args, call.keywords = arguments, list(map(self.for_judge, call.keywords))
        return call

    def _comprehension(self, node: Any) -> ast.expr:
        outer = dict(self.sides.variables)
        # In the experiment it becomes a loop, whose variables must not replace the test's own.
        own = {name for loop in node.generators for name in names_bound(loop.target)}
        taken = own & outer.keys() - names_read(node)
        node = rename([node], {name: f"each_{name}" for name in taken})[0]
        new = copy.copy(node)
        new.generators = []

        def write_from(level: int) -> list[Any]:
            if level == len(node.generators):
                fields = ("key", "value") if isinstance(node, ast.DictComp) else ("elt",)
                for name in fields:
                    setattr(new, name, self.for_judge(getattr(node, name)))
                return [getattr(new, name) for name in fields]
            old = node.generators[level]
            conditions: list[ast.expr] = []

            def write_body() -> list[Any]:
                conditions.extend(map(self.for_judge, old.ifs))
                with self.conditional() if old.ifs else contextlib.nullcontext():
                    return [*conditions, *write_from(level + 1)]

            target, items, body = self.loop(old.target, old.iter, write_body)
            new.generators.insert(0, ast.comprehension(target, items, conditions, 0))
            return [items, *body]

        write_from(0)
        self.sides.variables = outer
        return new
