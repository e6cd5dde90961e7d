"""What a notebook's kernel has run so far, read from IPython's history."""

from __future__ import annotations

import ast
import functools
import re
import sys
import time
import traceback
from collections import defaultdict
from typing import Any

from .modules import note_new_modules, reload_changed_modules
from .session import CellRun, Session


class KernelHistory:
    """The cells that have run, with the time and the error of those that ran after set-up."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        earlier = enumerate(shell.history_manager.input_hist_raw)
        self._runs = [CellRun(text, f"cell [{number}]") for number, text in earlier]
        self._running: list[tuple[CellRun, float]] = []
        """A stack with each cell's start, because `%%capture` runs a cell inside a cell."""
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def telling_runs(self) -> list[CellRun]:
        """Return each cell's first run and its last two, so that Run All slows no later check."""
        by_text = defaultdict(list)
        for number, run in enumerate(self._runs):
            by_text[run.text].append(number)
        kept = {number for numbers in by_text.values() for number in (numbers[0], *numbers[-2:])}
        return [self._runs[number] for number in sorted(kept)]

    def _before_cell(self, info: Any) -> None:
        run = CellRun(info.raw_cell)
        if not self._running:
            self._runs.append(run)
        self._running.append((run, time.monotonic()))

    def _after_cell(self, result: Any) -> None:
        if not self._running:  # the set-up cell itself
            return
        run, started = self._running.pop()
        run.seconds = time.monotonic() - started
        number = result and result.execution_count
        run.label = f"cell [{number}]" if number else "an earlier cell"
        if error := result and result.error_in_exec:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_globals is self.shell.user_global_ns]
            if lines and not run.text.lstrip().startswith("%%"):
                message = traceback.format_exception_only(type(error), error)[-1]
                run.error_line, run.error = lines[0], message.partition("\n")[0][:200]


@functools.cache
def kernel_history() -> KernelHistory | None:
    """Return the history of the IPython shell that this runs in, if there is one."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return KernelHistory(shell) if shell else None


def current_session() -> Session:
    """Return what the kernel has run; outside IPython, nothing is known but the modules."""
    history = kernel_history()
    return Session(history.telling_runs() if history else [])


@functools.cache
def prepare_shell(shell: Any) -> None:
    """Reload modules when they are saved, and show the last value of a guarded `explore` cell."""
    shell.events.register("pre_run_cell", lambda info: reload_changed_modules())
    shell.events.register("post_run_cell", lambda result: note_new_modules())
    shell.ast_transformers.append(_ShowLastValue(shell))


class _ShowLastValue(ast.NodeTransformer):
    """Jupyter shows a cell's last value, but not from inside the handout's `try`."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def visit_Module(self, module: ast.Module) -> ast.Module:
        guard = module.body[-1] if module.body else None
        if isinstance(guard, ast.Try) and [h.name for h in guard.handlers] == ["unfinished"]:
            last, cell = guard.body[-1], self.shell.history_manager.input_hist_raw[-1]
            if isinstance(last, ast.Expr) and not re.search(r";\s*(#.*)?\nexcept ", cell):
                hook = ast.parse("__import__('sys').displayhook", mode="eval").body
                last.value = ast.copy_location(ast.Call(hook, [last.value], []), last)
        return module
