"""Start and stop sandboxes, one at a time."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import math
import os
import socket
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from autograder.errors import GraderFault
from autograder.sandbox.channels import PipeChannel, SocketChannel
from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.session import Session

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
_PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

# The package is imported by its file, so that the folder around it never joins sys.path.
_BOOT = """
import importlib.util, json, sys
sys.path[:], package, arguments = json.loads(sys.argv.pop())
spec = importlib.util.spec_from_file_location("autograder", package)
sys.modules["autograder"] = importlib.util.module_from_spec(spec)
import site; site.setquit()
from autograder.sandbox.inside.server import main
main(*arguments)
"""


class Sandbox:
    """A source of fresh, confined processes. Opening one ends the one before."""

    def __init__(self, policy: Policy, files: Mapping[str, bytes]) -> None:
        self.policy, self.files = policy, files
        self.deadline = math.inf
        self._session: Session | None = None
        self._server: subprocess.Popen[bytes] | None = None
        self._scratch: Scratch | None = None
        self._gaps: list[str] | None = None
        self._warmed: set[str] = set()

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Scratch:
        """Begin warming up, without waiting for it."""
        try:
            self._scratch = self._scratch or Scratch.create(self.files)
            if "fork" in self.policy.guards and not self._server:
                self._control, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
                self._control.settimeout(300)
                with far:
                    self._server = self._launch(far.fileno(), subprocess.DEVNULL)
        except OSError as error:
            raise GraderFault(f"The sandbox could not be set up: {error}.") from None
        return self._scratch

    def gaps(self) -> list[str]:
        """What is not enforced here, as keys of policy.GAPS."""
        self.start()
        if self._gaps is None:
            self._gaps = self._hear() if self._server else ["files", "system", "memory"]
        return self._gaps

    def open(self, warm: Iterable[str] = ()) -> Session:
        """`warm` names trusted libraries to import in the server first."""
        self.end_session()
        scratch = self.start()
        self.gaps()
        if self._server:
            near, far = socket.socketpair()
            modules = sorted(set(warm) - self._warmed)
            self._warmed.update(modules)
            with far, contextlib.suppress(OSError):  # _hear reports a dead server
                socket.send_fds(self._control, [json.dumps(modules).encode()], [far.fileno()])
            session = Session(SocketChannel(near), self._hear(), self._reap, self.policy, scratch)
        else:
            child = self._launch(0, subprocess.PIPE)
            session = Session(
                PipeChannel(child), child.pid, lambda: _kill(child, scratch), self.policy, scratch
            )
        session.deadline = self.deadline
        self._session = session
        return session

    def end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def close(self) -> None:
        """Safe to call at any time; the next `open` starts afresh."""
        with contextlib.suppress(GraderFault):
            self.end_session()
        if self._server:
            self._control.close()
            self._server.kill()
            self._server.communicate()
        if self._scratch:
            self._scratch.remove()
        self._server = self._scratch = self._gaps = None
        self._warmed = set()

    def _launch(self, control: int, pipes: int) -> subprocess.Popen[bytes]:
        assert self._scratch
        package = Path(__file__).resolve().parents[1]
        paths = _library_paths(self.policy.allowed or ())
        arguments = [vars(self.policy), self._scratch.home, control]
        boot = json.dumps([paths, str(package / "__init__.py"), arguments])
        return subprocess.Popen(
            [sys.executable, "-S", "-s", "-X", "utf8", "-c", _BOOT, boot],
            stdin=pipes,
            stdout=pipes,
            stderr=subprocess.PIPE if control else subprocess.DEVNULL,
            pass_fds=[control] if control else [],
            cwd=self._scratch.home,
            env=self._environment(self._scratch.path),
            start_new_session=True,
        )

    def _environment(self, scratch: str) -> dict[str, str]:
        clean = "environment" in self.policy.guards
        return {
            **{k: v for k, v in os.environ.items() if k.upper() in _PASSED_ON or not clean},
            **ONE_THREAD,
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR"), scratch),
            **{"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "MALLOC_ARENA_MAX": "1"},
            **{"VECLIB_MAXIMUM_THREADS": "1", "JOBLIB_MULTIPROCESSING": "0"},
        }

    def _reap(self) -> int:
        with contextlib.suppress(OSError):
            self._control.send(b"k")
        return self._hear()

    def _hear(self) -> Any:
        try:
            return json.loads(self._control.recv(4096))
        except (OSError, ValueError):
            assert self._server
            self._server.kill()
            lines = self._server.communicate()[1].decode(errors="replace").splitlines()
            self._server = self._gaps = None
            self._control.close()
            raise GraderFault(f"The sandbox server stopped. {' '.join(lines[-1:])}") from None


def _library_paths(allowed: Iterable[str]) -> list[str]:
    """Where libraries are installed: not the current folder, the course or a script's folder."""
    homes = [os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "DLLs")]
    standard = tuple(map(os.path.realpath, homes))
    specs = (importlib.util.find_spec(name) for name in ("numpy", *allowed))
    found = {os.path.dirname(p) for s in specs if s for p in s.submodule_search_locations or ()}
    return [
        path
        for path in sys.path
        if path.endswith(("-packages", "lib-dynload"))
        or path in found
        or os.path.realpath(path).startswith(standard)
    ]


def _kill(child: subprocess.Popen[bytes], scratch: Scratch) -> int:
    import psutil

    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(0.01)  # a child that closed its pipe is about to give its true status
    with contextlib.suppress(psutil.Error):
        family = psutil.Process(child.pid).children(recursive=True) if child.poll() is None else []
        for process in family:
            process.kill()
    child.kill()
    status = child.wait()
    try:
        scratch.reset()
    except OSError as error:
        raise GraderFault(str(error)) from None
    return status
