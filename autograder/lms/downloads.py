"""Decide what a path is: one submission, some system's download, or a plain batch."""

from __future__ import annotations

import os
import re
import zipfile
from datetime import tzinfo
from itertools import islice
from pathlib import Path

from autograder.errors import AutograderError
from autograder.intake.listing import (
    DiskEntry,
    DownloadEntry,
    may_hold_code,
    stem,
    text_name,
    zip_root,
)
from autograder.intake.submission import Download, Person, Submission, Upload
from autograder.lms.common.level import DownloadLevel
from autograder.lms.systems import SYSTEMS


def find_submissions(
    path: Path, assignment: str, zone: tzinfo | None = None, single: bool = False
) -> Download:
    """Return each student's latest attempt. `zone` is for times that name none."""
    if not os.path.exists(path):
        raise AutograderError(f"{path}: no such file or folder. Check the path.")
    if not os.access(path, os.R_OK):
        raise AutograderError(f"{path}: cannot be read. Check its permissions.")
    if single or not (path.is_dir() or path.suffix.lower() == ".zip"):
        return _as_one_submission(path)
    if path.is_dir():
        return _recognise(path, DiskEntry(path, True, path.resolve().name), assignment, zone)
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise AutograderError(
            f"{path}: is not a complete zip file. Download it again, or add --single if it is "
            "one student's submission."
        ) from None
    with archive:
        return _recognise(path, zip_root(path, archive), assignment, zone)


def _as_one_submission(path: Path, *notices: str) -> Download:
    name = text_name(Path(os.path.abspath(path)).name)
    person = Person(name if path.is_dir() else stem(name))
    # Staff named this path themselves, so a link here is theirs to follow.
    upload = Upload(name, path.resolve() if path.is_symlink() else path)
    return Download("single", (Submission((person,), (upload,)),), notices)


def _recognise(path: Path, root: DownloadEntry, assignment: str, zone: tzinfo | None) -> Download:
    zipped = not isinstance(root, DiskEntry)
    if zipped and root.get("__zip_filename__"):
        return _as_one_submission(path)
    notices: list[str] = []
    if zipped and root.get(".."):
        notices.append(f"{path}: skipped members whose names lead out of the zip ('../').")
    levels: list[DownloadLevel] = []
    folder = root
    while True:
        entries = []
        for entry in folder.children:
            if _is_grading_folder(entry):
                notices.append(f"Skipped {entry.name}/: it is a grading folder.")
            else:
                entries.append(entry)
        levels.append(DownloadLevel(path, folder, entries, assignment, zone, notices))
        for system in SYSTEMS:
            if download := system.read_download(levels[-1]):
                return download
        if len(entries) != 1 or not entries[0].is_folder:
            break
        folder = entries[0]

    inner = levels[-1]
    if _is_one_student(inner):
        if zipped:
            if len(inner.entries) > 1 and not inner.folder.get("__zip_filename__"):
                notices.append(
                    f"{path}: read as one student's submission. If it is a whole class, unzip it "
                    "and grade the folder."
                )
            return _as_one_submission(path, *notices)
        if len(levels) > 1:
            if len(inner.entries) > 2:
                notices.append(
                    f"{path}: {levels[1].folder.name}/ is graded as one student. If it holds a "
                    "whole class, grade that folder itself."
                )
            return _one_student_per_entry(levels[0])
        if len(inner.entries) > 1 and _holds_assignment(inner):
            notices.append(
                f"{path}: each entry is graded as one student. If the folder is one student's "
                "work, add --single."
            )
    elif len(levels) > 1 and not zipped:
        notices.append(
            f"{path}: each entry of {inner.folder.name}/ is graded as one student. If that "
            "folder is one student's work, grade it with --single."
        )
    return _one_student_per_entry(inner)


def _is_grading_folder(entry: DownloadEntry) -> bool:
    """Return whether this is a grading folder. One that an LMS named, or a checkout, is not."""
    store = entry.get("grading.sqlite") or entry.get("grading.json")
    return bool(store and not entry.get(".git")) and not any(
        system.names_submission(entry.name) for system in SYSTEMS
    )


def _holds_assignment(level: DownloadLevel) -> bool:
    name = re.compile(rf"(?i){re.escape(level.assignment)}( ?\(\d+\))?\.(py|ipynb)")
    return any(name.fullmatch(entry.name) for entry in level.entries)


def _is_one_student(level: DownloadLevel) -> bool:
    if level.folder.get("__zip_filename__") or _holds_assignment(level):
        return True
    names = {entry.name if entry.is_folder else stem(entry.name) for entry in level.entries}
    work = (file for entry in level.entries for file in entry.files() if may_hold_code(file.name))
    return len(names) <= 1 or len(list(islice(work, 2))) == 1


def _one_student_per_entry(level: DownloadLevel) -> Download:
    if not level.entries:
        raise AutograderError(
            f"{level.path}: holds no submissions. Give the download, or the folder that holds "
            "a file or folder for each student."
        )
    return level.one_student_per_entry("folder")
