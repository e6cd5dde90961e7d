"""What has been sent to Gradescope: one JSON line for each event, written before and after."""

from __future__ import annotations

import json
import os
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_text

VERSION = 1
SENDING, SENT, NOT_SENT = "sending", "sent", "not sent"


class UploadLog:
    """The record on disk. A submission whose last line is `sending` may or may not have arrived."""

    def __init__(self, path: Path, target: str) -> None:
        self.path, self.target = path, target
        self._states: dict[tuple[str, str], str] = {}
        text = read_text(path) if path.exists() else ""
        self._unfinished = bool(text) and not text.endswith("\n")
        for number, line in enumerate(text.splitlines(), 1):
            if line.strip():
                self._load(number, line)

    def _load(self, number: int, line: str) -> None:
        try:
            event = json.loads(line)
            if event["version"] != VERSION:
                raise AutograderError(
                    f"{self.path}: is an upload record of version {event['version']}, and this "
                    f"program reads version {VERSION}. Use the release that wrote it."
                )
            if event["target"] == self.target:
                self._states[event["email"], event["files"]] = event["state"]
        except (ValueError, KeyError, TypeError):
            raise AutograderError(
                f"{self.path}, line {number}: is not part of an upload record. Check the path, "
                "or delete that line if a crash cut it short."
            ) from None

    def state(self, email: str, files: str) -> str:
        """Return the last state of these files for this student."""
        return self._states.get((email, files), NOT_SENT)

    def note(self, email: str, files: str, state: str) -> None:
        event = dict(version=VERSION, target=self.target, email=email, files=files, state=state)
        try:
            with open(self.path, "a", encoding="utf-8") as file:
                file.write("\n" * self._unfinished + json.dumps(event) + "\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise AutograderError(
                f"{self.path}: cannot be written ({error.strerror}), so uploading has stopped. "
                "Free some space or correct its permissions, then run the same command again."
            ) from None
        self._unfinished = False
        self._states[email, files] = state
