"""Start a fresh Python that holds no secret, open file or environment variable of the grader's."""

from __future__ import annotations

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import Scratch

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
_PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_FIXED = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "MALLOC_ARENA_MAX": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # With these, n_jobs=-1 works in one process.
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    # A process with a second thread cannot be forked safely.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # Libraries ask for the user's name, and the list of users is not readable.
    "USER": "student",
}

# The package is imported by its file, so that the folder around it never joins sys.path.
_BOOT = """
import gc; gc.disable()
import importlib.util, json, sys
sys.path[:], package, arguments = json.loads(sys.argv.pop())
spec = importlib.util.spec_from_file_location("autograder", package)
sys.modules["autograder"] = importlib.util.module_from_spec(spec)
import site; site.setquit()
from autograder.sandbox.inside.server import main
main(*arguments)
"""


def launch(policy: Policy, scratch: Scratch, control: int | None) -> subprocess.Popen[bytes]:
    """Start a fork server on the socket `control`, or with None, a child that talks over pipes."""
    package = Path(__file__).resolve().parents[1]
    arguments = [vars(policy), scratch.home, control]
    boot = [_library_paths(policy.allowed or ()), str(package / "__init__.py"), arguments]
    pipes = subprocess.DEVNULL if control else subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-S", "-s", "-X", "utf8", "-c", _BOOT, json.dumps(boot)],
        stdin=pipes,
        stdout=pipes,
        stderr=subprocess.PIPE if control else subprocess.DEVNULL,
        pass_fds=[control] if control else [],
        cwd=scratch.home,
        env=_environment(policy, scratch),
        start_new_session=True,
    )


def _environment(policy: Policy, scratch: Scratch) -> dict[str, str]:
    clean = "environment" in policy.guards
    return {
        **{k: v for k, v in os.environ.items() if k.upper() in _PASSED_ON or not clean},
        **ONE_THREAD,
        **_FIXED,
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), scratch.path),
        "MPLCONFIGDIR": scratch.font_cache(),
    }


def _library_paths(allowed: Iterable[str]) -> list[str]:
    """Return where libraries are installed: not the current folder, the course or a script's."""
    homes = [os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "DLLs")]
    standard = tuple(map(os.path.realpath, homes))
    specs = (importlib.util.find_spec(name) for name in ("numpy", *allowed))
    found = {os.path.dirname(p) for s in specs if s for p in s.submodule_search_locations or ()}
    return [
        path
        for path in sys.path
        if path.endswith(("-packages", "lib-dynload"))
        or path in found
        or os.path.realpath(path).startswith(standard)
    ]
