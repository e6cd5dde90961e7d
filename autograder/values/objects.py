"""NumPy arrays of Python objects, such as the text columns of a DataFrame give."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .snapshot import Snapshot, is_list, restore

_LONGEST_TEXT = 200
"""An array of text pads every item to the longest, so longer text stays in a list."""


@dataclass(frozen=True)
class ObjectArray(Snapshot):
    tag = "objects"

    shape: list[int]
    items: list[Any]

    @classmethod
    def capture(cls, value: Any) -> ObjectArray | None:
        if not isinstance(value, np.ndarray):
            return None
        return cls(list(value.shape), np.asarray(value).ravel().tolist())

    def is_valid(self) -> bool:
        return (
            is_list(self.shape, int)
            and is_list(self.items)
            and len(self.shape) <= 4
            and all(type(length) is int and length >= 0 for length in self.shape)
            and math.prod(self.shape) == len(self.items)
            and (len(self.items) > 0 or math.prod(n or 1 for n in self.shape) <= 100)
        )

    def restore(self) -> np.ndarray:
        return object_array(restore(self.items)).reshape(self.shape)

    def simplify(self, like: Any = None) -> Any:
        numbers = all(isinstance(item, (int, float)) for item in self.items)
        texts = all(type(item) is str and len(item) <= _LONGEST_TEXT for item in self.items)
        if (numbers or texts) and (array := np.array(self.items)).dtype != object:
            return array.reshape(self.shape)
        return object_array(self.items).reshape(self.shape).tolist()


def object_array(items: list[Any]) -> np.ndarray:
    """Return a vector of the items, also when they are sequences, which np.array would open."""
    array = np.empty(len(items), object)
    for position, item in enumerate(items):
        array[position] = item
    return array
