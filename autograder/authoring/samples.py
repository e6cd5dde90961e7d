"""Model-written sample submissions to `svm`, for the demo."""

from __future__ import annotations

import base64
import io
import re
from pathlib import Path

import nbformat
import numpy as np
from matplotlib.figure import Figure

from autograder.authoring.handout import notebook, script
from autograder.authoring.scaffold import init
from autograder.course.cache import load_key
from autograder.course.config import CONFIG, open_course
from autograder.course.key import Key
from autograder.course.master import Master, read_master
from autograder.errors import AutograderError
from autograder.files import write, zipped
from autograder.gradebook.folder import GradingFolder

_MARKER = "README.txt"
_RBF = "return np.exp(-gamma * squared)"
_HINGE = "np.sum(np.maximum(0, 1 - y * scores))"
_UNNAMED = ("(1 + A @ B.T) ** degree", "(2 + A @ B.T) ** degree")
_SUBGRADIENT = (
    "active = y * (X @ w + b) < 1\n"
    "    return w - cost * (y[active] @ X[active]), -cost * np.sum(y[active])"
)
_OWN_SUBGRADIENT = """pull, shift = np.zeros(len(w)), 0.0
    for row in range(X.shape[0]):
        margin = y[row] * (float(np.dot(X[row], w)) + b)
        if not margin < 1:
            continue
        pull = pull + y[row] * np.array(X[row], dtype=float)
        shift = shift + y[row]
    return np.subtract(w, cost * pull), -1 * cost * shift"""
_OWN_RBF = """rows = []
    for position in range(len(A)):
        line = np.ones(len(B))
        for other, point in enumerate(B):
            gap = A[position] - point
            if np.any(gap):
                line[other] = np.e ** (-float(np.dot(gap, gap)) * gamma)
        rows.append(line)
    return np.vstack(rows)"""
_SQUARED = "squared = np.sum((A[:, None, :] - B[None, :, :]) ** 2, axis=2)\n    "
_RENAMED = dict(pull="total", shift="db", row="i", margin="m", gap="diff", line="k_row", rows="K")

_WRITTEN_QUESTION = "cost_and_street"
_RUBRIC = {
    "A larger cost makes violations dearer, so w grows": 2,
    "Links a longer w to a narrower street": 1,
    "Cost 10 moves more, as it rests on fewer points": 2,
}
_WRITTEN_ANSWERS = {
    "a": r"In $J = \tfrac12 \lVert w \rVert^2 + C \sum_i \max(0,\, 1 - y_i s_i)$ a large $C$ "
    "makes the second term dominate, so the optimiser lets $w$ grow to push points out of the "
    r"street. The width is $\frac{2}{\lVert w \rVert}$, so the street narrows."
    "\n\nI expect the **cost 10** boundary to move more, because only a few points hold it."
    "\n\n![the two streets](attachment:street.png)",
    "c": "At cost 10 every violation is expensive, so $w$ gets longer and the street shrinks. The "
    "boundary at cost 0.01 should move more, since it cares less about the data.",
    "d": "A higher cost gives a narrower street.",
    "e": "The hinge term outweighs the norm at cost 10, so a long $w$ is worth having.\n\n"
    "- cost 0.01: many support vectors, stable\n- cost 10: few support vectors, moves more",
    "h": "The street is narrower because the learning rate is smaller at cost 10.",
    "j": "A higher cost gives a narrower street.",
    "n": r"The width is $2 / \lVert w \rVert$, and $w$ is longer at cost 10. That boundary "
    "depends on a handful of points, so new data would move it further.",
    "o": "With a high cost the model overfits, so it has more variance.",
}


def write_samples(folder: Path) -> dict[str, str]:
    """Make a course with a sample class in it, and say what each student's file shows."""
    if (folder / CONFIG).exists() and not (folder / _MARKER).exists():
        raise AutograderError(f"{folder} is a real course. Choose another --out for the demo.")
    course = open_course(folder) if (folder / CONFIG).exists() else init(folder, only=["svm"])
    write(folder / _MARKER, "`autograder demo` made this folder. It is safe to delete.\n")
    samples = _sample_class(read_master(course.folder("svm")), load_key(course, "svm"))
    for name, (_, content) in samples.items():
        write(folder / "submissions" / name, content)
    return {Path(name).stem: remark for name, (remark, _) in samples.items()}


def add_sample_rubric(graded: Path) -> None:
    """Give the first written question a rubric, so that its answers can be marked at once."""
    with GradingFolder(graded).open() as store:
        for text, points in () if store.rubric.items() else _RUBRIC.items():
            store.rubric.add(_WRITTEN_QUESTION, text, points, "demo")


def _street_picture() -> str:
    """Return a sketch of a wide and a narrow street, as a PNG in base64."""
    figure = Figure(figsize=(4.6, 1.5), layout="constrained")
    x = np.linspace(-3, 3, 24)
    side = np.resize([1, -1], len(x))
    y = 0.4 * x + side * np.random.default_rng(0).uniform(0.5, 2.6, len(x))
    for axes, cost, width in zip(figure.subplots(1, 2), (0.01, 10), (1.7, 0.5)):
        axes.fill_between(x, 0.4 * x - width, 0.4 * x + width, color="0.88")
        axes.plot(x, 0.4 * x, color="0.2", linewidth=1)
        axes.scatter(x, y, c=side, cmap="coolwarm", s=14)
        axes.set(xticks=[], yticks=[], title=f"cost {cost}")
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=90)
    return base64.b64encode(buffer.getvalue()).decode()


def _sample_class(master: Master, key: Key) -> dict[str, tuple[str, bytes]]:
    """By file name: what the sample shows, and its content."""

    def edited(text: str, edits: tuple[tuple[str, str], ...]) -> bytes:
        for old, new in edits:
            text = text.replace(old, new)
        return re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION(\n|\Z)", "", text).encode()

    def as_notebook(student: str, *edits: tuple[str, str], scratch: str = "") -> bytes:
        document = notebook(master, key, solved=True)
        for cell in document.cells:
            cell.source = edited(cell.source, edits).decode()
            if cell.source.startswith(label := f"**Answer ({_WRITTEN_QUESTION}):**"):
                cell.source = f"{label}\n\n{_WRITTEN_ANSWERS[student]}"
                if "attachment:" in cell.source:
                    cell.attachments = {"street.png": {"image/png": _street_picture()}}
        if scratch:
            document.cells.insert(5, nbformat.v4.new_code_cell(scratch, id="scratch"))
        return nbformat.writes(document).encode()

    def as_script(*edits: tuple[str, str]) -> bytes:
        answer = rf"(?s)(\*\*Answer \({_WRITTEN_QUESTION}\):\*\*).*?(?=\n\n# %%)"
        return edited(re.sub(answer, r"\1", script(master, key, solved=True)), edits)

    colab = "from google.colab import drive\n!pip install seaborn\nwhile True:\n    pass"
    unwritten = [
        (line, "raise NotImplementedError")
        for line in ("return kernel(Z, X) @ (alphas * y) + b", "self.labels_ = np.unique(y)")
    ]
    nested = {"hw/svm (1).ipynb": as_notebook("c", scratch=colab), "__MACOSX/._svm.ipynb": b"\0"}
    own = [(_SUBGRADIENT, _OWN_SUBGRADIENT), (_SQUARED + _RBF, _OWN_RBF)]
    copied = [(old, re.sub(r"\w+", lambda w: _RENAMED.get(w[0], w[0]), new)) for old, new in own]
    return {
        "student-a.ipynb": ("right", as_notebook("a")),
        "student-b.py": (
            "right, with loops",
            (master.path.parent / "right" / "loops.py").read_bytes(),
        ),
        "student-c.zip": ("right, among Colab leftovers", zipped(nested)),
        "student-d.ipynb": ("two questions unwritten", as_notebook("d", *unwritten)),
        "student-e.ipynb": (
            "mean hinge loss, used again later",
            as_notebook("e", (_HINGE, _HINGE.replace("sum", "mean"))),
        ),
        "student-f.py": (
            "two known mistakes",
            as_script(("* squared)", "* np.sqrt(squared))"), ("1, -1)", "1, 0)")),
        ),
        "student-g.py": ("crashes Python", as_script((_RBF, "import ctypes; ctypes.string_at(0)"))),
        "student-h.ipynb": (
            "loops for ever",
            as_notebook("h", (_RBF, "while gamma > 0:\n        squared += 1")),
        ),
        "student-i.py": ("a syntax error", as_script((_RBF, _RBF[:-1]))),
        "student-j.ipynb": ("an unnamed mistake", as_notebook("j", _UNNAMED)),
        "student-k.py": ("the same unnamed mistake", as_script(_UNNAMED)),
        "student-l.ipynb": (
            "the untouched skeleton",
            nbformat.writes(notebook(master, key)).encode(),
        ),
        "student-m.pdf": ("only a PDF", b"%PDF-1.7\n"),
        "student-n.ipynb": ("right, in a style of its own", as_notebook("n", *own)),
        "student-o.ipynb": ("student-n's code, renamed", as_notebook("o", *copied)),
    }
