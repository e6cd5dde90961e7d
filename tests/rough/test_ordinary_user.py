"""When the suite runs as root, run the rough submissions and the invariants as nobody too."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, svm_key

NOBODY = 65534


def reachable(path, home, name, *ignored):
    """The folder, or a copy of it if a private home folder is in the way."""
    if all(folder.stat().st_mode & 1 for folder in (path, *path.parents)):
        return path

    def link(source, target):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)

    return Path(shutil.copytree(path, home / name, True, shutil.ignore_patterns(*ignored), link))


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="already an ordinary user")
def test_as_an_ordinary_user():
    svm_key()
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        prefix = Path(sys.base_prefix)
        python = reachable(prefix, home, "python", "site-packages", "test")
        site = reachable(Path(sysconfig.get_path("purelib")), home, "site-packages")
        hidden = shutil.ignore_patterns(".venv*", ".git", "demo", "build", ".*_cache")
        project = shutil.copytree(ROOT, home / "project", ignore=hidden)
        for path in (home, project, *project.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        run = subprocess.run(
            [
                python / Path(sys.executable).resolve().relative_to(prefix.resolve()),
                "-S",
                "-m",
                "pytest",
                "-q",
                "tests/rough/test_scores.py",
                "tests/sandbox/test_invariants.py",
            ],
            cwd=project,
            env={
                "PYTHONPATH": f"{project}:{site}",
                "LD_LIBRARY_PATH": str(python / "lib"),
                "HOME": temporary,
                "TMPDIR": temporary,
                "PATH": os.defpath,
            },
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-2000:]
    assert " passed" in run.stdout and "skipped" not in run.stdout
