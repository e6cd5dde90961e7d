"""Write an imported notebook as the text of a master."""

from __future__ import annotations

import ast
import dataclasses

from autograder.code.statements import statements_in
from autograder.importing.lifting.idioms import as_assertions
from autograder.importing.lifting.scope import statements_of
from autograder.importing.lifting.set_up import set_up_for, without_assertions
from autograder.importing.lifting.syntax import names_bound, names_read, parse_cell, text_of
from autograder.importing.source import Source, SourceCell


def master_cells(source: Source) -> list[SourceCell]:
    """Return the master's cells: the notebook's, and the set-up that its test cells gave them."""
    cells = [_without_nose(cell) for cell in source.cells]
    result = []
    for position, cell in enumerate(cells):
        if cell.text.strip():
            result.append(cell)
        if cell.question and source.tool == "nbgrader":
            result += _set_up_cell(cell, cells[position + 1 :])
    return result


def master_text(cells: list[SourceCell]) -> str:
    """Return the cells in jupytext's percent format."""
    import jupytext
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    converted = []
    for cell in cells:
        tags = ["ignore"] * cell.staff_only + ["explore"] * cell.explore
        tags += ["raises-exception"] * (cell.may_fail or _has_bad_syntax(cell))
        new_cell = new_markdown_cell if cell.kind == "markdown" else new_code_cell
        converted.append(new_cell(cell.text.strip("\n"), metadata={"tags": tags} if tags else {}))
    options = {"notebook_metadata_filter": "-all", "cell_metadata_filter": "tags,-all"}
    notebook = new_notebook(cells=converted, metadata={"jupytext": options})
    return jupytext.writes(notebook, fmt="py:percent")


def _has_bad_syntax(cell: SourceCell) -> bool:
    statements = statements_in(cell.text, "") if cell.kind == "code" else ()
    return any(statement.code is None and statement.problem for statement in statements)


def _is_nose_import(node: ast.stmt) -> bool:
    modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
    return any(module.partition(".")[0] == "nose" for module in modules)


def _without_nose(cell: SourceCell) -> SourceCell:
    """Only the tests needed nose, which today's Python cannot run."""
    imports = filter(_is_nose_import, statements_of(cell))
    dropped = {line for node in imports for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    lines = [line for n, line in enumerate(cell.text.split("\n"), 1) if n not in dropped]
    return dataclasses.replace(cell, text="\n".join(lines))


def _set_up_cell(check: SourceCell, later: list[SourceCell]) -> list[SourceCell]:
    """An nbgrader test cell is part of the notebook, so the cells below may use its variables."""
    assert check.question
    visible = parse_cell(check.question.visible_code)
    visible = [
        node for node in without_assertions(as_assertions(visible)) if not _is_nose_import(node)
    ]
    own = set().union(*map(names_bound, visible))
    deleted = {
        name
        for s in ast.walk(ast.Module(visible, []))
        if isinstance(s, ast.Delete)
        for name in names_bound(s)
    }
    wanted = names_read([node for cell in later for node in statements_of(cell)]) & own - deleted
    set_up = "\n".join(map(text_of, set_up_for(visible, wanted)))
    return [SourceCell("code", f"# The cells below use this.\n{set_up}")] if set_up else []
