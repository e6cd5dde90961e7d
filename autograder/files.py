"""Read text, and write files so that a crash never leaves half of one."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from autograder.errors import AutograderError

PARTIAL = ".partial"


def decode(data: bytes, errors: str = "replace") -> str:
    """Return UTF-8, UTF-16 or UTF-32 text with LF line ends. Any other byte becomes U+FFFD."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()


def read_bytes(path: Path) -> bytes:
    """Return a file's bytes, or raise an AutograderError that names it."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise AutograderError(
            f"{path}: cannot be read ({error.strerror}). Check the path."
        ) from None


def read_text(path: Path) -> str:
    """Return the text of a file of staff's. Nothing is replaced, since it could be in a name."""
    try:
        return decode(read_bytes(path), "strict")
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise AutograderError(
            f"{path}, line {line}: has a character that is not UTF-8. Save the file again with "
            "the encoding UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from None


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    with replacing(path) as file:
        file.write(data)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a new file, which takes the place of `path` in one step when the block has ended.

    It has the permissions of the file that it replaces, before anything is written to it.
    """
    partial = f"{path}{PARTIAL}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "wb") as file:
            with contextlib.suppress(OSError):  # it is new, or the disk has no permissions
                shutil.copymode(path, partial)
            yield file
        os.replace(partial, path)
    except OSError as error:
        raise AutograderError(
            f"{path}: cannot be written ({error.strerror}). Free some space, close any program "
            "that has it open, or choose another folder; then run the same command again."
        ) from None
    finally:
        if os.path.isfile(partial):
            os.unlink(partial)


def zipped(members: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """Return a zip of `members` whose bytes are the same on every run and machine."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(members):
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.create_system = 3
            info.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(info, members[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tree(folder: Path) -> dict[str, bytes]:
    """Return the files below a trusted folder by relative name, without caches and hidden files."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(p[0] == "." or p == "__pycache__" for p in name.parts):
            found[name.as_posix()] = path.read_bytes()
    return found


def digest(*parts: object) -> str:
    """Return a short hash of bytes, and of anything else with a stable repr."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        total.update(len(data).to_bytes(8, "big"))
        total.update(data)
    return total.hexdigest()[:24]
