"""The answer key: all that grading needs from an assignment, as plain data."""

from __future__ import annotations

import dataclasses
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.checker.questions import Question, as_plain, parse_question
from autograder.checker.values import pack, unpack
from autograder.errors import GraderFault
from autograder.settings import Settings

VERSION = 1
KEY_FILE = "answer.key"
PLACEHOLDER = "_Replace this line with your answer._"


@dataclass(frozen=True)
class HandoutCell:
    """One of the master's cells, as students get it."""

    kind: str
    source: str
    explore: bool = False
    written: str = ""
    """The id of the written question that is answered here."""
    solution: str = ""
    """That question's model answer."""


@dataclass(frozen=True)
class Key:
    name: str
    questions: list[Question]
    digests: dict[str, str]
    """By question id: changes whenever the question could be decided differently."""
    references: dict[str, str]
    """By graded name: the source of that answer and what it needs, and nothing else."""
    written: dict[str, str]
    """By written question's id: its prompt."""
    order: list[str]
    """Every question's id, as the handout has them."""
    skeleton: str
    """The handout's code."""
    prose: list[str]
    """The start of each of the handout's cells, to tell them from a student's own."""
    files: dict[str, bytes]
    """The data that the handout comes with."""
    settings: Settings
    cells: list[HandoutCell]

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(q.name for q in self.questions if not q.variable)

    def to_bytes(self) -> bytes:
        data: dict[str, Any] = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        data["questions"] = [as_plain(question) for question in self.questions]
        data["cells"] = [vars(cell) for cell in self.cells]
        data["settings"] = dataclasses.asdict(self.settings)
        return zlib.compress(pack({"version": VERSION, **data}), 1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Key:
        from pydantic import TypeAdapter

        data = unpack(zlib.decompress(packed))
        if data.pop("version") != VERSION:
            raise GraderFault("The answer key was recorded by another version of the grader.")
        data["questions"] = [parse_question(question) for question in data["questions"]]
        data["settings"] = TypeAdapter(Settings).validate_python(data["settings"])
        data["cells"] = [HandoutCell(**cell) for cell in data.get("cells", [])]
        return cls(**data)
