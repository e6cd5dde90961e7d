"""Warn about an answer that works on the student's computer and may not in the grader."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from itertools import islice

from ..code.names import DEFINITIONS, IMPORTS
from ..code.reach import Reached
from ..code.student_code import StudentCode
from ..records.questions import Question
from .records import checksum, handout_folder, load_key, load_manifest
from .restrictions import place_of, reached_by
from .running import LiveRunner
from .session import Session

MAX_COMPARED_MB = 20
"""A larger data file is not read to see whether it has changed."""

_REFUSED = {
    "start other programs": re.compile(r"subprocess\.|os\.(system|popen|fork)$"),
    "use the network": re.compile(
        r"(socket|requests|urllib\.request|http\.client)\.|sklearn\.datasets\.fetch_"
        r"|seaborn\.load_dataset$"
    ),
    "wait for someone to type": re.compile(r"builtins\.(input|breakpoint)$|pdb\."),
}
_ADDRESS = re.compile(r"(https?|ftp|s3|gs)://\S+")


def find_risks(question: Question, runner: LiveRunner, session: Session) -> list[str]:
    """Return the warnings about a question whose checks `runner` has run."""
    found = [*risks_in_source(question, session.code), *islice(_slow_cells(question, session), 1)]
    if not runner.stopped and runner.slowest > runner.seconds / 2:
        found.append(
            f"One call took {runner.slowest:.1f} s, and the limit is {runner.seconds:g} s. "
            "The grader's computer may be slower than yours, and its inputs larger."
        )
    return found


def risks_in_source(question: Question, code: StudentCode, stop: int | None = None) -> list[str]:
    """Return a warning for the first thing in an answer that the grader refuses."""
    found = (text for reached in reached_by(question, code, stop) for text in _refusals(reached))
    return list(islice(found, 1))


def _refusals(reached: Reached) -> Iterator[str]:
    """Yield a sentence if this node does what the grader refuses."""
    for action, pattern in _REFUSED.items():
        for name in sorted(filter(pattern.match, reached.names)):
            yield (
                f"Your answer uses `{name.removeprefix('builtins.')}` at {place_of(reached)}. "
                f"While it is graded, your code cannot {action}."
            )
    if not (isinstance(reached.node, ast.Constant) and isinstance(reached.node.value, str)):
        return
    text = reached.node.value
    path = os.path.expanduser(text) if "\0" not in text else ""
    if _ADDRESS.fullmatch(text):
        yield (
            f"Your answer names {text} at {place_of(reached)}. While it is graded, your code "
            "cannot use the network."
        )
    elif (os.path.isabs(path) or path.startswith("..")) and os.path.isfile(path):
        yield (
            f"Your answer names {text} at {place_of(reached)}. The grader's computer has no such "
            "path. Keep the file in the assignment's folder, and name it from there, as in "
            "data/points.csv."
        )


def _slow_cells(question: Question, session: Session) -> Iterator[str]:
    """Yield a sentence for each cell that the answer needs and that ran past the grader's limit."""
    limit, code = load_key().limits.slow_statement, session.code
    given = {statement.text for statement in code.handout.program.statements}
    for statement in code.needed(question.own_names):
        seconds = session.seconds.get(statement.label, 0)
        # The grader allows for imports and for the handout's code, and a definition is quick.
        quick = isinstance(statement.node, (*DEFINITIONS, *IMPORTS)) or statement.text in given
        if seconds > limit and not quick:
            yield (
                f"This answer needs {statement.label}, which took {seconds:.0f} s. When your work "
                f"is graded, a statement that takes more than {limit:g} s is stopped."
            )


def changed_data() -> list[str]:
    """Return a note for each data file of the handout that is missing or has been changed."""
    notes = []
    for name, original in load_manifest().files.items():
        path = handout_folder() / name
        if name.endswith((".py", ".md")):
            continue
        if not path.is_file():
            notes.append(f"{name} is missing. Take it from the handout again.")
        elif (
            path.stat().st_size < MAX_COMPARED_MB * 2**20
            and checksum(path.read_bytes()) != original
        ):
            notes.append(
                f"{name} has been changed, and the checks expect the original. Take it from the "
                "handout again."
            )
    return notes[:3]
