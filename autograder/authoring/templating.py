"""Fill in the text templates of handouts, bundles and new assignments."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["python"] = ascii


def fill(template: str, **values: Any) -> str:
    """Return templates/TEMPLATE.txt with these values filled in."""
    return _TEMPLATES.get_template(f"{template}.txt").render(values)
