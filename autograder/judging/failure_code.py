"""Write a trial as Python that a student can paste and run."""

from __future__ import annotations

import ast
import math
import re
import textwrap
from typing import Any

import numpy as np

from ..records.questions import Check
from ..run.observe import MAIN
from ..values.display import printable
from ..values.tables import Table
from ..values.tensors import Tensor

MAX_LENGTH = 2400
MAX_ENTRIES = 160
WIDTH = 72
_DIGITS = 8
_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd", "torch": "import torch"}


class _CannotBeWritten(Exception):
    """A value is too large, or has no short form in Python."""


def trial_code(check: Check, trial: int) -> str:
    """Return code that makes one trial's call, or nothing if it would not be short.

    It sets no name that the student's own work might use. A hidden experiment stays hidden, so
    there the code only makes the inputs.
    """
    inputs = check.inputs[trial]
    try:
        values = {name: _written(value) for name, value in inputs.items()}
    except _CannotBeWritten:
        return ""
    if not values:
        return ""
    imports = [line for name, line in _IMPORTS.items() if _mentions(name, [*values.values()])]
    if check.experiment:
        lines = _experiment_lines(check, values, imports)
    else:
        name = check.call.partition("(")[0]
        imports += [f"import {name.rpartition('.')[0]}"] * ("." in name)
        # By position, since students rename parameters.
        arguments = [_commented(f"{text},", parameter) for parameter, text in values.items()]
        lines = [*imports, f"{name}(", *map(_indented, arguments), ")"]
    code = "\n".join(lines)
    return printable(code, MAX_LENGTH) if len(code) <= MAX_LENGTH else ""


def _experiment_lines(check: Check, values: dict[str, str], imports: list[str]) -> list[str]:
    keywords = [_indented(f"{name}={text},") for name, text in values.items()]
    if check.hidden:
        return [*imports, "inputs = dict(", *keywords, ")"]
    # Inside a function, so that its helpers do not replace the student's.
    source = ast.parse(re.sub(rf"(?m)^{MAIN} = ", "run = ", check.experiment))
    for node in ast.walk(source):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and ast.get_docstring(node):
            node.body = node.body[1:] or node.body
    body = [
        *imports,
        "import sys",
        *filter(None, ast.unparse(source).split("\n")),
        "return run(",
        _indented("sys.modules[__name__],"),
        *keywords,
        ")",
    ]
    return ["def failing_call():", *map(_indented, body), "failing_call()"]


def _mentions(library: str, texts: list[str]) -> bool:
    return any(re.search(rf"\b{library}\.", text) for text in texts)


def _commented(text: str, comment: str) -> str:
    first, newline, rest = text.partition("\n")
    return f"{first}  # {comment}{newline}{rest}"


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _written(value: Any) -> str:
    """Return an expression for unpacked data, or raise _CannotBeWritten."""
    if type(value) is np.ndarray:
        usual = value.dtype.kind in "bU" or value.dtype.name in ("float64", "int64")
        return _array(value, "np.array", "" if usual and value.size else f"np.{value.dtype}")
    if isinstance(value, Tensor):
        usual = value.values.dtype.name in ("float32", "int64", "bool")
        tensor = _array(
            value.values, "torch.tensor", "" if usual else f"torch.{value.values.dtype}"
        )
        return tensor + ".requires_grad_()" * value.requires_grad
    if isinstance(value, Table):
        return _table(value)
    if isinstance(value, (list, tuple, set, dict)):
        return _container(value)
    if isinstance(value, np.generic):
        return _written(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, (bool, int, float, complex, str, bytes)):
        return repr(value)
    raise _CannotBeWritten


def _container(value: Any) -> str:
    if len(value) > MAX_ENTRIES:
        raise _CannotBeWritten
    if isinstance(value, dict):
        return _bracketed("{", [f"{_written(k)}: {_written(v)}" for k, v in value.items()], "}")
    items = [_written(item) for item in value]
    if isinstance(value, set):
        return _bracketed("{", sorted(items), "}") if items else "set()"
    if isinstance(value, tuple):
        return f"({items[0]},)" if len(items) == 1 else _bracketed("(", items, ")")
    is_matrix = len(value) > 1 and all(isinstance(item, list) and item[1:] for item in value)
    return _bracketed("[", items, "]", one_to_a_line=is_matrix)


def _bracketed(opener: str, items: list[str], closer: str, one_to_a_line: bool = False) -> str:
    joined = ", ".join(items)
    if len(joined) <= WIDTH and "\n" not in joined and not one_to_a_line:
        return f"{opener}{joined}{closer}"
    lines: list[str] = []
    fill = not one_to_a_line and "\n" not in joined and max(map(len, items)) < WIDTH // 3
    for item in items:
        if fill and lines and len(lines[-1]) + len(item) < WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{item},")
    return "\n".join([opener, *map(_indented, lines), closer])


def _array(array: np.ndarray, function: str, dtype: str) -> str:
    if array.size > MAX_ENTRIES or array.dtype.kind not in "biufcU":
        raise _CannotBeWritten
    if not array.size:
        return f"{function.partition('.')[0]}.zeros({array.shape}, dtype={dtype or 'int'})"
    entries = _written(_shortened(array if array.ndim < 3 else array.ravel()))
    options = f", dtype={dtype}" * bool(dtype)
    return f"{function}({entries}{options})" + f".reshape{array.shape}" * (array.ndim > 2)


def _shortened(array: np.ndarray) -> Any:
    """Return the entries as lists, with fewer digits unless the last ones tell entries apart."""
    if array.dtype.kind != "f":
        return array.tolist()
    if array.itemsize < 8:
        return array.astype(str).astype(float).tolist()  # 0.1, and not 0.10000000149
    short = np.reshape([float(f"{x:.{_DIGITS}g}") for x in array.flat], array.shape)
    finite = np.isfinite(array)
    gaps = np.diff(np.unique(array[finite]))
    is_harmless = gaps.size and np.abs(short[finite] - array[finite]).max() < 1e-3 * gaps.min()
    return (short if is_harmless else array).tolist()


def _table(table: Table) -> str:
    columns = [*table.index, *table.data]
    plain = ("float64", "int64", "bool", "object", "str")
    if len(table) * len(table.data) > MAX_ENTRIES or len(table.index) > 1:
        raise _CannotBeWritten
    if not len(table) or any(column.dtype not in plain for column in columns):
        raise _CannotBeWritten
    index, *data = (_shortened(column.cells()) for column in columns)
    options = [] if table.numbered else [f"index={_written(index)}"]
    if table.index_names[0] is not None:
        options = [f"index=pd.Index({_written(index)}, name={_written(table.index_names[0])})"]
    if table.columns is None:
        options += [f"name={_written(table.names[0])}"] * (table.names[0] is not None)
        return f"pd.Series({', '.join([_written(data[0]), *options])})"
    if len(set(map(repr, table.columns))) < len(data):
        raise _CannotBeWritten
    return f"pd.DataFrame({', '.join([_written(dict(zip(table.columns, data))), *options])})"
