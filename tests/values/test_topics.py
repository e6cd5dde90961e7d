"""One answer under two wordings: a detail counts if the question speaks of it."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from sklearn.linear_model import Ridge

from autograder.values.topics import topics_in
from tests.values.support import recorded, verdict

plt.switch_backend("agg")
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "kind": RNG.choice(list("abc"), 60, p=[0.5, 0.3, 0.2]),
        "ill": (np.arange(60) % 3 == 0) * 1,
        "age": RNG.uniform(20, 80, 60),
        "pulse": RNG.normal(70, 9, 60),
    }
)


def means(table):
    return table.groupby("kind").pulse.mean()


def counts(table):
    return table.kind.value_counts()


def crossed(table):
    return pd.crosstab(table.kind, table.ill)


def scatter(table, x="age", y="pulse", **more):
    plt.scatter(table[x], table[y]).axes.set(xlabel=x.title(), ylabel=y.title(), **more)


def by_health(table, names=("Well", "Sick"), legend=True):
    for name, (_, part) in zip(names, table.groupby("ill")):
        plt.scatter(part.age, part.pulse, label=name)
    if legend:
        plt.legend()


def two_plots(table, grid):
    for axes, name in zip(plt.subplots(*grid)[1], ("age", "pulse")):
        axes.hist(table[name])


def boxes(table):
    plt.boxplot([part for _, part in table.groupby("kind").pulse])
    plt.gca().set(xticks=[1, 2, 3], xticklabels=list("abc"), ylabel="Pulse")


def with_zero_line(table):
    plt.plot(table.pulse - 70)
    plt.axhline(0)


def two_lines(table, *dashes):
    for name, style in zip(("age", "pulse"), dashes):
        plt.plot(table[name], ls=style)


def margins(*dashes):
    a, b = np.meshgrid(np.linspace(-2, 2, 30), np.linspace(-2, 2, 30))
    plt.contour(a, b, a + b**2, [-1, 0, 1], colors="k", linestyles=dashes)


def outcome(reference, answer, question):
    result = verdict(recorded(reference, [{"table": TABLE}], question=question), answer)
    return "right" if result.passed else "unsure" if result.unsure else result.status.value


CASES = {
    "order": (means, lambda t: means(t)[::-1], "The mean of each kind, in any order.", "unsure", "The means, sorted by kind.", "wrong"),
    "rows": (crossed, lambda t: crossed(t).T, "Count each pair.", "unsure", "Have a row for each kind.", "wrong"),
    "columns": (lambda t: t[:3], lambda t: t[:3][["kind", "age"]], "The first three.", "unsure", "The first three, with `pulse`.", "wrong"),
    "more columns": (lambda t: t[["kind", "age"]], lambda t: t, "Who they are.", "unsure", "Their kind and age.", "wrong"),
    "column order": (lambda t: t[["age", "ill"]], lambda t: t[["ill", "age"]], "Keep age and ill.", "right", "Keep the columns age and ill, in that order.", "unsure"),
    "blanks": (lambda t: crossed(t[:4]), lambda t: crossed(t[:4]).replace(0, np.nan), "Count each pair.", "unsure", "Give 0 for none.", "wrong"),
    "rounding": (lambda t: t.age.mean(), lambda t: round(t.age.mean(), 3), "The mean.", "right", "Do not round it.", "unsure"),
    "labels": (scatter, lambda t: plt.scatter(t.age, t.pulse), "Draw them.", "unsure", "Label both axes.", "wrong"),
    "a library's label": (lambda t: sns.boxplot(t, x="kind", y="pulse"), boxes, "Label the pulse axis.", "right", "Label both axes.", "unsure"),
    "direction": (scatter, lambda t: scatter(t, "pulse", "age"), "Draw age and pulse.", "unsure", "Draw pulse against age.", "wrong"),
    "title": (lambda t: scatter(t, title="All"), scatter, "Draw them.", "unsure", "Add a title.", "wrong"),
    "legend": (by_health, lambda t: by_health(t, legend=False), "Draw them.", "unsure", "Add a legend.", "wrong"),
    "colour bar": (lambda t: plt.colorbar(plt.imshow(crossed(t))).ax.figure, lambda t: plt.imshow(crossed(t)), "Draw it.", "unsure", "Add a colorbar.", "wrong"),
    "colour map": (lambda t: plt.imshow(crossed(t), "gray"), lambda t: plt.imshow(crossed(t), "gray_r"), "Draw it.", "right", "Draw it with 0 as black.", "unsure"),
    "colour limits": (lambda t: plt.imshow(crossed(t), vmin=0, vmax=60), lambda t: plt.imshow(crossed(t)), "Draw it.", "right", "Let the colours run from 0 to 60.", "unsure"),
    "a named colour": (lambda t: plt.plot(t.age, "r"), lambda t: plt.plot(t.age), "Draw it.", "right", "Draw a red line.", "unsure"),
    "a shade of it": (lambda t: plt.plot(t.age, "r"), lambda t: plt.plot(t.age, "crimson"), "Draw it.", "right", "Draw a red line.", "right"),
    "dashes": (lambda t: plt.plot(t.age, "--"), lambda t: plt.plot(t.age), "Draw it.", "right", "Draw a dashed line.", "unsure"),
    "other dashes": (lambda t: plt.axhline(3, ls="--"), lambda t: plt.hlines(3, 0, 1, linestyles=":"), "Draw it.", "right", "Draw a dashed line.", "right"),
    "dashes on the wrong line": (lambda t: two_lines(t, "--", "-"), lambda t: two_lines(t, "-", "--"), "Draw both.", "right", "Draw age dashed.", "unsure"),
    "dots on the right line": (lambda t: two_lines(t, "--", "-"), lambda t: two_lines(t, ":", "-"), "Draw both.", "right", "Draw age dashed.", "right"),
    "markers": (lambda t: plt.plot(t.age, "o-"), lambda t: plt.plot(t.age), "Draw it.", "right", "Draw it with markers.", "unsure"),
    "transparency": (lambda t: plt.hist(t.age, alpha=0.5)[2], lambda t: plt.hist(t.age), "Draw it.", "right", "Make it transparent.", "unsure"),
    "aspect": (lambda t: scatter(t, aspect=1), scatter, "Draw them.", "right", "Use an equal aspect.", "unsure"),
    "shared axes": (lambda t: crossed(t).plot(subplots=True), lambda t: crossed(t).plot(subplots=True, sharex=False, xlabel="kind"), "Draw both.", "right", "They share the x axis.", "unsure"),
    "types": (crossed, lambda t: crossed(t) * 1.0, "Count each pair.", "right", "Count them, as integers.", "unsure"),
    "row numbers": (lambda t: t[t.ill > 0].reset_index(drop=True), lambda t: t[t.ill > 0], "Keep the ill.", "right", "Then reset the index.", "unsure"),
    "a seed": (lambda t: Ridge(random_state=0).fit(t[["age"]], t.ill), lambda t: Ridge().fit(t[["age"]], t.ill), "Fit it.", "right", "Use random_state=0.", "unsure"),
    "places": (lambda t: two_plots(t, (2, 1)), lambda t: two_plots(t.rename(columns={"age": "pulse", "pulse": "age"}), (2, 1)), "Draw both.", "right", "Put age on top.", "unsure"),
    "the same axes": (scatter, lambda t: plt.scatter(t.age, t.pulse), "Draw the labels on the same axes.", "unsure", "Label the pulse axis.", "wrong"),
    "one label": (scatter, lambda t: plt.scatter(t.age, t.pulse).axes.set(ylabel="Pulse"), "Label the pulse axis.", "unsure", "Label the axes.", "wrong"),
    "an incidental word": (means, lambda t: means(t)[::-1], "Give the interest on orders by kind.", "unsure", "Give them in order.", "wrong"),
    "a guide": (lambda t: (plt.plot(t.age), plt.axhline(50)), lambda t: plt.plot(t.age), "Draw it.", "unsure", "Mark the age of 50.", "wrong"),
    "numbered bars": (lambda t: pd.Series([9, 5, 2], ["M2", "M3", "M1"]).plot.bar(), lambda t: plt.bar(["M1", "M2", "M3"], [2, 9, 5]), "Draw bars.", "right", "Draw bars, sorted.", "unsure"),
    "bars between whole numbers": (lambda t: plt.bar([0.5, 1.5, 2.5], counts(t), tick_label=counts(t).index), lambda t: plt.bar(counts(t).index, counts(t)), "Draw bars.", "right", "Draw bars, sorted.", "right"),
    "cells": (lambda t: sns.heatmap(crossed(t)), lambda t: sns.heatmap(crossed(t).iloc[[1, 0, 2]]), "Draw it.", "right", "Draw it, sorted by kind.", "unsure"),
    "baseline": (with_zero_line, lambda t: plt.plot(t.pulse - 70), "Draw them.", "unsure", "Add a line at zero.", "wrong"),
    "limits": (lambda t: scatter(t, ylim=(0, 120)), scatter, "Draw them.", "right", "Start the y axis at 0.", "unsure"),
    "orientation": (lambda t: means(t).plot.barh(), lambda t: means(t).plot.bar(), "Draw bars.", "right", "Draw horizontal bars.", "unsure"),
    "sorted bars": (lambda t: counts(t).plot.bar(), lambda t: counts(t)[::-1].plot.bar(), "Draw bars.", "right", "Draw bars, tallest first.", "unsure"),
    "sorted bars that lie flat": (lambda t: counts(t).plot.bar(), lambda t: counts(t)[::-1].plot.barh(), "Draw bars.", "right", "Draw bars, tallest first.", "right"),
    "bins": (lambda t: plt.hist(t.age, 8)[2], lambda t: plt.hist(t.age, 12)[2], "Draw a histogram.", "unsure", "Draw a histogram with 8 bins.", "wrong"),
    "other data in other bins": (lambda t: plt.hist(t.age, 8)[2], lambda t: plt.hist(t.pulse, 12)[2], "Draw a histogram.", "wrong", "Draw a histogram with 8 bins.", "wrong"),
    "density": (lambda t: plt.hist(t.age)[2], lambda t: plt.hist(t.age, density=True)[2], "Draw a histogram.", "unsure", "Draw a histogram of the counts.", "wrong"),
    "kind of mark": (lambda t: means(t).plot.bar(), lambda t: means(t).plot(), "Show the means.", "unsure", "Draw a bar chart.", "wrong"),
    "stacks": (lambda t: crossed(t).plot.bar(), lambda t: crossed(t).plot.bar(stacked=True), "Draw bars.", "unsure", "Draw grouped bars.", "wrong"),
    "arrangement": (lambda t: two_plots(t, (1, 2)), lambda t: two_plots(t, (2, 1)), "Draw both.", "unsure", "Draw them side by side.", "wrong"),
    "several plots": (lambda t: crossed(t).plot(subplots=True), lambda t: crossed(t).plot(), "Draw both.", "unsure", "Use two subplots.", "wrong"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_detail(case):
    reference, answer, silent, if_silent, asking, if_asked = CASES[case]
    found = [outcome(reference, answer, question) for question in (silent, asking)]
    assert found == [if_silent, if_asked]
    assert outcome(reference, reference, asking) == "right"


@pytest.mark.parametrize(
    ("names", "wanted"),
    [(("0", "1"), "right"), (("ill = 0", "ill = 1"), "right"), (("1", "0"), "unsure")],
)
def test_a_legend_may_name_groups_as_the_data_does(names, wanted):
    assert outcome(by_health, lambda table: by_health(table, names), "Add a legend.") == wanted


@pytest.mark.skipif(matplotlib.__version_info__ < (3, 8), reason="contours keep no levels")
@pytest.mark.parametrize(
    ("dashes", "wanted"), [((":", "-", ":"), "right"), (("-", "--", "-"), "unsure")]
)
def test_the_right_contours_must_be_dashed(dashes, wanted):
    question = "Draw the boundary, and the margins dashed."
    assert (
        outcome(lambda t: margins("--", "-", "--"), lambda t: margins(*dashes), question) == wanted
    )


def test_bars_of_counts_may_be_named_as_the_data_does():
    def bars(names):
        return lambda table: crossed(table).set_axis(names, axis=1).plot.bar(stacked=True)

    reference = bars(["Well", "Sick"])
    found = [outcome(reference, bars(names), "Add a legend.") for names in ([0, 1], [1, 0])]
    assert found == ["right", "unsure"]


def test_a_label_that_a_library_gave_a_variable_is_no_demand():
    check = recorded(lambda: sns.heatmap(crossed(TABLE)), question="Label the colour bar.")
    unlabelled = crossed(TABLE).rename_axis(index=None, columns=None)
    assert verdict(check, lambda: sns.heatmap(unlabelled)).passed


def test_only_a_general_sentence_speaks_for_later_questions():
    assert "ALL_LABELS" in topics_in("Draw it.", "Use any library. Label both axes of each plot.")
    assert topics_in("Draw it.", "Sort all of them. Write `f`, and label both axes.") == []
