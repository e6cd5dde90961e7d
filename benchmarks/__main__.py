"""Measure everything in one run, and print each row of the table as it is known."""

import argparse
import os
import platform
import sys
import tempfile
import time
import traceback
from pathlib import Path

import psutil

from benchmarks import measures, stock_otter
from benchmarks.bench import Bench

MEASURES = {
    "svm": measures.svm,
    "lab": measures.lab,
    "otter-zip": measures.otter_zip,
    "loops": measures.loops,
    "diagnosis": measures.diagnosis,
    "serve": measures.serve,
    "large": measures.large,
    "cold-start": measures.cold_start,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", action="extend", choices=MEASURES, help="in this order"
    )
    parser.add_argument("--workers", type=int, default=min(psutil.cpu_count() or 1, 8))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every class's size")
    options = parser.parse_args()
    os.environ.update(
        AUTOGRADER_PYTHON=sys.executable, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1"
    )
    os.environ["PATH"] = f"{stock_otter.BIN}{os.pathsep}{os.environ['PATH']}"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"Python {platform.python_version()}, {platform.machine()}, {options.workers} workers\n")
    print("| Work | Measured |\n|---|---|", flush=True)
    began, failed = time.monotonic(), []
    with tempfile.TemporaryDirectory() as home, stock_otter.OtterPool(options.workers) as otter:
        bench = Bench(Path(home), options.workers, options.scale, otter)
        for name in options.only or MEASURES:
            try:
                for work, figure in MEASURES[name](bench):
                    print(f"| {work} | {figure} |", flush=True)
            except Exception:  # the other rows are still worth having
                traceback.print_exc()
                failed.append(name)
    print(f"\nThis took {(time.monotonic() - began) / 60:.1f} minutes.")
    if failed:
        print(f"Failed: {', '.join(failed)}.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
