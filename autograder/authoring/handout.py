"""The files that students get: skeletons, public checks, data and the checker."""

from __future__ import annotations

import ast
import itertools
import re
from textwrap import indent
from typing import Any

import jupytext
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.authoring.support import checker_files, record_files, students_key
from autograder.authoring.templating import fill
from autograder.code.handout import Handout
from autograder.code.libraries import pip_name
from autograder.code.names import DEFINITIONS
from autograder.code.rules import describe_rule
from autograder.code.statements import statements_in
from autograder.course.key import Key
from autograder.course.lock import lock_of
from autograder.course.master import Master, MasterCell
from autograder.course.requirements import distributions, libraries_in, listed_requirements
from autograder.files import digest
from autograder.grading.scheme import rounded, scheme_of
from autograder.records.questions import Question

_OTTER = "otter-grader>=6,<8"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_BLANKS = {"raise NotImplementedError": "raise NotImplementedError", "...": r"= ?\.\.\."}
_NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}


def handout_files(master: Master, key: Key, solved: bool = False) -> dict[str, bytes]:
    """Return the handout by relative path. `solved` leaves the solutions in, also in modules."""
    scheme, name = scheme_of(key), key.name
    document = notebook(master, key, solved)
    libraries = _libraries(master, key)
    lock = lock_of(master.path.parent, key).only(libraries)
    unlocked = [library for library in libraries if library not in lock.libraries]
    requirements = [*lock.requirements(), *unlocked, "pytest", _OTTER]
    texts = {
        f"{name}.py": script(master, key, solved),
        f"{name}.ipynb": nbformat.writes(document) + "\n",
        "conftest.py": fill("conftest", name=name, starter="starter_conftest.py" in key.files),
        "requirements.txt": "".join(f"{line}\n" for line in requirements),
    }
    if solved:
        texts |= {m.path: m.source for m in master.modules.values() if m.path in key.files}
    files = {**key.files, **checker_files()}
    cell_ids = [cell.id for cell in document.cells]
    files |= record_files(key, cell_ids, texts[f"{name}.py"], versions=lock.versions)
    for question in _checkable(key):
        points = rounded(scheme.questions[question.id].public)
        texts[f"tests/{question.id}.py"] = fill("test", id=question.id, points=points)
    return files | {path: text.encode() for path, text in texts.items()}


def _libraries(master: Master, key: Key) -> list[str]:
    """Return what students install: all that they may import, and all that the handout does."""
    code = [cell.source for cell, own in zip(key.cells, master.cells) if _always_runs(own)]
    code += [data.decode(errors="replace") for n, data in key.files.items() if n.endswith(".py")]
    imported = map(pip_name, libraries_in(code, key))
    names = {*distributions(key, public=True), *imported, *listed_requirements(master.path.parent)}
    return sorted(names - {"pytest", "otter-grader"})


def _always_runs(cell: MasterCell) -> bool:
    return cell.kind == "code" and not cell.may_fail


def _checkable(key: Key) -> list[Question]:
    """Return the questions with a public check. A test of any other would always pass."""
    return [question for question in students_key(key).questions if question.checks]


def notebook(master: Master, key: Key, solved: bool = False) -> Any:
    """Return the students' notebook, or if `solved`, as a perfect student would hand it in."""
    return notebook_of(key, _cells(master, key, solved, in_notebook=True))


def notebook_of(key: Key, cells: list[Any]) -> Any:
    """Return a notebook of these cells, whose ids are the same in every build."""
    for number, cell in enumerate(cells):
        cell.id = digest(key.name, number)[:8]
    otter = {"assignment_name": key.name}
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}, "otter": otter}
    return new_notebook(cells=cells, metadata=metadata)


def new_cell(original: MasterCell, source: str) -> Any:
    """Return a notebook's cell for one of the master's, with other text."""
    metadata: dict[str, Any] = {"answer": original.written} if original.written else {}
    if original.locked:
        flags = {"locked": True, "grade": False, "solution": False, "schema_version": 3}
        metadata["nbgrader"] = {"grade_id": original.locked, **flags}
        metadata |= {"editable": False, "deletable": False}
    if original.may_fail:
        metadata["tags"] = ["raises-exception"]
    return _NEW_CELL[original.kind](source, metadata=metadata)


def script(master: Master, key: Key, solved: bool = False) -> str:
    """Return the same handout as a script, in the percent format."""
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
    checkable = {question.id: question for question in _checkable(key)}
    cells = []
    for cell, original in zip(key.cells, master.cells):
        source = original.source if solved else cell.source
        if cell.kind == "code":
            source = _guarded(original, source, in_notebook)
        cells.append(new_cell(original, source))
        for question in filter(None, map(checkable.get, cell.checked)):
            cells += _shown_tests(question)
            cells += [new_code_cell(f'grader.check("{question.id}")')] * in_notebook
    start = [new_markdown_cell(_instructions(key, in_notebook))]
    hand_in = fill("hand_in", name=key.name, notebook=in_notebook, modules=_modules_to_edit(key))
    end = [new_markdown_cell(hand_in.strip())]
    if in_notebook:
        libraries = " ".join([*_libraries(master, key), _OTTER])
        start.append(new_code_cell(fill("setup", name=key.name, libraries=libraries).strip()))
        end.append(new_code_cell(fill("export", name=key.name).strip()))
    title = int(key.cells[0].kind == "markdown" and not any(key.cells[0].checked))
    return [*cells[:title], *start, *cells[title:], *end]


def _shown_tests(question: Question) -> list[Any]:
    """Return a cell for each test that students could read in the notebook of its old tool."""
    tests = (check.test for check in question.checks if check.test)
    sources = (test["source"].strip() for test in tests if test["style"] == "cell")
    return [new_markdown_cell(f"````python\n{source}\n````") for source in sources]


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


def _modules_to_edit(key: Key) -> str:
    """Return a phrase for the packages and modules that hold answers, such as "`hw/`"."""
    handout = Handout((), key.files, ())
    modules = filter(None, (handout.split(name).module for name in key.graded_names))
    tops = dict.fromkeys(module.partition(".")[0] for module in modules)
    return " and ".join(f"`{top}.py`" if f"{top}.py" in key.files else f"`{top}/`" for top in tops)


def _instructions(key: Key, in_notebook: bool) -> str:
    scheme, settings = scheme_of(key), key.settings
    written = sum(rounded(scheme.questions[q].points) for q in key.written)
    checkable = [question.id for question in _checkable(key)]
    public = sum(p.public for q, p in scheme.automatic.items() if q in checkable and not p.extra)
    modules = (data.decode(errors="replace") for n, data in key.files.items() if n.endswith(".py"))
    code = "\n".join([key.skeleton, *modules])
    blanks = [f"`{blank}`" for blank, pattern in _BLANKS.items() if re.search(pattern, code)]
    seconds = {q.id: settings.call_seconds(q.id) for q in key.questions}
    other_limits = [
        f"`{q}`: {s:g} s" for q, s in seconds.items() if s != settings.limits.call_seconds
    ]
    rules = {
        describe_rule(rule): ", ".join(f"`{q.id}`" for q in key.questions if rule in q.forbid)
        for question in key.questions
        for rule in question.forbid
    }
    return fill(
        "start",
        name=key.name,
        notebook=in_notebook,
        blanks=" and ".join(blanks) or "blank",
        modules=_modules_to_edit(key),
        data=any(name.startswith("data/") for name in key.files),
        first=next(iter(checkable), ""),
        unchecked=", ".join(f"`{q.id}`" for q in key.questions if q.id not in checkable),
        automatic=f"{rounded(scheme.possible):g}",
        written=f"{written:g}" if written else "",
        hidden=any(check.hidden for question in key.questions for check in question.checks),
        share=round(100 * public / (scheme.possible or 1)),
        allowed="" if settings.imported_from else ", ".join(settings.allowed_imports),
        seconds=f"{settings.limits.call_seconds:g}",
        other_limits=f" ({', '.join(other_limits)})" if other_limits else "",
        rules=rules,
    ).strip()
