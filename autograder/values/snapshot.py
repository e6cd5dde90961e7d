"""The base class of snapshots, which let a library's values leave the sandbox as plain data."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np


class Malformed(ValueError):
    """Bytes that `pack` did not write."""


@dataclass(frozen=True)
class Opaque:
    """Stands in for a value that is not plain data."""

    description: str


class Matrix(np.ndarray):
    """An np.matrix, which has no way to be a vector or a number."""


class Snapshot:
    """One kind of value. A subclass is a frozen dataclass whose fields are plain data.

    A kind that stands for ordinary data, as a tensor stands for an array, needs only `capture`,
    `is_valid`, `restore` and `simplify`. A kind with a comparison of its own, which `compare`
    lists, also overrides `for_judge`, `describe` and `show`.
    """

    tag: ClassVar[str]
    """Names the kind in packed data. Keys and handouts hold it, so it must never change."""
    library: ClassVar[str] = "numpy"
    """What `restore` imports, so that a sandbox can have it loaded beforehand."""
    can_be_input: ClassVar[bool] = True
    """Whether `restore` gives a real object, which a student's function could use."""

    @classmethod
    def capture(cls, value: Any) -> Any:
        """Return `value` as a snapshot or plain data, or None if it is not of this kind."""
        return None

    def is_valid(self) -> bool:
        """Return whether every field has the right type and size. They come from a sandbox."""
        raise NotImplementedError

    def restore(self) -> Any:
        """Return a new real object, for a student's function or an imported test."""
        return self

    def simplify(self, like: Any = None) -> Any:
        """Return the ordinary data that this stands for, when `like` is what is expected."""
        return Opaque(self.describe() or f"a {self.tag}")

    def for_judge(self) -> Any:
        """Return what an author's judge receives."""
        return restore(self.simplify(), for_judge=True)

    def meaning(self) -> Any:
        """Return plain data that is equal for two answers if staff need see only one of them."""
        return vars(self)

    def has_nan(self) -> bool:
        """Return whether any value in it is NaN, NaT or NA."""
        return has_nan(self.simplify())

    def describe(self) -> str:
        """Return what kind of thing this is, as in 'a DataFrame', or nothing to simplify it."""
        return ""

    def noun(self) -> str:
        """Return what a student may be told that this is, when it is a secret answer."""
        return ""

    def show(self) -> str | None:
        """Return a short text of the contents, or None to have the simplified value shown."""
        return None

    def warning(self) -> str | None:
        """Return why this, as the reference's result, may not check what its author intends."""
        return None


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """Return whether `value` is of one of a library's classes, without importing the library."""
    library = sys.modules.get(module)
    return isinstance(value, tuple(getattr(library, name, ()) for name in classes))


def is_array(value: Any, kinds: str, ndim: int | None = None) -> bool:
    """Return whether `value` is an array whose dtype is of one of `kinds`, such as 'iuf'."""
    return type(value) is np.ndarray and value.dtype.kind in kinds and ndim in (None, value.ndim)


def is_list(value: Any, item_type: type = object) -> bool:
    """Return whether `value` is a list of `item_type`."""
    return type(value) is list and all(isinstance(item, item_type) for item in value)


def restore(value: Any, for_judge: bool = False) -> Any:
    """Return a copy of unpacked data in which each snapshot is a real object again."""
    kind = type(value)
    if kind is np.ndarray:
        return value.copy()
    if kind is dict:
        return {restore(key, for_judge): restore(item, for_judge) for key, item in value.items()}
    if kind in (list, tuple, set):
        return kind([restore(item, for_judge) for item in value])
    if kind is Matrix:
        return np.array(value) if for_judge else np.array(value).view(np.matrix)
    if isinstance(value, Snapshot):
        return value.for_judge() if for_judge else value.restore()
    return value


def leaves(value: Any) -> list[Any]:
    """Return all that unpacked data holds, with its lists, tuples, sets and dicts opened."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple, set)):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def has_nan(value: Any) -> bool:
    """Return whether unpacked data holds NaN, NaT or NA anywhere."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and bool(np.isnan(value).any())
    if isinstance(value, (list, tuple, dict)):
        return any(map(has_nan, value.values() if isinstance(value, dict) else value))
    return value.has_nan() if isinstance(value, Snapshot) else value != value
