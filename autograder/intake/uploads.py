"""Read a submission's files from the disk or from the batch's zip."""

from __future__ import annotations

import os
import stat
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO

from autograder.errors import AutograderError
from autograder.intake.archives import DAMAGE, read_member, zip_members
from autograder.intake.guards import (
    LEFT_OUT,
    MB,
    UnpackBudget,
    check_depth,
    is_clutter,
    outside_link,
)
from autograder.intake.submission import Submission, Upload
from autograder.settings import Limits


def read_uploads(submission: Submission, limits: Limits) -> dict[str, bytes]:
    """Return the files as they were handed in, by name, with archives still packed."""
    budget, files = UnpackBudget(limits), {}
    for upload in submission.uploads:
        try:
            for name, data in _read_upload(upload, budget):
                while name in files:
                    name = "again/" + name
                files[name] = data
        except OSError as error:
            # The disk's doing rather than the student's.
            raise AutograderError(f"{error.filename}: cannot be read ({error.strerror}).") from None
        except MemoryError:
            raise AutograderError(
                f"{upload.name}: the grader ran out of memory while reading it. Give the grader "
                "more, and grade again."
            ) from None
    return files


def _read_upload(upload: Upload, budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    if upload.member is not None:
        archive = _open_batch_zip(upload.path, upload.path.stat().st_mtime_ns)
        budget.count(1)
        try:
            info = archive.getinfo(upload.member)
            if _is_large_zip(upload.name, info.file_size, budget):
                with archive.open(info) as stream:
                    yield from _read_large_zip(stream, upload.name, info.file_size, budget)
            else:
                yield from read_member(archive, info, upload.name, budget)
        except DAMAGE:
            raise AutograderError(
                f"{upload.path}: {upload.member} is damaged. Download the batch again."
            ) from None
    elif upload.path.is_symlink():
        # Even a link to a neighbour in the batch would borrow that student's work.
        raise outside_link(upload.name)
    elif upload.path.is_dir():
        yield from _read_folder(upload.path, budget)
    else:
        yield from _read_file(upload.path, upload.name, budget)


@lru_cache(maxsize=1)
def _open_batch_zip(path: Path, version: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _read_folder(root: Path, budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        check_depth(prefix)
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if not is_clutter(e.name)), key=lambda e: e.name)
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        budget.count(len(entries))
        for entry in entries:
            if entry.is_symlink():
                if not Path(os.path.realpath(entry.path)).is_relative_to(root.resolve()):
                    raise outside_link(prefix + entry.name)
            elif entry.is_dir():
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                yield from _read_file(Path(entry.path), prefix + entry.name, budget)


def _read_file(path: Path, name: str, budget: UnpackBudget) -> Iterator[tuple[str, bytes]]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        return
    if budget.leaves_out(name, status.st_size):
        yield name, LEFT_OUT
    elif _is_large_zip(name, status.st_size, budget):
        with path.open("rb") as stream:
            yield from _read_large_zip(stream, name, status.st_size, budget)
    else:
        budget.admit(name, status.st_size)
        budget.size += status.st_size
        yield name, path.read_bytes()


def _is_large_zip(name: str, size: int, budget: UnpackBudget) -> bool:
    limits = budget.limits
    return name.lower().endswith(".zip") and limits.file_mb < size / MB <= limits.unpacked_mb


def _read_large_zip(
    stream: IO[bytes], name: str, size: int, budget: UnpackBudget
) -> Iterator[tuple[str, bytes]]:
    """Yield the files of a zip that is too large to hold, as when it has data beside the code."""
    try:
        for member, data in zip_members(stream, budget):
            yield f"{name}/{member}", data
    except DAMAGE:
        budget.admit(name, size)  # which refuses it for its size
