"""Solution markers, otter's included: which lines they hide, and what students see instead."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.code.statements import DEFINITIONS, Statement, statements_in

_BEGIN = re.compile(r"\s*#+ *BEGIN SOLUTION\b( NO PROMPT)?")
_END = re.compile(r"\s*#+ *END SOLUTION\b|.*# END SOLUTION\s*$")
_ONE_LINE = re.compile(r"(\s*[^#\s].*?)\s*# ?SOLUTION\b( NO PROMPT)?")
_DROPPED = re.compile(r".*# ?(?:SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
_PROMPT = re.compile(r"^.*# ?BEGIN PROMPT\b(?s:.*?)# ?END PROMPT\b.*\n", re.M)
_IGNORED = re.compile(
    r"^[ \t]*# ?BEGIN IGNORE\b(?s:.*?)# ?END IGNORE\b.*\n|^.*# IGNORE[ \t]*\n", re.M
)
_IGNORED_CELL = re.compile(r"(## *ignore *##|# *ignore) *(\n|$)", re.I)
_TRAILING_MARKER = re.compile(r"\s*# ?(?:(?:END )?SOLUTION(?: NO PROMPT)?|SEED)\s*$")
_NEAR_MISS = re.compile(r"#\s*(begin|end)?[ _]?solutions?\s*$", re.I)
STARTER = "# STARTER:"
"""Starts a comment that students get as a line of code, without this prefix."""
_HEADER = re.compile(r"(\s*(?:if|elif|while|for .*? in)\b).*:$")
_KEYWORD_ARGUMENT = re.compile(r"\s*(?:\w+ *=|[\"'].*?[\"']: *)?")


class MarkerError(Exception):
    """A marker that is misspelt or has no partner."""

    def __init__(self, line: int, problem: str) -> None:
        """`line` is counted from 0."""
        super().__init__(problem)
        self.line = line


@dataclass(frozen=True)
class Region:
    """Lines that students do not get, counted from 0, with the markers around them."""

    first: int
    last: int
    prompt: bool
    """Whether a blank takes their place."""


def solution_lines(source: str) -> set[int]:
    """Return the lines of solution, counted from 0. Raises MarkerError."""
    lines = source.split("\n")
    blocks = {n for region in _blocks(lines) for n in range(region.first + 1, region.last)}
    marked = {n for n, line in enumerate(lines) if _ONE_LINE.match(line)} - blocks
    nodes = _statements(source) if marked else []
    return blocks.union(*(range(r.first, r.last + 1) for r in _marked_statements(marked, nodes)))


def without_solutions(source: str, graded: Collection[str] = ()) -> str:
    """Return a cell or module as students get it. Each `graded` name keeps a blank."""
    source = _without_ignored(source)
    lines = source.split("\n")
    blocks, nodes = list(_blocks(lines)), _statements(source)
    shown = list(map(_as_shown, lines))
    hidden = {n for region in blocks for n in range(region.first, region.last + 1)}
    marked = {n for n, line in enumerate(lines) if _ONE_LINE.match(line)} - hidden
    prompted = {n for n in marked if shown[n]}
    for region in _marked_statements(prompted, nodes):
        shown[region.first : region.last + 1] = _replaced(region, _line_blank(lines, region, nodes))
    for region in blocks:
        blank = _block_blank(source, region, nodes, graded) if region.prompt else []
        shown[region.first : region.last + 1] = _replaced(region, blank)
    return "\n".join(line for group in shown for line in group)


def without_markers(source: str) -> str:
    """Return a cell or module with its solutions, and without markers and prompts."""
    lines = _PROMPT.sub("", _without_ignored(source) + "\n").split("\n")[:-1]
    kept = (line for line in lines if not (_BEGIN.match(line) or re.match(r"\s*#+ *END SOL", line)))
    return "\n".join(_TRAILING_MARKER.sub("", n) for n in kept if not n.startswith(STARTER))


def split_regions(text: str, begin: str, end: str) -> tuple[str, str]:
    """Return the lines outside and inside the regions that lines with these words enclose.

    Raises ValueError if a region is left open.
    """
    parts: tuple[list[str], list[str]] = [], []
    inside = False
    for line in text.split("\n"):
        if (end if inside else begin) in line:
            inside = not inside
        elif end not in line:
            parts[inside].append(line)
    if inside:
        raise ValueError(f"`{begin}` has no `{end}`. Add one.")
    return "\n".join(parts[0]).strip("\n"), "\n".join(parts[1]).strip("\n")


def is_ignored(cell: str) -> bool:
    """Return whether a cell starts with otter's `## Ignore ##`."""
    return bool(_IGNORED_CELL.match(cell))


def _as_shown(line: str) -> list[str]:
    if line.startswith(STARTER):
        return [line.removeprefix(STARTER).removeprefix(" ")]
    return [] if _DROPPED.match(line) else [line]


def _without_ignored(source: str) -> str:
    return _IGNORED.sub("", source + "\n").removesuffix("\n")


def _replaced(region: Region, blank: list[str]) -> list[list[str]]:
    return [blank, *([] for _ in range(region.first, region.last))]


def _blocks(lines: list[str]) -> Iterator[Region]:
    """Yield the regions between `# BEGIN SOLUTION` and `# END SOLUTION`."""
    start, prompt = None, True
    for number, line in enumerate(lines):
        if line.startswith(STARTER):
            continue
        if begin := _BEGIN.match(line):
            if start is not None:
                break
            start, prompt = number, not begin[1]
        elif _END.match(line):
            if start is None:
                problem = "`# END SOLUTION` has no `# BEGIN SOLUTION` before it in this cell."
                raise MarkerError(number, f"{problem} Add one.")
            yield Region(start, number, prompt)
            start = None
        elif start is None and _NEAR_MISS.search(line) and not _ONE_LINE.match(line):
            raise MarkerError(
                number,
                "this looks like a solution marker. Write `# SOLUTION` after a line of code, or "
                "`# BEGIN SOLUTION` and `# END SOLUTION` on lines of their own.",
            )
    if start is not None:
        problem = "`# BEGIN SOLUTION` is never closed. Add `# END SOLUTION` in the same cell."
        raise MarkerError(start, problem)


def _statements(source: str) -> list[ast.stmt]:
    """Return every statement in the source, each before those inside it."""
    tops = (statement.node for statement in statements_in(source, "", True))
    return [node for top in tops for node in ast.walk(top) if isinstance(node, ast.stmt)]


def _around(line: int, nodes: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that hold a line, the outermost first."""
    return [node for node in nodes if node.lineno - 1 <= line < (node.end_lineno or 0)]


def _marked_statements(marked: Collection[int], nodes: list[ast.stmt]) -> list[Region]:
    """Return what each `# SOLUTION` hides: its whole statement, or one line in the middle."""
    regions: list[Region] = []
    for line in sorted(marked):
        first = last = line
        for node in _around(line, nodes)[-1:]:
            edges = node.lineno - 1, (node.end_lineno or 0) - 1
            if line in edges and not hasattr(node, "body"):
                first, last = edges
        regions = [*(r for r in regions if r.last < first), Region(first, last, True)]
    return regions


def _line_blank(lines: list[str], region: Region, nodes: list[ast.stmt]) -> list[str]:
    """Return what stands in for a line or statement that is marked `# SOLUTION`."""
    line = lines[region.first]
    code = match[1] if (match := _ONE_LINE.match(line)) else line
    node = next(reversed(_around(region.first, nodes)), None)
    if code.endswith(":") or hasattr(node, "body"):
        return [_HEADER.sub(r"\1 ...:", code)]
    if node and node.lineno - 1 < region.first:
        keyword = _KEYWORD_ARGUMENT.match(code)
        return [f"{keyword[0] if keyword else ''}...{',' * code.endswith(',')}"]
    indent = _indent(line)
    if isinstance(node, ast.Assign):
        return [indent + " = ".join([*(_target(target) for target in node.targets), "..."])]
    if isinstance(node, ast.AnnAssign):
        return [f"{indent}{ast.unparse(node.target)}: {ast.unparse(node.annotation)} = ..."]
    function = _enclosing_function(region.first, nodes)
    if isinstance(node, ast.Return) and function:
        return [f'{indent}raise NotImplementedError("{function}")  # Your code here']
    return [f"{indent}..."]


def _target(target: ast.expr) -> str:
    """Return the left side of a blank. `a = b = ...` runs, where `a, b = ...` would raise."""
    return " = ".join(map(_target, getattr(target, "elts", []))) or ast.unparse(
        getattr(target, "value", target) if isinstance(target, ast.Starred) else target
    )


def _block_blank(
    source: str, region: Region, nodes: list[ast.stmt], graded: Collection[str]
) -> list[str]:
    """Return what stands in for a region between `# BEGIN SOLUTION` and `# END SOLUTION`."""
    indent = _indent(source.split("\n")[region.first])
    inside = [node for node in nodes if region.first < node.lineno - 1 <= region.last]
    column = min((node.col_offset for node in inside), default=0)
    inside = sorted((n for n in inside if n.col_offset == column), key=lambda n: n.lineno)
    if inside and column:
        indent = source.split("\n")[inside[0].lineno - 1][:column]
    if function := _enclosing_function(
        inside[0].lineno - 1 if inside else region.first, nodes, region
    ):
        return [f"{indent}# Your code here", f'{indent}raise NotImplementedError("{function}")']
    blanks = []
    for node in inside:
        if isinstance(node, DEFINITIONS) and node.name in graded:
            blanks += _empty_definition(node)
        elif not isinstance(node, DEFINITIONS):
            last = node is inside[-1] and isinstance(node, (ast.Assign, ast.AnnAssign))
            names = [n for n in _bound_in_order(node) if last or n in graded]
            blanks += [f"{name} = ...  # Your code here" for name in names]
    only_helpers = all(isinstance(node, DEFINITIONS) for node in inside) and not column
    default = "# Add any helpers that you want here." if only_helpers else "...  # Your code here"
    return [indent + line for line in dict.fromkeys(blanks or [default])]


def _bound_in_order(node: ast.stmt) -> list[str]:
    bound = Statement(node, "", "").binds
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in bound)
    return [n.id for n in sorted(names, key=lambda n: (n.lineno, n.col_offset))]


def _empty_definition(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[str]:
    if isinstance(node, ast.ClassDef):
        return [f"class {node.name}:", f"    ...  # Your code for {node.name} here"]
    header = f"def {node.name}({ast.unparse(node.args)}):"
    return [header, f'    raise NotImplementedError("{node.name}")  # Your code here']


def _enclosing_function(line: int, nodes: list[ast.stmt], outside: Region | None = None) -> str:
    """Return the name of the innermost function around a line that starts above `outside`."""
    start = outside.first if outside else line
    functions = (n for n in _around(line, nodes) if isinstance(n, ast.FunctionDef))
    return "".join([n.name for n in functions if n.lineno - 1 < start][-1:])


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
