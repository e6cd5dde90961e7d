"""A copy of the student's own code behind one answer, which counts its steps and can be edited.

Counting steps, where a clock would vary, stops an edit's endless loop at once, and makes the
search end at the same place on every machine.
"""

from __future__ import annotations

import ast
import builtins
import copy
import dataclasses
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from autograder.code.mutations import with_fields
from autograder.code.names import DEFINITIONS, FUNCTIONS
from autograder.code.statements import Statement, statements_in
from autograder.code.student_code import StudentCode
from autograder.debugging.edits.sites import (
    Site,
    attributes_set_in,
    fill,
    is_step,
    located,
    sites_in,
)
from autograder.debugging.runner import Loading, WrongAnswer

PATCHER = "__patcher__"
MAX_DATA_NAMES = 24


@dataclass
class Unit:
    """A function, a method or another top-level statement."""

    original: Statement
    """The top-level statement that holds it."""
    node: ast.stmt
    """As the student wrote it."""
    module: str = ""
    path: tuple[str, ...] = ()
    """The name of a function, or of a class and its method."""


def answer_units(answer: WrongAnswer, code: StudentCode) -> list[Unit]:
    """Return the parts of `code` behind an answer, but for the handout's and other answers."""
    key, question, handout = answer.engine.key, answer.question, code.handout
    earlier = key.questions[: [each.id for each in key.questions].index(question.id)]
    others = {name for each in key.questions for name in each.own_names if name}
    others = (others - set(question.own_names)) | set(answer.given)
    taken = {tuple(handout.split(name)) for name in others}
    statements = code.needed(question.names)
    is_function = answer.is_function
    if not is_function:
        # A variable may be built by statements that never name it, such as `opt.step()`.
        loops = [
            s for s in code.work_above(question.id) if isinstance(s.node, (ast.For, ast.While))
        ]
        theirs = code.needed(n for q in earlier for n in q.own_names if n in others)
        statements = [s for s in dict.fromkeys([*statements, *loops]) if s not in theirs]
    modules = {s: name for name, m in code.modules.items() for s in m.program.statements}
    handed_out = _handed_out(answer)
    return [
        unit
        for statement in statements
        for unit in _units_in(statement, modules.get(statement, ""), is_function)
        if statement.code and ast.dump(unit.node) not in handed_out
        if not any((unit.module, top, "") in taken for top in statement.binds)
        if (unit.module, *unit.path) not in taken
    ]


def _units_in(statement: Statement, module: str, only_cheap: bool) -> Iterator[Unit]:
    node = statement.node
    if isinstance(node, FUNCTIONS):
        yield Unit(statement, node, module, (node.name,))
    elif isinstance(node, ast.ClassDef):
        methods = {each.name: each for each in node.body if isinstance(each, FUNCTIONS)}
        yield from (Unit(statement, m, module, (node.name, name)) for name, m in methods.items())
    elif only_cheap or module:
        if isinstance(node, ast.Assign) and isinstance(node.value, (ast.Lambda, ast.Constant)):
            yield Unit(statement, node, module)
    elif not statement.imports:
        yield Unit(statement, node)


def _handed_out(answer: WrongAnswer) -> set[str]:
    """Return the forms of the handout's statements and methods."""

    def forms() -> set[str]:
        nodes = answer.engine.handout.all_nodes
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        return set(map(ast.dump, [*nodes, *(each for node in classes for each in node.body)]))

    return answer.remembered("handed out", forms)


class EditableCode:
    """The units of a wrong answer, as syntax trees that edits change in place."""

    def __init__(self, answer: WrongAnswer, loading: Loading, units: Sequence[Unit]) -> None:
        self.units, self.loading = units, loading
        self.trees = [copy.deepcopy(unit.node) for unit in units]
        self.stop, self._rerun = loading.stop, self._statements_to_rerun(answer)
        if self._rerun:
            self.stop = list(loading.plan.statements).index(self._rerun[0])
        self._blocks = 0
        for tree in self.trees:
            self._count_steps(tree)
        statements = loading.plan.all_statements
        self.known = {*vars(builtins), *(name for each in statements for name in each.binds)}
        """The global names that an edit may use."""
        self.numpy = _name_for_numpy(statements)

    def _statements_to_rerun(self, answer: WrongAnswer) -> list[Statement]:
        """Return what must run again, after an edit, for a variable to get its new value."""
        if answer.is_function:
            return []
        above = self.loading.plan.statements[: self.loading.stop]
        own = {unit.original for unit in self.units}
        needed = own.union(answer.code.needed(answer.question.names))
        first = next((n for n, statement in enumerate(above) if statement in own), 0)
        given = {name.partition(".")[0] for name in answer.given}
        return [s for s in above[first:] if s in needed and s.code and given.isdisjoint(s.binds)]

    def _count_steps(self, tree: ast.AST) -> None:
        for node in list(ast.walk(tree)):
            if isinstance(node, (*FUNCTIONS, ast.For, ast.While, ast.If)):
                otherwise = node.orelse if isinstance(node, ast.If) else []
                is_else = otherwise and not isinstance(otherwise[0], ast.If)
                for body in (node.body, otherwise) if is_else else (node.body,):
                    step = located(ast.Expr(fill(f"{PATCHER}.step({self._blocks})")), node)
                    step.block, self._blocks = self._blocks, self._blocks + 1
                    body.insert(0, step)

    def sites(self) -> list[Site]:
        """Return the sites of the trees as they are now."""
        return [
            site
            for index, (unit, tree) in enumerate(zip(self.units, self.trees))
            for site in sites_in(tree, index, self._data_around(unit))
        ]

    def _data_around(self, unit: Unit) -> list[str]:
        """Return the attributes that a method has, or the variables above a top-level statement."""
        if unit.path or unit.original not in self._rerun:
            return attributes_set_in(unit.original.node) if unit.path[1:] else []
        statements = self.loading.plan.statements
        above = statements[: list(statements).index(unit.original)]
        names = [n for s in reversed(above) for n, how in s.binds.items() if how == "assign"]
        stored = unit.original.binds if hasattr(unit.node, "body") else ()
        return list(dict.fromkeys([*stored, *names]))[:MAX_DATA_NAMES]

    def installation(self) -> Statement:
        """Return the statement that makes a loaded sandbox ready for edits."""
        touched = sorted({name for s in self._rerun for name in (*s.binds, *s.changes)})
        source = (
            f"(lambda scope: [exec({_patching_source()!r}, scope), setattr(__import__('builtins'), "
            f"{PATCHER!r}, scope['Patcher'](globals(), {touched!r}))])({{}})"
        )
        return Statement(ast.parse(source).body[0], "<patcher>", source)

    def changes(self, edited: Collection[int]) -> dict[str, Any] | None:
        """Return the arguments of `Patcher.apply` for these units. None if one is not Python."""
        rerun = {s: self._as_edited(s) for s in self._rerun}
        patches = {
            index: self._patch(index) for index in edited if self.units[index].original not in rerun
        }
        if not all(statement.code for statement in (*rerun.values(), *patches.values())):
            return None
        lazy = self.loading.plan.lazy_annotations
        return {
            "patches": [
                (self.units[index].module, list(self.units[index].path), patch.marshalled(True))
                for index, patch in patches.items()
            ],
            "rerun": [statement.marshalled(lazy) for statement in rerun.values()],
        }

    def _patch(self, index: int) -> Statement:
        """Return one unit without decorators. A method gets a class, as `super()` demands."""
        unit, tree = self.units[index], self.trees[index]
        if unit.path:
            tree = with_fields(tree, decorator_list=[])
        if unit.path[1:]:
            owner = unit.original.node
            tree = with_fields(owner, body=[tree], bases=[], keywords=[], decorator_list=[])
        return Statement(tree, unit.original.label, unit.original.source)

    def _as_edited(self, statement: Statement) -> Statement:
        """Return a top-level statement with its units as they are now."""
        trees = {u.node: tree for u, tree in zip(self.units, self.trees) if u.original is statement}
        if not trees:
            return statement
        node = statement.node
        if node not in trees and isinstance(node, DEFINITIONS):
            trees[node] = with_fields(node, body=[trees.get(each, each) for each in node.body])
        return Statement(trees[node], statement.label, statement.source)

    def as_submitted(self) -> Loading:
        """Return the loading of a submission that has the edits, and counts no steps."""
        plan, current = self.loading.plan, {}
        for original in dict.fromkeys(unit.original for unit in self.units):
            tree = _WithoutSteps().visit(copy.deepcopy(self._as_edited(original).node))
            current[original] = statements_in(ast.unparse(tree), original.label, True)[0]
        changed = dataclasses.replace(
            plan,
            statements=[current.get(s, s) for s in plan.statements],
            modules={name: [current.get(s, s) for s in ss] for name, ss in plan.modules.items()},
        )
        return Loading(changed, self.loading.stop)


class _WithoutSteps(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        return ast.Pass() if is_step(node) else node


@cache
def _patching_source() -> str:
    return Path(__file__).with_name("patching.py").read_text(encoding="utf-8")


def _name_for_numpy(statements: Sequence[Statement]) -> str:
    imports = (s.node for s in statements if isinstance(s.node, ast.Import))
    aliases = (alias for node in imports for alias in node.names if alias.name == "numpy")
    return next((alias.asname or alias.name for alias in aliases), "")
