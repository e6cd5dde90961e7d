"""Say where a variable's table, figure or model is wrong, without giving away what is right.

A variable's check is hidden, so its student never reads the comparison's own sentence. The
sentences here hold no expected value, and no text that the student's code chose.
"""

from __future__ import annotations

import re
from typing import Any

from ..values.display import show
from ..values.estimators import Estimator
from ..values.figures import Figure
from ..values.tables import Table

# Each pattern matches the start of a sentence of the comparison.
_FOR_TABLES = {
    r"The result has the wrong columns": "It does not have the right columns.",
    r"The result should be a (Series|DataFrame)": r"It should be a \1.",
    r"The result has \d+ rows": "It has the wrong number of rows.",
    r"The row labels of the result are wrong": "Its row labels are not the right ones.",
    r"The (result has the right rows|row labels of the result should)": "Check its rows' order.",
    r"The result should have a row": "Some of its rows are wrong.",
    r"(Column .+?|The result) should (hold|have the type)": r"\1 has the wrong type of values.",
}
_PLOT = r"(The plot|Plot \d+)"
_FOR_FIGURES = {
    r"The result should be a figure": "It is not a figure with the right number of plots.",
    _PLOT
    + r" (has no label on [\w ]+|has its x and y swapped|has the right [\w ,]+)\.$": r"\1 \2.",
    _PLOT + r" (should have a \w+ scale on its . axis|should [\w ]+ stacked)": r"\1 \2.",
    _PLOT: r"\1 does not show the right data.",
}
_FOR_MODELS = {
    r"The result has not been fitted": "It has not been fitted.",
    r"The result should be fitted on the columns": "It was fitted on other columns.",
    r"The result should be an? ": "It is not the right class of model.",
    r"[^`]*`\w+_` of": "What it learned is not right. Check the data that it was fitted on.",
    r"[^`]*(`\w+`) of": r"Its parameter \1 is not right.",
}
_CELLS = re.compile(r"(\d+ of the \d+ entries of .+? differ)\. In row (.+?) you have ")


def where_wrong(expected: Any, problem: str) -> str:
    """Return a safe version of the comparison's `problem`, or nothing if there is none."""
    if isinstance(expected, Table) and (cells := _CELLS.match(problem)):
        is_a_label = cells[2] in map(show, expected.row_labels())
        return f"{cells[1]}, first in row {cells[2]}." if is_a_label else f"{cells[1]}."
    kinds = {Table: _FOR_TABLES, Figure: _FOR_FIGURES, Estimator: _FOR_MODELS}
    for pattern, sentence in kinds.get(type(expected), {}).items():
        if match := re.match(pattern, problem):
            return match.expand(sentence)
    return ""
