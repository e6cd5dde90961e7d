"""The worked notebook that staff release after the deadline."""

from __future__ import annotations

import tempfile
from pathlib import Path

import nbformat

from autograder.authoring.handout import new_cell, notebook_of
from autograder.authoring.proof.notebooks import execute
from autograder.course.config import Course
from autograder.course.key import Key
from autograder.course.markers import without_markers
from autograder.course.master import read_master
from autograder.errors import AutograderError
from autograder.files import write, zipped


def write_solutions(course: Course, key: Key, out: Path) -> list[Path]:
    """Run the master without its markers, and write it with its outputs as NAME-solutions.ipynb.

    If answers are in modules, NAME-solutions.zip holds the notebook, the modules and the data.
    """
    master = read_master(course.folder(key.name))
    cells = [
        new_cell(cell, without_markers(cell.source) if cell.kind == "code" else cell.source)
        for cell in master.cells
    ]
    document = notebook_of(key, cells)
    modules = {m.path: without_markers(m.source).encode() for m in master.modules.values()}
    with tempfile.TemporaryDirectory() as temporary:
        for name, data in {**key.grader_files, **key.files, **modules}.items():
            write(Path(temporary, name), data)
        try:
            execute(document, Path(temporary))
        except (TimeoutError, RuntimeError) as error:
            raise AutograderError(f"{master.path} did not finish as a notebook: {error}") from None
    for original, cell in zip(master.cells, document.cells):
        cell.metadata.pop("execution", None)
        for output in () if original.may_fail else cell.get("outputs", ()):
            if output.output_type == "error":
                raise AutograderError(
                    f"{master.place(original)}: this cell raises {output.ename}: {output.evalue}. "
                    'Mend it, or tag it "raises-exception" if the error is part of the lesson.'
                )
    name, text = f"{key.name}-solutions.ipynb", (nbformat.writes(document) + "\n").encode()
    files = {out / name: text}
    if modules:
        files[out / f"{key.name}-solutions.zip"] = zipped({**key.files, **modules, name: text})
    for path, data in files.items():
        write(path, data)
    return list(files)
