"""A student's markdown as safe HTML, with formulas as MathML so that the page needs no network."""

from __future__ import annotations

import html
import re
from functools import lru_cache

import nh3
from latex2mathml.converter import convert
from markupsafe import Markup, escape
from nbconvert.filters import markdown_mistune as _nbconvert

_MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
munderover mtable mtr mtd mstyle mpadded mphantom"""
_PROSE = """p br hr em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody
tr th td sub sup"""
_CLEANER = nh3.Cleaner(
    tags={*_MATHML.split(), *_PROSE.split()},
    attributes={"math": {"display"}, "mi": {"mathvariant"}, "mo": {"stretchy", "fence"}},
)
_MACROS = re.compile(r"\\(?:def|let|(?:re)?new|Declare)")


@lru_cache(maxsize=4096)
def _formula(latex: str, display: str) -> str:
    try:
        # Macros can expand without end.
        if len(latex) < 2000 and not _MACROS.search(latex):
            return convert(latex, display=display)
    except Exception:
        pass
    return f"<code>{html.escape(latex)}</code>"


class _Renderer(_nbconvert.IPythonRenderer):  # type: ignore[name-defined]
    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _formula(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")

    def block_code(self, code: str, info: str | None = None) -> str:
        return f"<pre>{html.escape(code)}</pre>"

    def heading(self, text: str, level: int, **attributes: object) -> str:
        return f"<p><strong>{text}</strong></p>"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return ""  # attachments are shown below the text, and nothing is fetched


# HTML that a student typed is shown as they typed it.
_MARKDOWN = _nbconvert.MarkdownWithMath(renderer=_Renderer(escape=True, exclude_anchor_links=True))


@lru_cache(maxsize=256)
def to_html(text: str) -> Markup:
    try:
        return Markup(_CLEANER.clean(_MARKDOWN.render(text)))
    except Exception:
        return Markup("<pre>%s</pre>") % escape(text)
