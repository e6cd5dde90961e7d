"""Check that the handout runs in a real kernel, both untouched and filled in."""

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
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier, first_failures
from autograder.course.master import Master
from autograder.files import write
from autograder.student.feedback import NOT_CHECKED

CELL_SECONDS = 300


def execute(document: Any, folder: Path) -> None:
    """Run a notebook in place, in this Python whichever kernels the user has installed."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager
    from nbconvert.preprocessors import ExecutePreprocessor

    manager = KernelManager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        **({} if os.name == "nt" else {"transport": "ipc", "ip": str(folder / ".kernel")}),
    )
    spec: Any = manager.kernel_spec
    spec.argv[0] = sys.executable
    # As in a student's kernel, each cell must start with no figure open.
    spec.env["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    runner = ExecutePreprocessor(timeout=CELL_SECONDS, allow_errors=True, startup_timeout=300)
    try:
        runner.preprocess(document, {"metadata": {"path": str(folder)}}, km=manager)
    finally:
        with contextlib.suppress(Exception):
            runner.kc.stop_channels()  # type: ignore[union-attr]
        if manager.has_kernel:
            manager.shutdown_kernel(now=True)


def verify_notebooks(verifier: Verifier, findings: Findings, keep: Path | None) -> None:
    master, key = verifier.assignment.master, verifier.key
    for solved in (False, True):
        which = "filled-in" if solved else "untouched"
        with tempfile.TemporaryDirectory() as temporary:
            folder, document = Path(temporary), notebook(master, key, solved)
            for name, data in handout_files(master, key, solved).items():
                write(folder / name, data)
            write(folder / f"{key.name}.ipynb", nbformat.writes(document))
            began = time.monotonic()
            try:
                execute(document, folder)
            except (TimeoutError, RuntimeError) as error:
                findings.failures.append(f"The {which} notebook did not finish: {error}")
                continue
            seconds = time.monotonic() - began
            (_report_filled_in if solved else _report_untouched)(verifier, findings, document)
            if solved:
                findings.facts.append(f"the filled-in notebook runs in {seconds:.0f} s")
                _verify_export(verifier, findings, folder)
            if keep and solved:
                write(keep / f"{key.name}.ipynb", nbformat.writes(document))


def _errors(document: Any, master: Master) -> list[str]:
    """Return the error of each cell that raised, except those tagged `raises-exception`."""
    allowed = {
        source
        for cell in master.cells
        if cell.may_fail
        for source in (cell.source, master.skeleton(cell))
    }
    return [
        f"cell {number} raises {output.ename}: {output.evalue}."
        for number, cell in enumerate(document.cells, 1)
        for output in cell.get("outputs", ())
        if output.output_type == "error" and cell.source not in allowed
    ]


def _failed_check_cells(document: Any) -> list[str]:
    found = []
    for cell in document.cells:
        results = [o for o in cell.get("outputs", ()) if o.output_type == "execute_result"]
        for result in results if cell.source.startswith("grader.check") else ():
            text = result.data.get("text/plain", "")
            if "All test cases passed" not in text and NOT_CHECKED not in text:
                found.append(f"{cell.source} fails:\n{text}")
    return found


def _report_untouched(verifier: Verifier, findings: Findings, document: Any) -> None:
    errors = _errors(document, verifier.assignment.master)
    if not verifier.is_imported:
        advice = 'If it uses an answer, tag it "explore" and make it self-contained.'
        findings.failures += [f"In the untouched notebook, {error} {advice}" for error in errors]
    elif errors:
        findings.facts.append(
            f"in the untouched notebook, cells that raise until they are answered: {len(errors)}"
        )


def _report_filled_in(verifier: Verifier, findings: Findings, document: Any) -> None:
    errors = _errors(document, verifier.assignment.master)
    # An imported notebook ran as it is in its old tool, and its checks show if that matters.
    (findings.warnings if verifier.is_imported else findings.failures).extend(
        f"In the filled-in notebook, {error}" for error in errors
    )
    # Otter's grader seeds each cell and a student's kernel does not, so the two may differ.
    differs = verifier.is_imported and verifier.key.settings.cell_seed is not None
    (findings.warnings if differs else findings.failures).extend(
        f"In the filled-in notebook, {problem}" for problem in _failed_check_cells(document)
    )


def _verify_export(verifier: Verifier, findings: Findings, folder: Path) -> None:
    exported = sorted(folder.glob("*-submission.zip"))
    if not exported:
        findings.failures.append("grader.export() wrote no zip.")
    elif first_failures(verifier.grade({exported[0].name: exported[0].read_bytes()}).questions):
        findings.failures.append("The zip from grader.export() does not earn full marks.")
