"""Model-made classes of notebooks, as students would hand them in."""

from __future__ import annotations

import functools
import itertools
import json
import random
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from textwrap import indent

from autograder.authoring.handout import handout_files, notebook
from autograder.authoring.proof.notebooks import execute
from autograder.code.mutations import mutations
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.master import read_master
from autograder.files import write
from benchmarks.answers import Answers
from tests.support import ROOT, cell

Students = Iterator[tuple[str, dict]]
"""Each student's id and notebook, made as they are needed."""

_BLOCK = re.compile(
    r"^( *)# BEGIN SOLUTION\n((?s:.*?))\n *# END SOLUTION$|^(.*)  # SOLUTION$", re.M
)
_FUNCTION_BODY = re.compile(r"^( +)# BEGIN SOLUTION$", re.M)


@functools.cache
def solved_notebook(name: str, course: Path = ROOT) -> dict:
    """Return the whole filled-in handout, with the outputs and pictures of a Run All."""
    opened = open_course(course)
    master, key = read_master(opened.folder(name)), load_key(opened, name)
    document = notebook(master, key, solved=True)
    with tempfile.TemporaryDirectory() as folder:
        for path, data in handout_files(master, key, solved=True).items():
            write(Path(folder, path), data)
        execute(document, Path(folder))
    return document


def student(
    document: dict,
    number: int,
    edit: Callable[[str], str] = str,
    blocks: dict[int, str] | None = None,
    extra: Iterable[str] = (),
) -> tuple[str, dict]:
    """Return a student with cells changed by `edit`, and with `blocks` in place of the solutions.

    Every solution also gets a line that is unlike anyone else's, so that no two cells are equal.
    """
    numbers = itertools.count()

    def own(match: re.Match) -> str:
        margin, block = match[1] or "", (blocks or {}).get(next(numbers))
        code = indent(block, margin) if block else match[2] or match[3]
        return f"{margin}student = {number}\n{code}"

    cells = []
    for original in document["cells"]:
        source = _BLOCK.sub(own, edit(original["source"]))
        if source.startswith("**Answer"):
            source += f" This is answer {number}, where $n = {number}$."
        cells.append({**original, "source": source.splitlines(keepends=True)})
    added = [{**cell(source), "id": f"own-{n}"} for n, source in enumerate(extra)]
    # Above the last written question, or they would be part of its answer.
    return f"student-{number:05}", {**document, "cells": [*cells[:-4], *added, *cells[-4:]]}


def varied_class(name: str, answers: Answers, size: int, course: Path = ROOT) -> Students:
    """Yield students who each mix the styles. A quarter slip once, and a third leave scratch."""
    for number in range(size):
        choose = random.Random(number).choice
        blocks = {n: choose(["", *others]) for n, others in enumerate(answers.right)}
        if number % 4 == 1:
            blocks.update([answers.slips[number // 4 % len(answers.slips)]])
        extra = [source.format(n=number) for source in answers.scratch if number % 3 == 2]
        yield student(solved_notebook(name, course), number, blocks=blocks, extra=extra)


def mutated_class(size: int) -> Students:
    """Yield svm students who each have one automatic change to one line of a solution."""
    document = solved_notebook("svm")
    changes = [
        (source, mutation.text)
        for source in (c["source"] for c in document["cells"] if c["cell_type"] == "code")
        if _FUNCTION_BODY.search(source)
        for mutation in mutations(source, _solution_lines(source))
    ]
    random.Random(0).shuffle(changes)
    for number in range(size):
        yield student(document, number, _replacing(*changes[number % len(changes)]))


def looping_student(loop: list[str]) -> Students:
    """Yield one svm student whose every function begins with the lines of `loop`."""
    lines = "\n".join(rf"\1{line}" for line in loop)
    yield student(solved_notebook("svm"), 0, functools.partial(_FUNCTION_BODY.sub, lines))


def save(folder: Path, students: Iterable[tuple[str, dict]], name: str = "{}.ipynb") -> Path:
    for student_id, document in students:
        write(folder / name.format(student_id), json.dumps(document, indent=1))
    return folder


def _replacing(old: str, new: str) -> Callable[[str], str]:
    return lambda source: source.replace(old, new)


def _solution_lines(source: str) -> set[int]:
    """Return the numbers of the lines between solution markers."""
    numbers, inside = set(), False
    for number, line in enumerate(source.split("\n"), 1):
        inside = "# BEGIN SOLUTION" in line or (inside and "# END SOLUTION" not in line)
        if inside:
            numbers.add(number)
    return numbers
