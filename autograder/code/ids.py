"""Question ids, from the names that other tools give their questions."""

from __future__ import annotations

import re


def question_id(name: str) -> str:
    """Return `name` as an identifier: 'q1.1' becomes 'q1_1', and '2a' becomes 'q2a'."""
    text = re.sub(r"\W", "_", name.strip())
    return text if text.isidentifier() else f"q{text}"
