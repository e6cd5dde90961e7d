"""Functions that imported checks call. Those that an assignment uses are copied into it."""

# An instructor's checks.py has no type annotations, so neither have these.
# mypy: allow-untyped-defs

import contextlib
import hashlib
import io
import numbers
import re
from collections import abc

import numpy as np


def is_true(value):
    """Whether a doctest would have shown `True`."""
    return value is True or value is np.True_


def is_false(value):
    """Whether a doctest would have shown `False`."""
    return value is False or value is np.False_


def plain_text(text):
    """Drop the spaces at the ends of lines, and write np.float64(2.0) as 2.0."""
    text = re.sub(r"np\.(?:str_|(?:u?int|float)\d+)\(([^()]*)\)", r"\1", text)
    text = re.sub(r"np\.(True|False)_", r"\1", text)
    return re.sub(r"[ \t]+$", "", text, flags=re.MULTILINE).strip("\n")


def shown(value):
    """The text that a doctest shows for a value."""
    return plain_text(repr(value))


def printed(step):
    """What `step()` prints, followed by its result."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        result = step()
    return plain_text(output.getvalue() + ("" if result is None else repr(result)))


def class_name(kind):
    """The name of a class, with its library."""
    return f"{kind.__module__.partition('.')[0]}.{kind.__name__}"


def class_names(value):
    """The name of the class of a value, then those of the other classes that it belongs to."""
    abstract = [getattr(module, name) for module in (numbers, abc) for name in module.__all__]
    kinds = [*type(value).__mro__, *(kind for kind in abstract if isinstance(value, kind))]
    return [class_name(kind) for kind in kinds]


def caught(step):
    """The exception that `step()` raises, or None."""
    try:
        step()
    except Exception as error:
        return error
    return None


def raised(step):
    """The `class_names` of the exception that `step()` raises, or nothing."""
    error = caught(step)
    return [] if error is None else class_names(error)


def is_instance(names, *kinds):
    """Like `isinstance`, given the `class_names` of the value."""
    return any(class_name(kind) in names for kind in kinds)


def is_type(names, *kinds):
    """Like `type(value) in kinds`, given the `class_names` of the value."""
    return is_instance(names[:1], *kinds)


def dtype_named(name):
    """The numpy dtype with this name, or the name itself if numpy has none."""
    return np.dtype(name) if name in np.sctypeDict else name


def described(value):
    """The type and text of a value, which is what nbgrader's AUTOTEST compares by default."""
    kind = type(value).__name__
    if type(value) is float:
        value = round(value, 2)
    elif type(value) is set:
        value = sorted(value, key=str)
    elif kind == "DataFrame":
        value = value.reindex(sorted(value.columns), axis=1)
    return f"{kind}: {value}"


def hashed(text):
    """A digest of a text, so that a public test does not give its answer away."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]
