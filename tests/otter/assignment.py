"""A small otter assignment, made by `otter assign` itself."""

import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

SOLUTIONS = {
    "q1": "def square(x):\n    return x * x # SOLUTION",
    "q2": "total = int(table['n'].sum()) + helper.OFFSET # SOLUTION",
    "q3": "draw = float(np.random.rand()) # SOLUTION",
}
OK_TESTS = {
    "q1": ["square(3) == 9", "# HIDDEN\nsquare(-2) == 4", "# HIDDEN\nsquare(0.5) == 0.25"],
    "q2": [
        "total > 0",
        '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\ntotal == 16',
    ],
    "q3": ["0 < draw < 1", "# HIDDEN\nround(draw, 4) == 0.3745"],
}
POINTS = {"q1": "points: 1", "q2": "points: 2.5", "q3": "all_or_nothing: true\npoints: 2"}


def exception_test(number, source):
    *header, condition = source.split("\n")
    name = "square" if "square" in condition else "total" if "total" in condition else "draw"
    return "\n".join(
        [
            *header,
            f"def test_{number}({name}):",
            f"    assert {condition}",
            f"test_{number}({name}) # IGNORE",
        ]
    )


def assign(folder, ok_format, generate="{seed: 42}"):
    """The autograder zip, and the students' notebook."""
    config = f"# ASSIGNMENT CONFIG\nname: hw1\nexport_cell: false\nrun_tests: false\nfiles: [table.csv, helper.py]\ngenerate: {generate}\n"
    config += f"tests: {{ok_format: {str(ok_format).lower()}}}"
    cells = [
        new_raw_cell(config),
        new_code_cell(
            "import numpy as np\nimport pandas as pd\nimport helper\ntable = pd.read_csv('table.csv')"
        ),
    ]
    true = [nbformat.v4.new_output("execute_result", {"text/plain": "True"}, execution_count=1)]
    for name, solution in SOLUTIONS.items():
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {name}\n{POINTS[name]}"),
            new_markdown_cell(f"Question {name}"),
        ]
        cells += [
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(solution),
            new_raw_cell("# END SOLUTION"),
            new_raw_cell("# BEGIN TESTS"),
        ]
        cells += [
            new_code_cell(t, outputs=true) if ok_format else new_code_cell(exception_test(n, t))
            for n, t in enumerate(OK_TESTS[name])
        ]
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "hw1.ipynb")
    (folder / "table.csv").write_text("n\n1\n2\n3\n")
    (folder / "helper.py").write_text("OFFSET = 10\n")
    subprocess.run(
        [Path(sys.executable).with_name("otter"), "assign", "hw1.ipynb", "dist", "--no-pdfs"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return next((folder / "dist/autograder").glob("*.zip")), folder / "dist/student/hw1.ipynb"


def answered(
    handout,
    q1="return x * x",
    q2="total = int(table['n'].sum()) + helper.OFFSET",
    q3="draw = float(np.random.rand())",
    extra=(),
):
    document = nbformat.read(handout, 4)
    for cell in document.cells:
        for start, answer in (
            ("def square", f"def square(x):\n    {q1}"),
            ("total =", q2),
            ("draw =", q3),
        ):
            if cell.source.startswith(start):
                cell.source = answer
    document.cells += map(new_code_cell, extra)
    return nbformat.writes(document)
