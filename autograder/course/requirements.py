"""The libraries that an assignment needs, as pip names them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from autograder.code.libraries import required_imports, with_dependencies
from autograder.code.statements import statements_in
from autograder.course.key import Key
from autograder.errors import AutograderError
from autograder.files import read_text

_PIP_NAMES = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml", "cv2": "opencv-python"}
_PROVIDED = {"autograder", "otter", "IPython", "google", "mpl_toolkits", "__future__"}


def distributions(key: Key, public: bool = False) -> list[str]:
    """Return the allowed libraries, and those that the experiments and judges import."""
    checks = [c for question in key.questions for c in question.checks if not (public and c.hidden)]
    code = dict.fromkeys(source for check in checks for source in (check.experiment, check.judge))
    names = ["numpy", *key.settings.allowed_imports, *libraries_in(code, key)]
    return list(
        dict.fromkeys(map(pip_name, (n for n in names if n not in sys.stdlib_module_names)))
    )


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
    own = {path.partition("/")[0].removesuffix(".py") for path in (*key.files, *key.grader_files)}
    return sorted(tops - own - _PROVIDED - sys.stdlib_module_names)


def pip_name(library: str) -> str:
    """Return the name that a library is installed by, given the one that it is imported by."""
    if library in _PIP_NAMES:
        return _PIP_NAMES[library]
    try:
        metadata.distribution(library)
    except metadata.PackageNotFoundError:
        return metadata.packages_distributions().get(library, [library])[0]
    return library


def listed_requirements(folder: Path) -> dict[str, str]:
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
            if wanted.marker and not wanted.marker.evaluate():
                continue
            version = metadata.version(wanted.name)
        except InvalidRequirement:
            raise AutograderError(
                f"{place}: '{line}' is not a requirement. Write one a line, as in `scipy>=1.11`."
            ) from None
        except metadata.PackageNotFoundError:
            raise AutograderError(
                f"{place}: '{wanted.name}' is not installed here, so answers that use it would "
                f"fail. Run `pip install -r {path}`."
            ) from None
        if not wanted.specifier.contains(version, prereleases=True):
            raise AutograderError(
                f"{place}: this asks for {line}, but {version} is installed here. "
                "Install that version, or change the line."
            )
        found[wanted.name] = line
    return found
