"""Where the built-in course is."""

from __future__ import annotations

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def builtin() -> Path:
    """Inside the package when it was installed from a wheel; the repository itself otherwise."""
    packed = PACKAGE / "builtin"
    return packed if packed.is_dir() else PACKAGE.parent
