"""Read a submission's files, through folders and archives, within the limits."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO

from autograder.errors import AutograderError
from autograder.intake.submission import Submission, Upload
from autograder.settings import Limits

MB = 1_000_000
_CLUTTER = {
    *("__MACOSX", ".git", ".hg", "__pycache__", "node_modules", "site-packages", ".venv", "venv"),
    *(".pytest_cache", ".mypy_cache", ".idea", ".vscode", ".DS_Store", "Thumbs.db", "desktop.ini"),
    *(".OTTER_LOG", "__zip_filename__"),
}
_STREAMS = ((b"\x1f\x8b", gzip.open), (b"BZh", bz2.open), (b"\xfd7zXZ", lzma.open))
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, LookupError),
)


class Refused(AutograderError):
    """A submission that is past a limit or unsafe to open. The student reads the message."""


def is_clutter(name: str) -> bool:
    return any(part in _CLUTTER or part.startswith("._") for part in name.split("/"))


class Tally:
    """Counts what one submission has cost so far."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.members, self.size = limits, 0, 0

    def count(self, members: int) -> None:
        self.members += members
        if self.members > self.limits.members:
            raise Refused(
                f"The submission holds at least {self.members:,} files; the limit is "
                f"{self.limits.members:,}. Submit only your notebook or script."
            )

    def admit(self, name: str, size: int) -> None:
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
        """Sizes in headers can lie, so count what really comes."""
        buffer = io.BytesIO()
        while chunk := stream.read(1 << 18):
            buffer.write(chunk)
            self.admit(name, buffer.tell())
        self.size += buffer.tell()
        return buffer.getvalue()


def read_uploads(submission: Submission, limits: Limits) -> dict[str, bytes]:
    """The files as they were handed in, archives still packed."""
    tally, files = Tally(limits), {}
    for upload in submission.uploads:
        try:
            for name, data in _read_upload(upload, tally):
                while name in files:
                    name = "again/" + name
                files[name] = data
        except OSError as error:
            # The disk's doing rather than the student's.
            raise AutograderError(f"{error.filename}: cannot be read ({error.strerror}).") from None
    return files


def _read_upload(upload: Upload, tally: Tally) -> Iterator[tuple[str, bytes]]:
    if upload.member is not None:
        archive = _batch(upload.path, upload.path.stat().st_mtime_ns)
        tally.count(1)
        try:
            yield from _read_member(archive, archive.getinfo(upload.member), upload.name, tally)
        except _DAMAGE:
            raise AutograderError(
                f"{upload.path}: {upload.member} is damaged. Download the batch again."
            ) from None
    elif upload.path.is_symlink():
        # Even a link to a neighbour in the batch would borrow that student's work.
        raise _link(upload.name)
    elif upload.path.is_dir():
        yield from _read_folder(upload.path, tally)
    else:
        yield from _read_file(upload.path, upload.name, tally)


@lru_cache(maxsize=1)
def _batch(path: Path, version: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _read_folder(root: Path, tally: Tally) -> Iterator[tuple[str, bytes]]:
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if not is_clutter(e.name)), key=lambda e: e.name)
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        tally.count(len(entries))
        for entry in entries:
            if entry.is_symlink():
                if not Path(os.path.realpath(entry.path)).is_relative_to(root.resolve()):
                    raise _link(prefix + entry.name)
            elif entry.is_dir():
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                yield from _read_file(Path(entry.path), prefix + entry.name, tally)


def _read_file(path: Path, name: str, tally: Tally) -> Iterator[tuple[str, bytes]]:
    status = path.stat()
    if stat.S_ISREG(status.st_mode):
        tally.admit(name, status.st_size)
        tally.size += status.st_size
        yield name, path.read_bytes()


def unpack(files: dict[str, bytes], limits: Limits) -> tuple[dict[str, bytes], list[str]]:
    """Every file with archives opened, and the names of archives that were damaged."""
    tally = Tally(limits)
    found: dict[str, bytes] = {}
    damaged: list[str] = []

    def add(name: str, data: bytes, depth: int) -> None:
        members = _members(name, data, tally)
        if members is None:
            found[name] = data
            return
        if depth >= limits.nesting:
            raise Refused(
                f"{name} is an archive nested {depth + 1} deep; the limit is {limits.nesting}. "
                "Submit your notebook or script itself."
            )
        try:
            for member, content in members:
                add(f"{name}/{member}", content, depth + 1)
        except _DAMAGE:
            damaged.append(name)
            for member, content in _salvage(data, tally):
                found.setdefault(f"{name}/{member}", content)

    for name, data in files.items():
        if not is_clutter(name):
            add(name, data, 0)
    return found, damaged


def _members(name: str, data: bytes, tally: Tally) -> Iterator[tuple[str, bytes]] | None:
    if name.lower().endswith((".npz", ".xlsx", ".docx", ".pptx", ".odt", ".pt", ".csv.gz")):
        return None
    if data[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
        return _zip(data, tally)
    if data[257:262] == b"ustar":
        return _tar(io.BytesIO(data), tally)
    if any(data.startswith(magic) for magic, _ in _STREAMS):
        return _stream(name, data, tally)
    return None


def _zip(data: bytes, tally: Tally) -> Iterator[tuple[str, bytes]]:
    # Counted first: merely listing a few million members takes gigabytes.
    if (listed := data.count(b"PK\x01\x02")) > 10 * tally.limits.members:
        tally.count(listed)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        infos = [i for i in archive.infolist() if not is_clutter(i.filename.replace("\\", "/"))]
        tally.count(len(infos))
        for info in infos:
            yield from _read_member(archive, info, info.filename, tally)


def _read_member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, tally: Tally
) -> Iterator[tuple[str, bytes]]:
    _safe(info.filename)
    name = _safe(name)
    if name.endswith("/") or info.filename.endswith("/") or is_clutter(name):
        return
    if info.flag_bits & 1:
        raise Refused(f"{name} is protected by a password. Submit it without one.")
    tally.admit(name, info.file_size)
    with archive.open(info) as stream:
        if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            data = _bounded(archive, info, name, tally)
        else:
            data = tally.read(name, stream)
    if not stat.S_ISLNK(info.external_attr >> 16):
        yield name, data
    elif _leaves(name, data[:4096].decode("utf-8", "replace")):
        raise _link(name)


def _bounded(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, tally: Tally) -> bytes:
    """zipfile inflates these two methods without limit, whatever size is asked for."""
    source = archive.fp
    assert source
    source.seek(info.header_offset + 26)
    source.seek(sum(struct.unpack("<HH", source.read(4))), 1)
    packed = source.read(min(info.compress_size, int(tally.limits.file_mb * MB)))
    if info.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:
        alone = packed[4:9] + b"\xff" * 8 + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, 200 * MB).decompress(alone, info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise zipfile.BadZipFile(name)
    tally.size += len(data)
    return data


def _tar(stream: IO[bytes], tally: Tally) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for info in archive:
            tally.count(1)
            name = _safe(info.name)
            if is_clutter(name):
                continue
            if info.issym() and _leaves(name, info.linkname):
                raise _link(name)
            if info.isfile() and (member := archive.extractfile(info)):
                tally.admit(name, info.size)
                yield name, tally.read(name, member)


def _stream(name: str, data: bytes, tally: Tally) -> Iterator[tuple[str, bytes]]:
    opener = next(opener for magic, opener in _STREAMS if data.startswith(magic))
    content = tally.read(name, opener(io.BytesIO(data)))  # type: ignore[operator,arg-type]
    if content[257:262] == b"ustar":
        tally.size -= len(content)
        yield from _tar(io.BytesIO(content), tally)
    else:
        yield Path(name).stem, content


def _salvage(data: bytes, tally: Tally) -> Iterator[tuple[str, bytes]]:
    """What a zip that was cut off still holds, read from the front."""
    position = 0
    while data[position : position + 4] == b"PK\x03\x04" and len(data) > position + 30:
        method, size, name_size, extra = struct.unpack_from("<H8xI4xHH", data, position + 8)
        start = position + 30 + name_size + extra
        name = _safe(data[position + 30 : position + 30 + name_size].decode("utf-8", "replace"))
        content = data[start : start + size] if size or not method else data[start:]
        end = start + len(content)
        if method:
            inflater = zlib.decompressobj(-15)
            try:
                content = inflater.decompress(content, int(tally.limits.file_mb * MB) + 1)
            except zlib.error:
                return
            end -= len(inflater.unused_data)
            tally.size += len(inflater.unused_data)
        tally.count(1)
        tally.admit(name, len(content))
        tally.size += len(content)
        if not is_clutter(name) and not name.endswith("/"):
            yield name, content
        position = data.find(b"PK\x03\x04", end)


def _safe(name: str) -> str:
    name = name.replace("\\", "/")
    if ".." in name.split("/"):
        raise Refused(
            f"The archive holds {name[:200]}, whose '..' points outside it; that is not allowed. "
            "Zip the file from its own folder, or submit it unzipped."
        )
    return name.removeprefix("./").lstrip("/")


def _leaves(name: str, target: str) -> bool:
    joined = os.path.normpath(os.path.join(os.path.dirname(name), target))
    return os.path.isabs(target) or joined.startswith("..")


def _link(name: str) -> Refused:
    return Refused(
        f"{name[:200]} is a link that leads outside the submission; that is not allowed. "
        "Submit the file itself."
    )
