"""How long a marker waits in `autograder serve`, as measured inside real Chromium."""

from __future__ import annotations

import contextlib
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.web.updater import PAUSE_SECONDS
from benchmarks.bench import Row
from tests.web.support import running_server

PRESSES = 50
_MARKER = "marker-a"

# Resolves with the milliseconds from the next key press until the new page has been drawn.
_WATCH = """() => { window.waited = new Promise(resolve => addEventListener("keydown", event => {
    const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
    });
    observer.observe(document.body, {subtree: true, childList: true, characterData: true});
}, {once: true, capture: true})); }"""


def marking(graded: Path) -> Iterator[Row]:
    """Mark the last answers of a copy of a grading folder, which is when most is to be read."""
    from playwright.sync_api import sync_playwright

    from tests.browser import launch

    out = shutil.copytree(graded, graded.with_name(f"{graded.name}-served"))
    question, size, presses = _mark_all_but_the_last(out)
    with contextlib.ExitStack() as stack:
        address = stack.enter_context(running_server(out))[1]
        page = launch(stack.enter_context(sync_playwright())).new_page()
        page.goto(address.replace("/?", f"/mark/{question}?"))
        page.keyboard.type(f"{_MARKER}\n")
        page.wait_for_selector("#undo")
        waits: dict[str, list[float]] = {"1": [], "Enter": []}
        for _ in range(presses):
            for key, times in waits.items():
                page.evaluate(_WATCH)
                page.keyboard.press(key)
                times.append(page.evaluate("window.waited"))
            if len(times) == presses // 2:  # the rest is timed while the files are rewritten
                time.sleep(PAUSE_SECONDS)
        assert page.inner_text("#progress") == f"{size - 1} of {size} marked"
        began = time.perf_counter()
        page.goto(address)
        report_seconds = time.perf_counter() - began
    yield f"Marking {size:,} students: the next answer shows in", _spread(waits["Enter"])
    yield "A rubric item is saved, and the new total shows, in", _spread(waits["1"])
    yield "Their live report opens in", f"{report_seconds:.1f} s"


def _mark_all_but_the_last(out: Path) -> tuple[str, int, int]:
    """Return the question, the size of the class, and how many answers are left to time."""
    with GradingFolder(out).open() as store:
        question, students = next(iter(store.scheme().written)), store.students.ids()
        items = [store.rubric.add(question, f"Point {n}", 1, _MARKER).id for n in range(4)]
        presses = min(PRESSES, len(students) - 1)
        marked = {
            DecisionTarget("mark", student, question): 0 for student in students[: -presses - 1]
        }
        store.decisions.save(marked, _MARKER, items=items[:2])
    return question, len(students), presses


def _spread(milliseconds: list[float]) -> str:
    median, slowest = statistics.median(milliseconds), max(milliseconds)
    return f"{median:.0f} ms (the median of {len(milliseconds)}; the slowest took {slowest:.0f} ms)"
