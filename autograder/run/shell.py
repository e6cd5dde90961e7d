"""What IPython's magics and shell commands do while code is graded."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import sys
from typing import Any

_PASSIVE = re.compile(
    r"\s*(?:\S+ -m )?(?:pip3?|conda|apt|apt-get|jupyter|nvidia-smi|ls|pwd|cat|head|tail|wc|echo"
    r"|which|python3? (?:-V|--version))\b[^;&|>]*(?:&?> */dev/null.*)?$"
)
_OPTIONS = re.compile(r"^(?:-[nrp] ?\d+ +|-\w+ +)*")


class Shell:
    """What `get_ipython()` returns. Magics that change what later code finds work; no others."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def run_line_magic(self, name: str, line: str) -> None:
        line = _OPTIONS.sub("", line.strip())
        if name == "run":
            path = shlex.split(line)[0]
            with open(path if path.endswith(".py") else f"{path}.py", "rb") as file:
                exec(compile(file.read(), path, "exec", dont_inherit=True), self.user_ns)
        elif name == "time":
            exec(line, self.user_ns)
        elif name == "timeit":
            exec(line, dict(self.user_ns))
        elif name == "pylab":
            exec("import numpy, matplotlib\nfrom pylab import *", self.user_ns)
        elif name == "cd":
            with contextlib.suppress(OSError):  # IPython only prints the error
                os.chdir(line.strip("'\""))
        elif name in ("env", "set_env") and (setting := re.match(r"(\w+) *[= ] *(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name == "mkdir":
            self.system(f"mkdir {line}")

    def system(self, command: str) -> None:
        """Make the folders of a `mkdir`. Report any other command that could have had an effect."""
        with contextlib.suppress(OSError):
            if re.fullmatch(r"\s*mkdir [\w ./-]+", command):
                for folder in _OPTIONS.sub("", command.split(maxsplit=1)[1]).split():
                    os.makedirs(folder, exist_ok=True)
            elif not _PASSIVE.match(command):
                sys.audit("os.system", command)  # the sandbox tells staff, if points are lost

    def getoutput(self, command: str) -> list[str]:
        with contextlib.suppress(OSError):
            sys.audit("os.system", command)
        return []

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("bash", "sh"):
            for command in filter(str.strip, cell.split("\n")):
                self.system(command)

    def magic(self, line: str) -> None:
        """Run a line magic, as older exported scripts call it."""
        self.run_line_magic(*line.lstrip("%").partition(" ")[::2])
