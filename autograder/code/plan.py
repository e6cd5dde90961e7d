"""A plan: the statements, modules and files that one process loads before its checks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .statements import Statement

_PANDAS_PLOT = re.compile(r"\.(?:plot|hist|boxplot)\b")


@dataclass(frozen=True)
class Plan:
    """What to run. Each statement has its own time limit."""

    statements: Sequence[Statement]
    cells: Sequence[str]
    """For each statement, the source of the cell that it starts; empty if it starts none."""
    plain: bool
    """Whether this is a plain run. Otherwise it is the rescue."""
    lazy_annotations: bool
    strict: bool = False
    """Whether an error ends its cell or module, as in Python. Otherwise it fails alone."""
    modules: Mapping[str, Sequence[Statement]] = field(default_factory=dict)
    """The student's own modules, by dotted name."""
    module_paths: Mapping[str, str] = field(default_factory=dict)
    lazy_modules: frozenset[str] = frozenset()
    """The modules whose annotations are lazy."""
    graded_modules: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    protected: frozenset[str] = frozenset()
    """Names that keep their function or module if a statement assigns them anything else."""
    graded: frozenset[str] = frozenset()
    """The student's own definitions, which a star import may not replace."""
    given: Mapping[str, str] = field(default_factory=dict)
    """Reference source for the names that are not taken from the student."""
    restored: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By index: the given names that get the reference's value again after that statement."""
    compared: bool = False
    """Whether each call of a given function is also made with the student's, to see them differ."""

    @cached_property
    def all_statements(self) -> list[Statement]:
        """Its own statements, and then those of its modules."""
        return [*self.statements, *(s for module in self.modules.values() for s in module)]

    @cached_property
    def sources(self) -> dict[str, str]:
        """The text of each cell and file that a traceback may name."""
        return {statement.label: statement.source for statement in self.all_statements}

    @cached_property
    def libraries(self) -> list[str]:
        """The dotted names that its statements import, apart from the student's own modules."""
        own = {"", *(name.partition(".")[0] for name in self.modules)}
        imported = {name for statement in self.all_statements for name in statement.imports}
        if any(_PANDAS_PLOT.search(statement.text) for statement in self.all_statements):
            imported.add("matplotlib.pyplot")  # a table imports it when it first draws
        return sorted(name for name in imported if name.partition(".")[0] not in own)
