"""The kinds of value, beyond numbers, text, arrays and containers, that can be graded.

To add a kind, write a subclass of `Snapshot` in a file of its own and list it below. A kind
imports its library only inside the methods that meet one of its values. `tensors.py` is the
shortest example.
"""

from __future__ import annotations

from .changed_inputs import ChangedInputs
from .estimators import Estimator
from .figures import Drawn, Figure
from .figures.plot import Axis, Mark, Plot
from .form import Form
from .objects import ObjectArray
from .snapshot import Snapshot
from .sparse import SparseMatrix
from .tables import Column, Table
from .tensors import Tensor
from .times import Interval, Time, TimeArray

KINDS: tuple[type[Snapshot], ...] = (
    Table,
    Column,
    Time,
    TimeArray,
    Interval,
    Tensor,
    SparseMatrix,
    Estimator,
    Figure,
    Plot,
    Axis,
    Mark,
    Drawn,
    ObjectArray,
    ChangedInputs,
    Form,
)
"""A value is captured by the first kind that takes it."""
