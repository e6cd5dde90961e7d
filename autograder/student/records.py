"""What a handout's `tests/support` folder records about the assignment and its questions."""

from __future__ import annotations

import base64
import functools
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..code.handout import Handout
from ..records.questions import Question
from ..scoring.key import ScoringKey
from ..values.form import Form
from ..values.packing import pack, unpack

SUPPORT = "tests/support"
CHECKER = f"{SUPPORT}/checker.zip"
MANIFEST = f"{SUPPORT}/assignment.json"


@dataclass(frozen=True)
class Manifest:
    """The assignment as a whole."""

    name: str
    key: dict[str, Any]
    """The scoring key without its limits. Its questions are ids, since each has a file."""
    limits: dict[str, Any]
    """They follow the master's measured times, so they differ a little from build to build."""
    limits_checksum: int
    """Changes when the config's limits do."""
    hidden: list[str]
    """The ids of the questions that have checks which the handout lacks."""
    written: dict[str, str]
    """By written question's id: its answer cell as it was handed out."""
    cell_ids: list[str]
    files: dict[str, int]
    """The data and the modules that came with the handout, each with its checksum."""
    script_checksum: int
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
    return Manifest(**json.loads((handout_folder() / MANIFEST).read_bytes()))


@functools.cache
def load_key() -> ScoringKey:
    manifest, folder = load_manifest(), handout_folder() / SUPPORT
    records = (loads((folder / f"{id}.txt").read_bytes()) for id in manifest.key["questions"])
    rest = {
        "questions": [record["question"] for record in records],
        "files": {path: text.encode() for path, text in manifest.key["files"].items()},
        "limits": manifest.limits,
    }
    return ScoringKey.from_plain(manifest.key | rest)


@functools.cache
def load_handout() -> Handout:
    key = load_key()
    return Handout(key.cells, key.files, key.functions, key.checked_as)


def load_question(question_id: str) -> Question:
    return next(question for question in load_key().questions if question.id == question_id)


def has_public_points(question: Question) -> bool:
    """Return whether its public checks say more than that the answer has the right form."""
    return any(
        not (check.choices or isinstance(check.expected[0], Form)) for check in question.checks
    )
