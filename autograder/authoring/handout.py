"""The files that students get: skeletons, public checks, data and the checker."""

from __future__ import annotations

import ast
import itertools
from pathlib import Path
from textwrap import indent
from typing import Any

import jupytext
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.templating import fill
from autograder.checker.questions import Question, as_plain
from autograder.checker.student import dumps
from autograder.course.key import Key
from autograder.course.master import Master, MasterCell
from autograder.files import digest, tree
from autograder.judging.scheme import rounded, scheme_of
from autograder.loading.statements import DEFINITIONS

SUPPORT = "tests/support"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def handout_files(master: Master, key: Key) -> dict[str, bytes]:
    scheme, name = scheme_of(key), key.name
    libraries = dict.fromkeys([*distributions(key), "pytest", "otter-grader>=6,<8"])
    texts = {
        f"{name}.py": script(master, key),
        f"{name}.ipynb": nbformat.writes(notebook(master, key)) + "\n",
        "conftest.py": fill("conftest", name=name, order=[q.id for q in _checkable(key)]),
        "requirements.txt": "".join(f"{library}\n" for library in libraries),
    }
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
    return ast.parse(cell.source).body if cell.cell_type == "code" else []


def _cells(master: Master, key: Key, solved: bool, in_notebook: bool) -> list[Any]:
    last = {
        q.id: master.program.statements[master.program.binders(q.name)[-1]] for q in _checkable(key)
    }
    places = {q: (statement.label, statement.line) for q, statement in last.items()}
    cells = []
    for cell in master.cells:
        source = cell.source if solved else master.skeleton(cell)
        if cell.kind != "code":
            cells.append(
                new_markdown_cell(source, metadata={"answer": cell.written} if cell.written else {})
            )
            continue
        cells.append(new_code_cell(_guarded(cell, source, in_notebook)))
        here = {(statement.label, statement.line) for statement in master.statements(cell)}
        if in_notebook:
            cells += [new_code_cell(f'grader.check("{q}")') for q in places if places[q] in here]
    start = [new_markdown_cell(_instructions(key, in_notebook))]
    end = [new_markdown_cell(fill("hand_in", notebook=in_notebook).strip())]
    if in_notebook:
        start.append(new_code_cell(fill("setup", name=key.name).strip()))
        end.append(new_code_cell(fill("export").strip()))
    title = int(master.cells[0].kind == "markdown")
    return [*cells[:title], *start, *cells[title:], *end]


def _guarded(cell: MasterCell, source: str, in_notebook: bool) -> str:
    """A cell that uses the answers waits for them, and stays out of pytest's way."""
    if not cell.explore:
        return source
    source = (
        f"try:\n{_indented(source)}\n"
        "except NotImplementedError as unfinished:\n"
        '    print(f"Run this again once you have written {unfinished}.")'
    )
    return source if in_notebook else f'if __name__ == "__main__":\n{_indented(source)}'


def _indented(source: str) -> str:
    """One level deeper, except inside strings that span lines."""
    strings = (
        n for n in ast.walk(ast.parse(source)) if isinstance(n, (ast.Constant, ast.JoinedStr))
    )
    lines = source.split("\n")
    inside = {
        number
        for node in strings
        if '"""' in lines[node.lineno - 1] or "'''" in lines[node.lineno - 1]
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
        first=key.questions[0].id,
        automatic=f"{rounded(scheme.possible):g}",
        written=f"{written:g}" if written else "",
        share=round(100 * public / (scheme.possible or 1)),
        allowed=", ".join(settings.allowed_imports),
        seconds=f"{min(settings.call_seconds(q.id) for q in key.questions):g}",
    ).strip()
