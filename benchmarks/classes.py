"""Model-made classes in which every student's every function is different."""

import json
import re
from pathlib import Path

from autograder.authoring.handout import notebook
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.master import read_master
from autograder.files import write

ROOT = Path(__file__).resolve().parents[1]
MISTAKES = [
    ("np.sum(np.maximum", "np.mean(np.maximum"),
    ("-gamma * squared", "-gamma * np.sqrt(squared)"),
    ("(1 + A @ B.T)", "(2 + A @ B.T)"),
    ("label, 1, -1", "label, 1, 0"),
]


def notebooks(name: str, count: int) -> dict[str, dict]:
    """For svm, every fourth has a mistake. The plots are left out: we would skip them, and the
    other graders would spend seconds on them."""
    course = open_course(ROOT)
    document = notebook(read_master(course.folder(name)), load_key(course, name), solved=True)
    cells = [cell for cell in document.cells if not cell.source.startswith("try:")]
    found = {}
    for number in range(count):
        own = []
        for cell in cells:
            source = re.sub(r"(?m)^( +)# BEGIN SOLUTION", rf"\1student = {number}", cell.source)
            if name == "svm" and number % 4 == 3:
                source = source.replace(*MISTAKES[number // 4 % len(MISTAKES)])
            if source.startswith("**Answer"):
                source += f" This is answer {number}, where $n = {number}$."
            own.append({**cell, "source": source.splitlines(keepends=True)})
        found[f"student-{number:05}"] = {**document, "cells": own}
    return found


def save(folder: Path, documents: dict[str, dict], name: str = "{}.ipynb") -> Path:
    for student, document in documents.items():
        write(folder / name.format(student), json.dumps(document, indent=1))
    return folder
