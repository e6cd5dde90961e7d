"""The course's extensions, as the Gradescope zip carries them."""

from __future__ import annotations

import json
from datetime import datetime, timedelta

from autograder.gradebook.sheets.extensions import Extension

EXTENSIONS_FILE = "extensions.json"


def dump_extensions(extensions: list[Extension]) -> bytes:
    """Return the extensions as JSON. Their reasons stay in extensions.csv."""
    rows = [dict(vars(extension)) for extension in extensions]
    for row in rows:
        row["due"] = row["due"] and row["due"].isoformat()
        row["extra"] = row["extra"].total_seconds() if row["extra"] else None
    return json.dumps(rows).encode()


def load_extensions(data: bytes) -> list[Extension]:
    """Return the extensions that `dump_extensions` wrote."""
    rows = json.loads(data)
    for row in rows:
        row["due"] = row["due"] and datetime.fromisoformat(row["due"])
        row["extra"] = row["extra"] and timedelta(seconds=row["extra"])
    return [Extension(**row) for row in rows]
