"""Run the demo and `verify` under conda-forge's Pythons, with old libraries and with new ones."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

from autograder.authoring.gradescope_libraries import INSTALLERS
from autograder.course.requirements import NUMERIC
from autograder.gradescope import __file__ as gradescope

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = {"3.10": "3.10", "newest": "3"}
RESOLUTIONS = {"lowest": "lowest-direct", "newest": "highest"}
CASES = [f"{python}-{libraries}" for python in PYTHONS for libraries in RESOLUTIONS]
EXAMPLES = ("lab", "package", "leaderboard")


def run(*command: object, cwd: Path = ROOT, **environment: str) -> None:
    subprocess.run(list(map(str, command)), cwd=cwd, env=os.environ | environment, check=True)


def make_environment(case: str, prefix: Path) -> Path:
    """Install a Python, this checkout and its libraries into `prefix`. Returns the Python."""
    version, libraries = case.split("-")
    python = prefix / "bin/python"
    install = find_uv_bin(), "pip", "install", "--quiet", "--python"
    with tempfile.TemporaryDirectory() as installer:
        run(*install, sys.executable, "--target", installer, INSTALLERS[0])
        script = Path(gradescope).with_name("install_python.py")
        run(sys.executable, script, prefix, PYTHONS[version], PYTHONPATH=installer)
    # The lowest version that counts is the lowest that is published for this Python.
    options = "--only-binary=:all:", f"--resolution={RESOLUTIONS[libraries]}", "--compile-bytecode"
    run(*install, python, *options, "-r", "pyproject.toml", "scikit-learn>=1.3", "seaborn>=0.13")
    run(*install, python, "--no-deps", "--compile-bytecode", ROOT)
    code = "from autograder.code.versions import *; print(describe(versions_here(%r)))"
    run(python, "-c", code % (NUMERIC,), cwd=prefix)
    return python


def try_case(case: str, lab_only: bool) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        command = make_environment(case, home / "conda"), "-m", "autograder"
        run(*command, "init", "--empty", "course", cwd=home)
        for example in EXAMPLES[:1] if lab_only else EXAMPLES:
            run(*command, "new", f"my_{example}", "--like", example, cwd=home / "course")
        run(*command, "verify", cwd=home / "course")
        run(
            *command,
            "grade",
            "my_lab",
            "solutions/my_lab/my_lab.py",
            "--out",
            "graded",
            cwd=home / "course",
        )
        if not lab_only:
            # This repository's own course, whose locks were taken elsewhere.
            for folder in ("solutions", "assignments"):
                shutil.copytree(ROOT / folder, home / "clone" / folder)
            shutil.copy(ROOT / "grading_config.yaml", home / "clone")
            for arguments in (["demo"], ["build", "--check"], ["verify", "svm"]):
                run(*command, *arguments, cwd=home / "clone")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--lab-only", action="store_true", help="only verify the lab example")
    options, failed = parser.parse_args(), []
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case {min(unknown)}")
    for case in options.cases or CASES:
        print(f"== {case}", flush=True)
        try:
            try_case(case, options.lab_only)
        except subprocess.CalledProcessError as error:
            print(error, flush=True)
            failed.append(case)
    print(f"Failed: {', '.join(failed)}" if failed else "Every case passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
