"""What Gradescope's image installs, and whether that can be installed there."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from packaging.requirements import Requirement

from autograder.authoring.builtin import builtin
from autograder.course.lock import LOCK_FILE, Lock
from autograder.course.requirements import NUMERIC
from autograder.errors import AutograderError

GRADER_LIBRARIES = (
    *("annotated-types", "ipython", "landlock", "otter-grader", "parso", "pillow", "psutil"),
    *("pydantic", "pyseccomp", "python-dateutil", "tzdata"),
)
INSTALLERS = ("py-rattler==0.25.0", "uv>=0.8,<1")
"""For Python itself, and for the libraries. This py-rattler is the last to run on Python 3.8."""
_PLATFORM = "x86_64-manylinux_2_35"  # Ubuntu 22.04
_NO_SOLUTION = 1
_SECONDS = 120


def library_files(lock: Lock) -> dict[str, str]:
    """Return the versions that must be installed, and those that uv keeps where they fit."""
    image = {"python_version": lock.python, "python_full_version": f"{lock.python}.9"}
    image |= {"sys_platform": "linux", "os_name": "posix", "platform_system": "Linux"}
    pins = map(Requirement, (builtin() / "constraints.txt").read_text().splitlines())
    grader = {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in pins
        if not pin.marker or pin.marker.evaluate(image)
    }
    preferred = grader | lock.dependencies | lock.libraries
    required = {name: preferred[name] for name in (*lock.libraries, *GRADER_LIBRARIES)}
    return {"requirements.txt": _lines(required), "preferred.txt": _lines(preferred)}


def _lines(versions: dict[str, str]) -> str:
    return "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))


def check_installable(name: str, lock: Lock) -> bool:
    """Raise AutograderError if setup.sh would fail. Returns False if no index could be asked."""
    from uv import find_uv_bin

    command = [
        *(find_uv_bin(), "pip", "compile", "--quiet", "--color=never", "requirements.txt"),
        *("--output-file=preferred.txt", "--no-python-downloads"),
        *(f"--python-version={lock.python}", f"--python-platform={_PLATFORM}"),
        *(f"--only-binary={library}" for library in NUMERIC),  # the image has no compiler
    ]
    with tempfile.TemporaryDirectory() as folder:
        for file, text in library_files(lock).items():
            Path(folder, file).write_text(text)
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            return False
    if run.returncode == _NO_SOLUTION:
        raise AutograderError(
            f"{Path('solutions', name, LOCK_FILE)}: Gradescope could not install these versions "
            f"under Python {lock.python}. Install published versions that fit together, run "
            f"`autograder lock {name}`, and bundle again. The installer says:\n"
            + run.stderr.decode(errors="replace").strip()
        )
    return not run.returncode
