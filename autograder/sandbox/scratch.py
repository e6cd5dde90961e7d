"""The one folder in which a child may write. It is put back as it was after each child.

The assignment's files appear in it as links, inside real folders, so that student code can add
a file beside them. inside/access.py turns a link into a copy when the code writes to it.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Mapping

PREFIX = "autograder-sandbox-"
MAX_ENTRIES = 5000
"""Files and folders that a child may add."""


class Scratch:
    def __init__(self, home: str) -> None:
        self.home = home
        self.path = os.path.join(home, "scratch")
        self.originals = os.path.join(home, "files")
        """The assignment's own files, which children can read and not write."""
        self._layout: dict[str, tuple[set[str], set[str]]] = {}
        """The subfolders and files that each folder begins with, outermost folder first."""
        self._stamps: dict[str, tuple[int, ...]] = {}

    @classmethod
    def create(cls, files: Mapping[str, bytes]) -> Scratch:
        """Make a new temporary home, with `files` in its scratch folder."""
        scratch = cls(os.path.realpath(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-")))
        try:
            os.mkdir(scratch.path, 0o700)
            os.mkdir(scratch.originals)
            furnish(files, scratch.originals)
            for folder, folders, names in os.walk(scratch.originals):
                for name in ("", *names):
                    os.chmod(os.path.join(folder, name), 0o644 if name else 0o755)
                scratch._layout[folder[len(scratch.originals) :]] = set(folders), set(names)
            os.chmod(scratch.home, 0o711)
            scratch.reset()
        except OSError:
            scratch.remove()
            raise
        return scratch

    def font_cache(self) -> str:
        """Return the folder for matplotlib's list of fonts, which children can only read.

        The list is slow to build, so it is kept between runs, unless another user got there first.
        """
        if os.name != "nt":
            folder = os.path.join(tempfile.gettempdir(), f"autograder-fonts-{os.geteuid()}")
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder, 0o755)
            found = os.lstat(folder)
            private = found.st_uid == os.geteuid() and not found.st_mode & 0o022
            if private and stat.S_ISDIR(found.st_mode):
                return folder
        folder = os.path.join(self.home, "fonts")
        os.makedirs(folder, exist_ok=True)
        return folder

    def reset(self) -> None:
        """Undo a child's changes. Raises OSError rather than leave its files for the next."""
        for folder in self._layout:
            if not self._is_untouched(folder):
                self._restore(folder)

    def is_untouched(self) -> bool:
        """Return whether nothing has been added, removed or replaced since the last reset."""
        return all(map(self._is_untouched, self._layout))

    def megabytes(self) -> float:
        """Return the size of what the child has written; infinity if it made too many files."""
        size = count = 0
        pending = [folder for folder in self._layout if not self._is_untouched(folder)]
        while pending and count < MAX_ENTRIES:
            folder = pending.pop()
            folders, names = self._layout.get(folder, ((), ()))
            with contextlib.suppress(OSError), os.scandir(self.path + folder) as entries:
                for entry in entries:
                    count += entry.name not in names and entry.name not in folders
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False) and entry.name not in folders:
                        pending.append(folder + os.sep + entry.name)
        return size / 2**20 if count < MAX_ENTRIES else float("inf")

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            _remove(self.home)

    def _is_untouched(self, folder: str) -> bool:
        try:
            return self._stamps.get(folder) == _stamp(self.path + folder)
        except OSError:
            return False

    def _restore(self, folder: str) -> None:
        """Give one folder its first entries again. Its subfolders are restored in their turn."""
        path, originals = self.path + folder, self.originals + folder
        folders, names = map(set, self._layout[folder])
        # Children may be another user. The scratch folder itself keeps everyone else out.
        os.chmod(path, 0o777 if folder else 0o700)
        for entry in list(os.scandir(path)):
            original = os.path.join(originals, entry.name)
            if entry.name in names and entry.is_symlink() and os.readlink(entry.path) == original:
                names.remove(entry.name)
            elif entry.name in folders and entry.is_dir(follow_symlinks=False):
                folders.remove(entry.name)
            else:
                _remove(entry.path)
        for name in folders:
            os.mkdir(os.path.join(path, name))
        place = shutil.copy if os.name == "nt" else os.symlink
        for name in names:
            place(os.path.join(originals, name), os.path.join(path, name))
        if os.name != "nt":  # a copy can change without changing its folder
            os.utime(path, (1e9, 1e9))  # so that even a change within one clock tick shows
            self._stamps[folder] = _stamp(path)


def _stamp(folder: str) -> tuple[int, ...]:
    """Return numbers that change whenever the folder gains, loses or replaces an entry."""
    found = os.lstat(folder)
    return found.st_ino, found.st_mode, found.st_mtime_ns, found.st_ctime_ns


def furnish(files: Mapping[str, bytes], folder: str = ".") -> None:
    """Write `files` into `folder`, in place of any links with their names."""
    for name, data in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if os.path.islink(path):
            os.unlink(path)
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
