"""The examples in docs/answers.md make an assignment whose master passes its checks."""

import re

import pytest

from autograder.authoring.scaffold import EXAMPLES
from tests.support import ROOT, change, cli, save

pytest.importorskip("sklearn")

CONFIG = """\
seed: a secret for tests
assignments:
  lab1:
    allowed_imports: [numpy, pandas, matplotlib, sklearn]
    leaderboard: {mae: asc}
"""


def blocks(first_line):
    text = (ROOT / "docs/answers.md").read_text()
    return re.findall(rf"^```python\n# {first_line}\n(.*?)^```", text, re.M | re.S)


def test_the_examples_build_and_a_misnamed_metric_is_refused(tmp_path):
    header, *cars = (EXAMPLES / "lab/data/cars.csv").read_text().splitlines(keepends=True)
    files = {
        "lab1.py": "\n# %%\n".join(["# %% [markdown]\n# # Cars\n", *blocks("In the master")]),
        "checks.py": "\n".join(blocks("In checks.py")),
        "data/cars.csv": "".join([header, *cars[::2]]),
        "held_out.csv": "".join([header, *cars[1::2]]),
    }
    save(save(tmp_path, {"grading_config.yaml": CONFIG}) / "solutions/lab1", files)
    cli(tmp_path, "build", "lab1")
    assert "histogram = ..." in (tmp_path / "assignments/lab1/lab1.py").read_text()

    change(tmp_path / "grading_config.yaml", "mae", "error")
    refusal = cli(tmp_path, "build", "lab1", status=1)
    assert "line 5: no judge of lab1 gives the metric 'error'" in refusal and "give mae" in refusal
