"""Open the archives in a submission, however nested or damaged, within the limits."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.intake.guards import (
    LEFT_OUT,
    MB,
    Refused,
    UnpackBudget,
    check_depth,
    is_clutter,
    leads_outside,
    outside_link,
    safe_name,
)
from autograder.settings import Limits

_STREAMS = ((b"\x1f\x8b", gzip.open), (b"BZh", bz2.open), (b"\xfd7zXZ", lzma.open))


DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, LookupError),
)


def unpack(files: dict[str, bytes], limits: Limits) -> tuple[dict[str, bytes], list[str]]:
    """Return every file, with archives opened, and the names of the archives that were damaged."""
    budget = UnpackBudget(limits)
    found: dict[str, bytes] = {}
    damaged: list[str] = []

    def add(name: str, data: bytes, depth: int) -> None:
        check_depth(name)
        members = _archive_members(name, data, budget)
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
        except DAMAGE:
            damaged.append(name)
            for member, content in _salvage(data, budget):
                found.setdefault(f"{name}/{member}", content)

    for name, data in files.items():
        if not is_clutter(name):
            add(name, data, 0)
    return found, damaged


def _archive_members(
    name: str, data: bytes, budget: UnpackBudget
) -> Iterator[tuple[str, bytes]] | None:
    if name.lower().endswith((".npz", ".xlsx", ".docx", ".pptx", ".odt", ".pt", ".csv.gz")):
        return None
    if data[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
        return zip_members(io.BytesIO(data), budget)
    if data[257:262] == b"ustar":
        return _tar_members(io.BytesIO(data), budget)
    if any(data.startswith(magic) for magic, _ in _STREAMS):
        return _decompressed(name, data, budget)
    return None


def zip_members(stream: IO[bytes], budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the bytes of each file in a zip."""
    # Counted first: merely listing a few million members takes gigabytes.
    listed = sum(chunk.count(b"PK\x01\x02") for chunk in iter(lambda: stream.read(MB), b""))
    if listed > 10 * budget.limits.members:
        budget.count(listed)
    with zipfile.ZipFile(stream) as archive:
        infos = [i for i in archive.infolist() if not is_clutter(i.filename.replace("\\", "/"))]
        budget.count(len(infos))
        for info in infos:
            yield from read_member(archive, info, info.filename, budget)


def read_member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, budget: UnpackBudget
) -> Iterator[tuple[str, bytes]]:
    """Yield one member of a zip under `name`, unless it is a folder, a link or clutter."""
    safe_name(info.filename)
    name = safe_name(name)
    if name.endswith("/") or info.filename.endswith("/") or is_clutter(name):
        return
    if info.flag_bits & 1:
        raise Refused(f"{name} is protected by a password. Submit it without one.")
    if budget.leaves_out(name, info.file_size):
        yield name, LEFT_OUT
        return
    budget.admit(name, info.file_size)
    with archive.open(info) as stream:
        if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            data = _read_bzip2_or_lzma(archive, info, name, budget)
        else:
            data = budget.read(name, stream)
    if not stat.S_ISLNK(info.external_attr >> 16):
        yield name, data
    elif leads_outside(name, data[:4096].decode("utf-8", "replace")):
        raise outside_link(name)


def _read_bzip2_or_lzma(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, budget: UnpackBudget
) -> bytes:
    """Return a member's bytes. zipfile would inflate these two methods without any limit."""
    source = archive.fp
    assert source
    source.seek(info.header_offset + 26)
    source.seek(sum(struct.unpack("<HH", source.read(4))), 1)
    packed = source.read(min(info.compress_size, int(budget.limits.file_mb * MB)))
    if info.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:
        alone = packed[4:9] + b"\xff" * 8 + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, 200 * MB).decompress(alone, info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise zipfile.BadZipFile(name)
    budget.size += len(data)
    return data


def _tar_members(stream: IO[bytes], budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for info in archive:
            budget.count(1)
            name = safe_name(info.name)
            if is_clutter(name):
                continue
            if info.issym() and leads_outside(name, info.linkname):
                raise outside_link(name)
            if budget.leaves_out(name, info.size):
                yield name, LEFT_OUT
            elif info.isfile() and (member := archive.extractfile(info)):
                budget.admit(name, info.size)
                yield name, budget.read(name, member)


def _decompressed(name: str, data: bytes, budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    opener = next(opener for magic, opener in _STREAMS if data.startswith(magic))
    content = budget.read(name, opener(io.BytesIO(data)))  # type: ignore[operator,arg-type]
    if content[257:262] == b"ustar":
        budget.size -= len(content)
        yield from _tar_members(io.BytesIO(content), budget)
    else:
        yield Path(name).stem, content


def _salvage(data: bytes, budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    """Yield the members that a zip still holds after it was cut off, reading from the front."""
    # stream-unzip recovers no more than this, and would add two compiled packages to every
    # Gradescope image.
    position = 0
    while data[position : position + 4] == b"PK\x03\x04" and len(data) > position + 30:
        method, size, name_size, extra = struct.unpack_from("<H8xI4xHH", data, position + 8)
        start = position + 30 + name_size + extra
        name = safe_name(data[position + 30 : position + 30 + name_size].decode("utf-8", "replace"))
        content = data[start : start + size] if size or not method else data[start:]
        end = start + len(content)
        if method:
            inflater = zlib.decompressobj(-15)
            try:
                content = inflater.decompress(content, int(budget.limits.file_mb * MB) + 1)
            except zlib.error:
                return
            end -= len(inflater.unused_data)
            budget.size += len(inflater.unused_data)
        budget.count(1)
        budget.admit(name, len(content))
        budget.size += len(content)
        if not is_clutter(name) and not name.endswith("/"):
            yield name, content
        position = data.find(b"PK\x03\x04", end)
