"""What a handout's `tests/support` folder records about the assignment and its questions."""

from __future__ import annotations

import base64
import functools
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..records.questions import Question, parse_question
from ..values.packing import pack, unpack

SUPPORT = "tests/support"
CHECKER = f"{SUPPORT}/checker.zip"
MANIFEST = f"{SUPPORT}/assignment.json"


@dataclass(frozen=True)
class QuestionEntry:
    """What the student's side knows about a question, besides its checks."""

    names: list[str]
    """The names that it grades."""
    variable: bool
    seconds: float
    """The time limit of one call."""
    public: bool
    hidden: bool
    """Whether it has public checks, and whether it has hidden ones."""
    helpers: dict[str, str]
    """By name: the id of each earlier answer that it may use."""
    forbid: list[str]
    landmarks: list[str]
    """For a variable, the lines of the script that follow the place where it is checked."""


@dataclass(frozen=True)
class Manifest:
    """The assignment as a whole."""

    name: str
    questions: dict[str, QuestionEntry]
    written: dict[str, str]
    """By written question's id: its answer cell as it was handed out."""
    cell_ids: list[str]
    allowed_imports: list[str] | None
    """None if every library is allowed."""
    statement_seconds: float
    files: dict[str, int]
    """The data and the modules that came with the handout, each with its checksum."""
    script_checksum: int
    code: list[str] = field(default_factory=list)
    """The handout's code cells and modules, if a rule or a score depends on them."""
    scored: bool = False
    """Whether this is the staff's zip, run by stock otter."""
    versions: dict[str, str] = field(default_factory=dict)
    """The Python and the libraries that the work is graded with."""

    @property
    def packages(self) -> set[str]:
        """The top-level names of the modules that came with the handout."""
        return {f.partition("/")[0].removesuffix(".py") for f in self.files if f.endswith(".py")}


def checksum(text: bytes) -> int:
    """Return a number that changes with the text, but not with its spacing or line ends."""
    return zlib.crc32(b"".join(text.split()))


def dumps(data: Any) -> bytes:
    """Return data as text, which survives version control and line-end conversion."""
    return base64.encodebytes(zlib.compress(pack(data), 9))


def loads(text: bytes) -> Any:
    """Return the data that `dumps` was given."""
    return unpack(zlib.decompress(base64.decodebytes(text)))


def handout_folder() -> Path:
    """Return the folder that holds `tests/`. This file lies inside the CHECKER zip."""
    return Path(__file__).absolute().parents[5]


@functools.cache
def load_manifest() -> Manifest:
    data = json.loads((handout_folder() / MANIFEST).read_bytes())
    questions = {id: QuestionEntry(**entry) for id, entry in data["questions"].items()}
    return Manifest(**{**data, "questions": questions})


def load_record(question_id: str) -> dict[str, Any]:
    return loads((handout_folder() / SUPPORT / f"{question_id}.txt").read_bytes())


def load_question(question_id: str) -> Question:
    return parse_question(load_record(question_id)["question"])
