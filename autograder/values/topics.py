"""Note which details a question's words speak of.

The reference has to choose an order, bins and so on, whether or not the question asks for them.
A detail that the reference has and the question speaks of is required. Staff judge the others.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum
from typing import Any


class Topic(Enum):
    """A detail, and the English words for it. Keys and handouts hold the names."""

    SORTING = (
        r"\bsort|\brank(ed)?\b|(a|de)scending|\bin (\w+ ){0,2}order\b|\border(ed|\s(by|th))"
        r"|(est|most|least) (\w+ ){0,2}(first|(at the|on) top|to (\w+est|least|most))"
    )
    ORDER = (
        rf"{SORTING}|(in|de)creasing|chronolog|alphabet|\w first\b"
        r"|\bfrom [a-z]+ to [a-z]|day to \w+day"
    )
    COLUMN_ORDER = r"columns?\b[^.]*\bin (this|that|the following) order"
    ROWS = r"\brows?\b"
    BLANKS = r"\b(nan|missing|0|zeros?|fill\w*|empty|blank)\b"
    FORM_OF_DATES = (
        r"(first|last) day|(start|end) of (the|each)|month[- ](start|end)|month.{0,9} (name|number)"
        r"|timestamp|datetime|period\s*index"
    )
    TYPES = r"dtype|astype|\b(as|to) (an? )?(int|bool|float|categor)"
    NEW_INDEX = r"reset\w* (the |its )?index|reset_index|(fresh|new) index|renumber|ignore_index"
    NO_ROUNDING = r"(not|n't|without|no) round|unrounded"
    COPY = (
        r"returns? a (new )?copy"
        r"|(not|n't|without) (chang|modif|mutat)\w* (the|its) (input|arg|table)"
    )

    ALL_LABELS = (
        r"label\w* ((?!same)\w+ ){0,3}(axes|(each|every) axis)|axes (\w+ ){0,3}label"
        r"|axis (label|title)s|\bx.? and y.?(ax|label)"
    )
    LABELS = rf"{ALL_LABELS}|label\w* (\S+ ){{0,4}}\S*axis|axis (\w+ ){{0,2}}label|\b[xy].?label"
    LEGEND = r"legend"
    TITLE = r"\btitle"
    COLOUR_BAR = r"colou?r.?bar"
    COLOURS = r"\b(red|green|blue|orange|purple|black|white|gr[ae]y\w*|cmap|colou?r.?map)\b"
    COLOUR_LIMITS = r"colou?r[^.]*\b(from|between|at|to) .?\d|\bvm(in|ax)"
    BASELINE = r"diagonal|line (at|through) (y ?= ?)?(0|zero)|zero line|\by ?= ?x"
    GUIDES = r"\b(lines?|mark(s|ed|ing)?|shade|indicate|highlight|diagonal)\b"
    DIRECTION = r"\b(against|versus|vs|across|up|over|x|y|function of|horizontal|vertical)\b"
    ORIENTATION = r"(horizontal|vertical)(ly| (stacked |grouped )?(bar|box|violin|hist))"
    LIMITS = r"\b[xy]?lim(its?)?\b|\bax[ei]s\b[^.]*\b(from|at|between) -?(\d|zero)"
    SEVERAL_PLOTS = r"subplot|panel|side.by.side|twin|second (y.)?axis|\b(left|right|below)\b"
    ARRANGEMENT = r"side.by.side|one (above|below|under) the other|\b\d ?(x|\u00d7|by) ?\d\b"
    PLACES = r"on (the )?(top|left|right)|at the (top|bottom)|\b(top|upper|left) (one|plot|panel)"
    HISTOGRAM = r"histogram"
    BINS = r"\bbins?\b|bucket"
    COUNTS = r"\bcount(s|ed|ing)?\b|densit|frequenc|how many|fraction|proportion|percent"

    DASHES = r"dashed|dotted"
    MARKERS = r"\bmarkers?\b"
    TRANSPARENCY = r"transparen|translucent"
    EQUAL_ASPECT = r"equal (aspect|scal)|aspect ratio"
    SHARED_AXES = r"shar(e[ds]?|ing) (\w+ ){0,2}([xy].)?ax[ei]s|share[xy]"
    COLOUR_BAR_LABEL = r"label\w* (the )?colou?r.?bar|colou?r.?bar( \w+){0,2} label"

    POINTS = r"scatter|\b(point|dot)s?\b"
    LINES = r"\blines?\b"
    BARS = r"\bbars?\b|histogram"
    STACKED = r"stack"
    UNSTACKED = r"grouped|side.by.side|overl|next to|beside"
    BOXES = r"\bbox"
    PIE = r"\bpie\b"


_SAID_ONCE = (Topic.LABELS, Topic.ALL_LABELS)
_GENERAL = re.compile(r"\b(each|every|all|always|your|plots|figures|charts)\b")
_NO_ORDER = re.compile(r"(any|no particular) order|order (does ?n.t|does not) matter")


def topics_in(question: str, earlier: str = "", names: Iterable[Any] = ()) -> list[str]:
    """Return the names of the topics in a question's text, and which other `names` it has.

    A handout often asks for labels just once, in a general sentence of its `earlier` prose.
    """
    text, earlier = (" ".join(part.casefold().split()) for part in (question, earlier))
    text = _NO_ORDER.sub("", text)
    with_earlier = ". ".join([*filter(_GENERAL.search, earlier.split(". ")), text])
    found = [t.name for t in Topic if re.search(t.value, with_earlier if t in _SAID_ONCE else text)]
    for name in names:
        words = re.escape(str(name).casefold()).replace("_", ".")
        found += [quoted(name)] * bool(re.search(rf"(?<!\w){words}(?!\w)", text))
    return found


def quoted(name: Any) -> str:
    """Return how the name of a column or a parameter stands among the topics."""
    return f"`{name}`"
