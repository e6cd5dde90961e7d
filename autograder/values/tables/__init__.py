"""pandas DataFrames and Series, compared as relations: keys and values, wherever they stand."""

from .column import Column
from .comparing import conform, differ
from .labels import with_labels_settled
from .nested import from_nested
from .table import Table

__all__ = ["Column", "Table", "conform", "differ", "from_nested", "with_labels_settled"]
