"""The one folder in which a sandbox may write. It is emptied between sandboxes."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping

PREFIX = "autograder-sandbox-"
_LOOK_AT_MOST = 5000


class Scratch:
    def __init__(self, home: str) -> None:
        self.home = home
        self.path = os.path.join(home, "scratch")
        self.data = os.path.join(home, "files")
        """The assignment's own files, which appear in the scratch folder."""
        self.entries = sorted(os.listdir(self.data))

    @classmethod
    def create(cls, files: Mapping[str, bytes]) -> Scratch:
        home = os.path.realpath(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-"))
        try:
            os.mkdir(os.path.join(home, "scratch"), 0o700)
            os.mkdir(os.path.join(home, "files"))
            furnish(files, os.path.join(home, "files"))
            for folder, _, names in os.walk(os.path.join(home, "files")):
                for name in ("", *names):
                    os.chmod(os.path.join(folder, name), 0o644 if name else 0o755)
            os.chmod(home, 0o711)
            scratch = cls(home)
            scratch.reset()
        except OSError:
            _remove(home)
            raise
        return scratch

    def reset(self) -> None:
        """Raises OSError rather than leave one student's files for the next."""
        wanted = {name: os.path.join(self.data, name) for name in self.entries}
        for entry in list(os.scandir(self.path)):
            if entry.is_symlink() and os.readlink(entry.path) == wanted.get(entry.name):
                del wanted[entry.name]
            else:
                _remove(entry.path)
        for name, source in wanted.items():
            if os.name != "nt":
                os.symlink(source, os.path.join(self.path, name))
            else:
                copy = shutil.copytree if os.path.isdir(source) else shutil.copy
                copy(source, os.path.join(self.path, name))

    def megabytes(self) -> float:
        size = count = 0
        pending = [self.path]
        while pending and count < _LOOK_AT_MOST:
            with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        return size / 2**20 if count < _LOOK_AT_MOST else float("inf")

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            _remove(self.home)


def furnish(files: Mapping[str, bytes], folder: str = ".") -> None:
    for name, data in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)


def _remove(path: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        if os.name != "nt" and os.path.exists(path):  # closed, or nested beyond Python's reach
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, path], env={"PATH": os.defpath}, capture_output=True)
        if os.path.exists(path):
            raise OSError(f"{path} could not be removed") from None


def sweep() -> None:
    """Remove the folders of graders that were killed outright."""
    folder = tempfile.gettempdir()
    for name in os.listdir(folder):
        if match := re.match(rf"{PREFIX}(\d+)-", name):
            import psutil

            path = os.path.join(folder, name)
            with contextlib.suppress(OSError):
                mine = os.name == "nt" or os.lstat(path).st_uid == os.geteuid()
                if mine and not psutil.pid_exists(int(match[1])):
                    _remove(path)
