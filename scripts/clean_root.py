"""Run setup.sh and run_autograder for real, in a fresh root within Gradescope's default limits."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.gradescope.container import submissions, submit, unpack, valid_results
from tests.support import edit, results, save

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
        if name in ("PIP_CERT", "SSL_CERT_FILE") or "proxy" in name.lower()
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
    parser.add_argument(
        "--author", default=sys.executable, help="the Python that bundles and grades"
    )
    parser.add_argument("--assignment", choices=("lab", "svm"), default="lab")
    options = parser.parse_args()
    name = options.assignment
    with tempfile.TemporaryDirectory() as temporary:
        root, course = Path(temporary, "root"), Path(temporary, "course")
        universe = ["--components=main,universe"] if options.suite == "jammy" else []
        quiet = {"check": True, "stdout": subprocess.DEVNULL}
        subprocess.run(
            ["debootstrap", "--variant=minbase", *universe, options.suite, root], **quiet
        )
        # This machine's way to the packages.
        for file in ("etc/hosts", "etc/resolv.conf", "usr/local/share/ca-certificates"):
            if Path("/", file).exists():
                subprocess.run(["cp", "-rLT", Path("/", file), root / file], check=True)

        def author(*arguments: object) -> None:
            subprocess.run([options.author, "-m", "autograder", *arguments], cwd=course, **quiet)

        course.mkdir()
        author("init", ".", *["--empty"] * (name == "lab"))
        if name == "lab":
            author("new", "lab", "--like", "lab")
        author("bundle", name)
        print((course / "solutions" / name / "lock.yaml").read_text().partition("depend")[0])
        work = lab_submissions(course) if name == "lab" else submissions("/autograder")
        for student, (files, _) in work.items():
            save(course / "class" / student, files or {"empty.py": ""})
        author("grade", name, "class", "--out", "graded", "--jobs", "1")

        home = unpack(course / f"dist/{name}-gradescope.zip", root / "autograder")
        enter(root, "set -o pipefail; /autograder/source/setup.sh | tail -n 2", [])
        enter(root, "python3 -V; /opt/autograder/bin/python -V", [])
        return try_submissions(root, home, work, course / "graded")


def lab_submissions(course: Path) -> dict[str, tuple[dict[str, str], float | None]]:
    """Each with its deserved score, or with None if that depends on the locked versions."""
    master = (course / "solutions/lab/lab.py").read_text()
    older = edit(
        master,
        *('[table["mpg"] >= least_mpg,', '[table[["mpg"]].applymap(float)["mpg"] >= least_mpg,'),
        *("np.sqrt(np.mean(errors**2))", "mean_squared_error(errors, 0 * errors, squared=False)"),
        *("import pandas", "from sklearn.metrics import mean_squared_error\nimport pandas"),
    )
    return {
        "right": ({"lab.py": master}, 20),
        "wrong": ({"lab.py": edit(master, 'aggfunc="mean"', 'aggfunc="max"')}, 17),
        "old-calls": ({"lab.py": older}, None),
        "f-string": ({"lab.py": edit(master, 'slope = "B"', 'slope = f"{"B"}"')}, None),
    }


def try_submissions(root: Path, home: Path, work: dict, graded: Path) -> int:
    wrong = 0
    print(f"{'submission':<12}{'sandbox':<13}{'score':>6}{'local':>7}{'seconds':>9}")
    with limited() as groups:
        for name, (files, deserved) in work.items():
            here = results(graded, name)["score"]
            for mode in ("", "no-landlock"):
                submit(home, files)
                began = time.monotonic()
                enter(root, "cd /autograder && ./run_autograder", groups, AUTOGRADER_SANDBOX=mode)
                score, seconds = valid_results(home)["score"], time.monotonic() - began
                wrong += score != here or deserved not in (score, None)
                print(f"{name:<12}{mode or 'full':<13}{score:>6g}{here:>7g}{seconds:>9.1f}")
    print(f"{wrong} scores are not the deserved ones.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
