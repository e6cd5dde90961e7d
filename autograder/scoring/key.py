"""The part of an answer key that scoring needs, as plain data that a handout can carry."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from ..code.handout import HandoutCell
from ..records.questions import Check, Question, as_plain, parse_question


@dataclass(frozen=True)
class TimeLimits:
    """In seconds. Each already allows for the time that the master took."""

    call: dict[str, float]
    question: dict[str, float]
    """By question id: for one trial, and for all of them under one reading."""
    statement: float
    slow_statement: float
    """For a statement that timed out and so cost points, when it is tried again."""
    loading: float
    """For all the statements between one check and the next."""


@dataclass(frozen=True)
class ScoringKey:
    """The questions, the handout that they are asked in, and how code is run for them."""

    name: str
    questions: list[Question]
    """Each comes after the questions whose answers it may use."""
    points: dict[str, list[float]]
    """By question id: what each of its checks is worth."""
    limits: TimeLimits
    cells: list[HandoutCell] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """The handout's modules, and the names of its data files."""
    functions: list[str] = field(default_factory=list)
    """The graded names that are functions, classes or methods."""
    helpers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By question id: the earlier answers that the reference's may stand in for, and their ids."""
    references: dict[str, str] = field(default_factory=dict)
    """By graded name: the source of that answer. A handout has none."""
    reused_below: list[str] = field(default_factory=list)
    """The ids of the questions whose names the master reuses for other work further down."""
    allowed_imports: list[str] | None = None
    """None if every library is allowed."""
    cell_seed: int | None = None
    cell_seed_variable: str | None = None
    imported: bool = False
    """Whether its tests come from another tool, and must pass nothing that they fail there."""
    keeps_secrets: bool = True
    """False for an otter zip, whose hidden tests run among its public ones, as in otter."""
    checked_as: dict[str, str] = field(default_factory=dict)
    """By question id: the name in its check cell, if that is not the id."""

    def is_secret(self, check: Check) -> bool:
        """Return whether running a check shows the student's code something that is hidden."""
        shows_something = any(check.inputs) or check.experiment or check.test or check.probes
        return self.keeps_secrets and check.hidden and bool(shows_something)

    def is_imported_test(self, question: Question) -> bool:
        return self.imported and any(check.asserts for check in question.checks)

    def is_function(self, question: Question) -> bool:
        """Return whether all that a question grades is functions, classes and methods."""
        names = question.own_names
        return not question.variable or (bool(names) and set(names) <= set(self.functions))

    def public(self) -> ScoringKey:
        """Return this key without anything that students may not have."""
        questions = [question.public() for question in self.questions]
        return replace(
            self,
            questions=questions,
            points={q.id: self.points[q.id][: len(q.checks)] for q in questions},
            cells=[replace(cell, solution="") for cell in self.cells],
            references={},
        )

    def as_plain(self) -> dict[str, Any]:
        """Return it as dicts and lists, for `values.pack`."""
        records = {"questions": as_plain(self.questions), "limits": vars(self.limits)}
        return {**vars(self), **records, "cells": [vars(cell) for cell in self.cells]}

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> ScoringKey:
        records = {
            "questions": [parse_question(question) for question in data["questions"]],
            "limits": TimeLimits(**data["limits"]),
            "cells": [HandoutCell(**cell) for cell in data["cells"]],
        }
        return cls(**{**data, **records})
