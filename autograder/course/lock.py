"""An assignment's lock: the Python and the libraries that it is graded with, everywhere."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import StringConstraints, TypeAdapter, ValidationError

from autograder.code.libraries import (
    installed_version,
    normalised,
    pip_name,
    required_by,
    supported_pythons,
)
from autograder.code.versions import PYTHON, Versions, describe, versions_here
from autograder.course.key import Key
from autograder.course.requirements import grading_versions, libraries_in, listed_requirements
from autograder.errors import AutograderError
from autograder.files import read_text, write
from autograder.settings import STRICT

LOCK_FILE = "lock.yaml"
VERSION = 1
MAX_BYTES = 100_000

# These go into a shell script and into requirements files, so nothing else may pass for them.
_Minor = Annotated[str, StringConstraints(pattern=r"^3\.\d\d$")]
_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
_Version = Annotated[str, StringConstraints(pattern=r"^[0-9][A-Za-z0-9.!_-]*$")]


@dataclass(frozen=True)
class Lock:
    """Exact versions, by pip's names."""

    __pydantic_config__ = STRICT

    python: _Minor
    libraries: dict[_Name, _Version]
    """Those that the assignment uses. Students install these versions."""
    dependencies: dict[_Name, _Version] = dataclasses.field(default_factory=dict)
    """What those libraries require in turn."""
    also_for_python: tuple[_Minor, ...] = ()
    """The other Pythons for which all of the libraries are published in these versions."""

    @property
    def versions(self) -> Versions:
        return {PYTHON: self.python, **self.libraries}

    def only(self, names: Collection[str]) -> Lock:
        """Return the part of the lock for these libraries, and for those that they require."""
        wanted = {*names, *required_by(names)}
        kept = {name: version for name, version in self.libraries.items() if name in wanted}
        return dataclasses.replace(self, libraries=kept, dependencies={})

    def requirements(self) -> list[str]:
        """Return lines for pip that ask for the locked versions wherever those are published."""
        pythons = " ".join(sorted([self.python, *self.also_for_python]))
        return [
            f"# Your work is graded with Python {self.python} and these versions.",
            *(f'{n}=={v} ; python_version in "{pythons}"' for n, v in self.libraries.items()),
            "# Any other Python gets the versions that it can.",
            *(f'{name} ; python_version not in "{pythons}"' for name in self.libraries),
        ]


def lock_of(folder: Path, key: Key) -> Lock:
    """Return an assignment's lock, with this machine's version of any library that it lacks."""
    here, stored = _taken_here(folder, key), read_lock(folder)
    if stored is None or here.libraries.keys() <= stored.libraries.keys():
        return _checked(folder, stored or here, is_stored=bool(stored))
    known = stored.dependencies | stored.libraries
    libraries = {name: known.get(name, version) for name, version in here.libraries.items()}
    libraries = dict(sorted((libraries | stored.libraries).items()))
    dependencies = {n: v for n, v in (here.dependencies | known).items() if n not in libraries}
    pythons = tuple(p for p in stored.also_for_python if p in (here.python, *here.also_for_python))
    return _checked(folder, Lock(stored.python, libraries, dependencies, pythons), is_stored=True)


def save_lock(folder: Path, key: Key, afresh: bool = False) -> str:
    """Write the lock if that changes it, and return a notice. Only `afresh` changes a version."""
    lock = _checked(folder, _taken_here(folder, key), False) if afresh else lock_of(folder, key)
    if not afresh and lock == read_lock(folder):
        return ""
    data = {"version": VERSION, **dataclasses.asdict(lock)}
    data["also_for_python"] = list(lock.also_for_python)
    for part in ("libraries", "dependencies"):
        data[part] = dict(sorted(data[part].items()))
    heading = f"# What {key.name} is graded with. `autograder lock {key.name}` takes it afresh.\n"
    write(folder / LOCK_FILE, heading + yaml.safe_dump(data, sort_keys=False))
    return f"{Path('solutions', key.name, LOCK_FILE)} now holds {describe(lock.versions)}."


def read_lock(folder: Path) -> Lock | None:
    """Return the lock in an assignment's folder, or None if it has none yet."""
    path = folder / LOCK_FILE
    if not path.is_file():
        return None
    advice = f"Mend it, or run `autograder lock {folder.name}` to take this machine's versions."
    if path.stat().st_size > MAX_BYTES:
        raise AutograderError(f"{path}: this is too large to be a lock. {advice}")
    try:
        data = yaml.load(read_text(path), yaml.BaseLoader)  # as text, or 3.10 would be 3.1
        version = int(data.pop("version"))
    except (yaml.YAMLError, RecursionError, AttributeError, LookupError, TypeError, ValueError):
        raise AutograderError(f"{path}: this is not YAML with a `version`. {advice}") from None
    if version > VERSION:
        raise AutograderError(f"{path}: a later version of the grader wrote this. Upgrade it.")
    try:
        lock = TypeAdapter(Lock).validate_python(data)
    except ValidationError as invalid:
        place = ".".join(map(str, invalid.errors()[0]["loc"]))
        raise AutograderError(f"{path}: '{place}' is missing or not valid. {advice}") from None
    return dataclasses.replace(
        lock, libraries={normalised(n): v for n, v in lock.libraries.items()}
    )


def lock_notice(folder: Path) -> str:
    """Return a notice if this machine's versions are not those of the assignment's lock."""
    try:
        if not (lock := read_lock(folder)):
            return ""
    except AutograderError as error:  # grading does not need the lock
        return str(error)
    here = versions_here(lock.libraries)
    if not (names := [name for name in here if here[name] != lock.versions[name]]):
        return ""
    pins = " ".join(f"{name}=={lock.libraries[name]}" for name in names if name != PYTHON)
    step = f"work under Python {lock.python}" if PYTHON in names else f"run `pip install {pins}`"
    return (
        f"This machine has {describe(here, names)}, but {folder.name} is locked to "
        f"{describe(lock.versions, names)}, so an answer may score otherwise here than for its "
        f"student or on Gradescope. To match the lock, {step}. To move the lock to this "
        f"machine's versions, run `autograder lock {folder.name}`."
    )


def _taken_here(folder: Path, key: Key) -> Lock:
    """Return the lock that this machine's versions make."""
    code = [cell.source for cell in key.cells if cell.kind == "code"]
    code += [data.decode(errors="replace") for n, data in key.files.items() if n.endswith(".py")]
    imported = map(pip_name, libraries_in(code, key))
    here = versions_here([*grading_versions(key), *imported, *listed_requirements(folder)])
    python = here.pop(PYTHON)
    libraries = {name: version for name, version in here.items() if version}
    dependencies = {n: installed_version(n) for n in required_by(libraries) if n not in libraries}
    stated = [set(pythons) for name in libraries if (pythons := supported_pythons(name))]
    others = set.intersection(*stated) if stated else set()
    return Lock(python, libraries, dependencies, tuple(sorted(others - {python})))


def _checked(folder: Path, lock: Lock, is_stored: bool) -> Lock:
    """Return the lock, or raise AutograderError if it goes against the author's own pins."""
    for name, wanted in listed_requirements(folder).items():
        if not wanted.specifier.contains(version := lock.libraries[name], prereleases=True):
            problem = (
                f"{LOCK_FILE} has {version}. Install a version that fits, then run "
                f"`autograder lock {folder.name}`."
                if is_stored
                else f"{version} is installed here. Install that version, or change the line."
            )
            path = folder / "requirements.txt"
            raise AutograderError(f"{path}: this asks for {wanted}, but {problem}")
    return lock
