"""Exactly which grader this is."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from autograder import __version__
from autograder.files import digest

# Handouts carry these folders, so that students' checks and the grader agree. They import one
# another with relative imports, and otherwise only what a student has installed.
SHIPPED = ("values", "records", "code", "run", "judging", "diagnosis", "scoring", "student")


@lru_cache(maxsize=1)
def build_id() -> str:
    """The version, and a digest of the code that decides scores."""
    package = Path(__file__).parent
    parts = (*SHIPPED, "course", "intake", "sandbox", "grading")
    paths = sorted(
        (path for part in parts for path in (package / part).rglob("*.py")), key=Path.as_posix
    )
    code = digest(*(path.read_bytes().replace(b"\r\n", b"\n") for path in paths))
    return f"{__version__}+{code[:8]}"
