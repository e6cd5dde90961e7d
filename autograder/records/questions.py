"""Recorded questions: the inputs of every trial and what the reference gave for them."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from ..values.display import printable
from ..values.packing import Malformed
from .result import Status

# The faults that a sandbox may report itself. The others are for the grader to find.
_REPORTED = (Status.MISSING, Status.UNFINISHED, Status.ERROR, Status.FORBIDDEN, Status.VERSION)


@dataclass(frozen=True)
class Fault:
    """Why a trial gave no value."""

    kind: str
    """The value of the Status that it gives its check."""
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
    verdicts: dict[int, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What `judge_once` has made of it."""


@dataclass(frozen=True)
class Check:
    """One idea about a question: its trials, and how to decide them."""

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
    ordered: bool | None = None
    """Whether a table's rows must be in the reference's order; None if the author did not say."""
    dtypes: bool = False
    """Whether a table's columns must have the reference's types."""
    partial: bool = False
    """Whether the score is the share of the trials that pass."""
    choices: list[str] = field(default_factory=list)
    """For multiple choice. A public check asks only whether the answer is among them."""
    asserts: bool = False
    """Whether the judge is a test made of assertions. With no judge, the experiment is."""
    fixed_atol: bool = False
    """Whether the author set `atol` for this check. If not, it shrinks for small values."""
    keep_inputs: bool = False
    """Whether changing an argument fails the trial, as `forbid=["mutation"]` asks."""
    test: dict[str, Any] | None = None
    """A test that runs as its author wrote it; see run/author_tests. Its guard is in `facts`."""
    in_place: bool = False
    """Whether the test is a cell of the notebook, whose effects later cells and tests see."""
    probes: list[Any] = field(default_factory=list)
    """Rows on which a fitted model in the answer is tried."""
    topics: list[str] | None = None
    """What the question's words speak of, for an answer whose form they may leave open."""

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments with which `observe` runs it."""
        options = {"partial": self.partial, "keep_inputs": self.keep_inputs, "probes": self.probes}
        return options | ({"test": self.test} if self.test else {})


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer."""

    name: str
    hint: str
    observed: list[Observation | None]
    """For each check, what this mistake gives; None where it passes."""
    on_spares: list[Observation | None] = field(default_factory=list)
    """The same for each of the question's spare checks."""


@dataclass(frozen=True)
class Question:
    """One graded name, with its recorded checks and mistakes."""

    id: str
    name: str
    """The function, class or variable that students write; dotted if it is in a module."""
    variable: bool
    checks: list[Check]
    """Public checks come first."""
    mistakes: list[Mistake]
    uses: list[str]
    """Other names that its experiments take from the student's code."""
    forbid: list[str] = field(default_factory=list)
    """Rules: 'loops', 'mutation', or the dotted name of a function or module."""
    spares: list[Check] = field(default_factory=list)
    """Further trials that only diagnoses use. They never count towards a score."""
    held_out: list[str] = field(default_factory=list)
    """For a variable, the tables with rows that the reference's model is only tested on."""

    @property
    def names(self) -> list[str]:
        """Every name that its checks take from the student's code."""
        return [name for name in (self.name, *self.uses) if name]

    @property
    def own_names(self) -> list[str]:
        """The names that it grades. Assertions may test several."""
        return self.names if any(check.asserts for check in self.checks) else [self.name]

    def public(self) -> Question:
        """Return this question without anything that depends on hidden inputs."""
        checks = [
            dataclasses.replace(check, facts=None) if check.test else check
            for check in self.checks
            if not check.hidden
        ]
        spares = [check for check in self.spares if not check.hidden]
        mistakes = [
            Mistake(m.name, m.hint, m.observed[: len(checks)], m.on_spares[: len(spares)])
            for m in self.mistakes
        ]
        visible = [mistake for mistake in mistakes if any(mistake.observed)]
        return dataclasses.replace(
            self, checks=checks, spares=spares, mistakes=visible, held_out=[]
        )


# Handouts have only numpy, so these records are stored as dicts for `values.pack`.


def as_plain(record: Any) -> Any:
    """Return a question, or any record in one, as dicts and lists for `values.pack`."""
    if isinstance(record, list):
        return [as_plain(item) for item in record]
    if isinstance(record, Fault):
        return list(vars(record).values())
    if isinstance(record, Observation):
        return {"values": record.values, "fault": as_plain(record.fault), "notes": record.notes}
    if isinstance(record, (Question, Mistake)):
        return {name: as_plain(value) for name, value in vars(record).items()}
    return vars(record) if isinstance(record, Check) else record


def parse_question(data: dict[str, Any]) -> Question:
    """Return the question that `as_plain` was given."""
    mistakes = [
        Mistake(
            mistake["name"],
            mistake["hint"],
            *(
                [seen and parse_observation(seen) for seen in mistake.get(part, [])]
                for part in ("observed", "on_spares")
            ),
        )
        for mistake in data["mistakes"]
    ]
    checks = {part: [Check(**c) for c in data.get(part, [])] for part in ("checks", "spares")}
    return Question(**{**data, **checks, "mistakes": mistakes})


def parse_observation(data: Any) -> Observation:
    """Return the observation in a sandbox's reply, or raise Malformed."""
    if type(data) is not dict or data.keys() != {"values", "fault", "notes"}:
        raise Malformed("not an observation")
    values, fault, notes = data["values"], data["fault"], data["notes"]
    if type(values) is not list or not _is_texts(notes) or not (fault is None or _is_texts(fault)):
        raise Malformed("not an observation")
    if fault is not None and (len(fault) != 3 or fault[0] not in _REPORTED):
        raise Malformed("not a fault")
    found = fault and Fault(*map(printable, fault))
    return Observation(values, found, [printable(note, 600) for note in notes[:5]])


def _is_texts(items: Any) -> bool:
    return type(items) is list and all(type(item) is str for item in items)
