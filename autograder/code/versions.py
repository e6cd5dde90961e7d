"""The versions of Python and its libraries: how they differ, and what a student recorded."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .libraries import installed_version

Versions = dict[str, str]
"""By pip's name, with Python's minor version under PYTHON. A missing library has no version."""

PYTHON = "Python"
RECORD_FILE = "submission-versions.json"
RECORD_TYPE = "application/vnd.autograder.versions+json"
"""The record as an output of the set-up cell, for notebooks that are handed in without a zip."""


def versions_here(names: Iterable[str]) -> Versions:
    """Return the versions of this Python and of the libraries with these names."""
    libraries = {name: installed_version(name) for name in sorted(names) if name != PYTHON}
    return {PYTHON: "{}.{}".format(*sys.version_info), **libraries}


def describe(versions: Mapping[str, str], only: Iterable[str] | None = None) -> str:
    """Return a phrase such as "Python 3.11, numpy 2.4.6, no pandas"."""
    names = versions if only is None else only
    return ", ".join(f"{n} {versions[n]}" if versions.get(n) else f"no {n}" for n in names)


def differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    """Return the names, of those in both, whose versions differ by more than a patch release."""
    return [n for n in first if n in second and first[n].split(".")[:2] != second[n].split(".")[:2]]


@dataclass(frozen=True)
class VersionRecord:
    """What a submission says of the machine that it was written on. Students can forge it."""

    versions: Versions
    passed: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, data: Any) -> VersionRecord | None:
        """Return the record in some JSON data, or None if that has another shape."""
        try:
            versions = {name: version[:30] + "" for name, version in data["versions"].items()}
            return cls(versions, frozenset(data.get("passed", ())))
        except (TypeError, LookupError, AttributeError):
            return None
