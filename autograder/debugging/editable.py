"""A copy of the student's own functions that counts its steps and can be edited in a sandbox.

Counting steps, where a clock would vary, stops an edit's endless loop at once, and makes the
search end at the same place on every machine.
"""

from __future__ import annotations

import ast
import copy
import dataclasses
from collections.abc import Sequence
from functools import lru_cache

from autograder.code.statements import DEFINITIONS, Statement
from autograder.debugging.runner import Loading, WrongAnswer
from autograder.debugging.sites import STEP_COUNTER, Site, add_step_counting, sites_in
from autograder.run.observe import MAIN

STEPS_LEFT_EXPERIMENT = f"{MAIN} = lambda code: {STEP_COUNTER}.__length_hint__()"
STEPS_TO_CONFIRM = 20_000_000

# After `from helper import f`, the main program would keep calling the unedited `f`.
_REMEMBER = "__replaced__ = globals().get({name!r})"
_REBIND = """
import __main__
vars(__main__).update({{k: {name} for k, v in vars(__main__).items() if v is __replaced__}})
"""


class EditableCode:
    """The definitions that a wrong answer runs, as syntax trees that edits change in place."""

    def __init__(self, answer: WrongAnswer, loading: Loading) -> None:
        self._loading = loading
        plan, question = loading.plan, answer.question
        reached = answer.code.reached(question.names) - {n.rpartition(".")[2] for n in answer.given}
        in_modules = [statement for module in plan.modules.values() for statement in module]
        last = {
            (statement.label if statement in in_modules else "", name): statement
            for statement in [*plan.statements[: loading.stop], *in_modules]
            for name in reached.intersection(statement.binds)
        }
        self.originals = [s for s in dict.fromkeys(last.values()) if _is_definition(s)]
        self.trees = [copy.deepcopy(statement.node) for statement in self.originals]
        self._in_module = [statement in in_modules for statement in self.originals]
        for tree in self.trees:
            add_step_counting(tree)
        self.sites = self._own_sites(answer)
        self.numpy = _name_for_numpy(plan.all_statements)

    def _own_sites(self, answer: WrongAnswer) -> list[Site]:
        """Return the sites in all but the handout's code and the answers to other questions."""
        handed_out = {statement.text for statement in answer.code.handout.program.statements}
        graded = {question.name for question in answer.grader.key.questions}
        others = {name.rpartition(".")[2] for name in graded - set(answer.question.own_names)}
        return [
            site
            for index, (statement, tree) in enumerate(zip(self.originals, self.trees))
            if statement.text not in handed_out and not others.intersection(statement.binds)
            for site in sites_in(tree, index)
        ]

    def loading(self) -> Loading:
        """Return the loading with the trees as they are now. It is compiled at once."""
        plan, stop = self._loading.plan, self._loading.stop
        current = {
            original: _compiled(tree, original, plan.lazy_annotations)
            for original, tree in zip(self.originals, self.trees)
        }
        counter = Statement(_in_one_statement([]), "<steps>", "")
        changed = dataclasses.replace(
            plan,
            statements=[counter, *(current.get(s, s) for s in plan.statements)],
            cells=["", *plan.cells],
            restored={index + 1: names for index, names in plan.restored.items()},
            modules={name: [current.get(s, s) for s in ss] for name, ss in plan.modules.items()},
        )
        return Loading(changed, None if stop is None else stop + 1)

    def redefinition(self, index: int, steps: int) -> Statement:
        """Return a statement that defines one tree as it is now, and allows so many steps."""
        original, body = self.originals[index], [self.trees[index]]
        if self._in_module[index]:
            name = next(iter(original.binds))
            body = [
                *_parsed(_REMEMBER.format(name=name)),
                *body,
                *_parsed(_REBIND.format(name=name)),
            ]
        return Statement(_in_one_statement(body, steps), original.label, original.source)


def _is_definition(statement: Statement) -> bool:
    """Return whether running the statement again is cheap and has no other effect."""
    node = statement.node
    if isinstance(node, ast.Assign):
        is_simple = isinstance(node.value, (ast.Lambda, ast.Constant))
        return is_simple and len(statement.binds) == 1 and bool(statement.code)
    return isinstance(node, DEFINITIONS) and bool(statement.code)


def _compiled(tree: ast.stmt, original: Statement, lazy_annotations: bool) -> Statement:
    statement = Statement(tree, original.label, original.source)
    if statement.code:
        statement.marshalled(lazy_annotations)
    return statement


def _in_one_statement(body: Sequence[ast.stmt], steps: int = STEPS_TO_CONFIRM) -> ast.stmt:
    (wrapper,) = _parsed(f"if True: __import__('builtins').{STEP_COUNTER} = iter(range({steps}))")
    assert isinstance(wrapper, ast.If)
    return ast.copy_location(ast.If(wrapper.test, [*wrapper.body, *body], []), wrapper)


@lru_cache(maxsize=64)
def _parsed(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _name_for_numpy(statements: Sequence[Statement]) -> str:
    imports = (s.node for s in statements if isinstance(s.node, ast.Import))
    aliases = (alias for node in imports for alias in node.names if alias.name == "numpy")
    return next((alias.asname or alias.name for alias in aliases), "")
