"""Read an otter master."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import Any

from autograder.code.statements import Statement
from autograder.course.markers import MarkerError, solution_lines
from autograder.files import decode, read_text
from autograder.importing.readers.notebook import (
    NotebookCell,
    with_lookalikes_disarmed,
    without_client,
)
from autograder.importing.readers.otter_blocks import (
    TEST_CONFIG,
    QuestionBlock,
    parse_config,
    read_blocks,
)
from autograder.importing.readers.support_files import add_named_files, listed_files
from autograder.importing.readers.titles import title_of
from autograder.importing.source import Source, SourceCell, SourceTest, id_for, is_points

_MARKER = r"\s*[^#\s].*# ?SOLUTION|.*# (BEGIN|END) SOLUTION|.*# SEED"
_NOT_IMPORTED = {
    "plugins": "Otter's plugins are not run: {}.",
    "points_possible": "Otter scaled the total to {} points. Here it is the sum of the questions.",
    "score_threshold": "Otter gave all or nothing at a share of {}. Here each question counts.",
    "grade_from_log": "Otter graded from its log. Here the notebook itself is run.",
}


def read_otter(path: Path, cells: list[NotebookCell]) -> Source:
    source = Source(path, "otter")
    config, parts = read_blocks(source, cells)
    if config.get("config_file"):
        text = read_text(path.parent / str(config["config_file"]))
        shared = parse_config(source, "config_file", text)
        both = {key: _section(shared, key) | _section(config, key) for key in ("generate", "seed")}
        config = shared | config | both
    blocks = [part for part in parts if isinstance(part, QuestionBlock)]
    tested = tuple(id_for(str(b.config.get("name"))) for b in blocks if "tests" in dict(b.cells))
    for part in parts:
        if isinstance(part, QuestionBlock):
            _add_question(source, part, _section(config, "tests").get("ok_format", True), tested)
        else:
            source.cells.append(_cell(source, part))
    _read_settings(source, config)
    _add_files(source, config)
    return source


def _section(config: dict[str, Any], key: str) -> dict[str, Any]:
    """Otter takes `true` in place of a section with its defaults."""
    return config[key] if isinstance(config.get(key), dict) else {}


def _read_settings(source: Source, config: dict[str, Any]) -> None:
    generate, seed = _section(config, "generate"), _section(config, "seed")
    value = seed.get("autograder_value", generate.get("seed"))
    variable = seed.get("variable") or generate.get("seed_variable")
    if value is not None:
        source.settings["cell_seed"] = value
    if value is not None and variable:
        source.settings["cell_seed_variable"] = variable
    if variable and seed.get("student_value") is not None:
        assignment = re.compile(rf"(?m)^(\s*{re.escape(str(variable))})\s*=(?!=).*")
        for cell in source.cells:
            if cell.kind == "code":
                cell.text = assignment.sub(rf"\1 = {seed['student_value']}", cell.text)
    if generate.get("show_hidden") is False:
        source.settings["hidden_visibility"] = "hidden"
    for key, note in _NOT_IMPORTED.items():
        if setting := config.get(key) or generate.get(key):
            source.notes.append(note.format(setting))


def _add_files(source: Source, config: dict[str, Any]) -> None:
    released = _paths(config, "files")
    secret = _paths(config, "autograder_files") + _paths(_section(config, "generate"), "files")
    source.grader_only = {
        path: data for path, data in listed_files(source, secret).items() if path not in released
    }
    for path, data in listed_files(source, released).items():
        if path not in source.grader_only:
            source.handed_out[path] = data
    written = [p for p in _paths(config, "student_files") if (source.path.parent / p).exists()]
    for path, data in listed_files(source, written).items():
        if path.endswith(".py") and path not in source.handed_out:
            # A module that the master imports is part of it, and students get it with blanks.
            text = with_lookalikes_disarmed(decode(data).strip())
            source.handed_out[path] = f"# BEGIN SOLUTION\n{text}\n# END SOLUTION\n".encode()
            source.grader_only.pop(path, None)
            source.cells.insert(1, SourceCell("code", f"import {path[:-3].replace('/', '.')}"))
    add_named_files(source, may_hand_out=not released, kept_back=written)


def _paths(config: dict[str, Any], key: str) -> list[str]:
    listed = config.get(key) or []
    return list(map(str, listed if isinstance(listed, list) else [listed]))


def _cell(source: Source, cell: NotebookCell) -> SourceCell:
    text = re.sub(r"(?ms)^[ \t]*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?", "", cell.text)
    lines = [line for line in text.split("\n") if not line.rstrip().endswith("# IGNORE")]
    if cell.kind != "code":
        return SourceCell("markdown", "\n".join(lines))
    code = with_lookalikes_disarmed(without_client("\n".join(lines)), keep=_MARKER)
    try:
        solution_lines(code)
    except MarkerError as error:
        raise source.error(cell.place, str(error)) from None
    return SourceCell("code", code, explore="otter_ignore" in cell.metadata.get("tags", ()))


def _add_question(
    source: Source, block: QuestionBlock, ok_format: bool, tested: tuple[str, ...]
) -> None:
    """Add a question. `tested` are the ids that questions with tests have, here or below."""
    config, place = block.config, block.place
    if config.get("name") is None:
        raise source.error(place, "this question has no `name`. Add one.")
    name, manual = str(config["name"]), bool(config.get("manual"))
    tests = [
        _test(source, cell, ok_format)
        for where, cell in block.cells
        if where == "tests" and cell.kind == "code" and cell.text.strip()
    ]
    model_answers, solution_cells = [], []
    for where, cell in block.cells:
        is_secret = where == "solution" and "otter_include" not in cell.metadata.get("tags", ())
        if is_secret and cell.kind != "code":
            model_answers.append(_cell(source, cell).text)
        elif where != "tests":
            source.cells.append(_cell(source, cell))
            solution_cells += source.cells[-1:] if is_secret else []
    if tests:
        points = share_points(source, place, config.get("points"), tests)
        question = source.add_question(name, points, place)
        question.tests, question.all_or_nothing = tests, bool(config.get("all_or_nothing"))
        source.add_check(question)
    if not manual:
        source.cells += [SourceCell("markdown", text, staff_only=True) for text in model_answers]
        if not tests:
            source.notes.append(f"{name} has no tests and is not manual, so it is not graded.")
        return
    if tests:
        written = source.add_question(source.free_id(f"{name}_written", tested), 0, place)
        source.notes.append(
            f"{name} is manual but has tests, which got its points. "
            f"Give {written.id} points of its own in the config."
        )
    else:
        points = _number(source, place, config.get("points", 1))
        written = source.add_question(source.free_id(name, tested), points, place)
    if solution_cells and not model_answers:
        solution_cells[-1].text = f"# Answer ({written.id}):\n{solution_cells[-1].text}"
    else:
        source.add_written_answer(written, "\n\n".join(model_answers))


def _number(source: Source, place: str, points: Any) -> float:
    if points is None:
        return 1
    if not is_points(points):
        raise source.error(place, f"`points` is {points!r}. Give a number, 0 or more.")
    return points


def share_points(source: Source, place: str, total: Any, tests: list[SourceTest]) -> float:
    """Give each test its points by otter's rules, and return their sum."""
    if isinstance(total, dict):
        total = _number(source, place, total.get("each")) * len(tests)
    elif isinstance(total, list):
        if len(total) != len(tests):
            raise source.error(place, f"`points` should list {len(tests)} numbers, one per test.")
        for test, points in zip(tests, total):
            test.points = None if points is None else _number(source, place, points)
        total = None
    stated = sum(test.points or 0 for test in tests)
    total = (stated or 1) if total is None else _number(source, place, total)
    if stated > total + 1e-9:
        raise source.error(place, f"its tests have {stated:g} points, but it has only {total:g}.")
    rest = [test for test in tests if test.points is None]
    for test in rest:
        test.points = max(total - stated, 0) / len(rest)
    return total if rest else stated


def _test(source: Source, cell: NotebookCell, ok_format: bool) -> SourceTest:
    first, _, rest = cell.text.partition("\n")
    hidden = bool(re.match(r"\s*#.*\bhidden(\b|test)", first, re.I))
    is_header = hidden or re.fullmatch(r"[#\s]*test[#\s]*", first, re.I)
    code, config = rest if is_header else cell.text, {}
    block = rf"{TEST_CONFIG.format('BEGIN')}[^\n]*\n(.*?)^{TEST_CONFIG.format('END')}[^\n]*"
    if match := re.match(block, cell.text, re.I | re.M | re.S):
        code, config = cell.text[match.end() :], parse_config(source, cell.place, match[1])
    try:
        statements = [Statement(node, "", code) for node in ast.parse(code).body]
    except SyntaxError as error:
        raise source.error(cell.place, f"this test is not valid Python ({error.msg}).") from None
    # A call marked `# IGNORE` is only there to try the function out in the master.
    if (
        len(statements) in (1, 2)
        and isinstance(statements[0].node, ast.FunctionDef)
        and (not ok_format or code.rstrip().endswith("# IGNORE"))
    ):
        test = SourceTest("function_test", code := statements[0].text, cell.place)
    else:
        examples = (">>> " + s.text.replace("\n", "\n... ") for s in statements)
        test = SourceTest("output_test", "\n".join(examples), cell.place)
        test.saved_output = _saved_output(cell)
    return with_config(source, test, {"hidden": hidden} | config, code)


def with_config(source: Source, test: SourceTest, config: dict[str, Any], code: str) -> SourceTest:
    """Return a test with what otter's config of a test case says. `code` may give it a title."""
    points = config.get("points")
    test.points = None if points is None else _number(source, test.place, points)
    test.hidden = bool(config["hidden"])
    test.options = {
        "title": "" if test.hidden else str(config.get("name") or title_of(code)),
        "hint": str(config.get("failure_message") or "").strip(),
        "success": str(config.get("success_message") or "").strip(),
    }
    return test


def _saved_output(cell: NotebookCell) -> str:
    printed = [o.get("text", "") for o in cell.outputs if o.get("name") == "stdout"]
    results = [o for o in cell.outputs if o.get("output_type") == "execute_result"]
    return "".join(printed) + "".join(o.get("data", {}).get("text/plain", "") for o in results)
