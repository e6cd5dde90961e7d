"""An IPython shell that behaves as a notebook's kernel does, without a screen or a system shell."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from autograder.run.shell import Shell


def ignore(*arguments: Any, **options: Any) -> Any:
    return None


class LabellingCompiler(CachingCompiler):
    """Names each cell's code as feedback names the cell."""

    label = ""
    """For the next code to be compiled. Code that a magic runs keeps IPython's own name."""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        label, self.label = self.label, ""
        return label or super().get_code_name(raw_code, transformed_code, number)


class SilentDisplayHook(DisplayHook):
    """Keeps a cell's last value in `_` and `Out`, without spending time on showing it."""

    write_output_prompt = write_format_data = finish_displayhook = ignore

    def compute_format_data(self, result: Any) -> tuple[dict[str, str], dict[str, str]]:
        return {}, {}


class KernelShell(InteractiveShell):
    """Runs cells a statement at a time, so that one which hung before can be left out."""

    compile: LabellingCompiler
    on_statement: Callable[[int], None]
    _skipped: Collection[int] = ()
    _statement = 0
    _adapted: frozenset[str] = frozenset()

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = ignore
    _format_exception_for_storage = ignore  # it is slow, and reads the source of every frame

    @classmethod
    def create(cls) -> KernelShell:
        return cls.instance(
            config=Config(HistoryManager={"enabled": False}),
            compiler_class=LabellingCompiler,
            displayhook_class=SilentDisplayHook,
        )

    def run_labelled(self, label: str, source: str, skipped: Collection[int]) -> ExecutionResult:
        """Run a cell without the statements whose numbers, counted from 1, are in `skipped`."""
        self._statement, self._skipped, self.compile.label = 0, skipped, label
        result = self.run_cell(source, store_history=True)
        _close_figures()
        return result

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        self._statement += 1
        if self._statement in self._skipped:
            return False
        self.on_statement(self._statement)
        self.adapt_libraries()
        return await super().run_code(code_obj, result, async_=async_)

    def adapt_libraries(self) -> None:
        """Set up pyplot and pandas as in a kernel, and seed torch, once each is imported."""
        fresh = {"matplotlib.pyplot", "pandas", "torch"} - self._adapted
        if "torch" in fresh and (torch := sys.modules.get("torch")):
            torch.manual_seed(0)
            self._adapted |= {"torch"}
        if "matplotlib.pyplot" in fresh and (pyplot := sys.modules.get("matplotlib.pyplot")):
            vars(pyplot)["show"] = _close_figures
            self._adapted |= {"matplotlib.pyplot"}
        if "pandas" in fresh and (pandas := sys.modules.get("pandas")):
            pandas.set_option("display.max_columns", 20)
            self._adapted |= {"pandas"}

    def system(self, command: str) -> None:  # type: ignore[override]
        Shell(self.user_ns).system(self.var_expand(command, depth=1))

    def getoutput(self, command: str, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        return Shell(self.user_ns).getoutput(command)

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return None, "inline"


def _close_figures(*arguments: Any, **options: Any) -> None:
    """Do what the inline backend does once it has shown the figures."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
