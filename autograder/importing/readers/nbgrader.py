"""Read an nbgrader source notebook."""

from __future__ import annotations

import ast
import dataclasses
import re
from fnmatch import fnmatch
from pathlib import Path

from autograder.code.statements import Statement, statements_in
from autograder.course.author_tests.declaring import has_code
from autograder.course.markers import split_regions
from autograder.files import tree
from autograder.importing.autotests import AUTOTEST
from autograder.importing.readers.nbgrader_config import FILE, NbgraderConfig, read_config
from autograder.importing.readers.notebook import (
    NotebookCell,
    read_notebook,
    with_lookalikes_disarmed,
)
from autograder.importing.readers.support_files import add_named_files
from autograder.importing.readers.titles import title_of
from autograder.importing.source import Source, SourceCell, SourceQuestion, SourceTest, is_points

_RELEASED = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError\(\)")
_OTHER_MARKER = re.compile(r"(?im)^[ \t]*#[#= ]*(?:begin|start)[ _-]*(?:hid|secret|private).*")


def is_nbgrader_source(cells: list[NotebookCell]) -> bool:
    return any(_role(cell, key) for cell in cells for key in ("grade", "solution", "task"))


def read_nbgrader(path: Path, cells: list[NotebookCell], whole_folder: bool) -> Source:
    """Return the assignment. With `whole_folder`, the notebook's folder is the assignment's."""
    source, config = Source(path, "nbgrader"), read_config(path)
    cells = [*_included(config, "header"), *cells, *_included(config, "footer")]
    cells = [dataclasses.replace(c, text=config.with_usual_markers(c.text)) for c in cells]
    _refuse_unreadable(source, cells, config)
    for cell in cells:
        graded = _role(cell, "grade") or _role(cell, "task")
        question = _add_question(source, cell) if graded else None
        text, scheme = _split(source, cell, cell.text, "MARK SCHEME")
        if question and _role(cell, "task"):
            _add_prose(source, cell, text, None)
            source.add_written_answer(question, scheme)
        elif cell.kind != "code":
            _add_prose(source, cell, text, question, scheme)
        elif _role(cell, "solution") or (not question and "BEGIN SOLUTION" in text):
            code = _split(source, cell, text, "HIDDEN TESTS")[0]
            code = with_lookalikes_disarmed(code, keep=".*(BEGIN|END) SOLUTION")
            header = f"# Answer ({question.id}):\n" if question else ""
            source.cells.append(SourceCell("code", header + _marked(source, cell.place, code)))
        elif question or "BEGIN HIDDEN TESTS" in text:
            _add_test(source, cell, text, question or _add_question(source, cell))
        else:
            locked = _id_of(cell) if _role(cell, "locked") else ""
            source.cells.append(SourceCell("code", with_lookalikes_disarmed(text), locked=locked))
    _move_nose_into_tests(source)
    whole_folder |= path.resolve().parent.parent.name == config.values["source_directory"]
    if whole_folder:
        _add_folder(source, config)
    add_named_files(source, may_hand_out=not whole_folder)
    return source


def _role(cell: NotebookCell, key: str) -> bool:
    metadata = cell.metadata.get("nbgrader")
    return isinstance(metadata, dict) and bool(metadata.get(key))


def _id_of(cell: NotebookCell) -> str:
    known = _role(cell, "grade_id")
    return str(cell.metadata["nbgrader"]["grade_id"]) if known else f"cell_{cell.number}"


def _included(config: NbgraderConfig, part: str) -> list[NotebookCell]:
    """Return the cells that the course puts above or below every notebook."""
    path = config.path and config.path.parent / config.values[part]
    return read_notebook(path) if path and path.is_file() else []


def _refuse_unreadable(source: Source, cells: list[NotebookCell], config: NbgraderConfig) -> None:
    """Raise for a released notebook, and for one whose hidden regions cannot be told."""
    stubs = [cell for cell in cells if _role(cell, "solution") and _RELEASED.search(cell.text)]
    if stubs and not any("BEGIN SOLUTION" in cell.text for cell in cells):
        problem = "this is the students' version. Give the notebook from source/."
        raise source.error(stubs[0].place, problem)
    for cell in (cell for cell in cells if cell.kind == "code"):
        for line in _OTHER_MARKER.findall(_split(source, cell, cell.text, "HIDDEN TESTS")[0]):
            raise source.error(
                cell.place,
                f"`{line.strip()}` seems to start hidden tests, but {config.path or 'nbgrader'} "
                f"has another delimiter, so students would get them. Write `### BEGIN HIDDEN "
                f"TESTS`, or import the notebook from its place below the course's {FILE}.",
            )


def _add_question(source: Source, cell: NotebookCell) -> SourceQuestion:
    graded = _role(cell, "grade") or _role(cell, "task")
    points = (cell.metadata["nbgrader"].get("points") or 0) if graded else 0
    if isinstance(points, str) and re.fullmatch(r"\d+\.?\d*|\.\d+", points):
        points = float(points)  # Early versions saved what was typed.
    if not is_points(points):
        raise source.error(cell.place, f"its points are {points!r}. Give a number, 0 or more.")
    is_test = cell.kind == "code" and not (_role(cell, "solution") or _role(cell, "task"))
    name = _id_of(cell) if is_test else source.free_id(_id_of(cell))
    return source.add_question(name, points, cell.place)


def _add_prose(
    source: Source, cell: NotebookCell, text: str, question: SourceQuestion | None, scheme: str = ""
) -> None:
    text = _split(source, cell, text, "HIDDEN TESTS")[0]
    prompt, answer = _split(source, cell, text, "SOLUTION")
    if _role(cell, "solution") and "BEGIN SOLUTION" not in text:
        prompt, answer = "", text
    source.cells.append(SourceCell("code" if cell.kind == "code" else "markdown", prompt))
    if question:
        source.add_written_answer(question, f"{answer}\n\n{scheme}")
    elif answer or scheme:
        source.cells.append(SourceCell("markdown", f"{answer}\n\n{scheme}", staff_only=True))
        source.cells += [SourceCell("markdown", "YOUR ANSWER HERE")] * bool(answer)


def _add_test(source: Source, cell: NotebookCell, text: str, question: SourceQuestion) -> None:
    if "BEGIN HIDDEN TESTS" not in text:  # a solution in a test cell is as secret as a hidden test
        text = re.sub("(BEGIN|END) SOLUTION", r"\1 HIDDEN TESTS", text)
    visible, hidden = _split(source, cell, text, "HIDDEN TESTS")
    if "BEGIN SOLUTION" in visible:
        raise source.error(
            cell.place, "this test cell holds a solution. Give it a cell of its own."
        )
    if not (has_code(text) or AUTOTEST.search(text)):
        source.add_written_answer(question, "")
        source.notes.append(
            f"The test cell {question.id} ({cell.place}) holds no code, "
            "so it became a question for staff to mark."
        )
        return
    if not _is_python(text):
        raise source.error(cell.place, "this test is not valid Python. Mend it.")
    options = {"title": "" if hidden else title_of(visible)}
    is_hidden = not _is_python(visible)
    question.tests = [
        SourceTest("cell_test", text, cell.place, is_hidden, question.points, options)
    ]
    source.add_check(question)


def _is_python(code: str) -> bool:
    return all(statement.code for statement in statements_in(code, ""))


def _split(source: Source, cell: NotebookCell, text: str, marker: str) -> tuple[str, str]:
    """Return a cell's text outside and inside the regions `BEGIN marker` to `END marker`."""
    try:
        return split_regions(text, f"BEGIN {marker}", f"END {marker}")
    except ValueError as error:
        raise source.error(cell.place, str(error)) from None


def _move_nose_into_tests(source: Source) -> None:
    """Only tests get a stand-in for nose, so each imports for itself what it takes from there."""
    imports: list[Statement] = []
    for cell in (cell for cell in source.cells if cell.kind == "code"):
        own = [s for s in statements_in(cell.text, "") if _is_nose_import(s)]
        dropped = {line for s in own for line in range(s.line, s.end_line + 1)}
        lines = enumerate(cell.text.split("\n"), 1)
        cell.text = "\n".join(line for number, line in lines if number not in dropped)
        imports += own
    for _, test in source.tests:
        words = {*re.findall(r"\w+", test.code), "*"}
        test.code = "".join(f"{s.text}\n" for s in imports if s.binds.keys() & words) + test.code


def _is_nose_import(statement: Statement) -> bool:
    is_import = isinstance(statement.node, (ast.Import, ast.ImportFrom))
    return is_import and any(name.partition(".")[0] == "nose" for name in statement.imports)


def _add_folder(source: Source, config: NbgraderConfig) -> None:
    """Hand out the assignment's folder as nbgrader does, without what the course ignores."""
    for path, data in tree(source.path.parent).items():
        parts = path.split("/")
        is_ignored = any(fnmatch(p, glob) for p in parts for glob in config.values["ignore"])
        is_included = any(fnmatch(parts[-1], glob) for glob in config.values["include"])
        is_master = path.endswith((".ipynb", FILE)) or (
            path.endswith(".md") and b"nbgrader:" in data
        )
        if is_included and not (is_ignored or is_master):
            source.handed_out[path] = data


def _marked(source: Source, place: str, code: str) -> str:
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
        raise source.error(place, "`BEGIN SOLUTION` has no `END SOLUTION`. Add one.")
    return "\n".join(marked)
