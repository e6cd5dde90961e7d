"""Markdown as safe HTML, with formulas as MathML so that a page needs no network."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
munderover mtable mtr mtd mstyle mpadded mphantom"""
_PROSE = """p br hr em strong b i s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody
tr th td sub sup"""
_CLEANER = nh3.Cleaner(
    tags={*_MATHML.split(), *_PROSE.split()},
    attributes={
        "math": {"display"},
        "mi": {"mathvariant"},
        "mo": {"stretchy", "fence"},
        "mfrac": {"linethickness"},
        "mspace": {"width"},
        "ol": {"start"},
    },
)
_MACROS = re.compile(r"\\(?:def|let|(?:re)?new|Declare)")


@lru_cache(maxsize=4096)  # an answer is shown in its feedback, and later on the marking page
def to_html(text: str, allow_html: bool = False) -> Markup:
    """Return HTML that can fetch and run nothing. Without `allow_html`, tags are shown as typed."""
    return Markup(_CLEANER.clean(_parser(allow_html).render(text)))


@cache
def _parser(allow_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allow_html}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _render_formula)
    parser.add_render_rule("link_close", _render_address)
    parser.add_render_rule("image", _render_image)
    return parser


def _render_formula(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return _formula(tokens[at].content, "inline" if tokens[at].type == "math_inline" else "block")


@lru_cache(maxsize=4096)
def _formula(latex: str, display: str) -> str:
    """Return MathML, or the formula as it was typed if it cannot be converted."""
    if len(latex) < 2000 and not _MACROS.search(latex):  # macros can expand without end
        try:
            return convert(latex, display=display)
        except Exception:  # the converter's errors have no common base
            pass
    return f"<code>{html.escape(latex)}</code>"


def _render_address(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Write a link's address after its text, since the link itself is removed."""
    opening = next(tokens[n] for n in range(at, -1, -1) if tokens[n].type == "link_open")
    address = html.escape(str(opening.attrGet("href")))
    return "</a>" if opening.markup == "autolink" else f"</a> ({address})"


def _render_image(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return html.escape(f"(picture: {tokens[at].content or str(tokens[at].attrGet('src'))[:200]})")
