"""Show staff why one student failed one check, and write a script that reproduces it."""

from __future__ import annotations

import ast
import base64
import textwrap
from dataclasses import dataclass

from autograder.code.names import DEFINITIONS
from autograder.code.notebook import Cell, Document
from autograder.code.statements import Statement
from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.errors import AutograderError, suggest
from autograder.gradebook.stored_code import module_paths
from autograder.gradebook.student import Student
from autograder.grading.grader import KeyGrader
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme
from autograder.records.result import QuestionResult
from autograder.scoring.readings import loadings
from autograder.values.packing import pack

_SCRIPT = '''\
"""Reproduces one trial of {question}: {title!a}.

This runs a student's code WITHOUT a sandbox. Read it first.
It holds hidden inputs: keep it private.
If the code reads the assignment's files, run this from the handout's folder.
"""

import base64
import types

from autograder.judging.judge import judge
from autograder.run.author_tests import run_test
from autograder.run.observe import function_in
from autograder.records.questions import Check, Observation
from autograder.values.packing import plain, restore, unpack

# ---- The student's code, as the grader loaded it ----

{code}

# ---- The trial ----

_check = Check(**unpack(base64.b64decode("""
{check}
""")))
_inputs = restore(_check.inputs[0])  # a dict of the arguments: look at them here
_got = {call}
print(judge(_check, Observation([plain(_got)])).detail or "This trial passes.")
'''


@dataclass(frozen=True)
class Explanation:
    text: str
    script: str | None = None


def explain(
    scheme: Scheme, student: Student, key: Key | None, question: str | None, check: str | None
) -> Explanation:
    """Explain one check from the stored result. No student code runs.

    `check` is its number or part of its title; by default, the first that failed.
    """
    result = student.result
    if question and question not in scheme.automatic:
        raise AutograderError(
            f"{scheme.name} has no checks for '{question}'. {suggest(question, scheme.automatic)}"
        )
    question = question or next((q for q, a in result.questions.items() if not a.passed), "")
    lines = [f"{student.person.id}: {result.status}"]
    lines += result.notes if result.status != "grader_error" else []
    lines += [doubt.text for doubt in result.doubts if doubt.text not in result.notes]
    if result.diagnosis_fault:
        lines.append(f"The grader failed while diagnosing: {result.diagnosis_fault}")
    if question not in result.questions:
        return Explanation("\n".join(lines + ["Every check passed."] * (result.status == "graded")))
    answer = result.questions[question]
    lines += ["", f"{question}:", *_check_list(answer)]
    index = _choose_check(answer, check)
    failure = None if index is None else answer.checks[index].failure
    if index is None or failure is None:
        return Explanation("\n".join(lines))
    lines += ["", f"Check {index + 1}, trial {failure.trial + 1}:"]
    lines += [textwrap.indent(failure.text(), "  "), *_remarks(answer)]
    if key is None:
        return Explanation("\n".join(lines))
    grader = KeyGrader(key)
    if not result.code or grader.digests.get(question) != answer.digest:
        lines.append("No script: the checks or the grader have changed. Grade again first.")
        return Explanation("\n".join(lines))
    return Explanation("\n".join(lines), _script(grader, result, question, index, failure.trial))


def _check_list(answer: QuestionResult) -> list[str]:
    return [
        f"  {number}. {check.status.value:<10} {check.title}{' (hidden)' * check.hidden}"
        for number, check in enumerate(answer.checks, 1)
    ]


def _choose_check(answer: QuestionResult, wanted: str | None) -> int | None:
    """Return the index of the check that staff named, or else of the first that failed."""
    if wanted is None:
        return next((i for i, check in enumerate(answer.checks) if not check.passed), None)
    matches = [
        index
        for index, check in enumerate(answer.checks)
        if (wanted == str(index + 1) if wanted.isdigit() else wanted.lower() in check.title.lower())
    ]
    if len(matches) != 1:
        problem = f"'{wanted}' fits {len(matches)} checks. Give its number:"
        raise AutograderError("\n".join([problem, *_check_list(answer)]))
    return matches[0]


def _remarks(answer: QuestionResult) -> list[str]:
    """Return the diagnoses, with the edits that only staff may see, then the notes and doubts."""
    lines = []
    for diagnosis in answer.diagnoses:
        if diagnosis.kind == "mistake":
            lines.append(f"Recognised mistake: {diagnosis.name}. {diagnosis.text}")
        else:
            lines.append(f"Diagnosis: {diagnosis.text}")
        lines += [f"  Their line:  {line}" for line in diagnosis.code.splitlines()]
        lines += [f"  Passes with: {line}" for line in diagnosis.edit.splitlines()]
    lines += [f"Note: {note}" for note in answer.notes]
    return lines + [f"Doubt: {doubt.text}" for doubt in answer.doubts]


def _stored_code(grader: KeyGrader, result: SubmissionResult) -> StudentCode:
    """Return the graded code from the store, so that the download need not be at hand."""
    script = result.file.rpartition("/")[2]
    modules = module_paths(result)
    cells = [
        Cell("code", text, label) for label, text in result.code.items() if label not in modules
    ]
    files = {name: result.code[name].encode() for name in modules}
    return grader.engine.read(Document(script, cells, script not in result.code), files)


def _source(statement: Statement, may_fail: bool) -> str:
    """Return a statement's text. With `may_fail`, the script goes on after an error in it."""
    if not may_fail or isinstance(statement.node, DEFINITIONS) or "__future__" in statement.text:
        return statement.runnable
    body = textwrap.indent(ast.unparse(statement.node), "    ")
    return (
        f"try:\n{body}\nexcept Exception as _error:\n    print({statement.place!a}, repr(_error))"
    )


def _script(
    grader: KeyGrader, result: SubmissionResult, question_id: str, index: int, trial: int
) -> str:
    question = next(q for q in grader.key.questions if q.id == question_id)
    check, one = question.checks[index], slice(trial, trial + 1)
    data = {
        **vars(check),
        "inputs": check.inputs[one],
        "expected": check.expected[one],
        "facts": check.facts and check.facts[one],
    }
    code, plain = _stored_code(grader, result), result.questions[question_id].plain
    plan, stop = next(loadings(grader.engine.key, code, question, plain, {}))
    pieces = []
    for name, statements in plan.modules.items():
        source = "\n".join(statement.text for statement in statements)
        pieces.append(
            f"_module = __import__('sys').modules[{name!a}] = "
            f"types.ModuleType({name!a})\nexec({source!a}, vars(_module))"
        )
    pieces += [_source(s, may_fail=plan.plain) for s in plan.statements[:stop] if s.code]
    call = question.name if question.variable else f"{question.name}(*_inputs.values())"
    if check.experiment:
        call = "function_in(_check.experiment)(types.SimpleNamespace(**globals()), **_inputs)"
    if check.test:
        call = "run_test(globals(), _check.test)"
    packed = base64.encodebytes(pack(data)).decode().strip()
    return _SCRIPT.format(
        question=question_id, title=check.title, code="\n\n".join(pieces), check=packed, call=call
    )
