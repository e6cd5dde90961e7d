"""A Python-level guard for platforms without Landlock or seccomp.

It stops accidents and casual snooping. Code that uses ctypes can get round it.
"""

from __future__ import annotations

import os
import sys
from typing import Any

_SYSTEM = (
    *("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo"),
    *("socket.gethostbyname", "subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty"),
    *("os.posix_spawn", "os.spawn", "os.startfile", "os.killpg", "_winapi.CreateProcess"),
)
_CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.chown"), 1),
    **dict.fromkeys(("os.truncate", "os.utime", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def install(readable: list[str], scratch: str) -> None:
    may_write = tuple(os.path.realpath(path) + os.sep for path in (scratch, os.devnull))
    may_read = may_write + tuple(path + os.sep for path in readable)

    def require(path: Any, folders: tuple[str, ...]) -> None:
        if not isinstance(path, int):
            text = os.fsdecode(path)
            if not (os.path.realpath(text) + os.sep).startswith(folders):
                raise PermissionError(13, "Permission denied", text)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            require(arguments[0], may_write if arguments[2] & _WRITING else may_read)
        elif event in _CHANGES:
            for path in arguments[: _CHANGES[event]]:
                require(path, may_write)
        elif event in _SYSTEM or (event == "os.kill" and arguments[0] != os.getpid()):
            raise PermissionError(1, "Operation not permitted")

    sys.addaudithook(hook)
