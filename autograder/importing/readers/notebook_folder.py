"""Read a solved notebook or script whose tests stand beside it: in OK files, or as functions."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection
from difflib import SequenceMatcher
from pathlib import Path

from autograder.code.modules import module_name
from autograder.code.statements import Statement, statements_in
from autograder.errors import AutograderError
from autograder.files import read_text
from autograder.importing.readers.notebook import (
    NotebookCell,
    read_notebook,
    with_lookalikes_disarmed,
    without_client,
)
from autograder.importing.readers.ok_files import add_ok_question, ok_files
from autograder.importing.readers.project import Project, add_data, add_modules, is_test_file
from autograder.importing.readers.starter import (
    marked_by_names,
    marked_by_starter,
    own_markers,
    with_their_helpers,
)
from autograder.importing.source import Source, SourceCell, SourceTest

_CHECK = re.compile(r"""\b(?:check|grade)\(\s*["'](?:[^"']*/)?([^"'/]+?)(?:\.py)?["']""")


def solved_notebook(project: Project) -> str:
    """Return the notebook that the tests are for, or the script that calls them, if any."""
    beside = [path for path in project.files if "/" not in path]
    found = [path for path in beside if path.endswith(".ipynb")]
    if not ok_files(project.files):
        modules = "|".join(module_name(path) for path in beside if is_test_file(path)) or "(?!)"
        imports = re.compile(rf"(from|import) ({modules})\b")
        functions = _test_functions(project, beside)
        scripts = [path for path in beside if path.endswith(".py") and not is_test_file(path)]
        found = [path for path in found if imports.search(project.text(path))] or [
            path for path in scripts if _calls_in(project.text(path), functions)
        ]
    if found[1:]:
        raise AutograderError(
            f"{project.folder} has several files that the tests could be for "
            f"({', '.join(found[:3])}). Give the one that holds the solutions."
        )
    return "".join(found)


def read_notebook_folder(project: Project, notebook: str, starter: Path | None) -> Source:
    """Return the assignment. With no `notebook`, the OK tests are for modules or for a script."""
    source = Source(project.folder / notebook, "otter" if ok_files(project.files) else "notebook")
    theirs = ok_files(project.starter or {})
    questions = {
        posixpath.basename(path)[:-3]: add_ok_question(source, project, path, bool(theirs))
        for path in ok_files(project.files)
    }
    tested = "\n".join(re.sub(r"(?m)^(>>>|\.\.\.) ?", "", test.code) for _, test in source.tests)
    main = notebook or _script(project, tested)
    functions = _test_functions(project, list(project.files))
    cells = _cells(project.folder / main, functions) if main else []
    given = _starter_file(project, main)
    source.handed_out = {
        path: data for path, data in (project.starter or {}).items() if path not in (given, *theirs)
    }
    code = [cell.text for cell in cells if cell.kind == "code"]
    needed = project.imported_by([], [*code, tested])
    calls = _test_functions(project, needed) if notebook and not questions else {}
    secret = {p for p in calls.values() if project.starter is not None and not project.given(p)}
    if not main:
        source.cells.append(SourceCell("markdown", f"# {project.folder.resolve().name}"))
        add_modules(source, project, {"": tested})
    for path in (path for path in needed if main and path not in source.handed_out):
        kept = source.handed_out if project.starter is None else source.grader_only
        (source.suite if path in secret else kept)[path] = project.files[path]
    solved = [NotebookCell(c.number, c.kind, _without(c, calls, secret)) for c in cells]
    if starter and main:
        marked = _by_starter(solved, _cells(starter / given, functions))
    else:
        made = [statement for text in code for statement in _calls_in(text, calls)]
        marked = _by_names(solved, {*re.findall(r"\w+", tested)}.union(*(s.reads for s in made)))
    source.cells += marked[0]
    for cell, own in zip(cells, marked[1:]):
        source.cells += own
        for statement in _calls_in(cell.text, calls) if cell.kind == "code" else ():
            _add_call(source, project, statement, calls, cell.place)
        for name in _CHECK.findall(cell.text) if cell.kind == "code" else ():
            if name in questions:
                source.add_check(questions.pop(name))
    for question in questions.values():
        source.add_check(question)
    add_data(source, project)
    return source


def _script(project: Project, tested: str) -> str:
    """Return the script among whose names the tests run, unless they import what they test."""
    project.bring_to_top([tested])
    if project.imported_by([], [tested]):
        return ""
    scripts = [
        p for p in project.files if p.endswith(".py") and "/" not in p and not is_test_file(p)
    ]
    words = set(re.findall(r"\w+", tested))
    defining = [
        path
        for path in scripts
        if any(s.binds.keys() & words for s in statements_in(project.text(path), path))
    ]
    if len(defining := [p for p in defining if project.given(p) != project.text(p)]) != 1:
        raise AutograderError(
            f"{project.folder} should hold one notebook or script with the solutions to its tests, "
            f"but it has {len(defining)}. Import a copy of the folder that has only the right one."
        )
    return defining[0]


def _starter_file(project: Project, main: str) -> str:
    """Return the path of the starter's version of the notebook or script."""
    if project.starter is None or not main or main in project.starter:
        return main
    alike = [p for p in project.starter if Path(p).suffix == Path(main).suffix and "/" not in p]
    if len(alike := [path for path in alike if path not in project.files]) != 1:
        raise AutograderError(f"The starter has no {main}. Give its version that name.")
    return alike[0]


def _cells(path: Path, functions: Collection[str]) -> list[NotebookCell]:
    """Return a notebook's cells. A script is cut below each call of a test function."""
    if path.suffix != ".py":
        return read_notebook(path)
    text = read_text(path)
    ends = [call.end_line for call in _calls_in(text, functions) if not call.as_main]
    lines = text.split("\n")
    parts = ("\n".join(lines[a:b]) for a, b in zip([0, *ends], [*ends, None]))
    return [NotebookCell(number, "code", part) for number, part in enumerate(parts, 1)]


def _test_functions(project: Project, paths: list[str]) -> dict[str, str]:
    """Return the file of each function in those of these files that hold tests."""
    return {
        statement.node.name: path
        for path in paths
        if is_test_file(path) and not re.search("util|case|helper", path)
        for statement in statements_in(project.text(path), path)
        if isinstance(statement.node, ast.FunctionDef)
    }


def _function_called(statement: Statement) -> str:
    call = statement.node.value if isinstance(statement.node, ast.Expr) else None
    function = getattr(call, "func", None)
    return getattr(function, "id", "") or getattr(function, "attr", "")


def _calls_in(code: str, functions: Collection[str]) -> list[Statement]:
    return [s for s in statements_in(code, "") if _function_called(s) in functions]


def _without(cell: NotebookCell, calls: dict[str, str], secret: set[str]) -> str:
    """Return a cell without the lines that use files of tests which students do not have."""
    modules = set(map(module_name, secret))
    dropped: set[int] = set()
    for s in statements_in(cell.text, "") if cell.kind == "code" else ():
        if s.imports & modules or calls.get(_function_called(s)) in secret:
            dropped.update(range(s.line, s.end_line + 1))
    return "\n".join(line for n, line in enumerate(cell.text.split("\n"), 1) if n not in dropped)


def _add_call(
    source: Source,
    project: Project,
    call: Statement,
    calls: dict[str, str],
    place: str,
) -> None:
    function = _function_called(call)
    path = calls[function]
    name = re.sub(r"^tests?_(?=.)|(?<=.)_tests?$", "", function)
    question = source.add_question(source.free_id(name), 1, place)
    arguments = call.text[call.text.index("(") :]
    code = f"from {module_name(path)} import {function}\n\n{function}{arguments}"
    modules = [path, *(file for file in project.imported_by([path]) if is_test_file(file))]
    differs = project.starter is not None and project.given(path) != project.text(path)
    source.suite |= {path: project.files[path]} if differs else {}
    options = {"modules": list(dict.fromkeys(modules))}
    question.tests = [SourceTest("cell_test", code, place, differs, 1, options)]
    source.add_check(question)


def _kept(cell: NotebookCell, code: str) -> SourceCell:
    return SourceCell("code", code) if cell.kind == "code" else SourceCell("markdown", cell.text)


def _by_names(cells: list[NotebookCell], names: set[str]) -> list[list[SourceCell]]:
    """Return the master's cells that stand above the first cell, and then those for each cell."""
    codes = [without_client(cell.text) if cell.kind == "code" else "" for cell in cells]
    if any(map(own_markers, codes)):
        codes = [own_markers(code) or with_lookalikes_disarmed(code) for code in codes]
    else:
        statements = [statement for code in codes for statement in statements_in(code, "")]
        functions = {n for s in statements for n, how in s.binds.items() if how == "def"} & names
        names = with_their_helpers(codes, functions) | names
        codes = [marked_by_names(code, names) for code in codes]
    return [[], *([_kept(cell, code)] for cell, code in zip(cells, codes))]


def _by_starter(cells: list[NotebookCell], given: list[NotebookCell]) -> list[list[SourceCell]]:
    """Return the same, such that the handout's cells are the starter's."""
    marked: list[list[SourceCell]] = [[] for _ in range(len(cells) + 1)]
    old, new = ([(cell.kind, cell.text.strip()) for cell in side] for side in (cells, given))
    for _, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        waiting = given[c:d]
        for number, cell in enumerate(cells[a:b], a + 1):
            partner = next((other for other in waiting if other.kind == cell.kind), None)
            while partner and (above := waiting.pop(0)) is not partner:
                marked[number].append(_joined(None, above))
            marked[number].append(_joined(cell, partner))
        marked[b] += [_joined(None, cell) for cell in waiting]
    return marked


def _joined(solved: NotebookCell | None, given: NotebookCell | None) -> SourceCell:
    cell = given or solved
    assert cell
    if cell.kind != "code":
        return SourceCell("markdown", cell.text, staff_only=given is None)
    texts = (without_client(each.text).strip("\n") if each else "" for each in (solved, given))
    return SourceCell("code", marked_by_starter(*texts))
