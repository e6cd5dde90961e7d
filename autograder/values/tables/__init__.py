"""pandas DataFrames and Series."""

from .column import Column
from .labels import with_labels_settled
from .table import Table

__all__ = ["Column", "Table", "with_labels_settled"]
