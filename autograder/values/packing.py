"""Plain data as bytes: a line of JSON, then the raw arrays.

This is the only way in which anything leaves a sandbox, so `unpack` trusts nothing.
Every JSON list starts with a tag that says what it stands for. Values of other libraries
are turned into plain data by the classes in `kinds`.
"""

from __future__ import annotations

import json
import math
import numbers
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .kinds import KINDS
from .snapshot import Malformed, Matrix, Opaque, Snapshot, restore

__all__ = ["Malformed", "Opaque", "Packer", "pack", "plain", "restore", "unpack"]

MAX_DEPTH = 40
_DTYPE = re.compile(r"[<|](b1|[iu][1248]|f[248]|c8|c16|U[1-9]\d{0,3})")
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_PLAIN = (type(None), bool, float)
_CONTAINERS = (list, tuple, range, set, frozenset, Mapping)
_CONTAINER_NAMES = ("dict_keys", "dict_values", "deque", "array")
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple}
_KIND_OF_TAG = {kind.tag: kind for kind in KINDS}


class Packer:
    """Copies values one by one into a tree for JSON and raw buffers, within a budget of bytes."""

    def __init__(self, budget: float = math.inf) -> None:
        self.budget = budget
        self.buffers: list[bytes] = []
        self._left_out = 0

    def finish(self, tree: Any) -> bytes:
        """Return the packed bytes of a tree that is made of what `add` returned."""
        return b"".join([_to_json(tree).encode(), b"\n", *self.buffers])

    def add(self, value: Any, depth: int = 0) -> Any:
        """Return the tree for `value`. What is too large or not plain data becomes Opaque."""
        kind = type(value)
        self.budget -= 64
        if kind in _PLAIN:
            return value
        if kind is np.ndarray:
            return self._array(value, "array", depth)
        if isinstance(value, float):
            return float(value)
        if isinstance(value, str):
            self.budget -= 12 * len(value)
            return str(value) if self.budget > 0 else self._too_large("a very long string")
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral) and kind is not np.timedelta64:
            return int(value) if int(value).bit_length() < 1000 else ["opaque", "a huge integer"]
        if depth > MAX_DEPTH - 10:
            self.budget = min(self.budget, 0) if self.budget < math.inf else self.budget
            return self._too_large("a value that contains itself or is nested too deeply")
        if kind is dict or kind is list or kind is tuple:
            return self._container(value, depth + 1)
        return self._other(value, depth + 1)

    def _too_large(self, description: str) -> Any:
        self._left_out += 1
        return ["opaque", description]

    def _container(self, value: Any, depth: int) -> Any:
        if 64 * len(value) > self.budget:
            return self._too_large(f"a {type(value).__name__} with {len(value):,} items")
        if isinstance(value, Mapping):
            if all(type(key) is str and len(key) < 64 for key in value):
                return {key: self.add(item, depth) for key, item in value.items()}
            return ["dict", *(self.add(part, depth) for pair in value.items() for part in pair)]
        tag = "tuple" if isinstance(value, tuple) else "list"
        if isinstance(value, (set, frozenset)):
            tag, value = "set", sorted(value, key=repr)
        return [tag, *(self.add(item, depth) for item in value)]

    def _array(self, array: np.ndarray, tag: str, depth: int) -> Any:
        if array.nbytes > self.budget or (array.size == 0 and max(array.shape) > 10_000):
            return self._too_large(f"an array of shape {array.shape}")
        if not _DTYPE.fullmatch(array.dtype.str):
            if array.dtype.kind not in "iuf":
                return self.add(_capture(array), depth)
            array = array.astype(float if array.dtype.kind == "f" else np.int64)
        self.budget -= array.nbytes
        self.buffers.append(array.tobytes())
        return [tag, array.dtype.str, *array.shape]

    def _snapshot(self, snapshot: Snapshot, depth: int) -> Any:
        kept, left_out = len(self.buffers), self._left_out
        fields = [self.add(field, depth) for field in vars(snapshot).values()]
        if self._left_out == left_out:
            return [snapshot.tag, *fields]
        del self.buffers[kept:]
        return ["opaque", f"{snapshot.describe() or 'a value'} that is too large to check"]

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, Snapshot):
            return self._snapshot(value, depth)
        if isinstance(value, Opaque):
            return ["opaque", value.description]
        if isinstance(value, np.ndarray):
            if hasattr(value, "mask") and np.any(value.mask):
                value = value.astype(float).filled(np.nan)  # type: ignore[attr-defined]
            tag = "matrix" if isinstance(value, (np.matrix, Matrix)) else "array"
            return self._array(np.asarray(value), tag, depth)
        if isinstance(value, bytes):
            if len(value) >= self.budget:
                return self._too_large(f"{len(value):,} bytes")
            self.budget -= len(value)
            self.buffers.append(value)
            return ["bytes", len(value)]
        if (captured := _capture(value)) is not None:
            return self.add(captured, depth - 1)
        if isinstance(value, _CONTAINERS) or type(value).__name__ in _CONTAINER_NAMES:
            return self._container(value, depth)
        if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
            return float(value)
        if isinstance(value, numbers.Complex):
            return self._array(np.asarray(complex(value)), "array", depth)
        return ["opaque", f"an object of type {type(value).__name__[:60]}"]


def _capture(value: Any) -> Any:
    """Return what the first kind that takes `value` makes of it, or None."""
    for kind in KINDS:
        if (captured := kind.capture(value)) is not None:
            return captured
    return None


def pack(value: Any) -> bytes:
    """Return `value` as bytes that `unpack` reads."""
    packer = Packer()
    return packer.finish(packer.add(value))


@lru_cache(maxsize=64)
def _dtype(name: str) -> np.dtype:
    if not _DTYPE.fullmatch(name):
        raise Malformed("an unknown kind of array")
    return np.dtype(name)


def unpack(data: bytes, max_json: float = math.inf) -> Any:
    """Return the value in `data`, or raise Malformed. Time and memory are linear in its length."""
    end = data.find(b"\n")
    if not 0 < end <= max_json:
        raise Malformed("no header, or too long a header")
    position = end + 1

    def take(size: int) -> int:
        nonlocal position
        if type(size) is not int or not 0 <= size <= len(data) - position:
            raise Malformed("an array is cut short")
        position += size
        return position - size

    def array(dtype: str, *shape: int) -> np.ndarray:
        kind, count = _dtype(dtype), 1
        for length in shape:
            if type(length) is not int or not 0 <= length < 2**40 or len(shape) > 16:
                raise Malformed("a bad shape")
            count *= length
        if not count and math.prod(n or 1 for n in shape) > 10_000:
            raise Malformed("a vast empty array")
        start = take(count * kind.itemsize)
        if kind.kind == "U" and count:
            points = np.frombuffer(data, "<u4", count * kind.itemsize // 4, start)
            if points.max() > 0x10FFFF:
                raise Malformed("text that is not Unicode")
        return np.ndarray(shape, kind, data, start).copy()

    def build(node: Any, depth: int) -> Any:
        kind = type(node)
        if kind is not list and kind is not dict:
            if kind is int and node.bit_length() >= 1000:
                raise Malformed("a huge integer")
            return node
        if depth > MAX_DEPTH:
            raise Malformed("nested too deeply")
        if kind is dict:
            return {key: build(item, depth + 1) for key, item in node.items()}
        tag = node[0]
        if tag == "array":
            return array(*node[1:])
        if tag == "matrix":
            return array(*node[1:]).view(Matrix)
        if tag == "bytes":
            return data[take(node[1]) : position]
        if tag == "opaque":
            return Opaque(node[1][:100] + "")
        items = [build(item, depth + 1) for item in node[1:]]
        if tag in ("set", "dict"):
            # Keys chosen to collide would make building these quadratic.
            if len(items) > 20_000:
                return Opaque(f"a {tag} with over 10,000 items")
            try:
                return set(items) if tag == "set" else dict(zip(items[::2], items[1::2]))
            except TypeError:
                return Opaque(f"a {tag} with unusual keys")
        if tag in _SEQUENCES:
            return _SEQUENCES[tag](items)
        snapshot = _KIND_OF_TAG[tag](*items)
        if not snapshot.is_valid():
            raise Malformed(f"a bad {tag}")
        return snapshot

    try:
        return build(json.loads(data[:end]), 0)
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        raise Malformed(str(error)[:200]) from None


def plain(value: Any) -> Any:
    """Return what `value` looks like after leaving a sandbox."""
    return unpack(pack(value))
