"""The same notebooks and checks through otter's API and through nbgrader."""

import multiprocessing
import os
import sqlite3
import statistics
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from autograder.course.key import Key
from autograder.grading.scheme import scheme_of
from benchmarks.classes import save

BIN = Path(sys.executable).parent
Scores = dict[str, float]


class OtterPool(ProcessPoolExecutor):
    """Workers that grade with otter's API. Each imports otter once, outside any timing."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, multiprocessing.get_context("spawn"))

    def grade(self, bundle: Path, files: list[Path]) -> tuple[float, Scores]:
        """Return the mean seconds for a notebook in one worker, and each student's total."""
        timings = list(self.map(_grade_with_otter, [bundle] * len(files), files))
        scores = {file.stem: score for file, (_, score) in zip(files, timings)}
        return statistics.mean(seconds for seconds, _ in timings), scores


def _grade_with_otter(bundle: Path, file: Path) -> tuple[float, float]:
    from otter.api import grade_submission

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # each kernel prints a warning
    began = time.perf_counter()
    total = grade_submission(str(file), str(bundle), quiet=True).total
    return time.perf_counter() - began, total


def _for_nbgrader(document: dict, key: Key) -> dict:
    """Return the same cells, with a test cell for each check in place of otter's cells."""

    def cell(source: str, **nbgrader: object) -> dict:
        flags = {"schema_version": 3, "locked": True, "solution": False, "grade": False, **nbgrader}
        return {
            "cell_type": "code",
            "source": source,
            "metadata": {"nbgrader": flags},
            "outputs": [],
            "execution_count": None,
        }

    setup = "import sys\nsys.path.append('tests/support/checker.zip')\n"
    setup += "from checker.student.scored import Scored\n"
    setup += "".join(f"{q.id}_checks = Scored('{q.id}')\n" for q in key.questions)
    tests = [
        cell(
            f"{question}_checks.check({n}, globals())",
            grade=True,
            grade_id=f"{question}-{n}",
            points=float(points),
        )
        for question, worth in scheme_of(key).automatic.items()
        for n, points in enumerate(worth.checks)
    ]
    own = [
        c
        for c in document["cells"]
        if "grader" not in "".join(c["source"]) or c["cell_type"] != "code"
    ]
    cells = [*own, cell(setup, grade_id="setup"), *tests]
    return {**document, "cells": [{**c, "id": f"cell-{n}"} for n, c in enumerate(cells)]}


def nbgrader(
    bundle: Path, key: Key, documents: dict[str, dict], folder: Path, workers: int
) -> tuple[float, Scores]:
    """Return the seconds for a notebook in one worker, and each student's total."""
    converted = [(student, _for_nbgrader(d, key)) for student, d in documents.items()]
    # A course for each worker, since they cannot share a database.
    homes = [folder / f"nbgrader-{n}" for n in range(workers)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for number, home in enumerate(homes):
        save(home / "source/svm", [("svm", converted[0][1])])
        with zipfile.ZipFile(bundle) as archive:
            archive.extractall(
                home / "source/svm",
                [n for n in archive.namelist() if n.startswith("tests/support")],
            )
        keep = "--ClearSolutions.enabled=False"
        subprocess.run(
            [BIN / "nbgrader", "generate_assignment", "svm", keep], cwd=home, check=True, **quiet
        )
        save(home / "submitted", converted[number::workers], "{}/svm/svm.ipynb")
    began = time.perf_counter()
    for run in [
        subprocess.Popen([BIN / "nbgrader", "autograde", "svm"], cwd=home, **quiet)
        for home in homes
    ]:
        run.wait()
    seconds = (time.perf_counter() - began) * workers / len(documents)
    query = """select a.student_id, sum(g.auto_score) from grade g
        join submitted_notebook n on g.notebook_id = n.id
        join submitted_assignment a on n.assignment_id = a.id group by a.student_id"""
    return seconds, {
        s: total
        for home in homes
        for s, total in sqlite3.connect(home / "gradebook.db").execute(query)
    }
