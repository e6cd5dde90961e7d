"""Check that the handout holds no solution, no hidden check and not the seed."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import handout_files
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier
from autograder.authoring.support import checker_files
from autograder.code.notebook import read_document
from autograder.course.key import Key
from autograder.course.markers import solution_lines
from autograder.course.master import Master
from autograder.files import tree
from autograder.student.records import MANIFEST, SUPPORT, loads
from autograder.values.packing import pack

MIN_SECRET_LENGTH = 30
"""Shorter lines of a solution, such as `return self`, could stand anywhere."""


def verify_secrecy(verifier: Verifier, findings: Findings, seed: str, built: Path) -> None:
    """Look for secrets in what a build would write, and in whatever else lies in `built`."""
    master, key = verifier.assignment.master, verifier.key
    solution = {_without_spaces(line): line for line in _solution_lines(master)}
    files, checker = handout_files(master, key), checker_files()
    strays = {
        name: data
        for name, data in tree(built).items()
        if files.get(name) != data and not name.startswith(f"{SUPPORT}/")
    }
    shown_before: dict[str, None] = {}
    for name, data in [*files.items(), *strays.items()]:
        if name in checker:
            continue
        text = _without_spaces(_readable_text(name, data, findings))
        found = [line for secret, line in solution.items() if secret in text]
        if verifier.is_imported and files.get(name) == data:
            shown_before |= dict.fromkeys(found)
            found = []
        secrets = [f"the solution's line `{line}`" for line in found]
        secrets += ["the course's seed"] * (len(seed) > 7 and _without_spaces(seed) in text)
        findings.failures += [
            f"{name} in the handout holds {secret}. Remove it or write it another way."
            for secret in secrets
        ]
    findings.warnings += [
        f"The handout shows the solution's line `{line}` elsewhere." for line in shown_before
    ]
    findings.failures += _hidden_checks_with_public_inputs(key)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _readable_text(name: str, data: bytes, findings: Findings) -> str:
    """Return the code and prose in a file of the handout, and report a hidden check in it."""
    if name.startswith(f"{SUPPORT}/") and name != MANIFEST:
        checks = loads(data)["question"]["checks"]
        if any(check["hidden"] for check in checks):
            findings.failures.append(f"{name} in the handout holds a hidden check.")
        return "\n".join(c[part] for c in checks for part in ("experiment", "judge", "call"))
    text = data.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join(cell.source for cell in read_document(name, text).cells)
    return text


def _hidden_checks_with_public_inputs(key: Key) -> Iterator[str]:
    for question in key.questions:
        public = {pack(t) for c in question.checks if not c.hidden for t in c.inputs if t}
        for check in question.checks:
            if check.hidden and all(pack(trial) in public for trial in check.inputs):
                yield (
                    f"Hidden check '{check.title}' of {question.id} has only public inputs. "
                    "Draw others."
                )


def _solution_lines(master: Master) -> Iterator[str]:
    """Yield the lines of solutions and model answers that are long enough to recognise."""
    sources = [module.source for module in master.modules.values()]
    sources += [cell.source for cell in master.cells if cell.kind == "code"]
    hidden = [[source.split("\n")[n] for n in solution_lines(source)] for source in sources]
    answers = [c.model_answer.split("\n") for c in master.cells if c.written and c.kind != "code"]
    for inside in hidden + answers:
        for line in inside:
            line = line.partition("# SOLUTION")[0].strip().removeprefix("return ")
            if len(_without_spaces(line)) >= MIN_SECRET_LENGTH and not line.startswith(
                ("#", "import ", "from ")
            ):
                yield line
