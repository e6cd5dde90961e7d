"""The answer key: all that grading needs from an assignment, as plain data."""

from __future__ import annotations

import dataclasses
import zlib
from dataclasses import dataclass, field
from typing import Any

from autograder.code.handout import HandoutCell
from autograder.errors import GraderFault
from autograder.judging.decisions import GroupDecision
from autograder.records.questions import Question, as_plain, parse_question
from autograder.settings import Late, Limits, QuestionSettings, Settings
from autograder.values.packing import pack, unpack
from autograder.values.snapshot import Malformed

VERSION = 3
KEY_FILE = "answer.key"
PLACEHOLDER = "_Replace this line with your answer._"


@dataclass(frozen=True)
class Key:
    """The recorded questions, the handout, and the reference's helpers."""

    name: str
    questions: list[Question]
    """Each comes after the questions whose answers it may use."""
    digests: dict[str, str]
    """By question id: changes whenever the question could be decided differently."""
    references: dict[str, str]
    """By graded name: the source of that answer and what it needs, and nothing else."""
    functions: list[str]
    """The graded names that are functions or classes."""
    helpers: dict[str, dict[str, str]]
    """By question id: the earlier answers that the reference's may stand in for, and their ids."""
    written: dict[str, str]
    """By written question's id: its prompt."""
    order: list[str]
    """Every question's id, as the handout has them."""
    cells: list[HandoutCell]
    files: dict[str, bytes]
    """The data and the modules, without solutions, that the handout comes with."""
    solution: dict[str, bytes]
    """The master, as a submission that earns full marks."""
    settings: Settings
    grader_files: dict[str, bytes] = field(default_factory=dict)
    """Files that the sandbox has and the handout does not."""
    warnings: list[str] = field(default_factory=list)
    """What recording noticed, for `verify` to report."""
    decisions: list[GroupDecision] = field(default_factory=list)
    """Staff's saved decisions on groups of equal answers. They are applied to results later."""
    seconds: dict[str, float] = field(default_factory=dict)
    """The master's slowest statement under "", and its slowest calls by question id, if slow."""
    reused_below: list[str] = field(default_factory=list)
    """The ids of the questions whose names the master reuses for other work further down."""

    @property
    def graded_names(self) -> list[str]:
        return list(self.references)

    @property
    def allowed_imports(self) -> tuple[str, ...] | None:
        """None for all: the tool that an imported assignment came from banned no library."""
        return None if self.settings.imported_from else self.settings.allowed_imports

    @property
    def skeleton(self) -> str:
        """The handout's code."""
        code = (cell.source for cell in self.cells if cell.kind == "code" and not cell.explore)
        return "\n\n".join(code) + "\n"

    def to_bytes(self) -> bytes:
        data = {**vars(self), "version": VERSION, "questions": as_plain(self.questions)}
        data["cells"] = [vars(cell) for cell in self.cells]
        data["decisions"] = [vars(decision) for decision in self.decisions]
        data["settings"] = dataclasses.asdict(self.settings)
        return zlib.compress(pack(data), 1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Key:
        """Raise GraderFault for a key that another release recorded, or that is damaged."""
        try:
            data = unpack(zlib.decompress(packed))
        except (Malformed, zlib.error):
            data = {}
        if data.pop("version", None) != VERSION:
            raise GraderFault("The answer key is from another release of the grader, or damaged.")
        data["questions"] = [parse_question(question) for question in data["questions"]]
        data["cells"] = [HandoutCell(**cell) for cell in data["cells"]]
        data["decisions"] = [GroupDecision(**each) for each in data["decisions"]]
        data["settings"] = _settings(data["settings"])
        return cls(**data)


def _settings(data: dict[str, Any]) -> Settings:
    """Return the settings that a key was written with. pydantic would slow Gradescope's start."""
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()}
    fields["questions"] = {q: QuestionSettings(**own) for q, own in data["questions"].items()}
    fields["late"], fields["limits"] = Late(**data["late"]), Limits(**data["limits"])
    return Settings(**fields)
