"""Categorical naive Bayes."""

import numpy as np

from autograder import check

from .shared import (
    MANY_PRIORS,
    NO_PRIOR,
    RAW_PRIOR,
    among_winners,
    labelled,
    mistakes,
    odd_number,
    some_priors,
)

# log_priors


@check("log_priors", public=True)
def priors_small(rng):
    """The worked example, and three classes"""
    return [dict(y=np.array([7, 3, 7, 7])), dict(y=labelled(rng, [1, 2, 4]))]


@check("log_priors", trials=3, weight=2)
def priors_random(rng):
    """Unequal classes, and labels with gaps"""
    return dict(y=labelled(rng, rng.choice(np.arange(1, 30), rng.integers(3, 6), replace=False)))


@check("log_priors")
def priors_edges(rng):
    """One example, one class, and a rare class"""
    return [dict(y=labelled(rng, sizes)) for sizes in ([1], [6], [1, 300])]


mistakes("log_priors", [
    ("no_log", "np.log", "", "These are the priors themselves. The question asks for their logarithms."),
    ("divides_by_classes", "len(y)", "len(sizes)", "These priors do not sum to 1. What do you divide the counts by?"),
    ("counts", " / len(y)", "", "These are the logs of counts. A prior is a fraction."),
    ("smoothed", "sizes / len(y)", "(sizes + 1) / (len(y) + len(sizes))", "The priors seem to be smoothed. Ours are plain fractions."),
    ("unsorted", "sizes / len(y)", "[np.mean(y == label) for label in dict.fromkeys(y)]", "The classes come in order of first appearance. Look at the conventions at the top."),
])  # fmt: skip


# category_table


def feature(rng, sizes, levels, used, alpha):
    y = labelled(rng, sizes)
    values = rng.permutation(np.resize(used, len(y)))
    return dict(values=values, y=y, levels=levels, alpha=alpha)


@check("category_table", public=True)
def table_small(rng):
    """The worked example, and other amounts of smoothing"""
    example = dict(values=np.array([0, 1, 0]), y=np.array([3, 7, 3]), levels=3, alpha=1.0)
    return [example, *(feature(rng, [3, 6], 4, [0, 0, 1, 2], alpha) for alpha in (0.5, 0.0))]


@check("category_table", trials=3, weight=2)
def table_random(rng):
    """Unequal classes and random smoothing"""
    return feature(rng, [4, 9, rng.integers(12, 30)], 5, [0, 1, 1, 2, 3, 4], odd_number(rng))


@check("category_table")
def table_unseen(rng):
    """Values that never occur, with and without smoothing"""
    return [feature(rng, [5, 11], 6, [1, 1, 3], alpha) for alpha in (odd_number(rng), 0.0)]


@check("category_table")
def table_edges(rng):
    """One example, one level, and as many classes as levels"""
    cases = [([1], 3, [2]), ([2, 3], 1, [0]), ([1, 4, 7], 3, [0, 1, 2, 2])]
    return [feature(rng, *case, odd_number(rng)) for case in cases]


mistakes("category_table", [
    ("numerator_only", " + alpha * levels", "", "The rows sum to more than 1. The imaginary examples also add to the size of the class."),
    ("alpha_once", "alpha * levels", "alpha", "The rows sum to more than 1. How many imaginary examples does a class get in all?"),
    ("counts_classes", "alpha * levels", "alpha * len(counts)", "The denominator seems to use the number of classes. What is a row spread over?"),
    ("counts_seen_values", "alpha * levels", "alpha * len(set(values))", "The denominator counts only the values that occur. The others are smoothed too."),
    ("always_one", "    return (", "    alpha = 1\n    return (", "The smoothing is always 1, whatever alpha is."),
    ("joint", "counts.sum(axis=1, keepdims=True)", "len(y)", "This divides by all the examples. Each row is conditional on its own class."),
    ("drops_columns", "minlength=levels", "minlength=values.max() + 1", "The table stops at the largest value seen. A query may bring a larger one."),
    ("repeats_count_once", "values[y == label]", "np.unique(values[y == label])", "Repeats count only once. What does your code do to a cell that is named twice?"),
])  # fmt: skip


# categorical_log_joint


def tabled(rng, m, c, levels):
    counts = [rng.integers(1, 20, (c, size)) for size in levels]
    tables = [count / count.sum(1, keepdims=True) for count in counts]
    queries = rng.integers(0, levels, (m, len(levels)))
    return dict(queries=queries, log_prior=some_priors(rng, c), tables=tables)


def with_zeros(rng):
    """Query 0 is impossible in one class, and query 1 in all; query 2 is possible in all."""
    case = tabled(rng, 3, 2, [3, 4])
    case["queries"][:] = [[0, 1], [1, 3], [2, 0]]
    case["tables"][0][rng.integers(2), 0] = case["tables"][1][:, 3] = 0
    return case | dict(tables=[t / t.sum(1, keepdims=True) for t in case["tables"]])


def rare_values(rng, d, chance):
    rare = chance * rng.integers(1, 4, (d, 2))
    tables = list(np.stack([1 - rare, rare], axis=2))
    return dict(queries=np.ones((1, d), int), log_prior=some_priors(rng, 2), tables=tables)


@check("categorical_log_joint", public=True, weight=2)
def joint_small(rng):
    """Three features with different numbers of levels, and the worked example"""
    tables = [np.array([[0.8, 0.2], [0.4, 0.6]])]
    example = dict(queries=np.array([[1]]), log_prior=np.log([0.25, 0.75]), tables=tables)
    return [tabled(rng, 4, 2, [3, 2, 4]), tabled(rng, 4, 2, [3, 2, 4]), example]


@check("categorical_log_joint", public=True)
def joint_unlikely(rng):
    """The impossible, and the merely very unlikely"""
    return [with_zeros(rng), rare_values(rng, 12, 1e-30)]


@check("categorical_log_joint", weight=2)
def joint_random(rng):
    """Random tables, down to one query, one class or one feature"""
    shapes = [(9, 3, [2, 5, 3, 4]), (3, 3, [3, 3, 3]), (1, 4, [2, 3]), (4, 1, [3, 1]), (5, 2, [6])]
    return [tabled(rng, *shape) for shape in shapes]


@check("categorical_log_joint", trials=2)
def joint_zeros(rng):
    """Probabilities of exactly 0"""
    return with_zeros(rng)


@check("categorical_log_joint")
def joint_underflow(rng):
    """Hundreds of features, and tiny probabilities"""
    return [rare_values(rng, 200, 0.004), rare_values(rng, 3, 1e-25)]


mistakes("categorical_log_joint", [
    ("no_prior", "log_prior + ", "", NO_PRIOR),
    ("raw_prior", "log_prior + ", "np.exp(log_prior) + ", RAW_PRIOR),
    ("prior_per_feature", "log_prior + ", "len(tables) * log_prior + ", MANY_PRIORS),
    ("no_log", "np.log(chances)", "chances", "The table entries seem to be added as they are. They are probabilities, not logs."),
    ("underflows", "np.sum(np.log(chances), axis=0)", "np.log(np.prod(chances, axis=0))", "A very unlikely query comes out as impossible. Is there a product before your logarithm?"),
    ("pads_zeros", "np.log(chances)", "np.log(chances + 1e-12)", "Something small seems to be added inside the logarithm. An impossible value should stay impossible."),
    ("last_feature", "np.log(chances)", "np.log(chances[-1:])", "Only the last feature counts. Does your loop add to the total, or replace it?"),
])  # fmt: skip


# class_posteriors and bayes_predict


def logs(rng, m, c):
    """Quarters, all different, which single precision holds exactly."""
    return -(1 + rng.permutation(m * c).reshape(m, c)) / 4


def extreme_logs(rng):
    rows = logs(rng, 6, 3) + np.array([-1900, -1000, 0, 1200, 0, -900])[:, None]
    rows[4, rng.integers(3)] -= 1500
    rows[5, 0] = -np.inf
    return rows


@check("class_posteriors", public=True, rtol=1e-3)
def posteriors_small(rng):
    """Ordinary log joints, and the worked example"""
    return [dict(log_joint=logs(rng, 2, 3)), dict(log_joint=np.array([[-1001.0, -1000.0]]))]


@check("class_posteriors")
def posteriors_random(rng):
    """Ordinary log joints, down to one query or one class"""
    return [dict(log_joint=logs(rng, *shape)) for shape in ((6, 4), (3, 3), (1, 5), (4, 1))]


@check("class_posteriors", trials=2, rtol=1e-3)
def posteriors_extreme(rng):
    """Huge, tiny and impossible entries"""
    return dict(log_joint=extreme_logs(rng))


SHIFT = "np.max(log_joint, axis=1, keepdims=True)"

mistakes("class_posteriors", [
    ("no_shift", SHIFT, "0", "Ordinary rows are right, but extreme ones give 0/0 or inf/inf. What does exp make of -1000, or of 1000?"),
    ("one_shift", SHIFT, "log_joint.max()", "One shift serves the whole array here. What happens to a row far below the others?"),
    ("shifts_by_least", "np.max", "np.min", "This shift overflows when the entries of a row are far apart. Which entry matters most?"),
    ("not_normalised", " / np.sum(weights, axis=1, keepdims=True)", "", "The rows do not sum to 1. Where is the denominator?"),
    ("normalises_columns", "weights, axis=1", "weights, axis=0", "The columns sum to 1 here. Each query's classes should."),
    ("divides_logs", f"np.exp(log_joint - {SHIFT})", "log_joint", "This divides the logs by their sum. Bayes' rule works on probabilities."),
])  # fmt: skip


def likeliest(reference, log_joint, y):
    return [np.unique(y)[row == row.max()].tolist() for row in log_joint]


LIKELIEST = dict(judge=among_winners, expect=likeliest)


@check("bayes_predict", public=True, **LIKELIEST)
def predict_small(rng):
    """Three classes, and the worked example"""
    example = dict(log_joint=np.array([[-3.0, -0.8]]), y=np.array([7, 3, 7, 7]))
    return [dict(log_joint=logs(rng, 5, 3), y=labelled(rng, [1, 2, 3])), example]


@check("bayes_predict", weight=2, **LIKELIEST)
def predict_random(rng):
    """Labels with gaps, down to one query or one class"""
    shapes = [(30, 4), (3, 3), (1, 2), (4, 1)]
    return [dict(log_joint=logs(rng, m, c), y=labelled(rng, 1 + np.arange(c))) for m, c in shapes]


@check("bayes_predict", **LIKELIEST)
def predict_extreme(rng):
    """Ties, and huge, tiny and impossible entries"""
    rows = np.vstack([extreme_logs(rng), [[-5, -2, -2], [-np.inf, -np.inf, -3000]]])
    return dict(log_joint=rows, y=labelled(rng, [2, 3, 4]))


mistakes("bayes_predict", [
    ("positions", "np.unique(y)[np.argmax(log_joint, axis=1)]", "np.argmax(log_joint, axis=1)", "These are column numbers. Which label does each column stand for?"),
    ("indexes_examples", "np.unique(y)", "y", "The column number seems to pick a training example. y has an entry per example, not per class."),
    ("least_likely", "argmax", "argmin", "These are the least probable classes. Which is larger, -3 or -0.8?"),
    ("leaves_log_space", "argmax(log_joint", "argmax(np.exp(log_joint)", "Extreme rows go wrong. Outside log space, their entries all round to the same value."),
])  # fmt: skip
