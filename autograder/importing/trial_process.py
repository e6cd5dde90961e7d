"""The process in which `trial` runs a master's cells, and its tests where they stand."""

from __future__ import annotations

import ast
import json
import os
import random
import sys
import time
import traceback
import types
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checker.assertions import opaque_part, problem_with_assertions
from autograder.checker.observe import MAIN, observe
from autograder.checker.questions import Observation
from autograder.checker.snapshot import restore
from autograder.checker.values import unpack
from autograder.importing.lifting.syntax import parse_cell


def main(report: Path) -> None:
    request = json.load(sys.stdin)
    os.chdir(request["folder"])
    sys.path.insert(0, request["folder"])
    sys.addaudithook(_refuse_downloads)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    namespace = vars(module)
    namespace["display"] = print
    trial: dict[str, Any] = {"problems": {}, "opaque": {}, "cell_errors": [], "slowest_seconds": 0}
    np.random.seed(0)
    random.seed(0)
    for step in request["steps"]:
        began = time.process_time()
        if "names" in step:
            _run_test(step["source"], *step["names"], namespace=namespace, trial=trial)
        else:
            _seed(namespace, request["settings"])
            trial["cell_errors"] += _run_cell(step["source"], namespace)
        trial["slowest_seconds"] = max(trial["slowest_seconds"], time.process_time() - began)
    report.write_text(json.dumps(trial))


def _refuse_downloads(event: str, _: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise PermissionError("it downloads, and grading has no network")


def _seed(namespace: dict[str, Any], settings: dict[str, Any]) -> None:
    if "cell_seed_variable" in settings:
        namespace[settings["cell_seed_variable"]] = settings["cell_seed"]
    elif "cell_seed" in settings:
        np.random.seed(settings["cell_seed"])
        random.seed(settings["cell_seed"])


def _run_cell(source: str, namespace: dict[str, Any]) -> list[str]:
    """Return a sentence about the cell's error, if it has one."""
    line = source.strip().partition("\n")[0]
    try:
        for node in parse_cell(source):
            line = ast.unparse(node).partition("\n")[0]
            exec(compile(ast.Module([node], []), "master", "exec"), namespace)
    except (Exception, SystemExit) as error:
        cause = traceback.format_exception_only(error)[-1].strip().partition("\n")[0]
        return [f"`{line[:60]}` raises {cause[:200]}"]
    return []


def _run_test(
    source: str, experiment: str, check: str, namespace: dict[str, Any], trial: dict[str, Any]
) -> None:
    try:
        reply = observe(namespace, "", False, f"{source}\n{MAIN} = {experiment}\n", [{}], False)
    except (ImportError, SyntaxError) as error:
        trial["problems"][check] = f"{type(error).__name__}: {error}"
        return
    seen = Observation.from_data(unpack(reply))
    if seen.fault:
        trial["problems"][check] = seen.fault.text
    elif experiment != check:
        got = restore(seen.values[0])
        if problem := problem_with_assertions(f"{source}\n{MAIN} = {check}\n", got):
            trial["problems"][check] = problem
            values = got if isinstance(got, dict) else {}
            trial["opaque"][check] = [label for label in values if opaque_part(values[label])]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
