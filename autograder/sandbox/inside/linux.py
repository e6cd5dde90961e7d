"""Linux's confinement: prepared once in the fork server, applied in each child."""

from __future__ import annotations

import contextlib
import ctypes
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from typing import Any

from autograder.sandbox.inside.system_calls import (
    PR_SET_PDEATHSIG,
    SystemCallFilter,
    check_result,
    libc,
)

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522


class Confinement:
    """Landlock for files, seccomp for system calls, limits on resources, and no privileges."""

    def __init__(self, policy: dict[str, Any], readable: list[str], scratch: str) -> None:
        guards = policy["guards"]
        self.policy, self.readable, self.scratch = policy, readable, scratch
        self.server_restricted = False
        self.ruleset = _landlock(readable, [scratch]) if "landlock" in guards else None
        self.filter = SystemCallFilter.create() if "seccomp" in guards else None
        self.root = os.geteuid() == 0
        self.user: int | None = None
        self.kept_open: list[int] = []
        if self.root and "user" in guards and (policy["other_user"] or not self.ruleset):
            # A number of its own, so that sandboxes running side by side share no files.
            user = 40_000 + os.getpid() % 20_000
            with contextlib.suppress(OSError):
                os.chown(scratch, user, user)
                self.user = user
                self.kept_open = _route_imports_through_descriptors()
        self.no_capabilities = (
            (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0),
            (ctypes.c_uint32 * 6)(),
        )
        with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")  # if memory runs out, the sandbox goes before the grader

    def gaps(self) -> list[str]:
        """Return what this machine cannot enforce, as keys of policy.GAPS."""
        files = "shared" if self.user and self.policy["other_user"] else "files"
        return [gap for gap, held in ((files, self.ruleset), ("system", self.filter)) if not held]

    def restrict_server(self, font_cache: str) -> None:
        """Limit a server to the files that children may use, before it imports their libraries."""
        if self.ruleset and not self.server_restricted:
            ruleset = _landlock(self.readable, [self.scratch, font_cache])
            ctypes.set_errno(0)
            ruleset.apply()
            os.close(ruleset._fd)  # the binding has no way to close it
            self.server_restricted = True

    def _limits(self, virtual: int, data: int) -> Iterator[tuple[int, int]]:
        """Yield each resource with its limit. The memory limit is on top of the server's size."""
        memory = self.policy["memory_mb"] << 20
        for kind, limit in [
            (resource.RLIMIT_DATA, data + memory),
            (resource.RLIMIT_AS, virtual + memory + (2 << 30)),
            (resource.RLIMIT_FSIZE, self.policy["disk_mb"] << 20),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
            *([] if self.filter else [(resource.RLIMIT_NPROC, 0)]),
        ]:
            hard = resource.getrlimit(kind)[1]
            yield kind, limit if hard < 0 else min(limit, hard)

    def apply(self, channel: int, may_fork: bool, virtual: int, data: int) -> None:
        """Confine this process, which was forked from a server of these sizes in bytes."""
        os.setsid()
        if self.user:
            os.setgroups([])
            os.setresgid(self.user, self.user, self.user)
            os.setresuid(self.user, self.user, self.user)
        elif self.root:
            check_result(libc.capset(*self.no_capabilities))
        for kind, limit in self._limits(virtual, data):
            resource.setrlimit(kind, (limit, limit))
        check_result(libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        check_result(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        if self.ruleset:
            ctypes.set_errno(0)  # the binding reads errno without looking at the result
            self.ruleset.apply()
        start = 3
        for kept in sorted([channel, *self.kept_open]):
            os.closerange(start, kept)
            start = kept + 1
        os.closerange(start, 1024)
        if self.filter and may_fork:
            approvals = self.filter.apply_with_approved_forks()
            connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, channel)
            # Sent before any student code runs, and closed at once: only the grader holds it.
            socket.send_fds(connection, [b"."], [approvals])
            os.close(approvals)
            connection.detach()
        elif self.filter:
            self.filter.apply()

    def forbid_forking(self) -> None:
        """Make a copy of a frozen process as confined as any other child."""
        assert self.filter
        check_result(libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        self.filter.apply()


def _landlock(readable: list[str], writable: list[str]) -> Any:
    """Return a Landlock ruleset, or None if the kernel has no Landlock."""
    try:
        from landlock import FSAccess, LandlockError, Ruleset
    except ImportError:
        return None
    try:
        ctypes.set_errno(0)
        ruleset = Ruleset()
    except (LandlockError, ValueError):
        return None
    read = FSAccess.READ_FILE
    for path in readable:
        with contextlib.suppress(OSError):
            ruleset.allow(path, rules=read | FSAccess.READ_DIR if os.path.isdir(path) else read)
    # The import system lists these folders; that shows names, never contents.
    ruleset.allow(*filter(os.path.isdir, sys.path), rules=FSAccess.READ_DIR)
    ruleset.allow(os.devnull, rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
    special = FSAccess.EXECUTE | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK
    ruleset.allow(*writable, rules=FSAccess.all() & ~special)
    return ruleset


def _route_imports_through_descriptors() -> list[int]:
    """Keep imports working for another user when Python lives under a private home.

    A path through an open descriptor skips the closed folders above it.
    """
    routes = {}
    for folder in sys.path:
        parts = os.path.realpath(folder).split(os.sep)
        above = (os.sep.join(parts[:n]) for n in range(2, len(parts)))
        if os.path.isdir(folder) and not all(os.stat(path).st_mode & 1 for path in above):
            routes[folder] = os.open(folder, os.O_PATH)

    def routed(path: str) -> str:
        for folder in sorted(routes, key=len, reverse=True):
            if path == folder or path.startswith(folder + os.sep):
                return f"/proc/self/fd/{routes[folder]}{path[len(folder) :]}"
        return path

    sys.path[:] = map(routed, sys.path)
    for module in list(sys.modules.values()):
        if type(paths := getattr(module, "__dict__", {}).get("__path__")) is list:
            paths[:] = map(routed, paths)
    return list(routes.values())
