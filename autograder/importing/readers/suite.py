"""Read a folder of modules whose tests run under unittest, with gradescope-utils, or pytest."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from autograder.course.author_tests.pruning import files_for
from autograder.errors import AutograderError
from autograder.importing.old_way import collect_tests
from autograder.importing.readers.project import (
    Project,
    add_data,
    add_modules,
    folders_above,
    is_test_file,
)
from autograder.importing.source import Source, SourceCell, SourceTest

_VISIBILITIES = ["visible", "after_due_date", "after_published", "hidden"]
_MIXED_VISIBILITY = (
    "The hidden tests differ in when their results are shown. All now follow the strictest of "
    "them; `hidden_visibility` in the config changes that."
)
_SECRET_PATH = re.compile(r"(?i)hidden|private|secret")


def suite_files(project: Project) -> list[str]:
    """Return the files that hold tests."""
    candidates = (path for path in project.files if is_test_file(path))
    defines = re.compile(r"(?m)^\s*(async )?def test|^class \w+\(.*TestCase")
    return [p for p in candidates if defines.search(project.text(p)) and "conftest" not in p]


def read_suite(project: Project) -> Source:
    """Return the assignment. This runs the suite once, to learn what tests it has."""
    project.bring_to_top(map(project.text, suite_files(project)))
    paths = suite_files(project)
    paths += [p for p in project.files if posixpath.basename(p) == "conftest.py"]
    source = Source(project.folder, "pytest", handed_out=dict(project.starter or {}))
    source.cells.append(SourceCell("markdown", f"# {project.folder.resolve().name}"))
    written = add_modules(source, project, {path: project.text(path) for path in paths})
    if not written:
        raise AutograderError(
            f"{project.folder}: the tests import no module in which students write. Give the "
            "folder that holds both your solution and the tests, and --starter what students got."
        )
    source.suite |= {path: project.files[path] for path in paths}
    add_data(source, project)
    found = collect_tests(source, suite_files(project))
    if any(test["runner"] == "unittest" for test in found.values()):
        source.tool = "unittest"
    weighted = any("weight" in test["marks"] for test in found.values())
    for test_id, test in found.items():
        _add_test(source, project, test_id, test, weighted)
    return source


def _add_test(
    source: Source, project: Project, test_id: str, found: dict[str, Any], weighted: bool
) -> None:
    path, _, name = test_id.partition("::")
    marks = found["marks"]
    if found["skipped"]:
        source.notes.append(f"{test_id} is skipped or meant to fail, so it was left out.")
        return
    points = marks.get("weight", 0 if weighted else found["cases"])
    if column := marks.get("leaderboard_column"):
        if not found["has_number"]:
            source.notes.append(f"{test_id} gives the leaderboard no number, so it was left out.")
            return
        source.settings.setdefault("leaderboard", {})[column] = marks["leaderboard_sort_order"]
        points = 0
    above = (f"{folder}/conftest.py".lstrip("/") for folder in folders_above(path))
    conftests = [file for file in above if file in source.suite and found["runner"] == "pytest"]
    imported = project.imported_by([path, *conftests])
    modules = conftests + [file for file in imported if file in source.suite and file != path]
    released = _is_released(project, path, name, modules)
    visibility = marks.get("visibility") or _usual_visibility(project, path, released, weighted)
    if visibility in _VISIBILITIES[1:]:
        before = source.settings.get("hidden_visibility", visibility)
        source.settings["hidden_visibility"] = max(before, visibility, key=_VISIBILITIES.index)
        if before != visibility and _MIXED_VISIBILITY not in source.notes:
            source.notes.append(_MIXED_VISIBILITY)
    function = name.rpartition("::")[2]
    label = marks.get("number") or re.sub(r"^test_?(?=.)", "", function)
    question = source.add_question(source.free_id(label), points, test_id)
    options = {
        "runner": "unittest" if found["runner"] == "unittest" else "",
        "released": released and visibility == "visible",
        "cases": found["cases"] if found["cases"] > 1 else None,
        "modules": modules,
        "title": found["title"] or function.replace("_", " ").capitalize(),
    }
    hidden = visibility != "visible"
    question.tests = [SourceTest("suite_test", test_id, test_id, hidden, points, options)]
    source.add_check(question)


def _is_released(project: Project, path: str, test: str, modules: list[str]) -> bool:
    """Return whether students had every line that one test needs."""
    if project.starter is None:
        return "public" in path.lower() and all(
            is_test_file(file) or not project.text(file).strip() for file in modules
        )
    files = files_for({file: project.text(file) for file in (path, *modules)}, path, test)
    return all(_lines(text) <= _lines(project.given(file)) for file, text in files.items())


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {"", "pass"}


def _usual_visibility(project: Project, path: str, released: bool, on_gradescope: bool) -> str:
    """Return who sees the result of a test that does not say."""
    if _SECRET_PATH.search(path) and not released:
        return "after_published"
    if not on_gradescope:
        return "visible" if released or project.starter is None else "after_published"
    scripts = (project.text(file) for file in project.files if file.endswith(".py"))
    said = (re.search(r"""JSONTestRunner\([^)]*\bvisibility *= *["'](\w+)""", s) for s in scripts)
    return next((match[1] for match in said if match), "visible")
