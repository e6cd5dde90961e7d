"""The handout runs in a real kernel, both untouched and filled in."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.handout import handout_files, notebook
from autograder.authoring.proof.bench import Bench, Findings, first_failures
from autograder.files import write

CELL_SECONDS = 300


def execute(document: Any, folder: Path) -> None:
    """Runs it in place, in this Python whichever kernels the user has installed."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager
    from nbconvert.preprocessors import ExecutePreprocessor

    manager = KernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        **({} if os.name == "nt" else {"transport": "ipc", "ip": str(folder / ".kernel")}),
    )
    manager.kernel_spec.argv[0] = sys.executable  # type: ignore[union-attr]
    runner = ExecutePreprocessor(timeout=CELL_SECONDS, allow_errors=True, startup_timeout=300)
    try:
        runner.preprocess(document, {"metadata": {"path": str(folder)}}, km=manager)
    finally:
        with contextlib.suppress(Exception):
            runner.kc.stop_channels()  # type: ignore[union-attr]
        if manager.has_kernel:
            manager.shutdown_kernel(now=True)


def prove_notebooks(bench: Bench, findings: Findings, keep: Path | None) -> None:
    master, key = bench.assignment.master, bench.key
    for solved in (False, True):
        which = "filled-in" if solved else "untouched"
        with tempfile.TemporaryDirectory() as temporary:
            folder, document = Path(temporary), notebook(master, key, solved)
            for name, data in handout_files(master, key).items():
                write(folder / name, data)
            write(folder / f"{key.name}.ipynb", nbformat.writes(document))
            began = time.monotonic()
            try:
                execute(document, folder)
            except (TimeoutError, RuntimeError) as error:
                findings.failures.append(f"The {which} notebook did not finish: {error}")
                continue
            seconds = time.monotonic() - began
            findings.failures += [
                f"In the {which} notebook, {p}" for p in _problems(document, solved)
            ]
            if solved:
                findings.facts.append(f"the filled-in notebook runs in {seconds:.0f} s")
                _prove_export(bench, findings, folder)
            if keep and solved:
                write(keep / f"{key.name}.ipynb", nbformat.writes(document))


def _problems(document: Any, solved: bool) -> list[str]:
    found = []
    for number, cell in enumerate(document.cells, 1):
        for output in cell.get("outputs", ()):
            text = output.get("data", {}).get("text/plain", "")
            if output.output_type == "error":
                advice = (
                    ""
                    if solved
                    else ' If it uses an answer, tag it "explore" and make it self-contained.'
                )
                found.append(f"cell {number} raises {output.ename}: {output.evalue}.{advice}")
            elif (
                solved
                and cell.source.startswith("grader.check")
                and "All test cases passed" not in text
            ):
                found.append(f"{cell.source} fails:\n{text}")
    return found


def _prove_export(bench: Bench, findings: Findings, folder: Path) -> None:
    exported = sorted(folder.glob("*.zip"))
    if not exported:
        findings.failures.append("grader.export() wrote no zip.")
    elif first_failures(bench.grade({exported[0].name: exported[0].read_bytes()}).questions):
        findings.failures.append("The zip from grader.export() does not earn full marks.")
