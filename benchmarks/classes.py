"""Model-made classes in which every student's every function is different."""

from __future__ import annotations

import functools
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from autograder.authoring.handout import notebook
from autograder.code.mutations import mutations
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.master import read_master
from autograder.files import write
from tests.support import ROOT, cell

Students = Iterator[tuple[str, dict]]
"""Each student's id and notebook, made as they are needed."""

SVM_MISTAKES = [
    ("np.sum(np.maximum", "np.mean(np.maximum"),
    ("-gamma * squared", "-gamma * np.sqrt(squared)"),
    ("(1 + A @ B.T)", "(2 + A @ B.T)"),
    ("label, 1, -1", "label, 1, 0"),
]
SCRATCH_CELLS = [
    "trial = np.random.default_rng({n}).normal(size=(200, 4))\ntrial.mean(axis=0)",
    "for width in (0.1, 1, {n}):\n    print(rbf_kernel(trial, trial, width).mean())",
    "signs = np.sign(trial[:, 0])\nprint(hinge_loss(signs, trial[:, 1]))\nprint(not_defined_{n})",
]
_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION$", re.M)
_FUNCTION_BODY = re.compile(r"^( +)# BEGIN SOLUTION$", re.M)


@functools.cache
def solved_notebook(name: str, course: Path = ROOT) -> dict:
    """Return the filled-in handout without its plots, which only the other graders would run."""
    opened = open_course(course)
    document = notebook(read_master(opened.folder(name)), load_key(opened, name), solved=True)
    return {**document, "cells": [c for c in document.cells if not c.source.startswith("try:")]}


def student(
    document: dict, number: int, edit: Callable[[str], str] = str, extra: Iterable[str] = ()
) -> tuple[str, dict]:
    """Return a student whose cells are changed by `edit`, and made unlike anyone else's."""
    cells = []
    for original in document["cells"]:
        source = _SOLUTION.sub(rf"\1student = {number}", edit(original["source"]))
        if source.startswith("**Answer"):
            source += f" This is answer {number}, where $n = {number}$."
        cells.append({**original, "source": source.splitlines(keepends=True)})
    added = [{**cell(source), "id": f"own-{n}"} for n, source in enumerate(extra)]
    return f"student-{number:05}", {**document, "cells": [*cells[:-1], *added, cells[-1]]}


def right_class(name: str, size: int, course: Path = ROOT) -> Students:
    """Yield students with every answer right."""
    return (student(solved_notebook(name, course), number) for number in range(size))


def svm_class(size: int, wrong_every: int = 4, scratch: bool = False) -> Students:
    """Yield students of whom one in `wrong_every` has a mistake, and perhaps scratch cells."""
    for number in range(size):
        if number % wrong_every != 1:
            yield student(solved_notebook("svm"), number)
            continue
        old, new = SVM_MISTAKES[number // wrong_every % len(SVM_MISTAKES)]
        extra = [source.format(n=number) for source in SCRATCH_CELLS if scratch]
        yield student(solved_notebook("svm"), number, _replacing(old, new), extra)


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
