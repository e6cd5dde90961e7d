"""Read text as people save it, and write files so that a crash never leaves half of one."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder.errors import AutograderError

PARTIAL = ".partial"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING = re.compile(rb"(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")


def decode(data: bytes) -> str:
    """Text with LF line ends, from any encoding that editors and spreadsheets write."""
    text = _characters(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            if encoding == "utf-8-sig":
                return _characters(data[len(mark) :]).lstrip("\ufeff")
            return data.decode(encoding, "replace")
    head = data[:400]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros and zeros.count(0) > 0.6 * len(zeros) and head.count(0) < 0.6 * len(head):
            return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    if declared := _CODING.match(head):
        try:
            return data.decode(declared[1].decode())
        except (LookupError, ValueError):
            pass
    # Byte by byte, so that one pasted Windows-1252 comment does not garble UTF-8 around it.
    text = data.decode("utf-8", "surrogateescape")
    table = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    return text.translate(table)


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise AutograderError(
            f"{path}: cannot be read ({error.strerror}). Check the path."
        ) from None


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    partial = f"{path}{PARTIAL}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "wb") as file:
            file.write(data)
        os.replace(partial, path)
    except OSError as error:
        if os.path.isfile(partial):
            os.unlink(partial)
        raise AutograderError(
            f"{path}: cannot be written ({error.strerror}). Free some space, close any program "
            "that has it open, or choose another folder; then run the same command again."
        ) from None


def zipped(members: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """A zip whose bytes depend only on its members."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(members):
            info = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            info.create_system = 3
            info.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(info, members[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tree(folder: Path) -> dict[str, bytes]:
    """The files below a trusted folder, by relative name, without caches and hidden files."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(p[0] == "." or p == "__pycache__" for p in name.parts):
            found[name.as_posix()] = path.read_bytes()
    return found


def digest(*parts: object) -> str:
    """A short content hash of bytes, and of anything else with a stable repr."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        total.update(len(data).to_bytes(8, "big"))
        total.update(data)
    return total.hexdigest()[:24]
