"""A failing trial and a diagnosis as HTML, for notebooks and for the feedback page.

A notebook has none of our style sheets, so the styles are inline, in colours that suit any theme.
Code and tables scroll sideways: wrapped, they would fall into fragments.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from ..records.feedback import EXPECTED, RETURNED, RUN_THIS, Diagnosis, Failure, Grid
from .wording import DIAGNOSIS_LABELS

_WASH, _MARK = "rgba(128,128,128,.12)", "rgba(255,70,40,.28)"
_CODE = (
    f"margin:.2em 0 .5em;padding:.4em .6em;border-radius:4px;background:{_WASH};"
    "white-space:pre;overflow-x:auto;overflow-wrap:normal;word-break:normal"
)
_CELL = "padding:.15em .5em;text-align:right;white-space:nowrap;max-width:none"
_SHORT_VALUE, _SHORT_CODE = 32, 16


def paragraph(text: str, label: str = "") -> str:
    """Return plain text as a paragraph, with `backquoted names` set as code."""
    body = re.sub(r"`([^`\n]{1,80})`", r"<code>\1</code>", escape(text))
    opening = f"<b>{escape(label)}:</b> " if label else ""
    return f'<p style="margin:.35em 0;white-space:pre-wrap;text-align:left">{opening}{body}</p>'


def code_block(text: str, wraps: bool = False) -> str:
    """Return code or aligned text. Single lines of code may wrap, since no columns depend on it."""
    style = f"{_CODE};white-space:pre-wrap" if wraps else _CODE
    return f'<pre style="{style}">{escape(text)}</pre>' if text else ""


def pictures_html(pictures: Iterable[str]) -> str:
    return "".join(
        '<img alt="The figure that your code drew" style="max-width:100%" '
        f'src="data:image/png;base64,{escape(picture)}">'
        for picture in pictures
    )


def diagnosis_html(diagnosis: Diagnosis) -> str:
    """Return a diagnosis with its label, and the student's line or the failing trial below it."""
    first, _, rest = diagnosis.text.partition("\n")
    opening = paragraph(first, DIAGNOSIS_LABELS[diagnosis.kind])
    if diagnosis.failure:
        return opening + failure_html(diagnosis.failure, diagnosis.pictures)
    return opening + code_block(rest) + code_block(diagnosis.code, wraps=True)


def failure_html(failure: Failure, pictures: Iterable[str] = ()) -> str:
    """Return the problem, then what came back and what was expected, and last the inputs."""
    if not failure.call:  # the message of a test, which may be laid out as code
        is_prose = "\n " not in failure.problem
        problem = (paragraph if is_prose else code_block)(failure.problem)
        return problem + code_block(failure.where) + pictures_html(pictures)
    parts = [
        paragraph(failure.problem, "Problem") if failure.problem else "",
        code_block(failure.where, wraps=True),
        pictures_html(pictures),
        _value("Call", failure.call, None, inline=True),
        _value(RETURNED, failure.returned, failure.grids.get(RETURNED)),
        _value(EXPECTED, failure.expected, failure.grids.get(EXPECTED)),
    ]
    inputs = failure.inputs if failure.grids or not failure.code else {}
    parts += [_value(name, text, failure.grids.get(name)) for name, text in inputs.items()]
    if failure.code:
        is_open = failure.code.count("\n") < _SHORT_CODE and not failure.grids
        summary = f'<summary style="cursor:pointer;display:list-item"><b>{RUN_THIS}</b></summary>'
        parts.append(f"<details{' open' * is_open}>{summary}{code_block(failure.code)}</details>")
    return "".join(parts)


def _value(name: str, text: str, grid: Grid | None, inline: bool = False) -> str:
    if grid:
        note = ", with the cells that differ marked" if grid.marked else ""
        return paragraph(grid.caption + note, name) + _table(grid)
    if not text:
        return ""
    if inline or (len(text) <= _SHORT_VALUE and "\n" not in text):
        return paragraph(text, name)
    return paragraph("", name) + code_block(text)


def _table(grid: Grid) -> str:
    def cell(row: int, column: int, text: str) -> str:
        tag = "td" if row and column else "th"
        if (row, column) in grid.marked:
            marked = f'<mark style="background:none;color:inherit"><b>{escape(text)}</b></mark>'
            return f'<td style="{_CELL};background:{_MARK}">{marked}</td>'
        return f'<{tag} style="{_CELL}">{escape(text)}</{tag}>'

    rows = "".join(
        f'<tr style="background:{"none" if number % 2 else _WASH}">'
        + "".join(cell(number, column, text) for column, text in enumerate(row))
        + "</tr>"
        for number, row in enumerate(grid.rows)
    )
    style = "margin:0;border-collapse:collapse;table-layout:auto;font-size:.85em"
    table = f'<table style="{style}">{rows}</table>'
    return f'<div style="overflow-x:auto;margin-bottom:.5em">{table}</div>'
