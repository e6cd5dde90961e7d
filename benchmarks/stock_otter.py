"""The same notebooks and checks through otter's API."""

import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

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
