"""Tell one refused submission from another, without reading more of it than is safe."""

from __future__ import annotations

import contextlib
import itertools
import zipfile
from collections import deque
from collections.abc import Iterator

from autograder.files import digest
from autograder.intake.submission import Submission, Upload

MAX_ENTRIES, MAX_BYTES = 200, 1_000_000


def refused_digest(submission: Submission) -> str:
    """Return a digest of the names, sizes and beginnings of a submission's first files."""
    marks = (mark for upload in submission.uploads for mark in _marks(upload))
    return digest(*itertools.islice(marks, MAX_ENTRIES))


def _marks(upload: Upload) -> Iterator[object]:
    with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile):
        if upload.member is not None:
            with zipfile.ZipFile(upload.path) as archive:
                info = archive.getinfo(upload.member)
            yield upload.name, info.file_size, info.CRC
            return
        pending = deque([upload.path])
        while pending:
            path = pending.popleft()
            if path.is_symlink() or not path.is_file():
                yield path.name
                pending += sorted(path.iterdir()) if path.is_dir() and not path.is_symlink() else ()
            else:
                with path.open("rb") as file:
                    yield path.name, path.stat().st_size, digest(file.read(MAX_BYTES))
