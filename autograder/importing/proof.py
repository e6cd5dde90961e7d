"""Prove an import: grade the solution, the blank and some mutants both ways, and compare."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.authoring.proof.verifier import Verifier
from autograder.code.mutations import mutations
from autograder.code.notebook import read_document
from autograder.code.statements import Statement, statements_in
from autograder.course.author_tests.idle import why_it_cannot_fail
from autograder.course.variants import as_submission
from autograder.files import decode
from autograder.importing.old_way import Attempt, OldResult, run_old_way
from autograder.importing.source import Source, SourceQuestion, SourceTest
from autograder.importing.trial import name_of
from autograder.records.result import Status

MOST_MUTANTS = 8
FEWEST_MUTANTS = 2
MUTANT_SECONDS = 10
"""The mutants of a slow solution are fewer, so that they take about this long each way."""

Files = dict[str, bytes]


@dataclass
class Proof:
    mutants: int = 0
    verdicts: int = 0
    charged_once: int = 0
    """How many tests pass only because an earlier answer's fault is not charged again."""
    by_chance: int = 0
    already_failing: int = 0
    """How many are passed here, of tests that the solution fails the old way."""
    disagreements: list[str] = field(default_factory=list)
    unguarded: list[str] = field(default_factory=list)
    """The tests in which the guard found no comparison to make again."""


def recorded_tests(source: Source, verifier: Verifier) -> dict[int, dict[str, Any]]:
    """Return each test as the key has it, by the identity of the source's."""
    questions = {question.id: question for question in verifier.key.questions}
    return {id(test): check.test for _, test, check in _paired(source, questions)}


def adapt_tests(source: Source, verifier: Verifier) -> bool:
    """Ease each test that the solution fails only in the sandbox. Return whether any was."""
    results, adapted = verifier.grade(verifier.key.solution).questions, False
    recorded = recorded_tests(source, verifier)
    for question, test, check in _paired(source, results):
        if recorded[id(test)]["unsolved"]:
            continue
        if check.unsure and test.options.get("guard", True):  # its values differ from run to run
            test.options["guard"], adapted = False, True
        elif test.kind == "cell_test" and not (test.hidden or results[question.id].passed):
            test.hidden, adapted = True, True
            source.notes.append(
                f"What students saw of {name_of(question, test)} does not pass without hidden "
                "tests, so all of it is hidden now."
            )
    return adapted


def prove(source: Source, verifier: Verifier, seconds: float) -> Proof:
    """Return how the two ways compare. The solution took `seconds` in the old one."""
    count = max(FEWEST_MUTANTS, min(MOST_MUTANTS, int(MUTANT_SECONDS / seconds)))
    attempts = {"your solution": verifier.key.solution, "the blank": _blank(verifier)}
    attempts |= dict(itertools.islice(_mutants(verifier), count))
    old = run_old_way(source, [_attempt(verifier, a) for a in attempts.values()], 3 * seconds + 3)
    proof, failed, recorded = Proof(), set(), recorded_tests(source, verifier)
    for (label, files), result in zip(attempts.items(), old):
        if result.stopped:  # a mutant that never ends has no verdict in the old tool
            continue
        proof.mutants += label.startswith("the mutant")
        for question, test, check in _paired(source, verifier.grade(files).questions):
            score = _old_score(question, test, result, old[0])
            failed |= {id(test)} if score < 1 else set()
            proof.verdicts += 1
            if check.status is Status.FORGIVEN:
                proof.charged_once += score < 1
            elif abs(check.score - score) < 1e-6:
                continue
            elif recorded[id(test)]["unsolved"] and score < check.score:
                proof.already_failing += 1  # as with `np.float`, which the sandbox still allows
            elif test.kind == "suite_test" and "random" in recorded[id(test)]["source"]:
                proof.by_chance += 1  # the old way seeds nothing
                source.notes.append(
                    f"{name_of(question, test)} draws random numbers, and its verdict on one "
                    "answer can change with them. Here they are the same for everyone."
                )
            else:
                cause = check.unsure or (check.failure.problem if check.failure else "")
                proof.disagreements.append(
                    f"{name_of(question, test)} gives {label} {score:.0%} in {source.tool} and "
                    f"{check.score:.0%} here. {' '.join(cause.split())[:300]}".strip()
                )
    for question, test, check in _paired(source, {q.id: q for q in verifier.key.questions}):
        if test.points and not (check.facts or check.test["unsolved"]):
            proof.unguarded.append(name_of(question, test))
        if test.points and (cause := why_it_cannot_fail(check.test)):
            name = name_of(question, test)
            if id(test) in failed:
                source.notes.append(f"Only a crash fails {name}, since {cause}.")
            else:
                mend = "Mend it in the checks, or add `free=True` if its points are a gift."
                source.errors.append(f"Nothing can fail {name}, since {cause}. {mend}")
    return proof


def _paired(
    source: Source, questions: dict[str, Any]
) -> Iterator[tuple[SourceQuestion, SourceTest, Any]]:
    """Yield each test with its check, or its check's result. A cell's is its question's last."""
    for question in (question for question in source.questions if question.tests):
        checks = questions[question.id].checks[-len(question.tests) :]
        yield from ((question, test, check) for test, check in zip(question.tests, checks))


def _old_score(
    question: SourceQuestion, test: SourceTest, result: OldResult, solution: OldResult
) -> float:
    index = [other is test for other in question.tests].index(True)
    outcome = result.tests[question.id][index]
    is_nbgrader = test.kind == "cell_test" and not test.options.get("modules")
    if is_nbgrader and outcome["stderr"] and not solution.tests[question.id][index]["stderr"]:
        return 0.0
    if test.options.get("out_of") and outcome["number"] is not None:
        return min(max(outcome["number"] / test.options["out_of"], 0.0), 1.0)
    return outcome["score"]


def _blank(verifier: Verifier) -> Files:
    """Return the solution's files as the handout has them."""
    key, sources = verifier.key, []
    for cell in key.cells:
        sources += [cell.source] * (cell.kind == "code" and not cell.explore)
        sources += [f'grader.check("{question}")' for question in cell.checked]
    notebook = {"cells": [{"cell_type": "code", "source": source} for source in sources]}
    files = {path: data for path, data in key.files.items() if path in key.solution}
    return files | {f"{key.name}.ipynb": json.dumps(notebook).encode()}


def _mutants(verifier: Verifier) -> Iterator[tuple[str, Files]]:
    """Yield altered solutions, spread over the answers, each with a few words that name it."""
    assignment, master = verifier.assignment, verifier.assignment.master
    programs = [*(module.program for module in master.modules.values()), master.program]
    manual = {s for cell in master.cells if cell.written for s in master.statements(cell)}
    solved = [s for p in programs for s in p.statements if s.code and s not in manual]
    lines = [(s, line) for s in solved for line in sorted(master.solution_lines(s))]
    step = -(-len(lines) // MOST_MUTANTS) or 1
    spread = (pair for start in range(step) for pair in lines[start::step])
    each = [zip(itertools.repeat((s, line)), _changes(s, line)) for s, line in spread]
    for (statement, line), text in filter(None, itertools.chain(*itertools.zip_longest(*each))):
        place = f"{Path(statement.label).name}, line {statement.line + line - 1}"
        changed = text.split("\n")[line - 1].strip()[:60]
        yield f"the mutant `{changed}` ({place})", as_submission(assignment, {statement: text})


def _changes(statement: Statement, line: int) -> Iterator[str]:
    """Yield a statement with changes to one line. The last gives None in place of its value."""
    yield from (mutation.text for mutation in mutations(statement.runnable, {line}))
    lines = statement.runnable.split("\n")
    if match := re.match(r"\s*(return |\w+ = )", "".join(lines[line - 1 : line])):
        text = "\n".join([*lines[: line - 1], f"{match[0]}None", *lines[line:]])
        if all(each.code for each in statements_in(text, "")):
            yield text


def _attempt(verifier: Verifier, files: Files) -> Attempt:
    name = verifier.key.name
    cells = [cell.source for cell in read_document("", decode(files[f"{name}.ipynb"])).cells]
    modules = {path: decode(data) for path, data in files.items() if path.endswith(".py")}
    script = "\n".join(cell for cell in cells if not cell.startswith("grader.check("))
    return Attempt(cells, modules | {f"{name}.py": script})
