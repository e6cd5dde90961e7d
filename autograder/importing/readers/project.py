"""A folder of solutions and tests, and the starter that students got in its place."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.code.modules import module_name
from autograder.code.statements import statements_in
from autograder.errors import AutograderError
from autograder.files import decode, tree
from autograder.importing.readers.starter import (
    marked_by_names,
    marked_by_starter,
    own_markers,
    with_their_helpers,
)
from autograder.importing.source import Source, SourceCell

_NOT_THE_COURSES = re.compile(r"(^|/)(venv|env|node_modules|site-packages|[^/]*\.egg-info)/")
_SOLUTION_FOLDERS = ("solution", "solutions", "src", "source", "submission")
_SECRET_NAME = re.compile(
    r"(?i)(^|[^a-z])(ref|reference|sol|solutions?|answers?|key|oracle)\b|^ref"
)
_TEST_FILE = re.compile(r"test.*\.py|.*_tests?\.py|conftest\.py")


@dataclass
class Project:
    folder: Path
    files: dict[str, bytes]
    starter: dict[str, bytes] | None

    def text(self, path: str) -> str:
        return decode(self.files[path])

    def given(self, path: str) -> str:
        """Return the starter's version of a file, or nothing."""
        return decode((self.starter or {}).get(path, b""))

    def imported_by(self, paths: Iterable[str], texts: Iterable[str] = ()) -> list[str]:
        """Return the project's files that these files and texts import, however indirectly."""
        found: dict[str, None] = {}
        pending = [*((path, self.text(path)) for path in paths), *(("", text) for text in texts)]
        while pending:
            for path in self.imports_in(*pending.pop()):
                if path not in found:
                    found[path] = None
                    pending.append((path, self.text(path)))
        return list(found)

    def imports_in(self, path: str, text: str) -> list[str]:
        """Return the project's files that one file imports, with the packages that hold them."""
        folder, found = posixpath.dirname(path), []
        for name in sorted({n for s in statements_in(text, path, True) for n in s.imports}):
            dots = len(name) - len(name.lstrip("."))
            above = posixpath.normpath(posixpath.join(folder, *[".."] * max(dots - 1, 0)))
            parts = name[dots:].split(".")
            # A relative import works only while the file's own folders are packages.
            found += [f"{package}/__init__.py" for package in folders_above(path)[1:] if dots]
            for root in [above] if dots else dict.fromkeys([".", above]):
                stems = (posixpath.join(root, *parts[: n + 1]) for n in range(len(parts)))
                found += [
                    posixpath.normpath(stem + end)
                    for stem in stems
                    for end in (".py", "/__init__.py")
                ]
        return [file for file in dict.fromkeys(found) if file in self.files and file != path]

    def run_by(self, texts: Iterable[str]) -> list[str]:
        """Return the scripts that some tests name in a string, to run or to load them."""
        quoted = " ".join(q for text in texts for q in re.findall(r"""["']([^"'\n]*)["']""", text))
        words = set(re.findall(r"[\w./-]+", quoted))
        scripts = (path for path in self.files if path.endswith(".py") and not is_test_file(path))
        names = {word.rpartition("/")[2] for word in words}
        return [path for path in scripts if path in names | words or module_name(path) in words]

    def bring_to_top(self, texts: Iterable[str]) -> None:
        """Move solution/calc.py or src/calc.py to calc.py, if that is how the tests name it."""
        text = "\n".join(texts)
        wanted = {*re.findall(r"(?m)^[ \t>]*(?:from|import) +(\w+)", text)}
        wanted |= {*re.findall(r"""["' ](\w+)\.py\b""", text)}
        missing = wanted - {_top(path) for path in self.files}
        for folder in _SOLUTION_FOLDERS:
            inside = (p.partition("/")[2] for p in self.files if p.startswith(f"{folder}/"))
            if missing & {_top(path) for path in inside if path.endswith(".py")}:
                self.files = _moved_up(self.files, folder)
                self.starter = self.starter and _moved_up(self.starter, folder)
                return


def read_project(folder: Path, starter: Path | None) -> Project:
    files = _files(folder)
    if starter is None:
        return Project(folder, files, None)
    if starter.resolve() == folder.resolve():
        raise AutograderError(f"{starter} holds the solutions. Give --starter what students got.")
    inside = f"{posixpath.relpath(starter.resolve().as_posix(), folder.resolve().as_posix())}/"
    own = {path: data for path, data in files.items() if not path.startswith(inside)}
    return Project(folder, own, _files(starter))


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(posixpath.basename(path)))


def folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts))]


def add_modules(source: Source, project: Project, tests: Mapping[str, str]) -> list[str]:
    """Share out the modules that the `tests` need, and return those in which students write.

    Those are handed out with their solutions marked. One that the starter lacks stays with staff.
    """
    imported = project.imported_by([p for p in tests if p in project.files], tests.values())
    scripts = project.run_by(tests.values())
    needed = dict.fromkeys([*imported, *scripts, *project.imported_by(scripts)])
    among_tests = [p for p in needed if p in tests or re.search(r"(^|/)tests?/", p)]
    # A name such as testing.py does not make a test's helper of what the modules import.
    used = project.imported_by(p for p in needed if not (p in among_tests or is_test_file(p)))
    helpers = [p for p in needed if p in among_tests or (is_test_file(p) and p not in used)]
    modules = [path for path in needed if path not in helpers]
    if project.starter is None:
        marked = _blanked(source, project, modules, tests)
    else:
        marked = _from_starter(project, modules)
    used_by_answers = project.imported_by(marked)
    for path in needed:
        if path in marked:
            source.handed_out[path] = marked[path].encode()
        elif project.starter is None and path in modules and not _SECRET_NAME.search(path):
            source.handed_out[path] = project.files[path]
        elif path in used_by_answers and path not in source.handed_out:
            source.grader_only[path] = project.files[path]
            source.notes.append(f"Your solution imports {path}, which students do not get.")
        elif path in helpers or path not in source.handed_out:
            source.suite[path] = project.files[path]
    for path in (path for path in modules if path in source.handed_out):
        # Importing a script would run it, so the master only names it.
        cell = SourceCell("code", f"import {module_name(path)}", explore=path not in imported)
        source.cells += [cell] * (path in marked)
    return list(marked)


def _from_starter(project: Project, modules: list[str]) -> dict[str, str]:
    given = project.starter or {}
    changed = [
        p for p in modules if p in given and project.given(p).split() != project.text(p).split()
    ]
    # If the starter has none of the modules, then students write them from nothing.
    new = [path for path in modules if path not in given and not _SECRET_NAME.search(path)]
    return {p: marked_by_starter(project.text(p), project.given(p)) for p in changed or new}


def _blanked(
    source: Source, project: Project, modules: list[str], tests: Mapping[str, str]
) -> dict[str, str]:
    """Return the modules with their author's markers, or else with what is tested marked."""
    texts = {path: project.text(path) for path in modules}
    if marked := {path: code for path, text in texts.items() if (code := own_markers(text))}:
        return marked
    texts = {p: texts[p] for p in texts if not (_SECRET_NAME.search(p) or is_test_file(p))} or texts
    words = set(re.findall(r"\w+", "\n".join(tests.values())))
    statements = [s for text in texts.values() for s in statements_in(text, "", True)]
    defined = {name for s in statements for name, how in s.binds.items() if how == "def"}
    variables = {name for s in statements for name, how in s.binds.items() if how == "assign"}
    tested = defined & words or variables & words or defined
    names = with_their_helpers(texts.values(), tested)
    source.notes.append(
        f"With no --starter, these are left for students to write: {', '.join(sorted(names))}. "
        "All else in the modules is handed out. Move their markers if that is wrong."
    )
    marked = {path: marked_by_names(text, names) for path, text in texts.items()}
    return {path: code for path, code in marked.items() if "# BEGIN SOLUTION" in code}


def add_data(source: Source, project: Project) -> None:
    """Add the files that the code names and the starter lacks. Without one, students get theirs."""
    own = [decode(data) for path, data in source.handed_out.items() if path.endswith(".py")]
    own += [cell.text for cell in source.cells]
    staff = [*map(decode, source.suite.values()), *(test.code for _, test in source.tests)]
    in_own, in_staff = _quoted_parts(own), _quoted_parts(staff)
    for path, data in project.files.items():
        name, parts = posixpath.basename(path), set(path.split("/"))
        if path in source.handed_out or path.endswith((".py", ".ipynb", ".zip")):
            continue
        is_students = name in in_own or (name not in in_staff and parts & in_own)
        if project.starter is None and is_students:
            source.handed_out[path] = data
        elif parts & (in_own | in_staff):
            source.grader_only[path] = data


def _quoted_parts(texts: list[str]) -> set[str]:
    """Return the names of the files and folders that some code quotes, also within a command."""
    quoted = (q for text in texts for q in re.findall(r"""["'(]([^"'()\n]{1,200})["')]""", text))
    parts = {part for text in quoted for part in text.split("/")}
    return parts | {word for part in parts for word in part.split() if "." in word}


def _files(folder: Path) -> dict[str, bytes]:
    return {path: data for path, data in tree(folder).items() if not _NOT_THE_COURSES.search(path)}


def _top(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")


def _moved_up(files: dict[str, bytes], folder: str) -> dict[str, bytes]:
    return {path.removeprefix(f"{folder}/"): data for path, data in files.items()}
