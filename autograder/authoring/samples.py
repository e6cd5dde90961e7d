"""Model-written sample submissions to `svm`, for the demo."""

from __future__ import annotations

from pathlib import Path

import nbformat

from autograder.authoring.handout import notebook, script
from autograder.authoring.scaffold import init
from autograder.course.cache import load_key
from autograder.course.config import CONFIG, open_course
from autograder.course.key import Key
from autograder.course.master import Master, read_master
from autograder.errors import AutograderError
from autograder.files import write, zipped

_MARKER = "README.txt"
_RBF = "return np.exp(-gamma * squared)"
_HINGE = "np.sum(np.maximum(0, 1 - y * scores))"
_UNNAMED = ("(1 + A @ B.T) ** degree", "(2 + A @ B.T) ** degree")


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


def _sample_class(master: Master, key: Key) -> dict[str, tuple[str, bytes]]:
    """By file name: what the sample shows, and its content."""

    def edited(text: str, edits: tuple[tuple[str, str], ...]) -> bytes:
        for old, new in edits:
            text = text.replace(old, new)
        return text.encode()

    def as_notebook(*edits: tuple[str, str], scratch: str = "") -> bytes:
        document = notebook(master, key, solved=True)
        for cell in document.cells:
            cell.source = edited(cell.source, edits).decode()
        if scratch:
            document.cells.insert(5, nbformat.v4.new_code_cell(scratch, id="scratch"))
        return nbformat.writes(document).encode()

    def as_script(*edits: tuple[str, str]) -> bytes:
        return edited(script(master, key, solved=True), edits)

    colab = "from google.colab import drive\n!pip install seaborn\nwhile True:\n    pass"
    unwritten = [
        (line, "raise NotImplementedError")
        for line in ("return kernel(Z, X) @ (alphas * y) + b", "self.labels_ = np.unique(y)")
    ]
    nested = {"hw/svm (1).ipynb": as_notebook(scratch=colab), "__MACOSX/._svm.ipynb": b"\0"}
    return {
        "student-a.ipynb": ("right", as_notebook()),
        "student-b.py": (
            "right, with loops",
            (master.path.parent / "right" / "loops.py").read_bytes(),
        ),
        "student-c.zip": ("right, among Colab leftovers", zipped(nested)),
        "student-d.ipynb": ("two questions unwritten", as_notebook(*unwritten)),
        "student-e.ipynb": (
            "mean hinge loss, used again later",
            as_notebook((_HINGE, _HINGE.replace("sum", "mean"))),
        ),
        "student-f.py": (
            "two known mistakes",
            as_script(("* squared)", "* np.sqrt(squared))"), ("1, -1)", "1, 0)")),
        ),
        "student-g.py": ("crashes Python", as_script((_RBF, "import ctypes; ctypes.string_at(0)"))),
        "student-h.ipynb": (
            "loops for ever",
            as_notebook((_RBF, "while gamma > 0:\n        squared += 1")),
        ),
        "student-i.py": ("a syntax error", as_script((_RBF, _RBF[:-1]))),
        "student-j.ipynb": ("an unnamed mistake", as_notebook(_UNNAMED)),
        "student-k.py": ("the same unnamed mistake", as_script(_UNNAMED)),
        "student-l.ipynb": (
            "the untouched skeleton",
            nbformat.writes(notebook(master, key)).encode(),
        ),
        "student-m.pdf": ("only a PDF", b"%PDF-1.7\n"),
    }
