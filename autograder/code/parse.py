"""Top-level syntax trees from a cell, whatever is wrong with the rest of it."""

from __future__ import annotations

import ast
import itertools
import re
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

# Cell magics whose body is ordinary Python.
_WRAPPERS = "writefile|file|time|timeit|capture|prun|memit|snakeviz|px"
_CELL_MAGIC = re.compile(rf"\A(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(?:{_WRAPPERS})\b.*")
_STRAY_MAGIC = re.compile(rf"^%%(?:{_WRAPPERS})\b.*", re.M)
_LINE_MAGIC = re.compile(r"^([ \t]*)((?:\w+ *= *)?)%time +", re.M)
# The commonest magics do nothing while code is graded, so IPython need not be loaded for them.
_IDLE_MAGIC = re.compile(
    r"^([ \t]*)(?:%(?:matplotlib|(?:re)?load_ext|autoreload|config)|[%!]pip3?)\b[^;&|\\\n]*$", re.M
)
_COMMENTED_MAGIC = re.compile(rf"^# %%(?:{_WRAPPERS})\b.*\n((?:#.*\n?)+)", re.M)
_IPYTHON = re.compile(r"^[ \t]*(?:[%!?]|In \[|[\w, ]+= *[%!]|(?:cd|ls|pip|pwd)\b)|\?$|^>>> ", re.M)
_START = re.compile(
    r"(?:async +def|def|class|import|from|for|while|with) |@\w|[%!]|# ?%%|[^\W\d][\w.]* *=[^=]"
)
_NAME = re.compile(r"^[ \t]*(?:(?:async +)?(?:def|class) +(\w+)|([\w]+) *=[^=])", re.M)
_PASTED = {0xA0: " ", 0x200B: None, 0xFEFF: None}
_METHOD = re.compile(r"([ \t]+)(?:(?:async +)?def +(\w+)|@\w)")
WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +([\w./-]+)\s*\n")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)


@dataclass(frozen=True)
class SyntaxProblem:
    """Lines that are not Python."""

    line: int
    name: str
    """What they were meant to define, if that can be told."""
    message: str
    error_line: int


@dataclass(frozen=True)
class Guarded:
    """A statement from one branch of `if __name__ == "__main__"`."""

    node: ast.stmt | SyntaxProblem
    as_main: bool


Parsed = ast.stmt | SyntaxProblem


def parse(source: str, in_package: bool = False) -> list[Parsed | Guarded]:
    """Return the statements of a cell or script, with the line numbers that the student sees."""
    return _flatten(_parse_leniently(source), in_package)


def _parse_leniently(source: str) -> list[Parsed]:
    source = _CELL_MAGIC.sub(lambda match: "\n" * match[0].count("\n"), source)
    if "# %%" in source:
        # Colab and jupytext comment out the whole of a %%time cell when they write a script.
        source = _COMMENTED_MAGIC.sub(lambda m: "\n" + re.sub(r"(?m)^# ?", "", m[1]), source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return list(ast.parse(source).body)
        except UNPARSABLE:
            source = textwrap.dedent(source.translate(_PASTED))
        whole = _parse_piece(source, 1)
        return _in_pieces(source) if isinstance(whole, SyntaxProblem) else whole


def _without_ipython(source: str) -> str:
    source = _LINE_MAGIC.sub(r"\1\2", _STRAY_MAGIC.sub("", source))
    source = _IDLE_MAGIC.sub(r"\1pass", source)
    if not _IPYTHON.search(source):
        return source
    # Imported late: it takes a quarter of a second, and most submissions never need it.
    from IPython.core.inputtransformer2 import TransformerManager

    body = source.lstrip("\n")
    try:
        return source[: len(source) - len(body)] + TransformerManager().transform_cell(body)
    except Exception:
        return re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source)


def _parse_piece(text: str, line: int) -> list[Parsed] | SyntaxProblem:
    try:
        try:
            tree = ast.parse(text)
        except SyntaxError:
            tree = ast.parse(_without_ipython(text))
        return list(ast.increment_lineno(tree, line - 1).body)
    except UNPARSABLE as error:
        return syntax_problem(text, line, error, line - 1)


def syntax_problem(text: str, line: int, error: BaseException, offset: int = 0) -> SyntaxProblem:
    """Describe the error that `text`, which starts at `line`, raised when it was compiled."""
    found = _NAME.search(text)
    name = (found[1] or found[2]) if found else ""
    message = getattr(error, "msg", None) or "this is too complex for Python to read"
    message = re.sub(r"line (\d+)", lambda m: f"line {int(m[1]) + offset}", message)
    at = getattr(error, "lineno", None)
    return SyntaxProblem(
        line, name, f"{type(error).__name__}: {message}", at + offset if at else line
    )


def _in_pieces(source: str) -> list[Parsed]:
    """Cut at the start of every top-level statement, so an error costs only its own."""
    lines = source.split("\n")
    spans = _spans(source)
    # An unclosed quote or bracket hides later definitions from any parser, so cut there too.
    starts = {i for i, text in enumerate(lines) if _START.match(text)} | {0, *spans}
    cuts = sorted(i for i in starts if i == 0 or not lines[i - 1].startswith("@")) + [len(lines)]
    found: list[Parsed] = []
    done = 0
    for start, end in itertools.pairwise(cuts):
        if start < done:
            continue
        piece = _parse_piece("\n".join(lines[start:end]), start + 1)
        if isinstance(piece, SyntaxProblem) and spans.get(start, 0) > end:
            longer = _parse_piece("\n".join(lines[start : spans[start]]), start + 1)
            if not isinstance(longer, SyntaxProblem):
                piece, done = longer, spans[start]
        if isinstance(piece, SyntaxProblem) and start < (stray := piece.error_line - 1) < end:
            # Stray text at the margin is no part of the whole statement above it.
            head = _parse_piece("\n".join(lines[start:stray]), start + 1)
            if lines[stray][:1].strip() and not isinstance(head, SyntaxProblem):
                piece = [*head, replace(piece, line=stray + 1, name="")]
        if isinstance(piece, SyntaxProblem):
            piece = _without_broken_methods(lines[start:end], start + 1) or piece
        found += [piece] if isinstance(piece, SyntaxProblem) else piece
    return found


def _without_broken_methods(lines: list[str], line: int) -> list[Parsed]:
    """Return a class in which each method with a syntax error raises it, and then those errors."""
    heads = {at: match for at, text in enumerate(lines) if (match := _METHOD.match(text))}
    if not heads or not any(text.startswith("class ") for text in lines[: min(heads)]):
        return []
    indent = heads[min(heads)][1]
    own = [at for at, match in heads.items() if match[1] == indent]
    starts = [at for at in own if not lines[at - 1].lstrip().startswith("@")]
    mended, problems = list(lines), []
    for start, end in itertools.pairwise([*starts, len(lines)]):
        problem = _parse_piece("\n".join(["if 1:", *lines[start:end]]), line + start - 1)
        if isinstance(problem, SyntaxProblem):
            problems.append(replace(problem, line=line + start, name=""))
            message = f"line {problem.error_line}: {problem.message.partition(': ')[2]}"
            stub = f"{indent}def {problem.name}(*_, **__): raise SyntaxError({message!r})"
            mended[start:end] = [stub] + [""] * (end - start - 1)
    whole = _parse_piece("\n".join(mended), line)
    return [] if isinstance(whole, SyntaxProblem) else [*whole, *problems]


def _spans(source: str) -> dict[int, int]:
    """Return the first and last lines of the top-level statements that parso finds whole."""
    import parso

    try:
        # parso takes quadratic time over a long name with a stray character in it.
        nodes = parso.parse(re.sub(r"[^\0-\x7f]", "x", source), version="3.13").children
    except Exception:
        return {}
    return {
        node.start_pos[0] - 1: node.end_pos[0] - (node.end_pos[1] == 0)
        for node in nodes
        if node.start_pos[1] == 0 and node.type not in ("error_leaf", "endmarker", "newline")
    }


def _flatten(body: Sequence[Parsed], in_package: bool) -> list[Parsed | Guarded]:
    """Open up what merely wraps statements, and split imports so that each fails alone."""
    found: list[Parsed | Guarded] = []
    for node in body:
        if isinstance(node, SyntaxProblem):
            found.append(node)
        elif isinstance(node, ast.If) and _is_main_guard(node.test):
            for as_main, branch in ((True, node.body), (False, node.orelse)):
                inner = _flatten(branch, in_package)
                found += [n if isinstance(n, Guarded) else Guarded(n, as_main) for n in inner]
        elif isinstance(node, ast.Import):
            found += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            level = node.level if in_package else 0
            for alias in node.names if node.module != "__future__" else ():
                single: ast.stmt = ast.ImportFrom(node.module, [alias], level)
                single = single if node.module or level else ast.Import([alias])
                found.append(ast.copy_location(single, node))
        elif (code := _wrapped_code(node)) is not None:
            found += parse("\n" * (node.lineno - 1) + code, in_package)
        else:
            found.append(node)
    return found


def _is_main_guard(test: ast.expr) -> bool:
    return (
        isinstance(test, ast.Compare)
        and getattr(test.left, "id", "") == "__name__"
        and isinstance(test.ops[0], ast.Eq)
        and getattr(test.comparators[0], "value", "") == "__main__"
    )


def _wrapped_code(node: ast.stmt) -> str | None:
    """Return the body of a %%time cell in a script that Jupyter exported."""
    call = node.value if isinstance(node, ast.Expr) else None
    if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "run_cell_magic":
        texts = [getattr(argument, "value", None) for argument in call.args]
        if len(texts) == 3 and texts[0] in _WRAPPERS.split("|") and isinstance(texts[2], str):
            return texts[2]
    return None
