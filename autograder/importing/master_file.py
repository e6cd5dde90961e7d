"""Write an imported notebook as the text of a master."""

from __future__ import annotations

from typing import Any

from autograder.code.statements import statements_in
from autograder.importing.source import SourceCell


def master_text(cells: list[SourceCell]) -> str:
    """Return the cells in jupytext's percent format."""
    import jupytext
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    converted = []
    for cell in (cell for cell in cells if cell.text.strip()):
        tags = ["ignore"] * cell.staff_only + ["explore"] * cell.explore
        tags += ["raises-exception"] * (cell.may_fail or _has_bad_syntax(cell))
        metadata: dict[str, Any] = {"tags": tags, "locked": cell.locked}
        metadata = {key: value for key, value in metadata.items() if value}
        new_cell = new_markdown_cell if cell.kind == "markdown" else new_code_cell
        converted.append(new_cell(cell.text.strip("\n"), metadata=metadata))
    options = {"notebook_metadata_filter": "-all", "cell_metadata_filter": "tags,locked,-all"}
    notebook = new_notebook(cells=converted, metadata={"jupytext": options})
    return jupytext.writes(notebook, fmt="py:percent")


def _has_bad_syntax(cell: SourceCell) -> bool:
    statements = statements_in(cell.text, "") if cell.kind == "code" else ()
    return any(statement.code is None and statement.problem for statement in statements)
