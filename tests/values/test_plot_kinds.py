"""Kinds of plot beyond the labs' own: each reference, then other drawings and their verdicts."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from scipy.cluster.hierarchy import dendrogram, linkage

from tests.values.support import recorded, verdict

plt.switch_backend("agg")
RNG = np.random.default_rng(0)
A, B, C = RNG.normal(size=(3, 40))
X, GRID = np.arange(1.0, 5), np.meshgrid(*[np.linspace(-2, 2, 30)] * 2)
LOW, MID, TOP = np.array([[4.0, 3, 5, 2], [2, 6, 1, 3], [1, 2, 2, 4]])
HOURS = pd.Series(np.arange(30.0) % 7, pd.date_range("2021-01-01", periods=30, freq="60min"))
MONTHS = pd.Series(LOW, pd.date_range("2021-01-01", periods=4, freq="MS"))
CELLS = np.array([[120.0, 7, 3], [15, 64, 9], [1, 22, 48]])
SCORES = np.linalg.svd(np.c_[A - A.mean(), B - B.mean()], full_matrices=False)[0]
STAIRS = np.array([[0, 0, 0.2, 0.2, 0.5, 0.5, 1], [0, 0.4, 0.4, 0.8, 0.8, 1, 1]])


def bowl(tilt=0.0, step=1):
    a, b = (part[::step, ::step] for part in GRID)
    return a, b, a**2 + 3 * b**2 + tilt * a


def stack(third_base):
    return plt.bar(X, LOW), plt.bar(X, MID, bottom=LOW), plt.bar(X, TOP, bottom=third_base)


def band(*edges):
    plt.plot(X, LOW)
    for low, high in edges:
        plt.fill_between(X, low, high, color="C0")


def twins(left, right):
    plt.plot(X, left)
    plt.twinx().plot(X, right)


def labelled(x, y, scale=1):
    plt.scatter(A * scale, B).axes.set(xlabel=x, ylabel=y)


def written(place, numbers=CELLS, draw=plt.imshow):
    draw(CELLS)
    for (row, column), number in np.ndenumerate(numbers):
        plt.annotate(f"{number:.0f}", place(row, column))


def with_points(draw):
    draw()
    plt.scatter(A / 2, B / 2).axes.set(xlim=(-2, 2), ylim=(-2, 2))


def regions(steps, slope=0.7):
    a, b = np.meshgrid(*[np.linspace(-2, 2, steps)] * 2)
    plt.contourf(a, b, (b > slope * a) * 1.0)


def roc(x="False positive rate", y="True positive rate", shaded=None):
    plt.plot(*STAIRS)[0].axes.set(xlabel=x, ylabel=y)
    if shaded:
        plt.fill_between(STAIRS[0], shaded * STAIRS[1])


def saved_and_cleared(path):
    plt.plot(X, LOW)
    plt.gcf().savefig(path, dpi=5)
    plt.clf()


# fmt: off
def highlighted():
    plt.bar(X, LOW)
    plt.bar(X[2], LOW[2])


def as_text(every):
    plt.plot(LOW)
    plt.xticks(range(0, 4, every), MONTHS.index.strftime("%b '%y")[::every])


def classes(names, cells=CELLS[:2, :2]):
    sns.heatmap(cells, xticklabels=names, yticklabels=names)


def diagonal(in_axes):
    (line,) = plt.plot(*STAIRS)
    plt.plot([0, 1], [0, 1], transform=line.axes.transAxes if in_axes else line.axes.transData)
    line.axes.set(xlim=(0, 1), ylim=(0, 1))


def two_lines(draw):
    draw(X, LOW, label="train"), draw(X, MID, label="test"), plt.legend()


def dodged(series):
    for shift, (at, heights) in zip((-0.25, 0, 0.25), series):
        plt.bar(np.add(at, shift), heights, 0.25)


def rectangles(heights):
    corners = [[(x - 0.4, 0), (x + 0.4, 0), (x + 0.4, h), (x - 0.4, h)] for x, h in zip(X, heights)]
    plt.gca().add_collection(matplotlib.collections.PolyCollection(corners))
    plt.autoscale()


def with_colour_bar(points, bar):
    plt.scatter(A, B, c=plt.get_cmap(points)(plt.Normalize()(C)))
    plt.colorbar(plt.cm.ScalarMappable(plt.Normalize(C.min(), C.max()), bar), ax=plt.gca())


def tree(data, **options):
    dendrogram(linkage(data[:12, None]), **options)


def two_plots(plots):
    for axes, values in zip(plots, (LOW, MID)):
        axes.plot(values)


def halves(names=("up", "down"), split=True, **options):
    hue = np.where(C > 0, *names)
    sns.violinplot(x=np.where(B > 0, "a", "b"), y=A, hue=hue, split=split, **options)


def noted(place, text="best"):
    plt.scatter(A, B).axes.annotate(text, (A[place], B[place]))


def with_values(values):
    plt.bar_label(plt.bar(list("abcd"), LOW), [f"{value:.1f}" for value in values])


def margins(levels):
    plt.contour(*GRID, GRID[0] + GRID[1], levels)


def titled(*titles):
    for axes, values, title in zip(plt.subplots(1, 2)[1], (LOW, MID), titles):
        axes.plot(values), axes.set_title(title)


def ringed(ring):
    plt.scatter(A, B, c=C > 0)
    ring(A[:5], B[:5])


def circles(xs, ys):
    for xy in zip(xs, ys):
        plt.gca().add_patch(plt.Circle(xy, 0.1, fill=False))


def three_regions(draw):
    draw(*GRID, np.digitize(GRID[0] + GRID[1] / 2, [-1, 1]))


def with_centres(colours):
    plt.scatter(A, B, c=C > 0)
    plt.scatter([0.5, -0.5], [0, 0], c=colours, marker="X")


def three_lines(styles, names=("low", "middle", "top")):
    for values, style, name in zip((LOW, MID, TOP), styles, names):
        plt.plot(X, values, style, label=name)
    plt.legend()


def matrix_by_hand():
    for (row, column), axes in np.ndenumerate(plt.subplots(2, 2)[1]):
        x, y = (A, B)[column], (A, B)[row]
        axes.hist(x) if row == column else axes.scatter(x, y)
        axes.set(xlabel="ab"[column], ylabel="ab"[row])


FINE = np.linspace(-3, 3, 201)
CASES = {
    "decades": (lambda: plt.plot(1970 + 10 * X, LOW), [
        ("right", lambda: (plt.plot(1970 + 10 * X, LOW), plt.xticks(1970 + 10 * X, ["80s", "90s", "00s", "10s"]))),
    ]),
    "lines that look alike": (lambda: three_lines(["k-", "k--", "k-"]), [("right", lambda: three_lines("rgb"))]),
    "numbered lines": (lambda: three_lines("rgb", "012"), [
        ("unsure", lambda: three_lines("rgb", "123")),
        ("wrong", lambda: three_lines("rgb", "120")),
        ("unsure", lambda: three_lines(["k-", "k--", "k-"], "012")),
    ]),
    "a scatter matrix": (lambda: pd.plotting.scatter_matrix(pd.DataFrame({"a": A, "b": B})), [("right", matrix_by_hand)]),
    "three regions": (lambda: three_regions(lambda *field: plt.contourf(*field, [-0.5, 0.5, 1.5, 2.5])), [
        ("unsure", lambda: three_regions(lambda a, b, z: plt.pcolormesh(a, b, z + 1))),
        ("unsure", lambda: three_regions(lambda a, b, z: [plt.contourf(a, b, z == n, [0.5, 1.5]) for n in range(3)])),
        ("right", lambda: three_regions(lambda a, b, z: plt.pcolormesh(a.T, b.T, z.T))),
        ("wrong", lambda: three_regions(lambda a, b, z: plt.pcolormesh(b, a, z))),
    ]),
    "centres": (lambda: with_centres("red"), [("unsure", lambda: with_centres([0, 1]))]),
    "split violins": (halves, [
        ("right", lambda: halves(hue_order=["up", "down"], inner="quart")),
        ("right", lambda: halves(hue_order=["down", "up"])),
        ("unsure", lambda: halves(split=False)),
        ("wrong", lambda: halves(("down", "up"))),
    ]),
    "a named point": (lambda: noted(B.argmax()), [
        ("right", lambda: noted(B.argmax(), "The best")),
        ("unsure", lambda: noted(B.argmin())),
    ]),
    "values on bars": (lambda: with_values(LOW), [("unsure", lambda: with_values(LOW[::-1]))]),
    "margins": (lambda: margins([-1, 0, 1]), [
        ("unsure", lambda: margins([0])),
        ("unsure", lambda: margins([-0.5, 0, 0.5])),
    ]),
    "titles": (lambda: titled("k = 1", "k = 5"), [("unsure", lambda: titled("k = {k}", "k = {k}"))]),
    "rings": (lambda: ringed(plt.scatter), [("unsure", lambda: ringed(circles))]),
    "no rings": (lambda: plt.scatter(A, B, c=C > 0), [("unsure", lambda: ringed(plt.scatter))]),
    "a jump": (lambda: plt.plot(FINE, FINE <= 0), [
        ("unsure", lambda: plt.step([-3, 0, 3], [1, 0, 0], where="post")),
        ("wrong", lambda: plt.step([-3, 1, 3], [1, 0, 0], where="post")),
    ]),
    "a stack of areas": (lambda: plt.stackplot(X, LOW, MID), [
        ("unsure", lambda: (plt.fill_between(X, LOW + MID), plt.fill_between(X, LOW))),
        ("wrong", lambda: (plt.fill_between(X, MID), plt.fill_between(X, LOW))),
    ]),
    "a colour bar": (lambda: plt.colorbar(plt.scatter(A, B, c=C)).ax.figure, [
        ("right", lambda: with_colour_bar("plasma", "plasma")),
        ("unsure", lambda: with_colour_bar("plasma_r", "plasma")),
        ("wrong", lambda: plt.colorbar([plt.scatter([a], [b], c=[c]) for a, b, c in zip(A, B, C)][-1])),
    ]),
    "a tree": (lambda: tree(A), [
        ("unsure", lambda: tree(A, distance_sort="descending")),
        ("wrong", lambda: tree(B)),
    ]),
    "subfigures": (lambda: two_plots(plt.subplots(1, 2)[1]), [
        ("right", lambda: two_plots([part.subplots() for part in plt.figure().subfigures(1, 2)])),
        ("unsure", lambda: two_plots([part.subplots() for part in plt.figure().subfigures(2, 1)])),
        ("right", lambda: two_plots([plt.gcf().add_axes(box) for box in ((0.1, 0.1, 0.3, 0.8), (0.5, 0.2, 0.4, 0.5))])),
    ]),
    "a running total": (lambda: plt.plot(X, LOW.cumsum()), [
        ("unsure", lambda: plt.plot([0, *X], [0, *LOW.cumsum()])),
        ("wrong", lambda: plt.plot(X[:-1], LOW.cumsum()[:-1])),
    ]),
    "painted over": (lambda: plt.bar(X, LOW), [
        ("right", highlighted),
        ("right", lambda: rectangles(LOW)),
        ("wrong", lambda: rectangles(MID)),
        ("right", lambda: plt.bar(X.repeat(3), LOW.repeat(3))),
        ("wrong", lambda: plt.bar([*X, 3], [*LOW, 6])),
        ("unsure", lambda: plt.bar(X, LOW * 1.004)),
        ("wrong", lambda: plt.bar(X, LOW * 1.04)),
    ]),
    "one group over all": (lambda: plt.scatter(A, B, c=C > 0), [
        ("right", lambda: (plt.scatter(A, B), plt.scatter(A[C > 0], B[C > 0]))),
        ("wrong", lambda: (plt.scatter(A, B), plt.scatter(A[A > 0], B[A > 0]))),
        ("unsure", lambda: plt.scatter(A, B, c=(C > 0) * 1 + (C > 1))),
    ]),
    "jitter": (lambda: plt.scatter(C > 0, B), [
        ("unsure", lambda: plt.scatter((C > 0) + A / 20, B)),
        ("wrong", lambda: plt.scatter((C < 0) + A / 20, B)),
    ]),
    "months as text": (lambda: plt.plot(MONTHS), [
        ("right", lambda: plt.plot(MONTHS.index.strftime("%B %Y"), LOW)),
        ("unsure", lambda: as_text(1)),
        ("unsure", lambda: as_text(2)),
        ("unsure", lambda: plt.semilogy(MONTHS)),
        ("wrong", lambda: plt.plot(LOW)),
    ]),
    "a panel for each box": (lambda: plt.boxplot([A, B, C])["boxes"], [
        ("unsure", lambda: [axes.boxplot(one) for axes, one in zip(plt.subplots(1, 3)[1], (A, B, C))]),
        ("wrong", lambda: [axes.boxplot(one) for axes, one in zip(plt.subplots(1, 3)[1], (A, B, -C))]),
        ("unsure", lambda: plt.boxplot([A, B, C], whis=0.5)),
    ]),
    "named classes": (lambda: classes([0, 1]), [
        ("right", lambda: classes(["not spam", "spam"])),
        ("unsure", lambda: classes(["spam", "not spam"])),
        ("unsure", lambda: classes(["spam", "ham"], CELLS[1::-1, 1::-1])),
        ("wrong", lambda: classes(["ham", "spam"], CELLS[1:, 1:])),
    ]),
    "the diagonal": (lambda: diagonal(False), [("right", lambda: diagonal(True))]),
    "a legend of error bars": (lambda: two_lines(plt.plot), [
        ("right", lambda: two_lines(lambda x, y, label: plt.errorbar(x, y, 0.2, label=label))),
    ]),
    "groups with gaps": (lambda: pd.DataFrame([[0, 2, 0], [5, 7, 4], [0, 0, 1], [6, 3, 0]], [3, 4, 5, 6]).plot.bar(legend=False), [
        ("right", lambda: dodged([([6, 4], [6, 5]), ([4, 6, 3], [7, 3, 2]), ([4, 5], [4, 1])])),
    ]),
    "stack": (lambda: stack(LOW + MID), [
        ("right", lambda: [plt.bar(X, total) for total in (LOW + MID + TOP, LOW + MID, LOW)]),
        ("wrong", lambda: stack(MID)),
    ]),
    "side by side": (lambda: (plt.bar(X - 0.2, LOW, 0.4), plt.bar(X + 0.2, MID, 0.4)), [
        ("right", lambda: (plt.bar(X, LOW, 0.3), plt.bar(X + 0.3, MID, 0.3))),
        ("unsure", lambda: (plt.bar(X, LOW), plt.bar(X, MID))),
    ]),
    "band": (lambda: band((LOW - TOP, LOW + TOP)), [
        ("right", lambda: band((LOW - TOP, LOW), (LOW, LOW + TOP))),
        ("unsure", lambda: band((LOW - 1.05 * TOP, LOW + 1.05 * TOP))),
        ("unsure", lambda: plt.errorbar(X, LOW, TOP)),
        ("wrong", lambda: band((LOW - TOP / 2, LOW + TOP / 2))),
    ]),
    "one box": (lambda: plt.boxplot([*A, 9]) and None, [
        ("right", lambda: sns.boxplot(x=[*A, 9])),
        ("unsure", lambda: plt.boxplot([*A, 9], showfliers=False)),
    ]),
    "density": (lambda: pd.Series(A).plot.kde(ylabel=""), [
        ("right", lambda: sns.kdeplot(A, fill=True)),
        ("wrong", lambda: sns.kdeplot(2 * A)),
    ]),
    "hours": (lambda: plt.plot(HOURS), [
        ("right", lambda: HOURS.plot()),
        ("wrong", lambda: plt.plot(HOURS.shift(1, freq="60min"))),
    ]),
    "months": (lambda: plt.plot(MONTHS), [
        ("right", lambda: plt.plot(MONTHS.index + pd.offsets.MonthEnd(), LOW)),
        ("right", lambda: plt.plot(MONTHS.index.strftime("%Y-%m"), LOW)),
        ("wrong", lambda: plt.plot(MONTHS.index - pd.Timedelta(days=1), LOW)),
    ]),
    "line": (lambda: plt.plot(np.sort(A), np.sort(A) ** 2), [
        ("wrong", lambda: plt.plot(A, A**2)),
    ]),
    "contours": (lambda: plt.contour(*bowl()), [
        ("right", lambda: plt.pcolormesh(*bowl())),
        ("wrong", lambda: plt.contour(*bowl(tilt=6))),
    ]),
    "colour limits": (lambda: plt.imshow(CELLS), [
        ("right", lambda: plt.imshow(CELLS, vmin=0, vmax=100)),
        ("unsure", lambda: plt.imshow(CELLS, vmax=10)),
        ("wrong", lambda: plt.imshow(CELLS, vmin=-1, vmax=0)),
    ]),
    "numbers in cells": (lambda: sns.heatmap(CELLS, annot=True, cbar=False), [
        ("right", lambda: written(lambda row, column: (column, row))),
        ("unsure", lambda: written(lambda row, column: (column, row), CELLS + 5)),
        ("wrong", lambda: written(lambda row, column: (row, column))),
    ]),
    "numbers on bars": (lambda: plt.bar_label(plt.bar(X, LOW / 3), fmt="%.3f"), [
        ("right", lambda: plt.bar_label(plt.bar(X, LOW / 3), fmt="%.1f")),
        ("right", lambda: plt.bar_label(plt.bar(X, LOW / 3), [f"{n:.0%}" for n in LOW / 3])),
        ("unsure", lambda: plt.bar_label(plt.bar(X, LOW / 3), X)),
    ]),
    "regions": (lambda: with_points(lambda: regions(200)), [
        ("right", lambda: with_points(lambda: regions(80))),
        ("unsure", lambda: with_points(lambda: plt.fill_between([-2, 2], [-1.4, 1.4], 2))),
        ("wrong", lambda: with_points(lambda: regions(80, slope=1))),
        ("wrong", lambda: with_points(lambda: None)),
    ]),
    "a boundary": (lambda: with_points(lambda: plt.plot([-2, 2], [-1.4, 1.4])), [
        ("unsure", lambda: with_points(lambda: regions(80))),
    ]),
    "a staircase": (roc, [
        ("right", lambda: roc(shaded=1)),
        ("right", lambda: roc("1 - specificity", "Sensitivity")),
        ("unsure", lambda: roc(shaded=0.5)),
        ("unsure", lambda: roc("Specificity", "Sensitivity")),
        ("wrong", lambda: roc("Sensitivity", "1 - specificity")),
    ]),
    "components": (lambda: plt.scatter(*SCORES.T), [
        ("unsure", lambda: plt.scatter(*(SCORES * [1, -1]).T)),
        ("unsure", lambda: plt.scatter(*-SCORES.T)),
        ("wrong", lambda: plt.scatter(*-SCORES.T * 3)),
    ]),
    "other points": (lambda: plt.scatter(A, B), [
        ("wrong", lambda: plt.scatter(A, -B)),
    ]),
    "weeks": (lambda: labelled("Week", "Sales"), [
        ("right", lambda: labelled("Date", "Sales")),
        ("unsure", lambda: labelled("Year", "Sales")),
    ]),
    "shades": (lambda: plt.colorbar(plt.scatter(A, B, c=C)).ax.figure, [
        ("right", lambda: sns.scatterplot(x=A, y=B, hue=C, palette="coolwarm")),
        ("wrong", lambda: sns.scatterplot(x=A, y=B, hue=A)),
    ]),
    "words": (lambda: labelled("Weight (pounds)", "Mean squared error"), [
        ("right", lambda: labelled("weight", "MSE")),
        ("right", lambda: labelled("car_weight", "Loss")),
        ("unsure", lambda: labelled("Price", "MSE")),
        ("unsure", lambda: labelled("Weight (kg)", "MSE", scale=0.4536)),
        ("wrong", lambda: labelled("Weight", "MSE", scale=0.4536)),
    ]),
    "arrows": (lambda: plt.quiver(X, LOW, MID, TOP), [
        ("right", lambda: plt.quiver(X, LOW, MID, TOP, color="red")),
        ("unsure", lambda: plt.quiver(X, LOW, TOP, MID)),
    ]),
    "twin axes": (lambda: twins(LOW, TOP), [
        ("right", lambda: plt.gca().twinx().plot(X, TOP) and plt.gcf().axes[0].plot(X, LOW) and None),
        ("unsure", lambda: twins(TOP, LOW)),
        ("wrong", lambda: twins(LOW, MID)),
    ]),
    "a line by other marks": (lambda: plt.plot(X, LOW), [
        ("unsure", lambda: plt.scatter(X, LOW)),
        ("unsure", lambda: plt.bar(X, LOW)),
        ("wrong", lambda: plt.scatter(X, MID)),
        ("wrong", lambda: plt.scatter(X[1:], LOW[1:])),
    ]),
    "bars with markers": (lambda: plt.bar(X, LOW, yerr=0.5), [
        ("right", lambda: (plt.bar(X, LOW), plt.errorbar(X, LOW, 0.5, fmt="o"))),
        ("unsure", lambda: (plt.bar(X, LOW, yerr=0.5), plt.scatter(X, MID))),
        ("unsure", lambda: plt.errorbar(X, LOW, 0.5)),
        ("wrong", lambda: plt.errorbar(X, MID, 0.5)),
    ]),
    "only text": (lambda: plt.text(0, 0, "gini = 0.5"), [
        ("right", lambda: plt.text(0.5, 0.5, "Gini: 0.500")),
        ("unsure", lambda: plt.text(0, 0, "gini = 0.3")),
    ]),
    "a value and a plot": (lambda: plt.plot(X, LOW) and 2.0, [
        ("right", lambda: plt.plot(X, LOW, "r") and 2),
        ("unsure", lambda: 2.0),
        ("wrong", lambda: plt.plot(X, MID) and 2.0),
    ]),
}
# fmt: on


@pytest.mark.parametrize("kind", CASES)
def test_verdicts(kind):
    reference, answers = CASES[kind]
    if kind == "contours" and matplotlib.__version_info__ < (3, 8):  # they keep no levels
        answers = [("right", reference), *(("unsure", draw) for _, draw in answers)]
    check = recorded(reference, question="Stack the bars." if kind == "stack" else None)
    results = [verdict(check, draw) for _, draw in answers]
    found = ["right" if r.passed else "unsure" if r.unsure else r.status.value for r in results]
    assert found == [wanted for wanted, _ in answers], [result.detail for result in results]


def test_a_label_that_a_library_wrote_may_not_have_been_asked_for():
    def bare(table):
        plt.scatter(table.a, table.b)

    inputs = [{"table": pd.DataFrame({"a": A, "b": B})}]
    automatic = recorded(lambda table: table.plot.scatter("a", "b"), inputs)
    by_hand = recorded(lambda table: table.plot.scatter("a", "b", xlabel="Age"), inputs)
    assert "no label" in verdict(automatic, bare).unsure
    assert not verdict(by_hand, bare).passed and not verdict(by_hand, bare).unsure


def test_a_figure_that_is_saved_and_then_cleared_counts(tmp_path):
    check = recorded(lambda: plt.plot(X, LOW))
    assert verdict(check, lambda: saved_and_cleared(tmp_path / "a.png")).passed


def test_what_cannot_be_read_never_passes_and_is_never_surely_wrong(monkeypatch):
    def draw():
        return plt.imshow([LOW, MID])

    check = recorded(draw)
    monkeypatch.setattr("autograder.values.figures.reading.artists._image", None)
    assert (
        "cannot" in verdict(check, draw).unsure and "cannot" in verdict(recorded(draw), draw).unsure
    )
