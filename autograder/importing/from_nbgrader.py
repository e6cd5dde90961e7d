"""Read an nbgrader source notebook."""

from __future__ import annotations

import ast
import dataclasses
import re
from pathlib import Path

from autograder.importing.lifting.libraries import has_assertion
from autograder.importing.lifting.recorded import with_autotests_expanded
from autograder.importing.lifting.syntax import parse_cell
from autograder.importing.source import (
    NotebookCell,
    Source,
    SourceCell,
    SourceQuestion,
    SourceTest,
    is_points,
    with_lookalikes_disarmed,
)

_RELEASED = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError\(\)")


def is_nbgrader_source(cells: list[NotebookCell]) -> bool:
    return any(_role(cell, key) for cell in cells for key in ("grade", "solution", "task"))


def read_nbgrader(path: Path, cells: list[NotebookCell]) -> Source:
    source = Source(path, "nbgrader")
    stubs = [cell for cell in cells if _role(cell, "solution") and _RELEASED.search(cell.text)]
    if stubs and not any("BEGIN SOLUTION" in cell.text for cell in cells):
        raise source.error(
            stubs[0].number, "this is the students' version. Give the notebook from source/."
        )
    for cell in cells:
        graded = _role(cell, "grade") or _role(cell, "task")
        question = _add_question(source, cell) if graded else None
        if question and _role(cell, "task"):
            prompt, scheme = _split_regions(source, cell, "MARK SCHEME")
            source.cells.append(SourceCell("code" if cell.kind == "code" else "markdown", prompt))
            source.add_written_answer(question, scheme)
        elif cell.kind != "code":
            _add_prose(source, cell, question)
        elif question and not _role(cell, "solution"):
            _add_tests(source, cell, question)
        else:
            editable = _role(cell, "solution") or "BEGIN SOLUTION" in cell.text
            code = with_lookalikes_disarmed(cell.text, keep="(BEGIN|END) SOLUTION")
            code = _marked(source, cell.number, code) if editable else code
            header = f"# Answer ({question.id}):\n" if question else ""
            source.cells.append(SourceCell("code", header + code, editable))
    return source


def _role(cell: NotebookCell, key: str) -> bool:
    metadata = cell.metadata.get("nbgrader")
    return isinstance(metadata, dict) and bool(metadata.get(key))


def _add_question(source: Source, cell: NotebookCell) -> SourceQuestion:
    metadata = cell.metadata["nbgrader"]
    points = metadata.get("points") or 0
    if isinstance(points, str) and re.fullmatch(r"\d+\.?\d*|\.\d+", points):
        points = float(points)  # Early versions saved what was typed.
    if not is_points(points):
        raise source.error(cell.number, f"its points are {points!r}. Give a number, 0 or more.")
    name = str(metadata.get("grade_id") or f"cell_{cell.number}")
    return source.add_question(name, points, cell.number)


def _add_prose(source: Source, cell: NotebookCell, question: SourceQuestion | None) -> None:
    prompt, answer = _split_regions(source, cell, "SOLUTION")
    if _role(cell, "solution") and "BEGIN SOLUTION" not in cell.text:
        prompt, answer = "", cell.text
    source.cells.append(SourceCell("markdown", prompt))
    if question:
        source.add_written_answer(question, answer)
    elif answer:
        source.cells.append(SourceCell("markdown", answer, staff_only=True))
        source.cells.append(SourceCell("markdown", "YOUR ANSWER HERE"))


def _add_tests(source: Source, cell: NotebookCell, question: SourceQuestion) -> None:
    """The visible tests become a public check, and the rest of the cell a hidden one."""
    cell = dataclasses.replace(cell, text=with_autotests_expanded(cell.text))
    visible, _ = _split_regions(source, cell, "HIDDEN TESTS")
    whole = re.sub(r"(?m)^.*(BEGIN|END) HIDDEN TESTS.*\n?", "", cell.text)
    if not _parses(whole):
        raise source.error(cell.number, "this test is not valid Python. Mend it.")
    before = cell.text.partition("BEGIN HIDDEN TESTS")[0].rpartition("\n")[0]
    rest = whole.removeprefix(before)
    # Hidden lines inside a visible block, or before visible ones, run in their place.
    follows = before.strip() == visible.strip() and _parses(before) and _parses(rest)
    hidden = "" if "BEGIN HIDDEN TESTS" not in cell.text else rest if follows else whole
    question.visible_code = visible if _parses(visible) else ""
    if hidden and _is_only_set_up(parse_cell(question.visible_code)):
        visible, hidden = "", whole
    for code, is_hidden in ((visible, False), (hidden, True)):
        if _parses(code) and not all(map(_is_docstring, parse_cell(code))):
            question.tests.append(SourceTest(code, cell.number, is_hidden))
    if not question.tests:
        source.add_written_answer(question, "")
        source.notes.append(
            f"The test cell {question.id} (cell {cell.number}) holds no code, "
            "so it became a question for staff to mark."
        )
        return
    question.all_or_nothing = len(question.tests) > 1
    for test in question.tests:
        test.points = question.points if test is question.tests[-1] else 0
    source.add_check(question)


def _is_only_set_up(statements: list[ast.stmt]) -> bool:
    """Whether visible code only prepares for the hidden tests. A bare call may well be a test."""
    calls = [s for s in statements if isinstance(s, ast.Expr) and not _is_docstring(s)]
    return not has_assertion(statements) and not calls


def _parses(code: str) -> bool:
    try:
        parse_cell(code)
    except SyntaxError:
        return False
    return True


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _split_regions(source: Source, cell: NotebookCell, marker: str) -> tuple[str, str]:
    """Return the cell's text outside and inside the regions `BEGIN marker` to `END marker`."""
    parts: tuple[list[str], list[str]] = [], []
    inside = False
    for line in cell.text.split("\n"):
        if f"BEGIN {marker}" in line or f"END {marker}" in line:
            inside = f"BEGIN {marker}" in line
        else:
            parts[inside].append(line)
    if inside:
        raise source.error(cell.number, f"`BEGIN {marker}` has no `END {marker}`. Add one.")
    return "\n".join(parts[0]).strip("\n"), "\n".join(parts[1]).strip("\n")


def _marked(source: Source, cell_number: int, code: str) -> str:
    """Write the solution markers as a master has them. With none, the whole cell is solution."""
    if "BEGIN SOLUTION" not in code:
        return f"# BEGIN SOLUTION\n{code.strip()}\n# END SOLUTION"
    lines, marked, indent = code.split("\n"), [], None
    for number, line in enumerate(lines):
        if "BEGIN SOLUTION" in line and indent is None:
            # The blank goes where the solution's code starts, wherever the marker stood.
            later = (text for text in lines[number + 1 :] if re.match(r"\s*[^#\s]|.*END SOL", text))
            first = next(later, line)
            indent = first[: len(first) - len(first.lstrip())]
            marked.append(f"{indent}# BEGIN SOLUTION")
        elif "END SOLUTION" in line:
            marked += [] if indent is None else [f"{indent}# END SOLUTION"]
            indent = None
        else:
            marked.append(line)
    if indent is not None:
        raise source.error(cell_number, "`BEGIN SOLUTION` has no `END SOLUTION`. Add one.")
    return "\n".join(marked)
