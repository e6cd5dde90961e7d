"""Run setup.sh and run_autograder for real, in a fresh root within Gradescope's default limits."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from autograder.grading.grader import KeyGrader, grade
from tests.gradescope.container import submissions, submit, unpack, valid_results
from tests.support import COMMAND, ROOT, as_bytes, svm_key

LIMITS = {
    "": {"memory.max": "768M", "memory.swap.max": "0", "cpu.max": "50000 100000"},
    "memory": {"memory.limit_in_bytes": "768M", "memory.swappiness": "0"},
    "cpu": {"cpu.cfs_quota_us": "50000"},
}


@contextlib.contextmanager
def limited() -> Iterator[list[Path]]:
    """Control groups of either version, with 768 MB and half a CPU."""
    top = Path("/sys/fs/cgroup")
    unified = (top / "cgroup.controllers").exists()
    if unified:
        (top / "cgroup.subtree_control").write_text("+memory +cpu")
    groups = {
        top / part / f"clean-root-{os.getpid()}": LIMITS[part]
        for part in LIMITS
        if unified != bool(part)
    }
    try:
        for group, limits in groups.items():
            group.mkdir()
            for name, value in limits.items():
                if "swap" not in name or (group / name).exists():
                    (group / name).write_text(value)
        yield list(groups)
    finally:
        for group in groups:
            with contextlib.suppress(OSError):
                group.rmdir()


def enter(root: Path, command: str, groups: list[Path], **environment: str) -> None:
    """The mounts are private to the command, so nothing is left mounted in the root."""
    join = "".join(f"echo $$ > {group}/cgroup.procs; " for group in groups)
    script = f'set -e; {join}mount -t proc proc "$0/proc"; exec chroot "$0" bash -c "$1"'
    passed = {
        name: value
        for name, value in os.environ.items()
        if name == "PIP_CERT" or "proxy" in name.lower()
    }
    path = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, root, command],
        env={"PATH": path, **passed, **environment},
        check=True,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="jammy", help="for debootstrap; jammy is Ubuntu 22.04")
    parser.add_argument("--python", type=Path, help="a Python's prefix, to put in /usr/local")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "root")
        universe = ["--components=main,universe"] if options.suite == "jammy" else []
        quiet = {"check": True, "stdout": subprocess.DEVNULL}
        subprocess.run(
            ["debootstrap", "--variant=minbase", *universe, options.suite, root], **quiet
        )
        # This machine's way to the packages.
        for name in ("etc/hosts", "etc/resolv.conf", "usr/local/share/ca-certificates"):
            if Path("/", name).exists():
                subprocess.run(["cp", "-rLT", Path("/", name), root / name], check=True)
        if options.python:
            skipped = shutil.ignore_patterns("site-packages", "test")
            shutil.copytree(options.python, root / "usr/local", True, skipped, dirs_exist_ok=True)
        subprocess.run([*COMMAND, "bundle", "svm", "--out", temporary], cwd=ROOT, **quiet)
        home = unpack(Path(temporary, "svm-gradescope.zip"), root / "autograder")
        enter(
            root,
            "ldconfig; /autograder/source/setup.sh | tail -n 2; [ $PIPESTATUS = 0 ] && "
            "/opt/autograder/bin/python -V",
            [],
        )
        return try_submissions(root, home)


def try_submissions(root: Path, home: Path) -> int:
    local, wrong = KeyGrader(svm_key()), 0
    print(f"{'submission':<12}{'sandbox':<13}{'score':>6}{'local':>7}{'seconds':>9}")
    with limited() as groups, local.sandbox:
        for name, (files, deserved) in submissions("/autograder").items():
            here = float(local.scheme.earned(grade(local, as_bytes(files)).questions))
            for mode in ("", "no-landlock"):
                submit(home, files)
                began = time.monotonic()
                enter(root, "cd /autograder && ./run_autograder", groups, AUTOGRADER_SANDBOX=mode)
                score, seconds = valid_results(home)["score"], time.monotonic() - began
                wrong += not score == here == deserved
                print(f"{name:<12}{mode or 'full':<13}{score:>6g}{here:>7g}{seconds:>9.1f}")
    print(f"{wrong} scores are not the deserved ones.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
