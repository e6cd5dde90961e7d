"""Mark the solutions in code that has no markers: by its starter, or by the names under test."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from autograder.code.statements import Statement, statements_in
from autograder.course.markers import STARTER, MarkerError, solution_lines, without_markers
from autograder.importing.readers.notebook import with_lookalikes_disarmed

_LIKE_A_MARKER = re.compile(r"solution|IGNORE|PROMPT|SEED", re.I)
_OTHER_MARKERS = {
    "BEGIN": re.compile(r"(?im)^([ \t]*)#+ *(?:START|BEGIN) (?:YOUR )?(?:CODE|ANSWER)\b.*"),
    "END": re.compile(r"(?im)^([ \t]*)#+ *END (?:OF )?(?:YOUR )?(?:CODE|ANSWER)\b.*"),
}


def marked_by_starter(solution: str, starter: str) -> str:
    """Return the solution, marked so that the handout's version of it is exactly the starter."""
    ours = _chunks(with_lookalikes_disarmed(without_markers(solution)))
    theirs, lines = _chunks(starter), []
    old, new = ([chunk.rstrip() for chunk in side] for side in (ours, theirs))
    for change, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        hidden, given = ours[a:b], theirs[c:d]
        if change == "equal":
            lines += given
            continue
        if _has_code(hidden):
            lines += _enclosed(hidden, "# BEGIN SOLUTION NO PROMPT")
        for line in (line for chunk in given for line in chunk.split("\n")):
            is_harmless = not (_has_code(given) or _LIKE_A_MARKER.search(line))
            lines.append(line if is_harmless else f"{STARTER} {line}" if line else STARTER)
    return "\n".join(lines)


def own_markers(code: str) -> str:
    """Return code with its author's markers as a master has them; nothing if it has none."""
    for word, pattern in _OTHER_MARKERS.items():
        code = pattern.sub(rf"\1# {word} SOLUTION", code)
    code = with_lookalikes_disarmed(code, keep=r"\s*[^#\s].*# ?SOLUTION|.*# (BEGIN|END) SOLUTION")
    try:
        return code if solution_lines(code) else ""
    except MarkerError:
        return ""


def marked_by_names(code: str, names: Collection[str]) -> str:
    """Return code in which these functions, classes and variables are marked as solutions."""
    lines = with_lookalikes_disarmed(without_markers(code)).split("\n")
    statements = statements_in("\n".join(lines), "", True)
    spans = {span for s in statements if s.binds.keys() & names for span in _answer_spans(s)}
    for first, last in sorted(spans, reverse=True):
        body = lines[first - 1 : last]
        lines[first - 1 : last] = _enclosed(body, "# BEGIN SOLUTION")
    return "\n".join(lines)


def with_their_helpers(codes: Collection[str], names: Collection[str]) -> set[str]:
    """Return `names`, and the functions and classes that only they use."""
    statements = [statement for code in codes for statement in statements_in(code, "", True)]
    defined = {name for s in statements for name, how in s.binds.items() if how == "def"}
    found = set(names)
    while True:
        inside: set[str] = set()
        outside: set[str] = set()
        for s in (s for s in statements if not s.as_main):
            used = (s.reads | s.attributes) - s.binds.keys()
            (inside if s.binds.keys() & found else outside).update(used)
        if not (helpers := (inside - outside - found) & defined):
            return found
        found |= helpers


def _answer_spans(statement: Statement) -> Iterator[tuple[int, int]]:
    """Yield the first and last lines of what students write of a statement."""
    node = statement.node
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For, ast.While, ast.With)):
        yield statement.line, statement.end_line
    functions = node.body if isinstance(node, ast.ClassDef) else [node]
    for function in (f for f in functions if isinstance(f, ast.FunctionDef)):
        has_docstring = ast.get_docstring(function) is not None
        if not (body := function.body[has_docstring:]):
            continue
        first = Statement(body[0], "", "").line
        if first == function.lineno:  # all on one line
            yield Statement(function, "", "").line, function.end_lineno or first
            continue
        lines = statement.source.split("\n")
        while lines[first - 2].lstrip().startswith("#"):  # comments explain the solution
            first -= 1
        yield first, function.end_lineno or first


def _enclosed(lines: list[str], begin: str) -> list[str]:
    first = next(line for line in lines if _has_code([line]))
    indent = first[: len(first) - len(first.lstrip())]
    return [indent + begin, *lines, f"{indent}# END SOLUTION"]


def _has_code(lines: list[str]) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in lines)


def _chunks(code: str) -> list[str]:
    """Return the lines of code, with those joined between which no comment could stand."""
    nodes = (node for s in statements_in(code, "", True) for node in ast.walk(s.node))
    strings = (node for node in nodes if isinstance(node, (ast.Constant, ast.JoinedStr)))
    continued = {n for node in strings for n in range(node.lineno, node.end_lineno or 0)}
    chunks: list[str] = []
    for number, line in enumerate(code.split("\n")):
        if chunks and (number in continued or chunks[-1].endswith("\\")):
            chunks[-1] += f"\n{line}"
        else:
            chunks.append(line)
    return chunks
