"""Linux's confinement: prepared once in the fork server, applied in each child."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import resource
import signal
import struct
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

# Anything else fails with EPERM. Missing on purpose: sockets, exec, fork, ptrace, link, setsid.
_CALLS = """
read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2 flock
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
renameat2 ftruncate fsync fdatasync umask mmap munmap mremap mprotect madvise msync brk mbind
get_mempolicy rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending
sigaltstack pause alarm setitimer getitimer restart_syscall futex set_robust_list set_tid_address
rseq membarrier sched_yield sched_getaffinity getcpu nanosleep clock_nanosleep clock_gettime
clock_getres gettimeofday time times getrusage sysinfo uname getrandom getpid getppid gettid getpgrp
getuid geteuid getgid getegid getgroups getrlimit poll ppoll select pselect6 epoll_create1 epoll_ctl
epoll_wait epoll_pwait eventfd2 recvfrom sendto getsockname wait4 exit exit_group
sendfile copy_file_range symlink symlinkat fallocate fadvise64 preadv pwritev mincore getpriority
sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max getresuid getresgid
"""
# Landlock cannot keep these inside the scratch folder. They succeed and change nothing, so that
# shutil.copy and tarfile work.
_IGNORED_CALLS = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat"
_UNSUPPORTED_CALLS = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"
_OWN_PID = 0x5AFE1D01  # stands for the child's pid in the compiled filter
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38

libc = ctypes.CDLL(None, use_errno=True)
libc.prctl.argtypes = [ctypes.c_int] + [ctypes.c_ulong] * 4


class _Filter(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("program", ctypes.c_char_p)]


class Confinement:
    def __init__(self, policy: dict[str, Any], readable: list[str], scratch: str) -> None:
        guards = policy["guards"]
        self.policy, self.readable, self.scratch = policy, readable, scratch
        self.server_restricted = False
        self.ruleset = _landlock(readable, [scratch]) if "landlock" in guards else None
        self.filter = _seccomp() if "seccomp" in guards else None
        self.root = os.geteuid() == 0
        self.user: int | None = None
        self.kept: list[int] = []
        if self.root and "user" in guards and (policy["other_user"] or not self.ruleset):
            # A number of its own, so that sandboxes running side by side share no files.
            user = 40_000 + os.getpid() % 20_000
            with contextlib.suppress(OSError):
                os.chown(scratch, user, user)
                self.user = user
                self.kept = _reach_python()
        self.drop = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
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

    def apply(self, channel: int, virtual: int, data: int) -> None:
        """Confine this process, which was forked from a server of these sizes in bytes."""
        os.setsid()
        if self.user:
            os.setgroups([])
            os.setresgid(self.user, self.user, self.user)
            os.setresuid(self.user, self.user, self.user)
        elif self.root:
            _ok(libc.capset(*self.drop))
        for kind, limit in self._limits(virtual, data):
            resource.setrlimit(kind, (limit, limit))
        _ok(libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        _ok(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        if self.ruleset:
            ctypes.set_errno(0)  # the binding reads errno without looking at the result
            self.ruleset.apply()
        start = 3
        for kept in sorted([channel, *self.kept]):
            os.closerange(start, kept)
            start = kept + 1
        os.closerange(start, 1024)
        if self.filter:
            program = self.filter.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
            compiled = _Filter(len(program) // 8, program)
            _ok(libc.prctl(_PR_SET_SECCOMP, 2, ctypes.addressof(compiled), 0, 0))


def _ok(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), "the sandbox could not be confined")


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


def _seccomp() -> bytes | None:
    """Return the compiled system-call filter, or None if it cannot be applied here."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        return None
    if seccomp.get_api() < 2:
        return None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(call: str, *arguments: Any, action: int = seccomp.ALLOW) -> None:
        with contextlib.suppress(OSError, ValueError):  # not every processor has every call
            rules.add_rule(action, call, *arguments)

    def equal(position: int, value: int, mask: int = 0xFFFFFFFF) -> Any:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    for call in _CALLS.split():
        allow(call)
    for call in _IGNORED_CALLS.split():
        allow(call, action=seccomp.ERRNO(0))
    for call in _UNSUPPORTED_CALLS.split():
        allow(call, action=seccomp.ERRNO(errno.ENOTSUP))
    # Not when no times are given: Path.touch takes success there to mean that the file exists.
    allow("utimensat", seccomp.Arg(2, seccomp.NE, 0), action=seccomp.ERRNO(0))
    for call, flags in (("open", 1), ("openat", 2)):
        # Older Landlock lets a read-only open truncate a file.
        for value, mask in ((0, os.O_TRUNC), (os.O_WRONLY, 3), (os.O_RDWR, 3)):
            allow(call, equal(flags, value, mask))
    allow("clone", equal(0, _CLONE_THREAD, _CLONE_THREAD))
    allow("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # its flags cannot be read: use clone
    allow("kill", equal(0, _OWN_PID))
    allow("tgkill", equal(0, _OWN_PID))
    allow("prlimit64", equal(0, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("socketpair", equal(1, 1, 0xF))  # asyncio wakes itself through a stream pair
    # Copying a descriptor, its flags, and SQLite's locks. Not F_SETOWN, which signals others.
    for command in (0, 1, 2, 3, 4, 5, 6, 7, 1030):
        allow("fcntl", equal(1, command))
    for request in (0x5401, 0x5413, 0x5421, 0x5450, 0x5451):  # isatty, size, blocking, inheriting
        allow("ioctl", equal(1, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _reach_python() -> list[int]:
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
