"""The libraries that an assignment needs, as pip names them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from autograder.code.libraries import (
    installed_version,
    normalised,
    pip_name,
    required_by,
    required_imports,
    with_dependencies,
)
from autograder.code.statements import statements_in
from autograder.code.versions import Versions, versions_here
from autograder.course.key import Key
from autograder.errors import AutograderError
from autograder.files import read_text

if TYPE_CHECKING:
    from packaging.requirements import Requirement

NUMERIC = ("numpy", "pandas", "matplotlib", "scipy", "scikit-learn")
"""Their versions can change a result even where only another library imports them."""
_USUAL = (*NUMERIC, "seaborn", "statsmodels", "sympy", "networkx", "torch", "datascience")
_PROVIDED = {"autograder", "otter", "IPython", "google", "mpl_toolkits", "nose", "gradescope_utils"}


def distributions(key: Key, public: bool = False) -> list[str]:
    """Return the allowed libraries, and those that the experiments and judges import."""
    checks = [c for question in key.questions for c in question.checks if not (public and c.hidden)]
    code = dict.fromkeys(source for check in checks for source in (check.experiment, check.judge))
    names = ["numpy", *key.settings.allowed_imports, *libraries_in(code, key)]
    tested = (library for check in checks for library in (check.test or {}).get("libraries", ()))
    names += _third_party({library.partition(".")[0] for library in tested}, key)
    return list(dict.fromkeys(pip_name(n) for n in names if n not in sys.stdlib_module_names))


def refuse_unlisted_libraries(key: Key) -> None:
    """Raise AutograderError if the master's own answers import a library that students may not."""
    allowed = {"numpy", *key.settings.allowed_imports}
    unlisted = set(libraries_in(key.references.values(), key)) - allowed
    if unlisted and not key.settings.imported_from:
        for library in sorted(unlisted - with_dependencies(allowed)):
            raise AutograderError(
                f"The answers of '{key.name}' import {library}, which is not in its "
                "`allowed_imports`, so the same answers from students would score 0. Add it in "
                "grading_config.yaml."
            )


def libraries_in(sources: Iterable[str], key: Key) -> list[str]:
    """Return the top-level names of the third-party libraries that some code imports."""
    statements = (s for source in sources for s in statements_in(source, "", in_package=True))
    tops = set().union(*(required_imports(statement.node) for statement in statements))
    return _third_party(tops, key)


def _third_party(names: set[str], key: Key) -> list[str]:
    files = (PurePosixPath(path) for path in (*key.files, *key.grader_files))
    own = {part for file in files if file.suffix == ".py" for part in file.with_suffix("").parts}
    names = names - own - _PROVIDED - sys.stdlib_module_names
    # Work that was written for another tool may name libraries that none of its answers need.
    return sorted(filter(find_spec, names) if key.settings.imported_from else names)


def grading_versions(key: Key) -> Versions:
    """Return the versions, on this machine, of Python and the libraries that can change a score."""
    names = distributions(key)
    if key.settings.imported_from:  # which allows any library
        names += filter(installed_version, NUMERIC)
    return versions_here({*names, *(required_by(names).keys() & NUMERIC)})


def unrestricted_versions(modules: Iterable[str] = ()) -> Versions:
    """Return `grading_versions` where any library is allowed, and `modules` are in use."""
    tops = {normalised(module.partition(".")[0]) for module in modules}
    return versions_here(filter(installed_version, {*tops, *_USUAL}))


def listed_requirements(folder: Path) -> dict[str, Requirement]:
    """Return by library the lines of an assignment's own requirements.txt, if it has one.

    Raises AutograderError for one that is not installed here, where the key is recorded.
    """
    path, found = folder / "requirements.txt", {}
    if not path.is_file():
        return {}
    from packaging.requirements import InvalidRequirement, Requirement

    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        place = f"{path}, line {number}"
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            raise AutograderError(
                f"{place}: '{line}' is not a requirement. Write one a line, as in `scipy>=1.11`."
            ) from None
        if wanted.marker and not wanted.marker.evaluate():
            continue
        if not installed_version(wanted.name):
            raise AutograderError(
                f"{place}: '{wanted.name}' is not installed here, so answers that use it would "
                f"fail. Run `pip install -r {path}`."
            )
        found[normalised(wanted.name)] = wanted
    return found
