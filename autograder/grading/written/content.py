"""Turn an answer's cells into the text, output and pictures that its marker is shown."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from autograder.code.notebook import Cell, Document
from autograder.grading.result import AnswerCell, WrittenAnswer
from autograder.grading.written.pictures import UnreadablePicture, from_base64, showable_picture
from autograder.intake.submission import COPY_SUFFIX
from autograder.values.display import printable

MAX_CELLS, MAX_PICTURES, MAX_TEXT = 30, 12, 20_000

_TARGET = (
    r"""\( {0,9}(?:<(?P<angled>[^<>\n]*)>|(?P<bare>(?:[^()\n"]|\([^()\n]*\))*))(?:"[^"\n]*")?\)"""
)
_BASE64 = r"[A-Za-z0-9+/=%]"
# Some editors wrap the data over several lines, or escape it as in an address.
_DATA_URI = re.compile(
    rf"""data:[\w./+;=-]{{1,60}};base64,({_BASE64}*(?:\n[\w+/=%\n]+(?=[)"'>]))?)"""
)
_AFTER_FILE_NAME = re.compile(r"( '[^']*'| =\d*x\d*|\?\w+=\w+)$")
"""A title, a size or a query, as in fig.png?raw=true."""
# Code comes first so that it is passed over: `f[i](x)` is not a link.
_PICTURE_OR_LINK = re.compile(
    r"(?P<code>(?s:```.{0,5000}?```|\$\$.{0,2000}?\$\$)|`[^`\n]{1,500}`|\$[^$\n]{1,500}\$(?!\d))"
    rf"|(?P<bang>!?)\[(?P<caption>[^\[\]]{{0,500}})\]"
    rf"(?:{_TARGET}|\[(?P<reference>[^\[\]]{{0,99}})\])?"
    r"""|(?i:<img\b[^<>]{0,500}?\bsrc\s*=\s*(?P<source>"[^"<>]*"|'[^'<>]*'|[^\s<>]+)[^<>]{0,500}>)"""
)
_REFERENCE = re.compile(r"(?m)^ {0,3}\[([^\[\]]{1,99})\]:[ \t]*<?([^\s<>]+)")
_WEB_ADDRESS = re.compile(r"(?i)(https?:)?//")
_FILE_NAME = re.compile(r"(?i)(?!www\.|mailto:)[^#].*\.[a-z]{2,5}")
_DRAWS_OR_PRINTS = re.compile(r"\b(plt|sns|px)\.|\.(plot|hist|scatter|imshow)\b|^print\(", re.M)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
_TEXT_TYPES = ("text/markdown", "text/latex", "text/plain")


def answer_content(
    cells: list[Cell], document: Document, files: Mapping[str, bytes]
) -> WrittenAnswer:
    """Return what can be shown of `cells`, with a problem for each thing that cannot."""
    reader = _ContentReader(document, files)
    shown = [reader.read(cell) for cell in cells[:MAX_CELLS]]
    if len(cells) > MAX_CELLS:
        reader.problems.append(
            f"Only the first {MAX_CELLS} of {len(cells)} cells are shown; the rest are in "
            f"{document.name}."
        )
    return WrittenAnswer([c for c in shown if c.text or c.images or c.output], reader.problems)


class _ContentReader:
    """Reads the cells of one answer, numbering its pictures and collecting its problems."""

    def __init__(self, document: Document, files: Mapping[str, bytes]) -> None:
        self.problems: list[str] = []
        self._document, self._files = document, files
        self._picture_count = 0
        # Of the cell being read:
        self._where = document.name
        self._pictures: list[tuple[str, str]] = []

    def read(self, cell: Cell) -> AnswerCell:
        self._where = f"{cell.label} of {self._document.name}".removeprefix(" of ")
        self._pictures = []
        if cell.kind != "code":
            return AnswerCell("markdown", self._prose(cell), self._pictures)
        outputs = _list_of_dicts(cell.extras.get("outputs"))
        if not outputs and _DRAWS_OR_PRINTS.search(cell.source):
            step = (
                "Run the cell, then save." if self._document.notebook else "Hand in the notebook."
            )
            self.problems.append(
                f"No plot or output is saved with the code in {self._where}. {step}"
            )
        printed = _COLOUR_CODE.sub("", "".join(map(self._output, outputs))).strip("\n")
        return AnswerCell("code", self._cut(cell.source), self._pictures, self._cut(printed))

    def _cut(self, text: str) -> str:
        if len(text) > MAX_TEXT:
            self.problems.append(
                f"Only the first {MAX_TEXT:,} characters are shown; the rest is in {self._where}."
            )
        return printable(text, MAX_TEXT)

    def _prose(self, cell: Cell) -> str:
        """Return a markdown cell's text, with each picture taken out and a number in its place."""
        attachments = cell.extras.get("attachments")
        embedded: dict[str, str] = {}
        for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
            first = next(iter(bundle.values()), "") if isinstance(bundle, dict) else ""
            embedded[f"attachment:{name}"] = _joined(first)

        def set_aside(uri: re.Match[str]) -> str:
            embedded[name := f"attachment:pasted-{len(embedded) + 1}"] = unquote(uri[1])
            return name

        text = self._cut(_DATA_URI.sub(set_aside, cell.source))
        references = {name.casefold(): target for name, target in _REFERENCE.findall(text)}
        unused = set(embedded)

        def replace(found: re.Match[str]) -> str:
            target = found["angled"] or found["bare"] or (found["source"] or "").strip("\"'")
            # ![fig] and ![fig][] name their reference by their caption.
            reference = found["reference"] or (found["bang"] and found["caption"]) or ""
            target = unquote((target or references.get(reference.casefold(), "")).strip())
            if not _WEB_ADDRESS.match(target):
                target = _AFTER_FILE_NAME.sub("", target)
            is_picture = found["source"] or (found["bang"] and (target or found[0][-1] == ")"))
            links_to_file = _FILE_NAME.fullmatch(target) and not _WEB_ADDRESS.match(target)
            if not (is_picture or links_to_file):
                return found[0]
            unused.discard(target)
            shown = self._linked_picture(target, embedded)
            return f"({': '.join(filter(None, [shown, found['caption']]))})"

        text = _PICTURE_OR_LINK.sub(replace, text)
        for name in sorted(unused):
            self._add_picture(from_base64(embedded[name]), f"A picture in {self._where}")
        return text

    def _linked_picture(self, target: str, embedded: dict[str, str]) -> str:
        """Add the picture or file at `target`, and return the words that stand for it."""
        if target in embedded:
            return self._add_picture(from_base64(embedded[target]), f"A picture in {self._where}")
        if self._is_full():
            return "not shown"
        if _WEB_ADDRESS.match(target):
            self.problems.append(
                f"The picture at {target[:200]} is on the web, so it is not shown. Paste it into "
                f"{self._where}."
            )
        elif name := self._file_named(target):
            return self._add_picture(self._files[name], f"{name}, linked from {self._where},")
        else:
            self.problems.append(
                f"{target[:200] or 'A picture'} is linked from {self._where}, but was not handed "
                "in. Paste the picture into the cell, or hand in the file too."
            )
        return f"not shown: {target[:200]}"

    def _file_named(self, target: str) -> str | None:
        """Return the file that a link means, although an LMS drops folders and adds -1."""
        target = target.replace("\\", "/")
        exact = posixpath.normpath(posixpath.join(posixpath.dirname(self._document.name), target))
        if exact in self._files:
            return exact
        stem, suffix = map(re.escape, posixpath.splitext(posixpath.basename(target)[:300]))
        for pattern in (stem + suffix, rf"{stem}{COPY_SUFFIX}{suffix}"):
            matches = re.compile(pattern, re.I).fullmatch
            if found := [name for name in self._files if matches(posixpath.basename(name))]:
                return max(found, key=lambda name: name.endswith(target.lstrip("./")))
        return None

    def _add_picture(self, data: bytes, description: str) -> str:
        """Add a picture to the cell, and return the words that stand for it in the text."""
        if self._is_full():
            return "not shown"
        try:
            self._pictures.append(showable_picture(data))
        except UnreadablePicture as cause:
            self.problems.append(f"{description} is not shown, because {cause}.")
            return "not shown"
        self._picture_count += 1
        return f"picture {self._picture_count}"

    def _is_full(self) -> bool:
        """Return whether the answer has had its share of pictures, and say so if it has."""
        # Failures count too, since each may have been slow to find or to decode.
        if self._picture_count + len(self.problems) < MAX_PICTURES:
            return False
        self.problems.append(
            f"An answer shows at most {MAX_PICTURES} pictures; the rest are in {self._where}."
        )
        return True

    def _output(self, output: dict[str, Any]) -> str:
        """Return the text of one of a code cell's outputs, or add its picture."""
        if output.get("output_type") == "error":
            return f"{output.get('ename')}: {output.get('evalue')}\n"
        bundle = output.get("data")
        if not isinstance(bundle, dict):
            return _joined(output.get("text"))
        if picture := next((bundle[kind] for kind in _PICTURE_TYPES if kind in bundle), None):
            self._add_picture(from_base64(_joined(picture)), f"A plot in {self._where}")
            return ""
        text = next((_joined(bundle[kind]) for kind in _TEXT_TYPES if kind in bundle), "")
        # A table also comes as plain text; of a drawing there is only a stand-in: <Figure ...>.
        others = [kind for kind in bundle if kind not in _TEXT_TYPES]
        if others and (text[:1] in ("<", "") or others != ["text/html"]) and "\n" not in text:
            self.problems.append(
                f"An output of {self._where} ({others[0][:60]}) is not shown. Only text and PNG "
                "or JPEG pictures are."
            )
        return text + "\n"


def _joined(value: object) -> str:
    """Return a notebook's string, which may be stored as a list of lines."""
    if isinstance(value, list):
        return "".join(line for line in value if isinstance(line, str))
    return value if isinstance(value, str) else ""


def _list_of_dicts(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
