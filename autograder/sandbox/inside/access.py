"""Watch, from inside Python, what student code asks of the system.

On Linux the kernel does the refusing, and this only reports it, so that staff hear of a refusal
even when the error is swallowed. Elsewhere it also refuses. That stops accidents and casual
snooping; code that uses ctypes can get round it.
"""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import sys
from collections.abc import Callable
from typing import Any

from autograder.sandbox.scratch import Scratch

_NETWORK = ("connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname")
_PROGRAMS = ("system", "exec", "fork", "forkpty", "posix_spawn", "spawn", "startfile")
_SYSTEM = {
    **{f"socket.{call}": "using the network" for call in _NETWORK},
    **{f"os.{call}": "starting a process" for call in _PROGRAMS},
    **dict.fromkeys(("subprocess.Popen", "_winapi.CreateProcess"), "starting a process"),
    "os.killpg": "signalling another process",
}
# Which of each event's arguments are paths that it changes.
_CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.chown"), (0,)),
    **dict.fromkeys(("os.truncate", "os.utime", "shutil.rmtree"), (0,)),
    **{"os.rename": (0, 1), "os.link": (0, 1), "os.symlink": (1,)},
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MAX_DATABASE_COPY = 20_000_000


class AccessWatcher:
    """An audit hook that knows what the sandbox allows."""

    def __init__(self, readable: list[str], scratch: Scratch, enforce: bool) -> None:
        self.enforce = enforce
        self.forks_expected: int | None = None
        """In a frozen process, where the kernel makes any other fork wait for an approval."""
        self.scratch = scratch.path + os.sep
        self.originals = scratch.originals + os.sep
        self.writable = (self.scratch, os.path.realpath(os.devnull) + os.sep)
        self.readable = self.writable + tuple(path + os.sep for path in readable)
        self.report: Callable[[str], None] = lambda refusal: None
        self.opened: set[str] = set()
        """Paths in the scratch folder that were opened or looked for, relative to it."""

    def install(self, report: Callable[[str], None]) -> None:
        """Start watching. `report` is called with a few words on each thing that is refused."""
        self.report = report
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "sqlite3.connect": self._on_database,
            "os.kill": self._on_kill,
            "socket.__new__": self._on_socket,
            **dict.fromkeys(("os.listdir", "os.scandir"), self._on_listing),
            **dict.fromkeys(_CHANGES, self._on_change),
            **dict.fromkeys(_SYSTEM, self._on_system),
        }

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](event, *arguments)

        sys.addaudithook(hook)

    def _on_open(self, event: str, path: Any, mode: Any, flags: int) -> None:
        if isinstance(path, int):
            return
        name = os.path.abspath(os.fsdecode(path))
        if name.startswith(self.scratch):
            self.opened.add(name[len(self.scratch) :])
        if flags & _WRITING:
            self._replace_link(name, keep_contents=not flags & os.O_TRUNC)
            self._require(path, self.writable, "writing", os.path.dirname(name))
        elif self.enforce or not name.startswith(self.readable):  # resolving links is slow
            self._require(path, self.readable, "reading", name)

    def _on_database(self, event: str, path: Any) -> None:
        """SQLite opens its file without Python, and keeps a journal beside the real one."""
        name = os.fsdecode(path)
        if name not in ("", ":memory:") and not name.startswith("file:"):
            small = not os.path.exists(name) or os.path.getsize(name) <= _MAX_DATABASE_COPY
            self._on_open(event, name, None, os.O_RDWR if small else os.O_RDONLY)

    def _on_listing(self, event: str, path: Any) -> None:
        if isinstance(path, int) or (name := os.fsdecode(path or ".")) in sys.path:
            return
        if not (os.path.realpath(name) + os.sep).startswith(self.readable):
            self._report_if_present(f"listing {name}", name)

    def _on_change(self, event: str, *arguments: Any) -> None:
        for path in (arguments[position] for position in _CHANGES[event]):
            if isinstance(path, int) or (event == "os.mkdir" and os.path.isdir(path)):
                continue
            folder, name = os.path.split(os.path.abspath(os.fsdecode(path)))
            # Removing or renaming a link leaves alone the file that it points to.
            if event not in ("os.remove", "os.rename") or not os.path.islink(path):
                self._require(os.path.join(folder, name), self.writable, "changing", folder)
            else:
                self._require(folder, self.writable, "changing", folder)

    def _on_kill(self, event: str, pid: int, number: int) -> None:
        if pid != os.getpid():
            self._on_system("os.killpg")

    def _on_socket(self, event: str, socket: Any, family: int, *_: Any) -> None:
        """The kernel refuses a network socket before Python gets as far as connecting it."""
        if family > 1:  # 1 is a pair within the process, and -1 wraps an open descriptor
            self.report(_SYSTEM["socket.connect"])

    def _on_system(self, event: str, *_: Any) -> None:
        if event == "os.fork" and self.forks_expected:
            self.forks_expected -= 1
            return
        self.report(_SYSTEM[event])
        if self.enforce or self.forks_expected is not None:
            raise PermissionError(errno.EPERM, "Operation not permitted")

    def _require(self, path: Any, folders: tuple[str, ...], action: str, needed: str) -> None:
        name = os.fsdecode(path)
        if not (os.path.realpath(name) + os.sep).startswith(folders):
            self._report_if_present(f"{action} {name}", needed)
            if self.enforce:
                raise PermissionError(errno.EACCES, "Permission denied", name)

    def _report_if_present(self, refusal: str, needed: str) -> None:
        """Report a refusal, unless plain Python would have failed too, for want of `needed`."""
        # Libraries read every installed package's metadata to find their plugins.
        if os.path.exists(needed) and not os.path.dirname(needed).endswith("-info"):
            self.report(refusal)

    def _replace_link(self, path: str, keep_contents: bool) -> None:
        """Give the child a file of its own in place of a link to one of the assignment's."""
        with contextlib.suppress(OSError):
            original = os.readlink(path)
            if original.startswith(self.originals):
                os.unlink(path)
                if keep_contents:
                    shutil.copyfile(original, path)
