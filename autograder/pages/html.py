"""Fill in the page templates. Everything is escaped unless a template says otherwise."""

from __future__ import annotations

import base64
import hashlib
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from autograder.diagnosis.html import diagnosis_html, failure_html
from autograder.diagnosis.wording import title
from autograder.files import digest
from autograder.intake.submission import Person
from autograder.values.display import printable

TEMPLATES = Path(__file__).parent / "templates"


def number(value: float | None) -> str:
    """Return a score without trailing zeros, or a dash if it is unknown."""
    return "–" if value is None else f"{value:.5f}".rstrip("0").rstrip(".")


def signed(value: float) -> str:
    return ("−" if value < 0 else "+" if value else "") + number(abs(value))


def counted(count: int, noun: str) -> str:
    """Return "1 student" or "2 students"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def person_name(person: Person) -> str:
    """Return what lists call a student: their name, or their id if the name is unknown."""
    return printable(person.name or person.id)


def with_code(text: str) -> Markup:
    """Return escaped text in which `backquoted names` are set as code."""
    parts = enumerate(re.split(r"`([^`\n]{1,80})`", text))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def markdown(text: str, allow_html: bool = False) -> Markup:
    from autograder.pages.markdown import to_html  # late: many assignments have no prose to show

    return to_html(text, allow_html)


def read_script(*paths: Path) -> tuple[Markup, str]:
    """Return files of ours as one script, and the source by which a content policy allows it."""
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    hashed = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Markup(text), f"'sha256-{hashed}'"


ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
ENVIRONMENT.filters.update(
    number=number,
    signed=signed,
    counted=counted,
    person_name=person_name,
    with_code=with_code,
    markdown=markdown,
    printable=printable,
    digest=digest,
    check_title=title,
    diagnosis_html=lambda found: Markup(diagnosis_html(found)),
    failure_html=lambda failure: Markup(failure_html(failure)),
    link=lambda name: quote(name, safe=""),
)


def page(template: str, **values: Any) -> str:
    """Return a page that stands alone as a file."""
    return ENVIRONMENT.get_template(f"{template}.html").render(values, layout="staff.html")
