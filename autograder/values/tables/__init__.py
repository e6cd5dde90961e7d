"""pandas DataFrames and Series, compared as relations: keys and values, wherever they stand."""

from .column import Column
from .comparing import conform, differ
from .labels import with_labels_settled
from .table import Table

__all__ = ["Column", "Table", "conform", "differ", "with_labels_settled"]
