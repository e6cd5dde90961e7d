"""A hidden check of a variable says where it is wrong, but not what is right."""

import dataclasses

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from tests.values.support import recorded, verdict

TABLE = pd.DataFrame({"x": [1.5, 2.5], "y": [3, 4]}, index=["a", "b"])
NUMBERED = TABLE.reset_index(drop=True)


def comment(expected, got, inputs=({},)):
    check = dataclasses.replace(recorded(expected, inputs), hidden=True)
    return verdict(check, got).comment


@pytest.mark.parametrize(
    ("expected", "got", "sentence"),
    [
        (TABLE, TABLE, ""),
        (TABLE, TABLE.assign(y=[3, 5]), "1 of the 2 entries of column 'y' differ, first in row 'b'."),
        (NUMBERED, TABLE.assign(y=[3, 5]), "1 of the 2 entries of column 'y' differ."),
        (TABLE, TABLE.assign(secret=1, more=2, most=3), "The table does not have the right columns."),
        (TABLE.x, 1.5, "The answer should be a Series."),
        (NUMBERED, NUMBERED[:1], "The table has the wrong number of rows."),
        (TABLE, NUMBERED, "The row labels are not the right ones."),
        (TABLE, TABLE[::-1], "The rows are not in the right order."),
        (NUMBERED, NUMBERED[::-1], "The rows are not in the right order."),
        (TABLE, TABLE.astype(str), "Column 'x' has the wrong type of values."),
        (1.5, 2.5, ""),
    ],
)  # fmt: skip
def test_tables(expected, got, sentence):
    assert comment(lambda: expected, lambda: got) == sentence


def test_a_check_with_hidden_inputs_says_nothing():
    assert comment(lambda n: TABLE, lambda n: TABLE + n, [{"n": 1}]) == ""


def test_figures():
    def right():
        return plt.subplot(xlabel="x", yscale="log").plot([1, 3, 2])

    for draw, sentence in (
        (lambda: plt.semilogy([1, 3, 2]), "The plot has no label on its x axis."),
        (lambda: plt.plot([1, 3, 2]), "The plot should have a log scale on its y axis."),
        (lambda: plt.plot([1, 3, 4]), "The plot does not have the right line."),
    ):
        assert comment(right, draw) == sentence


def test_models():
    Ridge = pytest.importorskip("sklearn.linear_model").Ridge
    for model, words in (
        (Ridge(), "not been fitted"),
        (Ridge(2).fit(TABLE, [1, 2]), "The model's parameter `alpha` is not right."),
        (Ridge().fit(TABLE, [1, 3]), "What the model learned is not right."),
    ):
        assert words in comment(lambda: Ridge().fit(TABLE, [1, 2]), lambda model=model: model)
