"""The process that runs each attempt the old way, in a child and on a copy of the files."""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import re
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.files import write
from autograder.importing.old_way.notebook import run_notebook
from autograder.importing.old_way.suite import run_suite
from autograder.run.author_tests.stand_ins import supply_stand_ins

_WORTH_SHARING = ("numpy", "pandas", "scipy", "matplotlib", "sklearn", "pytest")


def run_attempt(folder: Path, number: int, request: dict[str, Any]) -> None:
    attempt, work, began = request["attempts"][number], folder / str(number), time.monotonic()
    shutil.copytree(folder / "files", work)
    for path, text in attempt["modules"].items():
        write(work / path, text)
    os.chdir(work)
    sys.path.insert(0, str(work))
    sys.addaudithook(_refuse_downloads)
    supply_stand_ins("gradescope_utils nose")
    report = run_suite(request) if request["suite"] else run_notebook(attempt["cells"], request)
    write(folder / f"{number}.json", json.dumps(report | {"seconds": time.monotonic() - began}))


def _refuse_downloads(event: str, _: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise PermissionError("it downloads, and grading has no network")


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text())
    can_fork = sys.platform == "linux"
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    code = [*request["attempts"][0]["cells"], json.dumps(request["tests"])]
    code += [file.read_text(errors="replace") for file in (folder / "files").rglob("*.py")]
    imported = sorted(set(re.findall(r"(?:from|import) ([\w.]+)", "\n".join(code))))
    shared = [name for name in imported if name.partition(".")[0] in _WORTH_SHARING]
    for name in [*shared, "pytest" if request["suite"] else "IPython"] * can_fork:
        with contextlib.suppress(ImportError):
            import_module(name)
    for number in range(len(request["attempts"])):
        child = context.Process(target=run_attempt, args=(folder, number, request))
        child.start()
        child.join(request["seconds"])
        stopped = f"Python stopped with exit code {child.exitcode}."
        if child.is_alive():
            stopped = f"It was still running after {request['seconds']:.0f} seconds."
            child.kill()
            child.join()
        if not (folder / f"{number}.json").exists():
            write(folder / f"{number}.json", json.dumps({"stopped": stopped}))
        shutil.rmtree(folder / str(number), ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
