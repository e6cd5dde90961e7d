"""What a submission may hold: limits on size and count, and names that stay inside it."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping
from typing import IO

from autograder.errors import AutograderError
from autograder.settings import Limits

MB = 1_000_000
MAX_DEPTH = 100
LEFT_OUT = b"\x80 This data file was too large to be read."
"""What a submission holds in place of such a file."""

_CODE_OR_ARCHIVE = re.compile(r"(?i)\.(py|ipynb)\b[^/]*$|\.(zip|tar|tgz|tar\.\w+)$")
_CLUTTER = {
    *("__MACOSX", ".git", ".hg", "__pycache__", "node_modules", "site-packages", ".venv", "venv"),
    *(".pytest_cache", ".mypy_cache", ".idea", ".vscode", ".DS_Store", "Thumbs.db", "desktop.ini"),
    *(".OTTER_LOG", "__zip_filename__"),
}


class Refused(AutograderError):
    """A submission that is past a limit or unsafe to open. The student reads the message."""


def is_clutter(name: str) -> bool:
    """Return whether a path lies in a cache, an environment or an editor's folder."""
    return any(part in _CLUTTER or part.startswith("._") for part in name.split("/"))


def left_out(files: Mapping[str, bytes]) -> list[str]:
    """Return the names of the data files that were too large to be read."""
    return [name for name, data in files.items() if data == LEFT_OUT]


class UnpackBudget:
    """Counts one submission's files and bytes, and raises Refused when they pass a limit."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.members, self.size = limits, 0, 0

    def count(self, members: int) -> None:
        self.members += members
        if self.members > self.limits.members:
            raise Refused(
                f"The submission holds at least {self.members:,} files; the limit is "
                f"{self.limits.members:,}. Submit only your notebook or script."
            )

    def leaves_out(self, name: str, size: int) -> bool:
        """Return whether a file is data too large to read. The rest is graded without it."""
        limits = self.limits
        room = min(
            limits.file_mb * MB, limits.disk_mb * MB, limits.unpacked_mb * MB / 2 - self.size
        )
        return size > max(room, MB) and not _CODE_OR_ARCHIVE.search(name)

    def admit(self, name: str, size: int) -> None:
        """Refuse a file of this size if it is too large, alone or with those counted so far."""
        if size > self.limits.file_mb * MB:
            raise Refused(
                f"{name} is at least {size / MB:,.1f} MB; the limit for one file is "
                f"{self.limits.file_mb:g} MB. Clear the notebook's outputs and leave out data."
            )
        if self.size + size > self.limits.unpacked_mb * MB:
            raise Refused(
                f"The submission unpacks to at least {(self.size + size) / MB:,.1f} MB; the limit "
                f"is {self.limits.unpacked_mb:g} MB. Submit only your notebook or script."
            )

    def read(self, name: str, stream: IO[bytes]) -> bytes:
        """Return a stream's bytes, counting them as they come: sizes in headers can be false."""
        buffer = io.BytesIO()
        while chunk := stream.read(1 << 18):
            buffer.write(chunk)
            self.admit(name, buffer.tell())
        self.size += buffer.tell()
        return buffer.getvalue()


def safe_name(name: str) -> str:
    """Return a member's name as a relative path, or refuse one that leads outside or too deep."""
    name = name.replace("\\", "/")
    check_depth(name)
    if ".." in name.split("/"):
        raise Refused(
            f"The archive holds {name[:200]}, whose '..' points outside it; that is not allowed. "
            "Zip the file from its own folder, or submit it unzipped."
        )
    return name.removeprefix("./").lstrip("/")


def check_depth(name: str) -> None:
    if (depth := name.count("/")) > MAX_DEPTH:
        raise Refused(
            f"{name[:100]}... is at least {depth:,} folders deep; the limit is {MAX_DEPTH}. "
            "Submit only your notebook or script."
        )


def leads_outside(name: str, target: str) -> bool:
    joined = os.path.normpath(os.path.join(os.path.dirname(name), target))
    return os.path.isabs(target) or joined.startswith("..")


def outside_link(name: str) -> Refused:
    return Refused(
        f"{name[:200]} is a link that leads outside the submission; that is not allowed. "
        "Submit the file itself."
    )
