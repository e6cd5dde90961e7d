"""Recorded questions: the inputs of every trial and what the reference gave for them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .display import printable
from .values import Malformed

_RAISED = ("missing", "unfinished", "error", "forbidden", "version")


@dataclass(frozen=True)
class Fault:
    """Why a trial gave no value."""

    kind: str
    """missing, unfinished, error, forbidden, version, timeout, crash or not_run."""
    text: str
    frames: str = ""
    """The student's own traceback lines."""


@dataclass(frozen=True)
class Observation:
    """What one check saw: a value for each trial, up to the first fault."""

    values: list[Any]
    fault: Fault | None = None
    notes: list[str] = field(default_factory=list)
    trial: int = 0
    """Where the sandbox was stopped, if that lost the earlier trials' values."""

    def to_data(self) -> dict[str, Any]:
        fault = self.fault and list(vars(self.fault).values())
        return {"values": self.values, "fault": fault, "notes": self.notes}

    @classmethod
    def from_data(cls, data: Any) -> Observation:
        """Validates, since this may come from a sandbox."""
        if type(data) is not dict or data.keys() != {"values", "fault", "notes"}:
            raise Malformed("not an observation")
        values, fault, notes = data["values"], data["fault"], data["notes"]
        if type(values) is not list or not _texts(notes) or not (fault is None or _texts(fault)):
            raise Malformed("not an observation")
        if fault is not None and (len(fault) != 3 or fault[0] not in _RAISED):
            raise Malformed("not a fault")
        found = fault and Fault(*map(printable, fault))
        return cls(values, found, [printable(note, 600) for note in notes[:5]])


def _texts(items: Any) -> bool:
    return type(items) is list and all(type(item) is str for item in items)


@dataclass(frozen=True)
class Check:
    title: str
    hidden: bool
    weight: float
    inputs: list[dict[str, Any]]
    expected: list[Any]
    call: str
    """How the feedback describes a trial."""
    rtol: float
    atol: float
    experiment: str = ""
    """Source that defines `__main_function__`; empty to call the answer itself."""
    judge: str = ""
    """Likewise; empty to compare with `expected`."""
    facts: list[Any] | None = None
    """What the judge receives in place of `expected`."""
    any_shape: bool = False
    hint: str = ""


@dataclass(frozen=True)
class Mistake:
    name: str
    hint: str
    observed: list[Observation | None]
    """For each check, what this mistake gives; None where it passes."""


@dataclass(frozen=True)
class Question:
    id: str
    name: str
    """The function, class or variable that students write."""
    variable: bool
    checks: list[Check]
    """Public checks come first."""
    mistakes: list[Mistake]
    uses: list[str]
    """Other names that its experiments take from the student's code."""

    def public(self) -> Question:
        """This question without anything that depends on hidden inputs."""
        n = sum(not check.hidden for check in self.checks)
        mistakes = [Mistake(m.name, m.hint, m.observed[:n]) for m in self.mistakes]
        visible = [mistake for mistake in mistakes if any(mistake.observed)]
        return Question(self.id, self.name, self.variable, self.checks[:n], visible, self.uses)

    def to_data(self) -> dict[str, Any]:
        mistakes = [
            {**vars(m), "observed": [seen and seen.to_data() for seen in m.observed]}
            for m in self.mistakes
        ]
        return {**vars(self), "checks": [vars(c) for c in self.checks], "mistakes": mistakes}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Question:
        mistakes = [
            Mistake(m["name"], m["hint"], [o and Observation.from_data(o) for o in m["observed"]])
            for m in data["mistakes"]
        ]
        return cls(**{**data, "checks": [Check(**c) for c in data["checks"]], "mistakes": mistakes})
