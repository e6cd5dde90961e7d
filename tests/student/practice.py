"""A small assignment with one answer of each kind, and a student who works on it in a kernel."""

import re
import sys
import time
import zipfile
from dataclasses import dataclass

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from tests.support import cli, edit, save

MASTER = """\
# %% [markdown]
# # Practice

# %%
import numpy as np
from kit import report
from kit.stats import spread

heights = np.loadtxt("data/heights.txt")


# %%
def double(x):
    return 2 * x  # SOLUTION


# %%
def summed(x):
    return np.sum(double(x))  # SOLUTION


# %% tags=["explore"]
summed(heights)

# %%
tallest = heights.max()  # SOLUTION

# %%
overall = heights.sum()  # SOLUTION

# %% [markdown]
# Which letter comes second?

# %%
letter = "B"  # SOLUTION

# %% [markdown]
# **Answer (why):**
#
# Because it is a whole multiple of two, by construction.
"""
STATS = "def spread(x):\n    return x.max() - x.min()  # SOLUTION\n"
REPORT = """\
from .stats import spread


def half_spread(x):
    return spread(x) / 2  # SOLUTION
"""
CHECKS = '''\
from autograder import check, mistake, question

question("double", forbid=["loops", "numpy.add"])
question("spread", name="kit.stats.spread", forbid=["loops"])
question("half_spread", name="kit.report.half_spread")
question("overall", forbid=["loops"])
question("letter", choices="ABC")

for id in ("double", "summed", "spread", "half_spread"):

    @check(id, public=True, trials=3)
    def few(rng):
        """A few numbers"""
        return dict(x=rng.uniform(-2, 2, rng.integers(2, 6)))

    @check(id, trials=3)
    def many(rng):
        """Many numbers"""
        return dict(x=rng.uniform(-2, 2, 9))


@check("tallest", public=True)
def value():
    """Its value"""


@check("overall")
def hidden_value():
    """Its value"""


mistake("double", "triples", replace=("2 *", "3 *"), hint="That is three times x.")
'''
CONFIG = """\
seed: a secret for tests
defaults:
  allowed_imports: [numpy]
  limits: {call_seconds: 0.4, load_seconds: 0.5, cell_seconds: 1}
assignments:
  practice:
    questions: {why: 2}
"""
ANSWERS = {
    "def double": "def double(x):\n    return x + x",
    "def summed": "def summed(x):\n    return double(x).sum()",
    "tallest =": "tallest = max(heights)",
    "overall =": "overall = sum(heights)",
    "letter =": 'letter = "b"',
    "Answer (why)": "**Answer (why):** It is twice a whole number.",
}
MODULES = {
    "kit/stats.py": "def spread(x):\n    return x.max() - x.min()\n",
    "kit/report.py": edit(REPORT, "  # SOLUTION", ""),
}
EXPORT = "grader.export()"
ZIP = "practice-submission.zip"


def practice_course(folder):
    """Write the course and its zips, and return the folder."""
    files = {
        "practice.py": MASTER,
        "checks.py": CHECKS,
        "kit/__init__.py": "",
        "kit/stats.py": STATS,
        "kit/report.py": REPORT,
        "data/heights.txt": "1.5\n1.9\n1.7\n",
    }
    save(folder / "solutions/practice", files)
    cli(save(folder, {"grading_config.yaml": CONFIG}), "bundle", "practice")
    return folder


def unpack_handout(course, folder):
    with zipfile.ZipFile(course / "dist/practice-handout.zip") as archive:
        archive.extractall(folder)
    return folder


@dataclass
class Output:
    """What a cell shows."""

    text: str = ""
    html: str = ""
    failed: bool = False

    def __contains__(self, words):
        return words in self.text


class Student:
    """Edits a notebook and runs it in a real kernel. A cell is named by any text that it holds."""

    def __init__(self, course, folder):
        self.course, self.folder = course, folder
        self.manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(folder.parent / "kernel"),
        )
        self.manager.kernel_spec.argv[0] = sys.executable
        self.manager.start_kernel(cwd=str(unpack_handout(course, folder)))
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def restart(self):
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(120)

    def open_handout(self):
        for path in self.folder.glob("*.*"):
            path.unlink()
        unpack_handout(self.course, self.folder)
        self.notebook = nbformat.read(self.folder / "practice.ipynb", 4)

    def finish(self):
        for text, source in ANSWERS.items():
            self.cell(text).source = source
        save(self.folder, MODULES)

    def cell(self, text):
        return next(cell for cell in reversed(self.notebook.cells) if text in cell.source)

    def add(self, source, below):
        at = self.notebook.cells.index(self.cell(below)) + 1
        self.notebook.cells.insert(at, nbformat.v4.new_code_cell(source))

    def answer(self, text, source):
        self.cell(text).source = source
        return self.run(source)

    def check(self, question):
        return self.run(f'grader.check("{question}")')

    def save(self, name="practice.ipynb"):
        nbformat.write(self.notebook, self.folder / name)

    def run_all(self, export=True):
        cells = [cell.source for cell in self.notebook.cells if cell.cell_type == "code"]
        outputs = [self.run(source) for source in (cells if export else cells[:-1])]
        assert not any(output.failed for output in outputs), outputs
        return outputs[-1]

    def run(self, source, interrupt_at=None):
        """Run code and return its output. It is interrupted once the file `interrupt_at` exists."""
        request, output = self.client.execute(source, stop_on_error=False), Output()
        if interrupt_at:
            while not (self.folder / interrupt_at).exists():
                time.sleep(0.005)
            self.manager.interrupt_kernel()
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if content.get("execution_state") == "idle":
                return output
            data = content.get("data", {})
            trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content.get("traceback", ())))
            output.text += content.get("text", "") + data.get("text/plain", "") + trace
            output.html += data.get("text/html", "")
            output.failed |= message["msg_type"] == "error"
