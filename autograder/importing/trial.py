"""Run the solution the old way, and complete the tests with what that shows."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from autograder.importing.autotests import recording, with_assertions
from autograder.importing.old_way import Attempt, OldResult, run_old_way
from autograder.importing.source import Source, SourceQuestion, SourceTest
from autograder.run.author_tests.notebook_tests import as_in_numpy_1

_SHELL = re.compile(r"(?m)^[ \t]*(?:!|%(?:pip|conda)\b|%%(?:bash|sh|R)\b).*")
_LACKS = {
    "ModuleNotFoundError": "Install it beside the grader.",
    "FileNotFoundError": "Put the file beside the notebook.",
    "PermissionError": "Put the file beside the notebook.",
    "URLError": "Put the file beside the notebook.",
}


def try_solution(source: Source) -> OldResult:
    """Return how the solution fares. What needs the instructor is added to the `source`."""
    cells = [c for c in source.cells if c.kind == "code" and not (c.explore or c.staff_only)]
    questions = [
        dataclasses.replace(
            q, tests=[dataclasses.replace(t, code=recording(t.code)) for t in q.tests]
        )
        for q in source.questions
    ]
    attempt = Attempt([cell.text for cell in cells])
    result = run_old_way(dataclasses.replace(source, questions=questions), [attempt])[0]
    if commands := [command for cell in cells for command in _SHELL.findall(cell.text)]:
        source.notes.append(
            f"Grading runs no shell commands, such as `{commands[0].strip()[:60]}`. "
            "If they download a file, put it in the assignment's data/ folder."
        )
    if result.stopped:
        source.errors.append(f"Your solution could not be tried. {result.stopped}")
        return result
    for question in source.questions:
        for test, outcome in zip(question.tests, result.tests.get(question.id, ())):
            if problem := _complete(source, question, test, outcome):
                source.failures.append(f"{name_of(question, test)}: {problem}")
    for cell in (cell for cell in cells if cell.text in result.cell_errors):
        kind, message = result.cell_errors[cell.text]
        first = next(line for line in [*cell.text.split("\n"), "?"] if line.strip()[:1] not in "#")
        text = f"The cell with `{first[:50]}` raises {kind}: {message}"
        # Tutorials raise errors on purpose, and the old tools go on to the next cell.
        cell.may_fail = not (source.failures and kind in _LACKS)
        (source.notes if cell.may_fail else source.errors).append(
            text if cell.may_fail else f"{text}. {_LACKS[kind]} Then import again."
        )
    return result


def name_of(question: SourceQuestion, test: SourceTest) -> str:
    """Return how the account names a test."""
    number = [other is test for other in question.tests].index(True) + 1
    return f"{question.id}{f', test {number}' * bool(question.tests[1:])} ({test.place})"


def _complete(
    source: Source, question: SourceQuestion, test: SourceTest, outcome: dict[str, Any]
) -> str:
    """Write into a test what it takes from the solution. Return why the solution fails it."""
    if test.saved_output is not None and outcome["shown"] is not None:
        return _add_outputs(source, test, outcome["shown"])
    if test.kind == "cell_test":
        test.code = with_assertions(test.code, dict(outcome["autotests"]))
        if outcome["score"] and not test.options.get("modules"):
            return _read_score(source, question, test, outcome)
    return " ".join(outcome["problem"].split()) if outcome["score"] < 1 else ""


def _read_score(
    source: Source, question: SourceQuestion, test: SourceTest, outcome: dict[str, Any]
) -> str:
    """Have a cell that ends with a number give that as its score. Return what is amiss."""
    number, points, name = outcome["number"], question.points, name_of(question, test)
    if outcome["stderr"]:
        source.notes.append(
            f"{name} prints a warning or an error for your solution. Recent versions of nbgrader "
            "would give nobody its points for that. Here it is ignored."
        )
    if number is None or not points:
        return ""
    # nbgrader reads the text that is shown, and that of numpy's numbers is no longer a number.
    if abs(number - points) < 1e-9 or (0 <= number < points and outcome["shows_number"]):
        test.options["out_of"] = points
        return f"it ends by showing {number:g}, which is its score." * (number < points - 1e-9)
    if number > points and outcome["shows_number"]:
        source.notes.append(
            f"{name} ends by showing {number:g}, which nbgrader refuses as a score above its "
            "points. Here it is ignored."
        )
    return ""


def _add_outputs(source: Source, test: SourceTest, shown: list[str]) -> str:
    """Put below each line of an otter test what it must show. Return what is amiss."""
    saved, fresh = as_in_numpy_1(test.saved_output or "").strip(), list(map(as_in_numpy_1, shown))
    # A notebook shows only the last of several values.
    whole = "".join(fresh).strip()
    matches = saved in (whole, "".join(fresh[-1:]).strip())
    problem = ""
    if not saved and "False\n" in fresh:
        fresh = ["True\n" if text == "False\n" else text for text in fresh]
        problem = "it has no saved output, and it shows False."
    elif not saved and not matches:
        source.notes.append(
            "Some tests were saved without their outputs, so otter would have failed every answer. "
            "They now expect what your solution shows: read them in the checks."
        )
    elif not matches:
        problem = (
            f"its saved output is `{saved[:80]}`, but it now shows `{whole[:80]}`. "
            "If the saved output is stale, run and save the notebook and import it again, or "
            "correct the output in the checks."
        )
        fresh = [*[""] * (len(fresh) - 1), f"{saved}\n"]
    examples = re.split(r"\n(?=>>> )", test.code)
    wants = (re.sub(r"(?m)^[ \t]*\n", "<BLANKLINE>\n", text) for text in fresh)
    test.code = "".join(f"{code}\n{want}" for code, want in zip(examples, wants)) or test.code
    return problem
