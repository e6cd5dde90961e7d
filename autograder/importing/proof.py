"""Prove an import: grade the solution, the blank and some mutants both ways, and compare."""

from __future__ import annotations

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.authoring.proof.verifier import Verifier
from autograder.code.mutations import mutations
from autograder.code.notebook import read_document
from autograder.code.statements import Statement, statements_in
from autograder.course.author_tests.declaring import HIDDEN_TESTS
from autograder.course.author_tests.idle import why_it_cannot_fail
from autograder.course.variants import as_submission
from autograder.files import decode
from autograder.importing.old_way import Attempt, run_old_way
from autograder.importing.source import Source, SourceTest
from autograder.importing.trial import name_of
from autograder.judging.author_tests import GUARD_FAILED
from autograder.records.questions import Check
from autograder.records.result import CheckResult, Status

MOST_MUTANTS = 8
FEWEST_MUTANTS = 2
MUTANT_SECONDS = 10
"""The mutants of a slow solution are fewer, so that they take about this long each way."""

Files = dict[str, bytes]


@dataclass(frozen=True)
class _Verdicts:
    """What one test gave one attempt, both ways."""

    attempt: str
    old: float
    new: CheckResult


@dataclass
class Proof:
    mutants: int = 0
    verdicts: int = 0
    excused: Counter[str] = field(default_factory=Counter)
    """How many verdicts differ for each of the causes that are no fault of the import."""
    differing: int = 0
    """How many other verdicts differ."""
    disagreements: dict[str, str] = field(default_factory=dict)
    """By the name of a test, the first of those."""
    unguarded: list[str] = field(default_factory=list)
    """The tests in which the guard found no comparison to make again."""


def hide_dependent_cells(source: Source, verifier: Verifier) -> bool:
    """Hide each test cell whose visible part needs hidden code. Return whether there was one."""
    if not any(HIDDEN_TESTS[0] in test.code for _, test in source.tests):
        return False
    results = verifier.grade(verifier.key.solution).questions
    solved = {q.id for q in verifier.key.questions if not (q.checks[-1].test or {})["unsolved"]}
    first = {question: result.checks[0] for question, result in results.items()}
    failing = [
        (q, test)
        for q, test in source.tests
        if q.id in solved and not (test.hidden or first[q.id].passed)
        if GUARD_FAILED not in first[q.id].detail
    ]
    for question, test in failing:
        test.hidden = True
        source.notes.append(
            f"What students saw of {name_of(question, test)} does not pass without hidden "
            "tests, so all of it is hidden now."
        )
    return bool(failing)


def prove(source: Source, verifier: Verifier, seconds: float) -> Proof:
    """Return how the two ways compare. The solution took `seconds` in the old one.

    The tests' options are set to what this shows, and what it finds is added to the `source`.
    """
    count = min(MOST_MUTANTS, max(FEWEST_MUTANTS, int(MUTANT_SECONDS / seconds)))
    attempts = {"your solution": verifier.key.solution, "the blank": _blank(verifier)}
    attempts |= dict(itertools.islice(_mutants(verifier), count))
    old = run_old_way(source, [_attempt(verifier, a) for a in attempts.values()], 3 * seconds + 3)
    # A mutant that never ends has no verdict in the old tool.
    ended = {label: result for label, result in zip(attempts, old) if not result.stopped}
    new = {label: verifier.grade(attempts[label]).questions for label in ended}
    proof = Proof(mutants=sum(label.startswith("the mutant") for label in ended))
    recorded = {question.id: question.checks for question in verifier.key.questions}
    for question, test in source.tests:
        # A cell's own check is its question's last, after that of its visible part.
        index = [other is test for other in question.tests].index(True) - len(question.tests)
        outcomes = {label: result.tests[question.id][index] for label, result in ended.items()}
        checks = {label: results[question.id].checks[index] for label, results in new.items()}
        verdicts = [
            _Verdicts(label, _old_score(test, outcome, outcomes), checks[label])
            for label, outcome in outcomes.items()
        ]
        name, check = name_of(question, test), recorded[question.id][index]
        _compare(source, proof, name, test, check, verdicts)
        # In a question that is all or nothing, one idle test gives no points away.
        is_alone = not (question.all_or_nothing and question.tests[1:])
        if test.points and is_alone and (cause := why_it_cannot_fail(check.test or {})):
            _report_idle(source, name, cause, any(each.old < 1 for each in verdicts))
    return proof


def _compare(
    source: Source,
    proof: Proof,
    name: str,
    test: SourceTest,
    check: Check,
    verdicts: list[_Verdicts],
) -> None:
    recorded = check.test or {}
    test.options["unsolved"] = recorded["unsolved"]
    proof.verdicts += len(verdicts)
    for each in (each for each in verdicts if abs(each.new.score - each.old) > 1e-6):
        if each.new.status is Status.FORGIVEN:
            proof.excused["where a fault is charged once"] += 1
        elif recorded["unsolved"] and each.old < each.new.score:
            # As with `np.float`, which the sandbox still allows.
            proof.excused["on tests that your solution fails there"] += 1
        elif test.kind == "suite_test" and "random" in recorded["source"]:
            proof.excused["by chance"] += 1  # the old way seeds nothing
            source.notes.append(
                f"{name} draws random numbers, and its verdict on one answer can change with "
                "them. Here they are the same for everyone."
            )
        elif each.old and GUARD_FAILED in each.new.detail:
            test.options["guard"] = False  # nobody forged this pass, so the guard is mistaken
        else:
            cause = " ".join(each.new.failure.problem.split()) if each.new.failure else ""
            proof.differing += 1
            proof.disagreements.setdefault(
                name,
                f"{name} gives {each.attempt} {each.old:.0%} in {source.tool} and "
                f"{each.new.score:.0%} here. {cause[:300]}".strip(),
            )
    is_guarded = check.facts and test.options.get("guard", True)
    if test.points and not (is_guarded or recorded["unsolved"]):
        proof.unguarded.append(name)


def _report_idle(source: Source, name: str, cause: str, ever_failed: bool) -> None:
    if ever_failed:
        source.notes.append(f"Only a crash fails {name}, since {cause}.")
    else:
        mend = "Mend it in the checks, or add `free=True` if its points are a gift."
        source.errors.append(f"Nothing can fail {name}, since {cause}. {mend}")


def _old_score(test: SourceTest, outcome: dict[str, Any], every: dict[str, Any]) -> float:
    is_nbgrader = test.kind == "cell_test" and not test.options.get("modules")
    if is_nbgrader and outcome["stderr"] and not every.get("your solution", outcome)["stderr"]:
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
