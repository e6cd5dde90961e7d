"""The seccomp filter: which system calls a child may make."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import signal
import struct
import tempfile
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
PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _MODE_FILTER = 1, 22, 2
_SET_MODE_FILTER, _FLAG_NEW_LISTENER = 1, 8

libc = ctypes.CDLL(None, use_errno=True)
libc.prctl.argtypes = [ctypes.c_int] + [ctypes.c_ulong] * 4


class _FilterProgram(ctypes.Structure):
    """The kernel's `sock_fprog`."""

    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class SystemCallFilter:
    """Compiled once in the first server, and applied in each child."""

    def __init__(self, seccomp: Any) -> None:
        self._seccomp = seccomp
        self._for_children = _compile(seccomp, may_fork=False)

    @classmethod
    def create(cls) -> SystemCallFilter | None:
        """Return the filter, or None if this system cannot apply one."""
        try:
            import pyseccomp
        except (ImportError, RuntimeError, OSError):
            return None
        return cls(pyseccomp) if pyseccomp.get_api() >= 2 else None

    def apply(self) -> None:
        """Restrict this process for good."""
        program = _program(self._for_children)
        check_result(libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.addressof(program), 0, 0))

    def apply_with_approved_forks(self) -> int:
        """Restrict this process; return a descriptor whose holder may approve a fork of it."""
        program = _program(_compile(self._seccomp, may_fork=True))
        call = self._seccomp.resolve_syscall(self._seccomp.Arch.NATIVE, "seccomp")
        arguments = map(ctypes.c_long, (call, _SET_MODE_FILTER, _FLAG_NEW_LISTENER))
        approvals = libc.syscall(*arguments, ctypes.byref(program))
        check_result(approvals < 0)
        return approvals


def check_result(result: int) -> None:
    """Raise OSError if a call to the C library returned anything but 0."""
    if result:
        raise OSError(ctypes.get_errno(), "the sandbox could not be confined")


def _program(compiled: bytes) -> _FilterProgram:
    own = compiled.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    return _FilterProgram(len(own) // 8, own)


def _compile(seccomp: Any, may_fork: bool) -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # As a binary tree, the kernel installs it sooner. libseccomp has that since version 2.5.
    with contextlib.suppress(OSError):
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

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
    if may_fork:
        allow("clone", equal(0, 0, _CLONE_THREAD), action=seccomp.NOTIFY)
        allow("sendmsg")
        allow("recvmsg")
        allow("prctl", equal(0, _PR_SET_SECCOMP))  # a further filter can only forbid more
        allow("prctl", equal(0, PR_SET_PDEATHSIG), equal(1, signal.SIGKILL))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
