"""Tell which edits are likely: those that bring the code nearer to the reference solution.

Nearness is counted in words: the names of functions, methods, columns and global data, keywords,
constants and operators. Local variables and layout do not count.
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from autograder.code.mutations import with_fields
from autograder.code.names import FUNCTIONS
from autograder.debugging.edits.expressions import operands
from autograder.debugging.edits.sites import Edit, Site, is_step, replace

MAX_CHANGED_WORDS = 5
MAX_BORROWED_NODES = 12
"""A term that is borrowed from the reference must be this small, for the edit to be small."""

Word = tuple[str, Any]
"""A sort of word (name, number, keyword or operator), and the word."""

_CONSTRUCTORS = ("range", "arange", "zeros", "ones", "empty", "eye", "zeros_like", "ones_like")
"""Calls that make something new, and so are no step in the working on a value."""
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


class Reference:
    """The words, calls and steps of the reference's answer to one question."""

    def __init__(self, trees: Sequence[ast.AST]) -> None:
        self.words = _words_in(trees)
        nodes = [node for tree in trees for node in _walk(tree)]
        self.calls = [node for node in nodes if isinstance(node, ast.Call)]
        steps = (step for node in nodes for step in _steps(node))
        self.steps = {text: ast.parse(text, mode="eval") for text in dict.fromkeys(steps)}
        """What it does to a value, as templates such as `2 * _0` and `_0.fillna(0)`."""


class Guide:
    """The words that the student's code lacks, or has too many of, beside the reference."""

    def __init__(
        self, reference: Reference, trees: Sequence[ast.AST], known: Collection[str]
    ) -> None:
        """`known` are the global names that the student's code can use."""
        self._reference, self._known = reference, known
        self._locals = _local_names(trees)
        self._own = {id(node) for tree in trees for node in ast.walk(tree)}
        self._lacking = Counter(reference.words)
        self._lacking.subtract(_words_in(trees))

    def likelihood(self, edit: Edit) -> float:
        """Return a number above 0 if an edit is small and brings the code nearer the reference."""
        change = self._change(edit)
        size = sum(map(abs, change.values()))
        if not self._reference.words or not 0 < size <= MAX_CHANGED_WORDS:
            return 0
        lacking = self._lacking
        gain = sum(abs(lacking[word]) - abs(lacking[word] - n) for word, n in change.items())
        # A longer way to the same result has many words to spare, so adding one says more.
        supplies = any(n > 0 < lacking[word] for word, n in change.items())
        return gain / size + supplies if gain > 0 else 0

    def suspect(self, edit: Edit) -> str:
        """Return the one name that a likely edit takes out, if the reference does without it."""
        gone = [word for word, n in self._change(edit).items() if n < 0 and word[0] != "operator"]
        names = [word for word in gone if word[0] != "number"]
        if not self.likelihood(edit) or len(names) != 1 or self._reference.words[names[0]]:
            return ""
        return str(names[0][1])

    def substitutions(self, site: Site) -> Iterator[Edit]:
        """Yield edits that put a word that is lacking in the place of one that is to spare."""
        node = site.node
        if isinstance(node, ast.Call):
            yield from (replace(site, call) for call in self._with_other_arguments(node))
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return
        word = _word(node, self._locals)
        if not word or self._lacking[word] >= 0:
            return
        for (sort, other), count in self._lacking.items():
            if count <= 0 or sort != word[0]:
                continue
            if isinstance(node, ast.Constant):
                yield replace(site, ast.Constant(other))
            elif other in _CONSTRUCTORS:
                continue
            elif isinstance(node, ast.Attribute) and other.isidentifier():
                yield replace(site, with_fields(node, attr=other))
            elif isinstance(node, ast.Name) and other in self._known:
                yield replace(site, with_fields(node, id=other))

    def _with_other_arguments(self, call: ast.Call) -> Iterator[ast.Call]:
        """Yield a call with one of the arguments that the reference gives the same function."""
        own = {keyword.arg: ast.dump(keyword.value) for keyword in call.keywords}
        for model in self._reference.calls:
            if _called(model) != _called(call):
                continue
            for keyword in model.keywords:
                if own.get(keyword.arg) != ast.dump(keyword.value) and _is_small(keyword.value):
                    others = [each for each in call.keywords if each.arg != keyword.arg]
                    yield with_fields(call, keywords=[*others, copy.deepcopy(keyword)])
            for extra in model.args[len(call.args) :][:1]:
                if isinstance(extra, ast.Constant):
                    yield with_fields(call, args=[*call.args, ast.Constant(extra.value)])

    def lacking_steps(self, variables: Collection[str]) -> list[str]:
        """Return the reference's steps that the code may lack, if they use no other local name."""
        found = []
        for text, tree in self._reference.steps.items():
            names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {"_0"}
            words = _words_in([tree], {"_0", *variables})
            lacked = sum(self._lacking[word] > 0 for word in words if word[0] != "operator")
            is_lacking = lacked or all(self._lacking[word] > 0 for word in words)
            if is_lacking and all(name in variables or name in self._known for name in names):
                found.append((len(text), text))
        return [text for _, text in sorted(found)]

    def _change(self, edit: Edit) -> Counter[Word]:
        """Return how many of each word an edit adds. What it only moves is not looked into."""
        change: Counter[Word] = Counter()
        for slot, new in edit.changes:
            if not isinstance(new, ast.AST):
                continue
            kept: set[int] = set()
            pending = [new]
            while pending:
                node = pending.pop()
                if id(node) in self._own and node._fields:
                    kept.add(id(node))
                else:
                    change[_word(node, self._locals)] += 1  # type: ignore[index]
                    pending += ast.iter_child_nodes(node)
            pending = [slot.get()]
            while pending:
                if id(node := pending.pop()) not in kept:
                    change[_word(node, self._locals)] -= 1  # type: ignore[index]
                    pending += ast.iter_child_nodes(node)
        return Counter({word: count for word, count in change.items() if word and count})


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes that compute something: no docstring, message or counting of steps."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not (is_text or is_step(node) or isinstance(node, (ast.Raise, ast.JoinedStr))):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def _local_names(trees: Iterable[ast.AST]) -> set[str]:
    nodes = [n for tree in trees if isinstance(tree, FUNCTIONS) for n in ast.walk(tree)]
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _words_in(trees: Sequence[ast.AST], local: Collection[str] = ()) -> Counter[Word]:
    local = local or _local_names(trees)
    words = (_word(node, local) for tree in trees for node in _walk(tree))
    return Counter(word for word in words if word)


def _word(node: ast.AST, local: Collection[str]) -> Word | None:
    """Return a node's own word. `table.mpg` and `table["mpg"]` have the same one."""
    if isinstance(node, ast.Name):
        is_read = isinstance(node.ctx, ast.Load) and node.id not in local
        return ("name", node.id) if is_read and node.id not in ("np", "pd") else None
    if isinstance(node, ast.Attribute):
        return "name", node.attr
    if isinstance(node, ast.Constant):
        return "name" if isinstance(node.value, str) else "number", node.value
    if isinstance(node, ast.keyword):
        return "keyword", node.arg
    if isinstance(node, (ast.operator, ast.cmpop, ast.unaryop, ast.boolop)):
        return "operator", type(node)
    return None


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _is_small(node: ast.AST) -> bool:
    return sum(isinstance(part, ast.expr) for part in ast.walk(node)) <= MAX_BORROWED_NODES


def _steps(node: ast.AST) -> Iterator[str]:
    """Yield what a node does to each of its operands, as a template."""
    hole = ast.Name("_0", ast.Load())
    if isinstance(node, ast.AugAssign):
        node = ast.BinOp(hole, node.op, node.value)
    if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        if _is_small(node.right):
            yield ast.unparse(ast.BinOp(hole, node.op, node.right))
        if _is_small(node.left) and node.left is not hole:
            yield ast.unparse(ast.BinOp(node.left, node.op, hole))
    elif isinstance(node, ast.Call) and _called(node) not in _CONSTRUCTORS:
        for operand in operands(node):
            if node.args and operand is node.args[0]:
                step = with_fields(node, args=[hole, *node.args[1:]])
            else:
                step = with_fields(node, func=with_fields(node.func, value=hole))
            if _is_small(step):
                yield ast.unparse(step)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield "_0.T"
