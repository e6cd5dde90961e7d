"""Fill in the page templates. Everything is escaped unless a template says otherwise."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from autograder.checker.display import printable


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.5f}".rstrip("0").rstrip(".")


def ticks(text: str) -> Markup:
    """Escaped text, with `names` set as code."""
    return Markup(re.sub(r"`([\w.]+)`", r"<code>\1</code>", str(escape(text))))


_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_PAGES.filters.update(
    number=number, ticks=ticks, printable=printable, link=lambda name: quote(name, safe="")
)


def page(template: str, **values: Any) -> str:
    return _PAGES.get_template(f"{template}.html").render(values)
