"""Files that were exported at a button. They are kept until the server stops."""

from __future__ import annotations

import secrets
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Download:
    key: str
    path: Path
    notices: list[str]


class Downloads:
    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._made: dict[str, Download] = {}

    def new_path(self, name: str) -> Path:
        """Return a place for a file of this name, which only this user can read."""
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="autograder-")
        return Path(tempfile.mkdtemp(dir=self._folder.name), name)

    def make(self, name: str, write: Callable[[Path], list[str]]) -> str:
        """Have `write` make a file and return its notices. Return the key to get it with."""
        path, key = self.new_path(name), secrets.token_hex(8)
        self._made[key] = Download(key, path, write(path))
        return key

    def get(self, key: str) -> Download | None:
        return self._made.get(key)
