"""A model-written otter assignment whose notebooks all begin by reading a 10 MB table."""

from __future__ import annotations

import io
import json
import zipfile
from pathlib import Path

import numpy as np
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.classes import Students

ROWS = 185_000
SHARED_CELLS = [
    'import otter\ngrader = otter.Notebook("lab.ipynb")',
    "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\n"
    "from sklearn.linear_model import LinearRegression\n%matplotlib inline",
    'trips = pd.read_csv("trips.csv")\ntrips.head()',
]
ANSWERS = {
    "q1": 'mean_fares = trips.groupby("zone")["fare"].{summary}()',
    "q2": 'some = trips.head(5000)\nmodel = LinearRegression().fit(some[["km"]], some["fare"])',
    "q3": "def rmse(actual, predicted):\n    return np.sqrt(np.mean((actual - predicted) ** 2))",
}
TESTS = {
    "q1": ["len(mean_fares) == 20", "bool(abs(mean_fares.mean() - 15) < 0.2)"],
    "q2": ["model.coef_.shape == (1,)", "bool(abs(model.coef_[0] - 3) < 0.1)"],
    "q3": [
        "bool(rmse(np.ones(2), np.ones(2)) == 0)",
        "bool(rmse(np.zeros(4), np.full(4, 2)) == 2)",
    ],
}


def write_zip(path: Path) -> Path:
    """Write the autograder zip, laid out as `otter generate` lays it out."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("otter_config.json", json.dumps({"seed": 42}))
        archive.writestr("files/trips.csv", _table())
        for name, conditions in TESTS.items():
            cases = [
                {"code": f">>> {condition}\nTrue", "hidden": number > 0}
                for number, condition in enumerate(conditions)
            ]
            test = {"name": name, "points": 2, "suites": [{"type": "doctest", "cases": cases}]}
            archive.writestr(f"tests/{name}.py", f"OK_FORMAT = True\ntest = {test!r}\n")
    return path


def students(size: int) -> Students:
    """Yield notebooks with the shared cells and their own answers; a quarter have a mistake."""
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    for number in range(size):
        sources = list(SHARED_CELLS)
        for name, answer in ANSWERS.items():
            own = answer.format(summary="median" if number % 4 == 1 else "mean")
            sources += [f"student = {number}\n{own}", f'grader.check("{name}")']
        cells = list(map(new_code_cell, sources))
        yield f"student-{number:05}", new_notebook(cells=cells, metadata=kernel)


def _table() -> str:
    rng = np.random.default_rng(0)
    km = rng.exponential(4, ROWS)
    fare = 3 + 3 * km + rng.normal(size=ROWS)
    columns = [rng.integers(20, size=ROWS), km, fare, *rng.uniform(10, 99, (4, ROWS))]
    text = io.StringIO()
    header = "zone,km,fare,from_x,from_y,to_x,to_y"
    formats = ["%d", "%.4f", "%.4f", *["%.6f"] * 4]
    np.savetxt(text, np.transpose(columns), formats, ",", header=header, comments="")
    return text.getvalue()
