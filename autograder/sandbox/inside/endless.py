"""Prove that running code is in a loop that can never end, so that nobody waits for its limit.

A slow right answer must never be stopped, so whatever is in doubt counts as able to end.
"""

from __future__ import annotations

import ast
import functools
import linecache
import signal
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

import numpy as np

from autograder.sandbox.inside.libraries import PACKAGE

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_LOOPS = (ast.While, ast.For, ast.AsyncFor)
_EXITS = (ast.Return, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Await)
_CATCHERS = ("Try", "TryStar", "With", "AsyncWith")
_OPERATIONS = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant),
    *(ast.boolop, ast.operator, ast.unaryop, ast.cmpop),
)
_IMMUTABLE = (bool, int, float, str, type(None), np.bool_, np.int32, np.int64, np.float64)
_FIXED_LENGTH = (tuple, str, range, np.ndarray)


def find_endless_loop(
    stack: list[FrameType], is_students: Callable[[FrameType], bool]
) -> tuple[int, int] | None:
    """Return the position in `stack` (innermost first) and the line of an endless loop, if any."""
    if hasattr(signal, "getitimer") and signal.getitimer(signal.ITIMER_REAL)[0]:
        return None  # an alarm can interrupt anything
    for position, frame in enumerate(stack):
        lines = _lines(frame.f_code.co_filename) if is_students(frame) else ()
        if not any("while" in line for line in lines):
            continue
        for loop in _nodes_around(frame) or ():
            if (
                isinstance(loop, ast.While)
                and frame.f_lineno <= (loop.body[-1].end_lineno or 0)
                and not _has_exit(loop)
                and _condition_stays_true(loop, frame)
                and (_is_idle(loop, frame) or _any_error_fails(stack[position:], is_students))
            ):
                return position, loop.lineno
    return None


def _nodes_around(frame: FrameType) -> list[ast.stmt] | None:
    """Return the statements of the frame's own scope around its line; None without its source."""
    code, line = frame.f_code, frame.f_lineno
    statement = _source_of(code, "\n".join(_lines(code.co_filename)), line)
    if not statement:
        return None
    around = [n for n in ast.walk(statement) if isinstance(n, ast.stmt) and _spans(n, line)]
    scopes = [n for n, node in enumerate(around) if isinstance(node, _SCOPES)]
    name = getattr(around[scopes[-1]], "name", "") if scopes else "<module>"
    if name != code.co_name:
        return [] if code.co_name.startswith("<") and code.co_name != "<module>" else None
    return around[scopes[-1] + 1 :] if scopes else around


def _lines(file: str) -> Iterator[str]:
    return (line.rstrip("\n") for line in linecache.getlines(file))


def _spans(node: ast.stmt, line: int | None) -> bool:
    return line is not None and node.lineno <= line <= (node.end_lineno or 0)


def _source_of(code: CodeType, source: str, line: int | None) -> ast.stmt | None:
    """Return the top-level statement at `line`, if it really compiles to `code`."""
    statement = next((s for s in _parse(source) if _spans(s, line)), None)
    if statement and (
        _instructions(code) in _compiled(statement)
        # Python compiles a method call differently when the same file imports its object.
        or _instructions(code) in _compiled(*_parse(source))
    ):
        return statement
    return None


@functools.lru_cache(maxsize=64)
def _parse(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


@functools.lru_cache(maxsize=64)
def _compiled(*statements: ast.stmt) -> set[tuple[Any, ...]]:
    """Return the instructions of these statements and of each function in them."""
    try:
        pending = [compile(ast.Module(list(statements), []), "", "exec", dont_inherit=True)]
    except SyntaxError:
        return set()
    found = set()
    while pending:
        code = pending.pop()
        found.add(_instructions(code))
        pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return found


def _instructions(code: CodeType) -> tuple[Any, ...]:
    constants = tuple(repr(c) for c in code.co_consts if not isinstance(c, CodeType))
    return code.co_code, code.co_names, code.co_varnames, constants


def _has_exit(loop: ast.While) -> bool:
    """Return whether the body has a way out, however unlikely."""
    for node in (node for statement in loop.body for node in ast.walk(statement)):
        # Built-ins such as `list` take the error from `next` as an ordinary end.
        if isinstance(node, _EXITS) or (isinstance(node, ast.Name) and node.id == "next"):
            return True
    pending: list[ast.AST] = list(loop.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Break):
            return True
        pending += node.orelse if isinstance(node, _LOOPS) else ast.iter_child_nodes(node)
    return False


def _condition_stays_true(loop: ast.While, frame: FrameType) -> bool:
    """Return whether the condition is true, and the body can do nothing to make it false."""
    code, values = frame.f_code, {}
    private = set(code.co_varnames) - set(code.co_cellvars)
    steady = private - _bound_names(loop, _steps_away(loop, frame))
    pending: list[ast.AST] = [loop.test]
    while pending:
        node = pending.pop()
        measured = _measured_name(node, frame)
        if name := measured or (isinstance(node, ast.Name) and node.id):
            if name not in steady or name not in frame.f_locals:
                return False
            values[name] = frame.f_locals[name]
            if type(values[name]) not in (_FIXED_LENGTH if measured else _IMMUTABLE):
                return False
        elif isinstance(node, _OPERATIONS):
            pending += ast.iter_child_nodes(node)
        else:
            return False
    return bool(eval(compile(ast.Expression(loop.test), "", "eval"), values))


def _measured_name(node: ast.AST, frame: FrameType) -> str | None:
    """Return `x` if the node is `len(x)` or `x.shape[0]`."""
    match node:
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)], keywords=[]):
            return None if "len" in frame.f_globals or "len" in frame.f_locals else name
        case ast.Subscript(
            value=ast.Attribute(value=ast.Name(id=name), attr="shape"), slice=ast.Constant()
        ):
            return name
    return None


def _steps_away(loop: ast.While, frame: FrameType) -> set[ast.AST]:
    """Return the targets of the statements that move a counter away from its limit.

    In `while i < n: i -= 1`, that is the second `i`.
    """
    match loop.test:
        case ast.Compare(ast.Name(id=name), [ast.Gt() | ast.GtE()], [limit]):
            away: type = ast.Add
        case ast.Compare(ast.Name(id=name), [ast.Lt() | ast.LtE()], [limit]):
            away = ast.Sub
        case _:
            return set()
    limit_moves = any(getattr(node, "id", "") == name for node in ast.walk(limit))
    if limit_moves or type(frame.f_locals.get(name)) not in (int, float):
        return set()
    targets: set[ast.AST] = set()
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(ast.Name() as target, operator, ast.Constant(int())):
                source = target.id
            case ast.Assign(
                [ast.Name() as target], ast.BinOp(ast.Name(source), operator, ast.Constant(int()))
            ):
                pass
            case _:
                continue
        if target.id == source == name and isinstance(operator, away):
            targets.add(target)
    return targets


def _bound_names(loop: ast.While, ignored: set[ast.AST]) -> set[str]:
    """Return every name that the loop might bind, or whose array it might reshape."""
    names = set()
    for node in set(ast.walk(loop)) - ignored:
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                names.add(name)
            case ast.Attribute(value=ast.Name(id=name), attr="resize"):
                names.add(name)
            case ast.Attribute(value=ast.Name(id=name), ctx=ast.Store()):
                names.add(name)
            case _:  # definitions, imports, `except ... as` and patterns
                found = (getattr(node, field, None) for field in ("name", "asname", "rest"))
                names.update(name.partition(".")[0] for name in found if isinstance(name, str))
    return names


def _is_idle(loop: ast.While, frame: FrameType) -> bool:
    """Return whether the body does no more than count, so that it cannot even raise an error."""
    for statement in loop.body:
        match statement:
            case ast.Pass() | ast.Continue() | ast.Expr(value=ast.Constant()):
                pass
            case ast.AugAssign(ast.Name(id=name), ast.Add() | ast.Sub(), ast.Constant(int())):
                if type(frame.f_locals.get(name)) not in (int, float):
                    return False
            case _:
                return False
    return True


def _any_error_fails(stack: list[FrameType], is_students: Callable[[FrameType], bool]) -> bool:
    """Return whether an error raised in the first frame would fail the check too."""
    for frame in stack:
        if is_students(frame):
            around = _nodes_around(frame)
            # A top-level statement keeps what it did before its error, and that may be right.
            if around is None or frame.f_code.co_name == "<module>":
                return False
            if any(type(node).__name__ in _CATCHERS for node in around):
                return False
        elif frame.f_code.co_filename.startswith(PACKAGE):
            continue
        elif frame.f_back and getattr(frame.f_code, "co_exceptiontable", True):
            return False  # an experiment or a library that may be waiting for an error
    return True
