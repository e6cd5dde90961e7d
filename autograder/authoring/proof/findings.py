"""What `verify` found about one assignment."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Findings:
    """Sentences for the author. Any failure makes `verify` exit 1."""

    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    report: str = ""
    """The mutants that an imported assignment's old tests miss, laid out for reading."""
