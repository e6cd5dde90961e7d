"""The files that students get: skeletons, public checks, data and the checker."""

from __future__ import annotations

import ast
import itertools
import re
from pathlib import Path
from textwrap import indent
from typing import Any

import jupytext
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.authoring.templating import fill
from autograder.checker.questions import Question, as_plain
from autograder.checker.student import dumps
from autograder.course.key import Key
from autograder.course.master import Master, MasterCell
from autograder.files import digest, tree
from autograder.judging.scheme import rounded, scheme_of
from autograder.loading.statements import DEFINITIONS, statements_in

SUPPORT = "tests/support"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}


def handout_files(master: Master, key: Key, solved: bool = False) -> dict[str, bytes]:
    """Return the handout by relative path. `solved` leaves the solutions in, also in modules."""
    scheme, name = scheme_of(key), key.name
    libraries = dict.fromkeys([*distributions(key), "pytest", "otter-grader>=6,<8"])
    texts = {
        f"{name}.py": script(master, key, solved),
        f"{name}.ipynb": nbformat.writes(notebook(master, key, solved)) + "\n",
        "conftest.py": fill("conftest", name=name, order=[q.id for q in _checkable(key)]),
        "requirements.txt": "".join(f"{library}\n" for library in libraries),
    }
    if solved:
        texts |= {module.path: module.source for module in master.modules.values()}
    files = {**key.files, **checker_files()}
    for question in _checkable(key):
        points = rounded(scheme.questions[question.id].public)
        texts[f"tests/{question.id}.py"] = fill("test", id=question.id, points=points)
        files[f"{SUPPORT}/{question.id}.txt"] = dumps({"question": as_plain(question.public())})
    return files | {path: text.encode() for path, text in texts.items()}


def _checkable(key: Key) -> list[Question]:
    """With no public check, a test would pass whatever the student wrote."""
    return [question for question in key.questions if not question.checks[0].hidden]


def checker_files() -> dict[str, bytes]:
    folder = Path(__file__).parents[1] / "checker"
    return {
        f"{SUPPORT}/checker/{n}": data.replace(b"\r\n", b"\n") for n, data in tree(folder).items()
    }


def distributions(key: Key) -> list[str]:
    renamed = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml", "cv2": "opencv-python"}
    return [renamed.get(name, name) for name in ("numpy", *key.settings.allowed_imports)]


def notebook(master: Master, key: Key, solved: bool = False) -> Any:
    """`solved` leaves the solutions in: the notebook as a perfect student would hand it in."""
    cells = _cells(master, key, solved, in_notebook=True)
    for number, cell in enumerate(cells):
        cell.id = digest(key.name, number)[:8]
    otter = {"assignment_name": key.name}
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}, "otter": otter}
    return new_notebook(cells=cells, metadata=metadata)


def script(master: Master, key: Key, solved: bool = False) -> str:
    bare = {"notebook_metadata_filter": "-all", "cell_metadata_filter": "-all"}
    cells = _cells(master, key, solved, in_notebook=False)
    for cell, following in itertools.pairwise(cells):
        # Spaced as formatters space definitions, so that a student's editor changes nothing.
        edges = [*_statements(cell)[-1:], *_statements(following)[:1]]
        cell.metadata["lines_to_next_cell"] = 1 + any(isinstance(s, DEFINITIONS) for s in edges)
    return jupytext.writes(new_notebook(cells=cells, metadata={"jupytext": bare}), fmt="py:percent")


def _statements(cell: Any) -> list[ast.stmt]:
    return _nodes(cell.source) if cell.cell_type == "code" else []


def _nodes(source: str) -> list[ast.stmt]:
    return [statement.node for statement in statements_in(source, "")]


def _cells(master: Master, key: Key, solved: bool, in_notebook: bool) -> list[Any]:
    checkable = {question.id for question in _checkable(key)}
    cells = []
    for cell, original in zip(key.cells, master.cells):
        source = original.source if solved else cell.source
        metadata: dict[str, Any] = {"answer": cell.written} if cell.written else {}
        if original.may_fail:
            metadata["tags"] = ["raises-exception"]
        if cell.kind == "code":
            source = _guarded(original, source, in_notebook)
        cells.append(_NEW_CELL[cell.kind](source, metadata=metadata))
        if in_notebook:
            cells += [new_code_cell(f'grader.check("{q}")') for q in cell.checked if q in checkable]
    start = [new_markdown_cell(_instructions(key, in_notebook))]
    end = [new_markdown_cell(fill("hand_in", notebook=in_notebook).strip())]
    if in_notebook:
        start.append(new_code_cell(fill("setup", name=key.name).strip()))
        end.append(new_code_cell(fill("export").strip()))
    title = int(key.cells[0].kind == "markdown" and not any(key.cells[0].checked))
    return [*cells[:title], *start, *cells[title:], *end]


def _guarded(cell: MasterCell, source: str, in_notebook: bool) -> str:
    """Return a code cell's source, wrapped so that it does not stop a run from top to bottom."""
    if cell.may_fail and not in_notebook:
        if any(statement.code is None for statement in statements_in(source, "")):
            return indent(source, "# ")
        return f"try:\n{_indented(source)}\nexcept Exception as error:\n    print(repr(error))"
    if not cell.explore or not _nodes(source):
        return source
    magic = match[0] if (match := re.match(r"%%.*\n", source)) else ""
    source = (
        f"try:\n{_indented(source.removeprefix(magic))}\n"
        "except NotImplementedError as unfinished:\n"
        '    print(f"Run this again once you have written {unfinished}.")'
    )
    return magic + source if in_notebook else f'if __name__ == "__main__":\n{_indented(source)}'


def _indented(source: str) -> str:
    """Return source one level deeper, except inside strings that span lines."""
    nodes = (node for top in _nodes(source) for node in ast.walk(top))
    lines = source.split("\n")
    inside = {
        number
        for node in nodes
        if isinstance(node, (ast.Constant, ast.JoinedStr))
        and re.search("\"\"\"|'''", lines[node.lineno - 1])
        for number in range(node.lineno, node.end_lineno or 0)
    }
    return "\n".join(text if n in inside else indent(text, "    ") for n, text in enumerate(lines))


def _instructions(key: Key, in_notebook: bool) -> str:
    scheme, settings = scheme_of(key), key.settings
    written = sum(rounded(scheme.questions[q].points) for q in key.written)
    public = sum(worth.public for worth in scheme.automatic.values())
    return fill(
        "start",
        name=key.name,
        notebook=in_notebook,
        data=bool(key.files),
        first=next((question.id for question in key.questions), ""),
        automatic=f"{rounded(scheme.possible):g}",
        written=f"{written:g}" if written else "",
        share=round(100 * public / (scheme.possible or 1)),
        allowed=", ".join(settings.allowed_imports),
        seconds=f"{settings.limits.call_seconds:g}",
    ).strip()
