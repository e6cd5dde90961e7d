"""One view of a download's entries, whether it is a folder or a zip. Links are never followed."""

from __future__ import annotations

import os
import re
import stat
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from autograder.intake.submission import Upload

_HIDDEN = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}
_UTF8_NAMES = 0x800


def is_hidden(name: str) -> bool:
    """Return whether an entry is the operating system's or an editor's, not a student's."""
    return name.startswith((".", "~$")) or name.lower() in _HIDDEN


def may_hold_code(name: str) -> bool:
    """Return whether a file of this name could hold code to grade."""
    return name.lower().endswith((".py", ".ipynb", ".zip"))


def stem(name: str) -> str:
    """Return a file name without its extension, counting .tar.gz as one."""
    return re.sub(r"(?i)(?<=.)(\.tar)?\.[^.]*$", "", name)


def text_name(name: str) -> str:
    """Return a file name with each byte that is not UTF-8 spelled out, as in \\xe9."""
    return os.fsencode(name).decode(errors="backslashreplace")


class DownloadEntry:
    """A file or a folder."""

    name: str
    is_folder: bool

    def get(self, name: str) -> DownloadEntry | None:
        """Return the entry of that name in this folder, hidden or not."""
        raise NotImplementedError

    def _list(self) -> list[DownloadEntry]:
        raise NotImplementedError

    def open(self) -> IO[bytes]:
        raise NotImplementedError

    def uploads(self, name: str | None = None) -> list[Upload]:
        """Return the uploads in this entry. For a file, `name` is what the student called it."""
        raise NotImplementedError

    @cached_property
    def children(self) -> list[DownloadEntry]:
        return sorted((e for e in self._list() if not is_hidden(e.name)), key=lambda e: e.name)

    def files(self) -> Iterator[DownloadEntry]:
        pending: list[DownloadEntry] = [self]
        while pending:
            entry = pending.pop()
            if entry.is_folder:
                pending.extend(entry.children)
            else:
                yield entry

    def head(self, limit: int) -> bytes | None:
        """Return at most `limit` bytes from the start, or None if they cannot be read."""
        try:
            with self.open() as file:
                return file.read(limit)
        except Exception:  # every decompressor has errors of its own
            return None


class DiskEntry(DownloadEntry):
    def __init__(self, path: Path, is_folder: bool, name: str | None = None) -> None:
        self.path, self.is_folder, self.name = path, is_folder, text_name(name or path.name)

    def get(self, name: str) -> DownloadEntry | None:
        if not self.is_folder:
            return None
        try:
            mode = os.lstat(os.path.join(self.path, name)).st_mode
        except (OSError, ValueError):
            return None
        return DiskEntry(self.path / name, stat.S_ISDIR(mode))

    def _list(self) -> list[DownloadEntry]:
        try:
            with os.scandir(self.path) as found:
                return [
                    DiskEntry(self.path / e.name, e.is_dir(follow_symlinks=False)) for e in found
                ]
        except OSError:
            return []  # still listed as an upload, and refused when it is read

    def open(self) -> IO[bytes]:
        if not stat.S_ISREG(os.lstat(self.path).st_mode):
            raise OSError("not a regular file")
        return self.path.open("rb")

    def uploads(self, name: str | None = None) -> list[Upload]:
        return [Upload(self.name if self.is_folder else name or self.name, self.path)]


def files_on_disk(path: Path) -> list[Path]:
    """Return a file itself, or the files below a folder that are not hidden, however deep."""
    top = DiskEntry(path, path.is_dir() and not path.is_symlink())
    return [entry.path for entry in top.files() if isinstance(entry, DiskEntry)]


class ZipEntry(DownloadEntry):
    def __init__(
        self, path: Path, archive: zipfile.ZipFile, name: str, member: str | None = None
    ) -> None:
        self.path, self.archive, self.name, self.member = path, archive, name, member
        self.is_folder = member is None
        # Keyed by kind too: a zip can hold a file and a folder of one name.
        self.inside: dict[tuple[str, bool], ZipEntry] = {}

    def get(self, name: str) -> DownloadEntry | None:
        return self.inside.get((name, False)) or self.inside.get((name, True))

    def _list(self) -> list[DownloadEntry]:
        return list(self.inside.values())

    def open(self) -> IO[bytes]:
        if self.member is None:
            raise OSError("not a regular file")
        return self.archive.open(self.member)

    def uploads(self, name: str | None = None) -> list[Upload]:
        if not self.is_folder:
            return [Upload(name or self.name, self.path, self.member)]
        found, pending = [], [("", self)]
        while pending:
            prefix, folder = pending.pop()
            for entry in folder.inside.values():
                if entry.name != ".." and is_hidden(entry.name):
                    continue
                if entry.is_folder:
                    pending.append((f"{prefix}{entry.name}/", entry))
                else:
                    found.append(Upload(prefix + entry.name, self.path, entry.member))
        return sorted(found, key=lambda upload: upload.name)


def zip_root(path: Path, archive: zipfile.ZipFile) -> DownloadEntry:
    """Return a zip's members as a tree of entries."""
    root = ZipEntry(path, archive, stem(path.name))
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAMES:
            with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        folder = root
        for depth, part in enumerate(parts, 1):
            key = (part, depth < len(parts) or name.endswith("/"))
            if key not in folder.inside:
                folder.inside[key] = ZipEntry(
                    path, archive, part, None if key[1] else info.filename
                )
            folder = folder.inside[key]
    return root
