"""What a sandbox may do, and what this platform can enforce."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, field

from autograder.errors import AutograderError

GUARDS = ("fork", "landlock", "seccomp", "user", "audit", "imports", "environment")

GAPS = {
    "files": "keeping student code away from other files (only a Python-level guard applies)",
    "shared": "keeping student code out of files that every user may use, such as those in /tmp",
    "system": "blocking the network and child processes (only a Python-level guard applies)",
    "memory": "a hard memory limit (memory is sampled instead)",
}


def default_guards() -> tuple[str, ...]:
    """All of them, unless AUTOGRADER_SANDBOX imitates a lesser platform."""
    off = {"": (), "spawn": ("fork",), "no-landlock": ("landlock",)}
    mode = os.environ.get("AUTOGRADER_SANDBOX", "")
    if mode not in off:
        raise AutograderError(
            f"AUTOGRADER_SANDBOX is '{mode}'. Unset it, or use spawn or no-landlock."
        )
    absent = off[mode] if sys.platform == "linux" else ("fork",)
    return tuple(guard for guard in GUARDS if guard not in absent)


@dataclass(frozen=True)
class Policy:
    allowed: tuple[str, ...] | None
    """Libraries that may be imported; None for all that are installed."""
    memory_mb: int
    disk_mb: int
    hide: tuple[str, ...] = ()
    """Folders that stay unreadable even if they lie inside a library's."""
    runner: str = "autograder.run.responder:Responder"
    """The class that answers requests in a child."""
    other_user: bool = False
    """As root, become another user even where Landlock works. `hide` is closed to that user."""
    guards: tuple[str, ...] = field(default_factory=default_guards)
