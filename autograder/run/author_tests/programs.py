"""Let a test run `python script.py` and `diff a b`, although a sandbox can start no program.

The script runs in this process when the test waits for it, on the input that it has been given
by then. A test that converses with a running program cannot work this way.
"""

from __future__ import annotations

import contextlib
import difflib
import io
import os
import re
import runpy
import shlex
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


@contextlib.contextmanager
def python_in_process() -> Iterator[None]:
    """Have `subprocess` run Python scripts and `diff` in this process. Others are left to it."""
    real = subprocess.Popen

    class Popen(real):  # type: ignore[misc,valid-type]
        def __new__(cls, args: Any, *more: Any, **options: Any) -> Any:
            words = shlex.split(args) if isinstance(args, str) else list(map(str, args))
            script = [word for word in words[1:] if word != "-u"]
            is_python = os.path.basename(words[0]).startswith("python")
            if is_python and script and script[0].endswith(".py") and not {"<", "|"} & {*script}:
                return _Script(args, script, options, _python)
            plain = [word for word in words[1:] if not re.fullmatch(r"-[bquw]+", word)]
            if words[0] == "diff" and len(plain) == 2 and all(w[:1] not in "-<>|" for w in plain):
                return _Script(args, words, options, _diff)
            return real(args, *more, **options)

    subprocess.Popen = Popen  # type: ignore[misc]
    try:
        yield
    finally:
        subprocess.Popen = real  # type: ignore[misc]


def _python() -> None:
    runpy.run_path(sys.argv[0], run_name="__main__")


def _diff() -> None:
    """Exit as `diff` does. Differences are always shown in the unified form."""
    flags = "".join(word for word in sys.argv if word.startswith("-"))
    try:
        files = [Path(word).read_bytes() for word in sys.argv[1:] if not word.startswith("-")]
    except OSError as error:
        print(f"diff: {error}", file=sys.stderr)
        sys.exit(2)
    sides = [io.BytesIO(data).readlines() for data in files]
    if {"w", "b"} & {*flags} and not any(b"\0" in data for data in files):
        space = b"" if "w" in flags else b" "
        sides = [[re.sub(rb"\s+", space, line.rstrip()) + b"\n" for line in s] for s in sides]
    ours, theirs = ([line.decode("latin-1") for line in side] for side in sides)
    sys.stdout.writelines(difflib.unified_diff(ours, theirs))
    sys.exit(int(ours != theirs))


class _Script(contextlib.AbstractContextManager):  # type: ignore[type-arg]
    """The part of `Popen` that `run`, `check_output` and `communicate` need."""

    def __init__(
        self, args: Any, argv: list[str], options: dict[str, Any], main: Callable[[], None]
    ) -> None:
        self.args, self._argv, self._options, self._main = args, argv, options, main
        self._text = any(map(options.get, ("text", "encoding", "universal_newlines", "errors")))
        self.returncode: int | None = None
        self._output: tuple[Any, Any] = None, None

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if self.returncode is None:
            if hasattr(self._options.get("stdin"), "read"):
                input = self._options["stdin"].read()
            out = io.StringIO()
            err = out if self._options.get("stderr") == subprocess.STDOUT else io.StringIO()
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
                self.returncode = self._run(input.decode() if type(input) is bytes else input)
            self._output = self._piped("stdout", out), self._piped("stderr", err)
        return self._output

    def wait(self, timeout: float | None = None) -> int | None:
        self.communicate()
        return self.returncode

    poll = wait

    def terminate(self) -> None:
        pass

    kill = terminate

    def __exit__(self, *details: Any) -> None:
        pass

    def _piped(self, name: str, stream: io.StringIO) -> str | bytes | None:
        if self._options.get(name) != subprocess.PIPE:
            return None
        return stream.getvalue() if self._text else stream.getvalue().encode()

    def _run(self, given: str | None) -> int:
        """Run the script, and return its exit status."""
        before = sys.stdin, sys.argv, os.getcwd()
        sys.stdin, sys.argv = io.StringIO(given), self._argv
        try:
            os.chdir(self._options.get("cwd") or ".")
            self._main()
        except SystemExit as end:
            if isinstance(end.code, (int, type(None))):
                return end.code or 0
            print(end.code, file=sys.stderr)
            return 1
        except Exception:
            traceback.print_exc()
            return 1
        finally:
            sys.stdin, sys.argv = before[:2]
            os.chdir(before[2])
        return 0
