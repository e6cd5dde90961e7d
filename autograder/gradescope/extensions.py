"""The course's extensions, as the Gradescope zip carries them."""

from __future__ import annotations

from pydantic import TypeAdapter

from autograder.gradebook.sheets.extensions import Extension

EXTENSIONS_FILE = "extensions.json"
_ADAPTER = TypeAdapter(list[Extension])


def dump_extensions(extensions: list[Extension]) -> bytes:
    """Return the extensions as JSON. Their reasons stay in extensions.csv."""
    return _ADAPTER.dump_json(extensions)


def load_extensions(data: bytes) -> list[Extension]:
    """Return the extensions that `dump_extensions` wrote."""
    return _ADAPTER.validate_json(data)
