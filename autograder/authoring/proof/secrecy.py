"""The handout gives nothing away."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import SUPPORT, checker_files, handout_files
from autograder.checker.student import loads
from autograder.checker.values import pack
from autograder.course.key import Key
from autograder.course.markers import solution_lines
from autograder.course.master import Master
from autograder.files import tree
from autograder.intake.notebook import read_document

TELLING = 30
"""Shorter lines, such as `return self`, could stand anywhere."""


def leaks(master: Master, key: Key, seed: str, built: Path) -> Iterator[str]:
    """Looks at what a build would write, and at whatever else lies in the built folder."""
    secrets = {
        "".join(line.split()): f"the solution's line `{line}`" for line in _solution_lines(master)
    }
    if len(seed) > 7:
        secrets["".join(seed.split())] = "the course's seed"
    files, checker = handout_files(master, key), checker_files()
    extra = {
        n: data
        for n, data in tree(built).items()
        if files.get(n) != data and not n.startswith(f"{SUPPORT}/")
    }
    for name, data in [*files.items(), *extra.items()]:
        if name in checker:
            continue
        text = data.decode(errors="replace")
        if name.startswith(f"{SUPPORT}/"):
            checks = loads(data)["question"]["checks"]
            text = "\n".join(c[part] for c in checks for part in ("experiment", "judge", "call"))
            if any(check["hidden"] for check in checks):
                yield f"{name} in the handout holds a hidden check."
        elif name.endswith(".ipynb"):
            text = "\n".join(cell.source for cell in read_document(name, text).cells)
        squeezed = "".join(text.split())
        for secret, what in secrets.items():
            if secret in squeezed:
                yield f"{name} in the handout holds {what}. Remove it or write it another way."
    for question in key.questions:
        public = {pack(t) for c in question.checks if not c.hidden for t in c.inputs if t}
        for check in question.checks:
            if check.hidden and all(pack(trial) in public for trial in check.inputs):
                yield (
                    f"Hidden check '{check.title}' of {question.id} has only public inputs. "
                    "Draw others."
                )


def _solution_lines(master: Master) -> Iterator[str]:
    sources = [module.source for module in master.modules.values()]
    sources += [cell.source for cell in master.cells if cell.kind == "code"]
    hidden = [[source.split("\n")[n] for n in solution_lines(source)] for source in sources]
    answers = [c.model_answer.split("\n") for c in master.cells if c.written and c.kind != "code"]
    for inside in hidden + answers:
        for line in inside:
            line = line.partition("# SOLUTION")[0].strip().removeprefix("return ")
            if len("".join(line.split())) >= TELLING and not line.startswith(
                ("#", "import ", "from ")
            ):
                yield line
