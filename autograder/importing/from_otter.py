"""Read an otter master."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import Any

from autograder.files import read_text
from autograder.importing.lifting.syntax import parse_cell
from autograder.importing.otter_blocks import TEST_CONFIG, QuestionBlock, parse_config, read_blocks
from autograder.importing.source import (
    NotebookCell,
    Source,
    SourceCell,
    SourceTest,
    is_points,
    with_lookalikes_disarmed,
)

_MARKER = r"[^#\s].*# ?SOLUTION|# (BEGIN|END) SOLUTION|# SEED"
_CLIENT = re.compile(r"(import otter|grader = otter\.Notebook\(.*\)|grader\.\w+\(.*\));?\s*")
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
        shared = parse_config(source, 1, text)
        both = {key: _section(shared, key) | _section(config, key) for key in ("generate", "seed")}
        config = shared | config | both
    for part in parts:
        if isinstance(part, QuestionBlock):
            _add_question(source, part, _section(config, "tests").get("ok_format", True))
        else:
            source.cells.append(_cell(part, editable=False))
    _read_settings(source, config)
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
    source.files = _paths(config, "files")
    source.grader_files = _paths(config, "autograder_files") + _paths(generate, "files")
    source.student_files = _paths(config, "student_files")
    for key, note in _NOT_IMPORTED.items():
        if setting := config.get(key) or generate.get(key):
            source.notes.append(note.format(setting))


def _paths(config: dict[str, Any], key: str) -> list[str]:
    listed = config.get(key) or []
    return list(map(str, listed if isinstance(listed, list) else [listed]))


def _cell(cell: NotebookCell, editable: bool) -> SourceCell:
    text = re.sub(r"(?ms)^[ \t]*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?", "", cell.text)
    lines = [line for line in text.split("\n") if not line.rstrip().endswith("# IGNORE")]
    if cell.kind != "code":
        return SourceCell("markdown", "\n".join(lines))
    code = "\n".join(line for line in lines if not _CLIENT.fullmatch(line))
    skipped = "otter_ignore" in cell.metadata.get("tags", ())
    editable = editable or bool(re.search(_MARKER, code))
    code = with_lookalikes_disarmed(code, keep=_MARKER)
    return SourceCell("code", code, editable, explore=skipped)


def _add_question(source: Source, block: QuestionBlock, ok_format: bool) -> None:
    config, number = block.config, block.cell_number
    if config.get("name") is None:
        raise source.error(number, "this question has no `name`. Add one.")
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
            model_answers.append(_cell(cell, editable=True).text)
        elif where != "tests":
            source.cells.append(_cell(cell, editable=where != "question"))
            solution_cells += source.cells[-1:] if is_secret else []
    if tests:
        question = source.add_question(name, _share_points(source, block, tests), number)
        question.tests, question.all_or_nothing = tests, bool(config.get("all_or_nothing"))
        source.add_check(question)
    if not manual:
        source.cells += [SourceCell("markdown", text, staff_only=True) for text in model_answers]
        if not tests:
            source.notes.append(f"{name} has no tests and is not manual, so it is not graded.")
        return
    if tests:
        written = source.add_question(f"{name}_written", 0, number)
        source.notes.append(
            f"{name} is manual but has tests, which got its points. "
            f"Give {written.id} points of its own in the config."
        )
    else:
        written = source.add_question(
            name, _number(source, number, config.get("points", 1)), number
        )
    if solution_cells and not model_answers:
        solution_cells[-1].text = f"# Answer ({written.id}):\n{solution_cells[-1].text}"
    else:
        source.add_written_answer(written, "\n\n".join(model_answers))


def _number(source: Source, cell_number: int, points: Any) -> float:
    if points is None:
        return 1
    if not is_points(points):
        raise source.error(cell_number, f"`points` is {points!r}. Give a number, 0 or more.")
    return points


def _share_points(source: Source, block: QuestionBlock, tests: list[SourceTest]) -> float:
    """Give each test its points by otter's rules, and return their sum."""
    total, number = block.config.get("points"), block.cell_number
    if isinstance(total, dict):
        total = _number(source, number, total.get("each")) * len(tests)
    elif isinstance(total, list):
        if len(total) != len(tests):
            raise source.error(number, f"`points` should list {len(tests)} numbers, one per test.")
        for test, points in zip(tests, total):
            test.points = None if points is None else _number(source, number, points)
        total = None
    stated = sum(test.points or 0 for test in tests)
    total = (stated or 1) if total is None else _number(source, number, total)
    if stated > total + 1e-9:
        raise source.error(number, f"its tests have {stated:g} points, but it has only {total:g}.")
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
        code, config = cell.text[match.end() :], parse_config(source, cell.number, match[1])
    try:
        statements = parse_cell(code)
    except SyntaxError as error:
        raise source.error(cell.number, f"this test is not valid Python ({error.msg}).") from None
    points = config.get("points")
    # A call marked `# IGNORE` is only there to try the function out in the master.
    is_function = (
        len(statements) in (1, 2)
        and isinstance(statements[0], ast.FunctionDef)
        and (not ok_format or code.rstrip().endswith("# IGNORE"))
    )
    return SourceTest(
        code=code.strip("\n"),
        cell_number=cell.number,
        hidden=bool(config.get("hidden", hidden)),
        points=None if points is None else _number(source, cell.number, points),
        hint=str(config.get("failure_message") or "").strip(),
        title=str(config.get("name") or ""),
        doctest=_saved_output(cell) if ok_format and not is_function else None,
        is_function=is_function,
    )


def _saved_output(cell: NotebookCell) -> tuple[str, str]:
    printed = [o.get("text", "") for o in cell.outputs if o.get("name") == "stdout"]
    results = [o for o in cell.outputs if o.get("output_type") == "execute_result"]
    return "".join(printed), "".join(o.get("data", {}).get("text/plain", "") for o in results)
