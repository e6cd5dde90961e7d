"""Turn a source into an assignment's files and config entry, and prove them in a scratch course."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.authoring.handout import handout_files
from autograder.authoring.leaks import SHOWN, find_leaks
from autograder.authoring.proof.verifier import Verifier
from autograder.code.statements import statements_in
from autograder.course.assignment import read_assignment
from autograder.course.author_tests.declaring import HIDDEN_TESTS, SUITE
from autograder.course.cache import load_key
from autograder.course.config import CONFIG, Course, open_course
from autograder.course.markers import MarkerError, solution_lines, split_regions, without_solutions
from autograder.errors import AutograderError
from autograder.files import decode, read_text, write
from autograder.importing.checks_file import checks_text
from autograder.importing.config_entry import entry_for, with_entry
from autograder.importing.master_file import master_text
from autograder.importing.proof import Proof, hide_dependent_cells, prove
from autograder.importing.readers.notebook import with_lookalikes_disarmed
from autograder.importing.source import Source, SourceCell
from autograder.importing.trial import try_solution

MOST_ROUNDS = 3
_RESERVED = ("checks.py", "checks", "right", "equivalent.yaml", SHOWN)


@dataclass
class ImportedAssignment:
    name: str
    source: Source
    config_entry: dict[str, Any]
    shown: list[str]
    """Lines of solutions and hidden tests that the old handout had too."""
    proof: Proof | None = None
    """None if the assignment cannot be graded until it is mended."""

    @property
    def files(self) -> dict[str, bytes]:
        """By their paths in solutions/NAME/."""
        source = self.source
        texts = {f"{self.name}.py": master_text(source.cells)}
        texts["checks/questions.py" if source.suite else "checks.py"] = checks_text(
            self.name, source
        )
        texts |= {SHOWN: "".join(f"{line}\n" for line in self.shown)} if self.shown else {}
        files = source.handed_out | source.grader_only
        files |= {f"{SUITE}/{path}": data for path, data in source.suite.items()}
        return files | {path: text.encode(errors="replace") for path, text in texts.items()}


def convert(course: Course, source: Source, name: str) -> ImportedAssignment:
    """Return the assignment, without writing it. What needs the instructor is added to `source`."""
    trial = try_solution(source)
    _make_room(source, name)
    _disarm_lookalikes(source.handed_out)
    if not any(question.points for question in source.questions):
        source.notes.append("Every question is worth 0 points. Give them points in the config.")
    entry = entry_for(source, _libraries(source), trial.slowest_seconds)
    imported = ImportedAssignment(name, source, entry, [])
    for _, test in source.tests:  # until recording has shown which of them the master fails
        test.options["unsolved"] = True
    for rounds_left in reversed(range(MOST_ROUNDS)):
        with _scratch_course(course, imported) as scratch:
            if source.errors:
                break
            try:
                if _try_out(scratch, imported, trial.seconds, may_adapt=bool(rounds_left)):
                    break
            except AutograderError as error:
                source.errors.append(str(error).replace(f"{scratch.root}/", ""))
                break
    for _, test in source.tests if imported.proof is None else ():
        del test.options["unsolved"]
    return imported


def _try_out(course: Course, imported: ImportedAssignment, seconds: float, may_adapt: bool) -> bool:
    """Record and prove the assignment. Return False if its tests were changed instead."""
    source, key = imported.source, load_key(course, imported.name)
    verifier = Verifier(read_assignment(course.folder(imported.name)), key)
    if source.tests:
        with verifier.grader.sandbox:
            if may_adapt and hide_dependent_cells(source, verifier):
                return False
            imported.proof = prove(source, verifier, seconds)
        source.errors += imported.proof.disagreements.values()
    handout = handout_files(verifier.assignment.master, key)
    released = "".join(_released_text(source).split())
    for leak in find_leaks(verifier.assignment, key, course.seed, handout):
        if not (leak.line and "".join(leak.line.split()) in released):
            source.errors.append(f"{leak} Take it out, or `build` will stop.")
        elif leak.line not in imported.shown:
            imported.shown.append(leak.line)
    if imported.shown:
        source.notes.append(
            "Lines of the solutions or hidden tests also stand in what students got, such as "
            f"`{imported.shown[0][:80]}`. They stay, and {SHOWN} lists all {len(imported.shown)}."
        )
    return True


def _released_text(source: Source) -> str:
    """Return all that the old tool gave to students."""
    cells = (cell for cell in source.cells if not cell.staff_only)
    given = (c for c in cells if not c.text.startswith("**Answer ("))
    texts = [without_solutions(c.text) if c.kind == "code" else c.text for c in given]
    texts += [split_regions(t.code, *HIDDEN_TESTS)[0] for _, t in source.tests if not t.hidden]
    for path, data in source.handed_out.items():
        is_marked = path.endswith(".py") and b"# END SOLUTION" in data
        texts.append(without_solutions(decode(data)) if is_marked else decode(data))
    return "\n".join(texts)


def _make_room(source: Source, name: str) -> None:
    """Settle the files whose names the assignment's folder needs for itself."""
    if module := source.handed_out.pop(f"{name}.py", None):
        # The tests import the master itself under this name.
        imports = [n for n, cell in enumerate(source.cells) if cell.text == f"import {name}"]
        source.handed_out |= {} if imports else {f"{name}.py": module}
        for number in imports:
            source.cells[number] = SourceCell("code", decode(module))
    if (fixtures := source.handed_out.pop("conftest.py", None)) is not None:
        source.handed_out["starter_conftest.py"] = fixtures  # the handout's own one loads it
    if source.handed_out.pop("requirements.txt", None):
        source.notes.append("The handout's requirements.txt now lists what the code imports.")
    for path in source.handed_out | source.grader_only:
        if path.partition("/")[0] in (*_RESERVED, f"{name}.py", f"{name}.ipynb", name):
            raise AutograderError(
                f"{source.path}: its file {path} has a name that solutions/{name}/ needs for "
                "itself. Choose another --name, or rename it in a copy of the folder."
            )


def _disarm_lookalikes(files: dict[str, bytes]) -> None:
    """Mend each module with a comment such as `# solution`, which a master would refuse."""
    for path in (path for path in files if path.endswith(".py")):
        try:
            solution_lines(decode(files[path]))
        except MarkerError:
            files[path] = with_lookalikes_disarmed(decode(files[path])).encode()


def _libraries(source: Source) -> list[str]:
    """Return the installed libraries that the assignment's code imports."""
    files = source.handed_out | source.grader_only | source.suite
    texts = [decode(data) for path, data in files.items() if path.endswith(".py")]
    texts += [cell.text for cell in source.cells if cell.kind == "code"]
    texts += [test.code.replace(">>> ", "") for _, test in source.tests]
    imported = (name for text in texts for s in statements_in(text, "", True) for name in s.imports)
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    own |= {"", "autograder", "otter", "gradescope_utils", "nose", *sys.stdlib_module_names}
    names = {"numpy", *(name.partition(".")[0] for name in imported)} - own
    return sorted(name for name in names if importlib.util.find_spec(name))


@contextlib.contextmanager
def _scratch_course(course: Course, imported: ImportedAssignment) -> Iterator[Course]:
    """Yield a course with this one's config, and with only the new assignment in it."""
    config = with_entry(read_text(course.root / CONFIG), imported.name, imported.config_entry)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        write(root / CONFIG, config)
        for path, data in imported.files.items():
            write(root / "solutions" / imported.name / path, data)
        try:
            scratch = open_course(root)
        except AutograderError as error:
            cause = str(error).partition(": ")[2]
            raise AutograderError(
                f"{imported.source.path}: its config cannot be used, since {cause}"
            ) from None
        yield scratch
