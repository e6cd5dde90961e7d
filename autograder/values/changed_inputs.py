"""What a trial gives when a function changed arguments that it had to leave alone."""

from __future__ import annotations

from dataclasses import dataclass

from .display import printable
from .snapshot import Snapshot, is_list


@dataclass(frozen=True)
class ChangedInputs(Snapshot):
    tag = "changed"
    can_be_input = False

    names: list[str]

    def is_valid(self) -> bool:
        return is_list(self.names, str)

    def describe(self) -> str:
        return printable(f"a change to the argument {', '.join(self.names)}", 100)
