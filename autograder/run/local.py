"""Run a student's code on their own computer: in a new Python and folder, with no confinement."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ..code.libraries import with_dependencies
from ..code.plan import Plan
from .channels import PipeChannel
from .imports import ImportGuard
from .link import Link
from .process import Process, kill_family
from .responder import Responder

# The current folder holds the student's files, which must not hide a library.
_BOOT = """
import json, sys
root, allowed = json.loads(sys.argv.pop())
sys.path[:] = [root, *filter(None, sys.path)]
from {module} import serve
del sys.path[0]
serve(allowed)
"""
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}


class LocalHost:
    """A Host whose processes are ordinary ones. Only one of them lives at a time."""

    deadline = float("inf")

    def __init__(self, files: Mapping[str, bytes], allowed: Collection[str] | None) -> None:
        """`files` are the assignment's own. `allowed` libraries may be imported; None for all."""
        self._files, self._allowed = files, None if allowed is None else list(allowed)
        self._process: Process | None = None

    def open(self, plan: Plan, stop: int, libraries: Iterable[str]) -> tuple[Process, int]:
        self.close()
        folder = Path(tempfile.mkdtemp(prefix="checker-")).resolve()
        for name, data in self._files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        arguments = json.dumps([str(Path(__file__).absolute().parents[2]), self._allowed])
        child = subprocess.Popen(
            [sys.executable, "-B", "-X", "utf8", "-c", _BOOT.format(module=__name__), arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env={**os.environ, **_ENVIRONMENT},
        )

        def end() -> int:
            status = kill_family(child)
            shutil.rmtree(folder, ignore_errors=True)
            return status

        self._process = Process(PipeChannel(child), child.pid, end, forked=False)
        return self._process, 0

    def resume(self, process: Process) -> bool:
        return process.alive

    def note_slow(self, plan: Plan, indices: list[int]) -> None:
        """Do nothing: there is no class whose notebooks could share cells."""

    def close(self) -> None:
        """Kill the process, and remove its folder."""
        if self._process:
            self._process.close()


def serve(allowed: list[str] | None) -> None:
    """Be the child: answer requests on the standard streams, which the code does not get."""
    reading, writing = os.dup(0), os.dup(1)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    Responder.warm()
    link = Link(reading, writing, forked=False)
    if allowed is not None:
        names = {*with_dependencies(["numpy", *allowed]), __name__.partition(".")[0]}
        guard = ImportGuard(allowed, names, os.getcwd())
        guard.report = link.report_banned_import
        guard.install()
    link.serve(Responder(link))
