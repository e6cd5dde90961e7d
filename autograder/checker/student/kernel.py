"""What a notebook's kernel has run so far, read from IPython's history."""

from __future__ import annotations

import ast
import contextlib
import functools
import io
import re
import sys
import time
import traceback
from typing import Any

from .source import Source

_WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*")
_LINE_MAGIC = re.compile(r"^([ \t]*(?:\w+ *= *)?)%time +", re.M)


class KernelHistory:
    """The cells that have run, with the time and the error of those that ran after set-up."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self._seconds: dict[int, float] = {}
        self._errors: dict[int, tuple[int, str]] = {}
        self._started = time.monotonic()
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    @property
    def cells(self) -> list[str]:
        """The text of each cell that was run, by its number in the margin."""
        return self.shell.history_manager.input_hist_raw

    def source(self) -> Source:
        """Return the statements that ran, and the errors that kept others from running."""
        source = Source(in_kernel=True)
        for number, cell in enumerate(self.cells):
            label = f"cell [{number}]"
            statements = source.parse(as_python(cell), label)
            line, error = self._errors.get(number, (sys.maxsize, ""))
            ran = [s for s in statements if (s.node.end_lineno or 0) < line]
            source.statements += ran
            source.add_failure(statements[len(ran) :], line, error)
            source.seconds[label] = self._seconds.get(number, 0.0)
        return source

    def _before_cell(self, info: Any) -> None:
        self._started = time.monotonic()

    def _after_cell(self, result: Any) -> None:
        if not (result and result.info.store_history):
            return
        number, error = len(self.cells) - 1, result.error_in_exec
        self._seconds[number] = time.monotonic() - self._started
        if error is not None:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_globals is self.shell.user_global_ns]
            if lines and not self.cells[number].lstrip().startswith("%%"):
                message = traceback.format_exception_only(type(error), error)[-1]
                self._errors[number] = lines[0], message.partition("\n")[0][:200]


@functools.cache
def kernel_history() -> KernelHistory | None:
    """Return the history of the IPython shell that this runs in, if there is one."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return KernelHistory(shell) if shell else None


def current_source() -> Source:
    """Return what the kernel has run; outside IPython, nothing is known but the modules."""
    history = kernel_history()
    return history.source() if history else Source()


@functools.lru_cache(maxsize=4096)
def as_python(cell: str) -> str:
    """Return a cell with its IPython syntax written as plain Python."""
    from IPython.core.inputtransformer2 import TransformerManager

    cell = _LINE_MAGIC.sub(r"\1", _WRAPPING_MAGIC.sub("#", cell))
    try:
        return TransformerManager().transform_cell(cell)
    except (SyntaxError, RuntimeError):  # parsing the cell will report it
        return cell


@functools.cache
def prepare_shell(shell: Any) -> None:
    """Reload modules when they are saved, and show the last value of a guarded `explore` cell."""
    with contextlib.redirect_stdout(io.StringIO()):  # it says so if it was loaded already
        shell.run_line_magic("load_ext", "autoreload")
    shell.run_line_magic("autoreload", "2")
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
