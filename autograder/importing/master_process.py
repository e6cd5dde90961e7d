"""The process in which `master_run` runs a master, and its tests where they stand."""

from __future__ import annotations

import dataclasses
import json
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from autograder.course.isolation import TooSlow, in_folder, time_limit
from autograder.course.master import read_master
from autograder.course.plain_run import PlainRun, plain_run
from autograder.errors import AutograderError
from autograder.importing.master_run import MasterRun
from autograder.records.questions import parse_observation
from autograder.run.assertions import opaque_part, run_assertions
from autograder.run.observe import MAIN, observe
from autograder.settings import Settings
from autograder.values.packing import unpack
from autograder.values.snapshot import restore


def try_tests(folder: Path, settings: Settings, tests: dict[str, list[list[str]]]) -> MasterRun:
    """`tests` has, by question, each test's source and the names of its experiment and check."""
    master, outcome = read_master(folder), MasterRun()
    with plain_run(master, settings) as run:
        for index, cell in enumerate(master.cells):
            began, earlier_errors = time.process_time(), len(run.errors)
            run.run_through(index)
            for statement, error in list(run.errors.items())[earlier_errors:][:1]:
                cause = traceback.format_exception_only(error)[-1].strip().partition("\n")[0]
                line = statement.text.partition("\n")[0]
                outcome.cell_errors[cell.source] = f"`{line[:60]}` raises {cause[:200]}"
                if isinstance(error, (ImportError, OSError, TooSlow)):
                    outcome.lacks_something = True
            for question in cell.checked:
                for test in tests[question]:
                    _try_test(run, outcome, *test)
            outcome.slowest_seconds = max(outcome.slowest_seconds, time.process_time() - began)
    return outcome


def _try_test(run: PlainRun, outcome: MasterRun, source: str, experiment: str, check: str) -> None:
    try:
        with in_folder(run.folder), time_limit():
            program = f"{source}\n{MAIN} = {experiment}\n"
            reply = observe(run.namespace, "", False, program, [{}], notes=False)
    except (ImportError, SyntaxError, TooSlow) as error:
        outcome.problems[check] = f"{type(error).__name__}: {error}"
        return
    seen = parse_observation(unpack(reply))
    if seen.fault:
        outcome.problems[check] = seen.fault.text
    elif experiment != check:
        got = restore(seen.values[0])
        if problem := run_assertions(f"{source}\n{MAIN} = {check}\n", got)[1]:
            outcome.problems[check] = problem
            values = got if isinstance(got, dict) else {}
            outcome.opaque[check] = [label for label in values if opaque_part(values[label])]
    elif isinstance(seen.values[0], dict):
        outcome.texts[check] = {label: str(value) for label, value in seen.values[0].items()}


def _refuse_downloads(event: str, _: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise PermissionError("it downloads, and grading has no network")


def main(report: Path) -> None:
    request = json.load(sys.stdin)
    sys.addaudithook(_refuse_downloads)
    folder = Path(request["folder"])
    try:
        outcome = try_tests(folder, Settings(**request["seeds"]), request["tests"])
    except AutograderError as error:
        outcome = MasterRun(stopped=str(error).replace(str(folder.parent), "solutions"))
    report.write_text(json.dumps(dataclasses.asdict(outcome)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
