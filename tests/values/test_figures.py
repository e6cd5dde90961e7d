"""A figure is judged by what it shows, whichever calls drew it."""

import base64
import dataclasses

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn
from matplotlib.figure import Figure

from autograder.course.reference import reference_warning
from tests.values.support import recorded, verdict

plt.switch_backend("agg")
X, Y = np.array([1.0, 2.0, 4.0, 8.0]), np.array([3.0, 1.0, 4.0, 2.0])
NAMES = ["asia", "europe", "america", "africa"]
FRAME = pd.DataFrame({"x": X, "y": Y, "name": NAMES, "group": [0, 1, 0, 1]})
DAYS = pd.date_range("2020-01-01", periods=4)
MONTH_ENDS = pd.date_range("2020-01-01", periods=4, freq=pd.offsets.MonthEnd())


def steps(*calls):
    """Return a function that makes the calls and returns nothing."""

    def draw():
        for call in calls:
            call()

    return draw


def labels():
    plt.xlabel("x")
    plt.ylabel("y")


def without_pyplot():
    figure = Figure()
    figure.subplots().scatter(X, Y)
    figure.supxlabel("x")
    figure.supylabel("y")
    return figure


def figure_and_axes():
    figure, axes = plt.subplots()
    axes.scatter(X, Y)
    axes.set(xlabel="X values", ylabel="Y", title="c")
    return figure, axes


def two_plots(*drawings):
    figure, axes = plt.subplots(1, 2)
    for one, (method, y) in zip(axes, drawings):
        getattr(one, method)(X, y)
    return figure


def sine(end, points, height=1):
    x = np.linspace(0, end, points)
    return plt.plot(x, height * np.sin(x))


def by_group(names):
    for _, part in FRAME.groupby("group"):
        plt.scatter(part.x, part.y)
    plt.legend(list(names))


REFERENCES = {
    "scatter": steps(lambda: plt.scatter(X, Y), labels),
    "lines": steps(lambda: plt.plot(X, Y), lambda: plt.plot(X, 2 * Y), lambda: plt.axhline(2)),
    "log": lambda: plt.semilogy(X, Y),
    "bars": lambda: plt.bar(NAMES, Y),
    "bars at numbers": lambda: plt.bar(X, Y),
    "histogram": steps(lambda: plt.hist(Y, bins=3)),
    "image": lambda: plt.imshow([X, Y]),
    "dates": lambda: plt.plot(DAYS, Y),
    "months": lambda: plt.plot(MONTH_ENDS, Y),
    "periods": lambda: pd.Series(Y, MONTH_ENDS).plot(),
    "two": lambda: two_plots(("plot", Y), ("scatter", Y)),
    "fit": lambda: plt.plot(X, Y, "o", X[[2, 0, 3, 1]], 1 + X[[2, 0, 3, 1]] / 2),
    "groups": lambda: by_group("ab"),
    "curve": lambda: sine(3, 50),
    "staircase": lambda: plt.plot([0, 0, 1, 1], [0, 0.5, 0.5, 1]),
    "tiny": lambda: plt.semilogy([1e-6, 1e-8]),
    "legend": lambda: FRAME.plot(y=["x", "y"]),
    "side by side": lambda: FRAME.plot.bar(y=["x", "y"]),
    "boxes": lambda: plt.boxplot([X, Y]) and plt.xticks([1, 2], ["x", "y"]) and None,
    "pie": steps(lambda: plt.pie(Y, labels=NAMES)),
    "seaborn bars": lambda: seaborn.barplot(FRAME, x="group", y="y"),
}
CHECKS = {}

RIGHT = [
    ("scatter", steps(lambda: plt.plot(X[::-1], Y[::-1], "o"), labels, lambda: plt.show())),
    ("scatter", steps(lambda: plt.scatter(X[2:], Y[2:]), lambda: plt.scatter(X[:2], Y[:2]), labels, plt.close)),
    ("scatter", lambda: (plt.scatter(X, Y), labels(), plt.show(), plt.gcf())[-1]),
    ("scatter", lambda: FRAME.plot.scatter("x", "y", c="group", colormap="viridis")),
    ("scatter", lambda: seaborn.scatterplot(FRAME, x="x", y="y", hue="name")),
    ("scatter", lambda: seaborn.relplot(FRAME, x="x", y="y")),
    ("scatter", without_pyplot),
    ("scatter", figure_and_axes),
    ("lines", steps(lambda: plt.hlines(2, 0, 9), lambda: plt.plot(X[::-1], 2 * Y[::-1], "o--"), lambda: plt.plot(X, Y), lambda: plt.axvline(0))),
    ("lines", lambda: FRAME.assign(z=2 * Y, level=2).plot(x="x", y=["y", "z", "level"])),
    ("log", steps(lambda: seaborn.lineplot(FRAME, x="x", y="y"), lambda: plt.yscale("log"))),
    ("log", steps(lambda: plt.semilogy(X, Y), lambda: plt.scatter(X, Y))),
    ("bars", lambda: FRAME.sort_values("y").plot.barh(x="name", y="y")),
    ("bars", lambda: seaborn.barplot(FRAME, x="name", y="y", hue="group")),
    ("bars", steps(lambda: plt.bar(range(4), Y), lambda: plt.xticks(range(4), [n.title() for n in NAMES]))),
    ("bars at numbers", lambda: pd.Series(Y, X).plot.bar()),
    ("histogram", lambda: plt.hist(Y, bins=3, rwidth=0.8)),
    ("histogram", lambda: plt.hist(Y, bins=3, histtype="step")),
    ("histogram", lambda: plt.stairs(*np.histogram(Y, 3))),
    ("histogram", lambda: FRAME.hist("y", bins=3)),
    ("histogram", lambda: seaborn.histplot(Y, bins=3)),
    ("image", lambda: seaborn.heatmap([X, Y], annot=True)),
    ("dates", lambda: pd.Series(Y, DAYS).plot()),
    ("months", REFERENCES["periods"]),
    ("periods", REFERENCES["months"]),
    ("two", lambda: two_plots(("scatter", Y), ("plot", Y))),
    ("fit", lambda: plt.plot(X, Y, "o", [0, 10], [1, 6])),
    ("fit", steps(lambda: plt.scatter(X, Y), lambda: plt.axline((0, 1), slope=0.5))),
    ("curve", lambda: sine(3, 200)),
    ("groups", lambda: seaborn.scatterplot(x=X, y=Y, hue=list("abab"), hue_order=["b", "a"])),
    ("staircase", lambda: plt.plot([0, 0, 0.5, 1, 1], [0, 0.5, 0.5, 0.5, 1], [0, 1], [0, 1])),
    ("dates", lambda: plt.plot(DAYS.strftime("%Y-%m-%d"), Y)),
    ("legend", lambda: FRAME.plot(y=["y", "x"], label=["Y", "other words"])),
    ("boxes", lambda: seaborn.boxplot(FRAME[["y", "x"]], orient="h")),
    ("pie", lambda: pd.Series(Y, NAMES)[::-1].plot.pie(autopct="%d")),
]  # fmt: skip

WRONG = [
    ("scatter", lambda: None, "nothing is drawn"),
    ("scatter", lambda: 3, "should be a figure with 1 plot, but it is a single number"),
    ("scatter", steps(lambda: plt.scatter(X, Y), lambda: plt.xlabel("x")), "no label on its y axis"),
    ("scatter", steps(lambda: plt.scatter(Y, X), labels), "x and y swapped"),
    ("scatter", steps(lambda: plt.scatter(X, Y[::-1]), labels), "has a point at (1.0, 2.0), but should have one at (1.0, 3.0)"),
    ("scatter", steps(lambda: plt.scatter(X[1:], Y[1:]), labels), "3 points, but should show 4"),
    ("scatter", steps(lambda: plt.plot(X, Y, "o-"), labels), "should show 4 points, but it shows 1 line"),
    ("scatter", steps(lambda: plt.scatter(X, Y, visible=False), labels), "shows nothing"),
    ("lines", steps(lambda: plt.plot(X, Y), lambda: plt.plot(X, 2 * Y)), "horizontal line at 2.0"),
    ("log", lambda: plt.plot(X, Y), "log scale on its y axis"),
    ("log", lambda: plt.semilogy(Y), "point 1 is (0.0, 3.0), not (1.0, 3.0)"),
    ("bars", lambda: plt.bar(NAMES[::-1], Y), "one of height 3.0 at 'asia'"),
    ("bars", lambda: plt.bar(range(4), Y), "should have the categories"),
    ("histogram", lambda: plt.hist(Y, bins=3, density=True), "a bar of height"),
    ("histogram", lambda: plt.hist(Y, bins=9), "4 bars, but should show 3 (one of height 0"),
    ("image", lambda: plt.imshow([Y, X]), "wrong values"),
    ("dates", lambda: plt.plot(DAYS + pd.Timedelta(days=1), Y), "not (2020-01-01, 3.0)"),
    ("months", lambda: pd.Series(Y, MONTH_ENDS + pd.offsets.MonthEnd()).plot(), "not (2020-01-31, 3.0)"),
    ("two", lambda: two_plots(("plot", Y), ("scatter", 2 * Y)), "Plot 2 has a point"),
    ("two", lambda: plt.plot(X, Y), "2 plots, not 1"),
    ("fit", lambda: plt.plot(X, Y, "o", [0, 10], [1, 6.1]), "one from (1.0, 1.5) to (8.0, 5.0)"),
    ("fit", lambda: plt.plot(X, Y, "o", [1, 2], [1.5, 2]), "one from"),
    ("curve", lambda: sine(3, 200, height=1.05), "should have one"),
    ("groups", lambda: plt.scatter(X, Y), "the right values"),
    ("groups", lambda: plt.scatter(X, Y, c=[0, 0, 1, 1]), "the right values"),
    ("groups", lambda: by_group("ba"), "mixes up the labels"),
    ("groups", lambda: seaborn.scatterplot(x=X, y=Y, hue=list("baba")), "mixes up the labels"),
    ("tiny", lambda: plt.semilogy([1e-6, 1e-7]), "to (1.0, 1e-08)"),
    ("legend", lambda: FRAME.plot(y=["x", "y"], label=["y", "x"]), "mixes up the labels"),
    ("side by side", lambda: FRAME.plot.bar(y=["x", "y"], stacked=True), "shows 8 stacked bars"),
    ("boxes", lambda: FRAME.assign(y=Y + 1)[["x", "y"]].plot.box(), "one at 'y' whose whiskers and quartiles are 1.0, 1.75, 2.5, 3.25, 4.0"),
    ("pie", steps(lambda: plt.pie(Y[::-1], labels=NAMES)), "the share 0.3 for 'asia'"),
]  # fmt: skip

UNSURE = [
    ("two", steps(lambda: plt.plot(X, Y), lambda: plt.show(), lambda: plt.scatter(X, Y)), "laid out"),
    ("groups", lambda: plt.scatter(X, Y, c=FRAME.group), "No legend"),
    ("groups", lambda: plt.plot(X[::2], Y[::2], "ko", X[1::2], Y[1::2], "kx"), "No legend"),
    ("seaborn bars", steps(lambda: plt.bar([0, 1], [3.5, 1.5]), labels), "lacks an error bar"),
    ("log", lambda: plt.semilogy(X, Y, X, Y + 1), "also shows 1 line"),
    ("curve", lambda: sine(2.9, 200), "close to ours"),
]  # fmt: skip


QUESTIONS = {
    "scatter": "Scatter y against x. Label the axes.",
    "side by side": "Draw grouped bars.",
}


def check_for(name):
    if name not in CHECKS:
        CHECKS[name] = recorded(REFERENCES[name], question=QUESTIONS.get(name))
    return CHECKS[name]


@pytest.mark.parametrize(("name", "draw"), RIGHT)
def test_right_figures(name, draw):
    assert verdict(check_for(name), draw).detail == ""


@pytest.mark.parametrize(("name", "draw", "words"), WRONG)
def test_wrong_figures(name, draw, words):
    result = verdict(check_for(name), draw)
    assert words in result.failure.problem and not result.unsure


@pytest.mark.parametrize(("name", "draw", "words"), UNSURE)
def test_figures_for_staff(name, draw, words):
    result = verdict(check_for(name), draw)
    assert words in result.unsure and result.score == 0


def test_the_order_of_bars_counts_if_the_author_says_so():
    check = recorded(REFERENCES["bars"], ordered=True)
    assert verdict(check, lambda: FRAME.plot.bar(x="name", y="y")).passed
    assert "another order" in verdict(check, lambda: plt.bar(NAMES[::-1], Y[::-1])).detail
    assert verdict(check, lambda: plt.barh(NAMES[::-1], Y[::-1])).passed  # read from the top
    assert verdict(check, lambda: plt.barh(NAMES, Y)).unsure


def test_unsorted_bars_go_to_staff_if_ours_are_sorted():
    sizes = pd.Series({"age": 0.3, "height": 0.1, "soil": 0.4, "water": 0.2})
    check = recorded(lambda: sizes.sort_values().plot.barh())
    assert verdict(check, lambda: sizes.sort_values(ascending=False).plot.bar()).passed
    assert "not sorted" in verdict(check, lambda: sizes.plot.barh()).unsure
    free = recorded(lambda: sizes.sort_values().plot.barh(), ordered=False)
    assert verdict(free, lambda: sizes.plot.barh()).passed
    letters = pd.Series(list("abbbccdddd"))
    counts = recorded(lambda: letters.value_counts().plot.bar())
    assert verdict(counts, lambda: letters.value_counts(sort=False).plot.bar()).passed


def test_the_students_picture_is_in_the_result_and_not_in_the_key():
    (picture,) = verdict(check_for("log"), lambda: plt.plot(X, Y), pictures=True).pictures
    assert base64.b64decode(picture).startswith(b"\x89PNG")
    assert check_for("log").expected[0].png_files == []


def test_a_picture_is_kept_from_the_student_only_if_it_shows_hidden_inputs():
    for inputs, secret in (({}, False), ({"y": Y}, True)):
        check = dataclasses.replace(recorded(lambda y=Y: plt.plot(y), [inputs]), hidden=True)
        assert verdict(check, lambda y=Y: plt.plot(y), pictures=True).pictures_are_secret == secret


def test_a_figure_that_was_already_open_is_neither_judged_nor_closed():
    earlier = plt.plot([0, 1], [5, 7])[0].figure
    try:
        assert verdict(check_for("log"), steps(lambda: plt.semilogy(X, Y))).passed
        assert plt.gcf() is earlier and len(earlier.axes[0].lines) == 1
    finally:
        plt.close(earlier)


def test_a_plot_made_while_debugging_is_not_the_answer():
    debugging = steps(lambda: plt.plot(X))
    assert verdict(recorded(lambda: None), debugging).passed
    assert "`return` missing" in verdict(recorded(lambda: 1.0), debugging).detail


def test_a_judge_reads_the_plots():
    body = "return None if got.plots[0].title and len(got.plots[0].points) == 4 else 'No title.'"
    check = recorded(figure_and_axes, judge_body=body)
    assert verdict(check, figure_and_axes).passed
    assert verdict(check, without_pyplot).failure.problem == "No title."


def test_an_author_is_warned_of_what_is_not_compared():
    assert "staff" in reference_warning(recorded(lambda: plt.quiver(X, Y, Y, X)))
    assert reference_warning(check_for("bars")) is None
