"""Show staff why one student failed one check, and write a script that reproduces it."""

from __future__ import annotations

import base64
import textwrap
from dataclasses import dataclass
from pathlib import Path

from autograder.checker.values import pack
from autograder.course.dates import zone_of
from autograder.course.key import Key
from autograder.errors import AutograderError, suggest
from autograder.files import digest
from autograder.gradebook.entry import Entry
from autograder.gradebook.folder import Folder, State
from autograder.gradebook.identity import PersonIndex
from autograder.intake.downloads import find_submissions
from autograder.intake.uploads import read_uploads
from autograder.judging.grader import KeyGrader
from autograder.judging.result import SubmissionResult

_SCRIPT = '''\
"""Reproduces one trial of {question}: {title!a}.

This runs a student's code WITHOUT a sandbox. Read it first.
It holds hidden inputs: keep it private.
"""

import base64
import types

from autograder.checker.judge import judge
from autograder.checker.observe import function_in
from autograder.checker.questions import Check, Observation
from autograder.checker.values import plain, unpack

# ---- The student's code, as the grader loaded it ----

{code}

# ---- The trial ----

_check = Check(**unpack(base64.b64decode("""
{check}
""")))
_inputs = plain(_check.inputs[0])  # a dict of the arguments: look at them here
_got = {call}
print(judge(_check, Observation([plain(_got)])).detail or "This trial passes.")
'''


@dataclass(frozen=True)
class Explanation:
    text: str
    script: str | None


def find_student(state: State, student: str) -> Entry:
    found = PersonIndex([entry.person for entry in state.entries]).find(student)
    if len(found) != 1:
        advice = suggest(student, [entry.person.id for entry in state.entries[:2000]])
        raise AutograderError(f"'{student}' fits {len(found)} students in grades.csv. {advice}")
    return next(entry for entry in state.entries if entry.person is found[0])


def explain(
    folder: Folder, key: Key | None, student: str, question: str | None, check: str | None
) -> Explanation:
    """`check` is its number or part of its title; by default, the first that failed."""
    state = folder.state()
    entry = find_student(state, student)
    record = folder.record(entry.folder) if entry.folder else None
    result = record.result if record else SubmissionResult("missing")
    if question and question not in state.scheme.automatic:
        raise AutograderError(
            f"{state.scheme.name} has no checks for '{question}'. "
            f"{suggest(question, state.scheme.automatic)}"
        )
    question = question or next((q for q, a in result.questions.items() if not a.passed), None)
    lines = [
        f"{entry.person.id}: {result.status}",
        *(result.notes if result.status != "grader_error" else ()),
        *(f for f in result.flags if f not in result.notes),
    ]
    if record is None or question not in result.questions:
        return Explanation(
            "\n".join(lines + ["Every check passed."] * (result.status == "graded")), None
        )
    answer = result.questions[question]
    lines += ["", f"{question}:"]
    for number, outcome in enumerate(answer.checks, 1):
        lines.append(
            f"  {number}. {outcome.status.value:<10} {outcome.title}{' (hidden)' * outcome.hidden}"
        )
    matches = [
        number
        for number, outcome in enumerate(answer.checks)
        if (
            not outcome.passed
            if check is None
            else check == str(number + 1)
            or (not check.isdigit() and check.lower() in outcome.title.lower())
        )
    ]
    if check is not None and len(matches) != 1:
        raise AutograderError(
            "\n".join(
                [
                    f"'{check}' fits {len(matches)} checks. Give its number:",
                    *lines[-len(answer.checks) :],
                ]
            )
        )
    if not matches or answer.checks[matches[0]].passed:
        return Explanation("\n".join(lines), None)
    outcome = answer.checks[matches[0]]
    assert outcome.failure
    lines += [
        "",
        f"Check {matches[0] + 1}, trial {outcome.failure.trial + 1}:",
        textwrap.indent(outcome.detail, "  "),
    ]
    if answer.mistake:
        lines.append(f"Recognised mistake: {answer.mistake.name}. {answer.mistake.text}")
    lines += [f"Note: {note}" for note in answer.notes] + [f"Flag: {flag}" for flag in answer.flags]
    if key is None:
        return Explanation("\n".join(lines), None)
    grader = KeyGrader(key)
    uploads = _uploads(state, entry, key)
    if (
        uploads is None
        or record.files != digest(list(uploads), *uploads.values())
        or grader.digests.get(question) != answer.digest
    ):
        lines.append(
            f"No script: the checks, or the files in {state.source}, have changed. Grade "
            "again first."
        )
        return Explanation("\n".join(lines), None)
    return Explanation(
        "\n".join(lines),
        _script(grader, uploads, result.file, question, matches[0], outcome.failure.trial),
    )


def _uploads(state: State, entry: Entry, key: Key) -> dict[str, bytes] | None:
    try:
        download = find_submissions(
            Path(state.source), key.name, zone_of(key.settings), state.system == "single"
        )
    except AutograderError:
        return None
    own = (s for s in download.submissions if any(p.id == entry.person.id for p in s.people))
    return next((read_uploads(submission, key.settings.limits) for submission in own), None)


def _script(
    grader: KeyGrader,
    uploads: dict[str, bytes],
    file: str,
    question_id: str,
    number: int,
    trial: int,
) -> str:
    question = next(q for q in grader.key.questions if q.id == question_id)
    check = question.checks[number]
    one = slice(trial, trial + 1)
    data = {
        **vars(check),
        "inputs": check.inputs[one],
        "expected": check.expected[one],
        "facts": check.facts and check.facts[one],
    }
    plan = grader.work(uploads, file).plan([question.name, *question.uses])
    pieces = []
    for name, statements in plan.modules.items():
        source = "\n".join(statement.text for statement in statements)
        pieces.append(
            f"_module = __import__('sys').modules[{name!a}] = "
            f"types.ModuleType({name!a})\nexec({source!a}, vars(_module))"
        )
    pieces += [statement.runnable for statement in plan.statements if statement.code]
    call = question.name if question.variable else f"{question.name}(*_inputs.values())"
    if check.experiment:
        call = "function_in(_check.experiment)(types.SimpleNamespace(**globals()), **_inputs)"
    packed = base64.encodebytes(pack(data)).decode().strip()
    return _SCRIPT.format(
        question=question_id, title=check.title, code="\n\n".join(pieces), check=packed, call=call
    )
