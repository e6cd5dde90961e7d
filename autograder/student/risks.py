"""Warn about an answer that works on the student's computer and may not in the grader."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from ..code.reach import Reached
from ..code.scopes import DEFINITIONS
from ..records.questions import Question
from .records import Manifest, checksum, handout_folder
from .restrictions import place_of, reached_by
from .running import LocalRunner
from .source import Source

MAX_COMPARED_MB = 20
"""A larger data file is not read to see whether it has changed."""

_REFUSED = {
    "start other programs": re.compile(
        r"(subprocess|multiprocessing)\.(?!cpu_count|dummy|pool\.ThreadPool)"
        r"|os\.(system|popen|fork)$|concurrent\.futures\.ProcessPool"
    ),
    "use the network": re.compile(
        r"(socket|requests|urllib\.request|http\.client)\.|sklearn\.datasets\.fetch_"
        r"|seaborn\.load_dataset$"
    ),
    "wait for someone to type": re.compile(r"builtins\.(input|breakpoint)$|pdb\."),
}
_ADDRESS = re.compile(r"(https?|ftp|s3|gs)://\S+")


def find_risks(
    question: Question, runner: LocalRunner, source: Source, manifest: Manifest
) -> list[str]:
    """Return the warnings about a question whose checks `runner` has run."""
    found = risks_in_source(question, source, manifest)
    if not runner.stopped and runner.slowest > runner.seconds / 2:
        found.append(
            f"One call took {runner.slowest:.1f} s, and the limit is {runner.seconds:g} s. "
            "The grader's computer may be slower than yours, and its inputs larger."
        )
    return found


def risks_in_source(question: Question, source: Source, manifest: Manifest) -> list[str]:
    """Return the warnings that need no check to be run."""
    refused = (text for r in reached_by(question, source, manifest) for text in _refusals(r))
    found = [next(refused, ""), next(_slow_cells(question, source, manifest), "")]
    return list(filter(None, found))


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


def _slow_cells(question: Question, source: Source, manifest: Manifest) -> Iterator[str]:
    """Yield a sentence for each cell that the answer needs and that ran past the grader's limit."""
    limit = manifest.statement_seconds
    for statement in source.needed_statements(question.own_names):
        seconds = source.seconds.get(statement.label, 0)
        # The grader does not charge for imports, and a definition is never the slow part.
        quick = isinstance(statement.node, (*DEFINITIONS, ast.Import, ast.ImportFrom))
        if seconds > limit and not quick:
            yield (
                f"This answer needs {statement.label}, which took {seconds:.0f} s. When your work "
                f"is graded, a statement that takes more than {limit:g} s is stopped."
            )


def changed_data(manifest: Manifest) -> list[str]:
    """Return a note for each data file of the handout that is missing or has been changed."""
    notes = []
    for name, original in manifest.files.items():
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
