"""Follow docs/tutorial.md in the current folder, and fail if anything differs from what it shows.

It uses only the standard library, so that it can try an installed package.
"""

from __future__ import annotations

import re
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "tutorial.md"
_BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```", re.M | re.S)

Run = Callable[..., str]
"""Called with a folder and the arguments of `autograder`. Returns what that printed."""


def follow(folder: Path, run: Run) -> Path:
    """Carry out every block of the tutorial, and return the course that it made."""
    for above, language, text in _BLOCK.findall(PAGE.read_text()):
        above = " ".join(above.split())
        if language == "console":
            folder = _run_commands(folder, text, run)
        elif step := re.search(r"Save this as `([^`]+)`:$", above):
            (folder / step[1]).parent.mkdir(exist_ok=True)
            (folder / step[1]).write_text(text)
        elif step := re.search(r"Add this to the end of `([^`]+)`:$", above):
            (folder / step[1]).write_text(f"{(folder / step[1]).read_text()}\n\n{text}")
        elif step := re.search(r"add this below `([^`]+)` in `([^`]+)`:$", above):
            before, line, after = (folder / step[2]).read_text().partition(f" {step[1]}\n")
            assert line, above
            (folder / step[2]).write_text(before + line + text + after)
        else:
            step = re.search(r"`([^`]+)`[^`]* It holds:$", above)
            assert step, f"No step is known for the block after: {above}"
            found = (folder / step[1]).read_text(encoding="utf-8-sig")
            assert found == text, f"{step[1]} holds:\n{found}"
    return folder


def _run_commands(folder: Path, block: str, run: Run) -> Path:
    """Run each `$` line, and look for the lines below it in its output. Return the last folder."""
    printed = ""
    for line in block.splitlines():
        if line.startswith("$ cd "):
            folder /= line.removeprefix("$ cd ")
        elif line.startswith("$ autograder "):
            printed = run(folder, *shlex.split(line)[2:])
        else:
            assert line in printed, f"{line!r} is not in:\n{printed}"
    return folder


def _installed(folder: Path, *arguments: str) -> str:
    print("autograder", *arguments)
    return subprocess.check_output(["autograder", *arguments], cwd=folder, text=True)


if __name__ == "__main__":
    follow(Path.cwd(), _installed)
