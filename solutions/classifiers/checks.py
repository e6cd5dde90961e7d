import numpy as np

from autograder import check, mistake


def mistakes(id, table):
    for name, *edits, hint in table:
        mistake(id, name, replace=edits, hint=hint)


def odd_number(rng):
    """A parameter that is neither 1 nor whole."""
    return round(float(rng.choice([rng.uniform(0.2, 0.7), rng.uniform(2.1, 2.9)])), 2)


def labelled(rng, sizes):
    """Shuffled labels with gaps, the least negative, that do not first appear in order."""
    labels = rng.choice([3, 5, 8, 16, 33, 100], len(sizes), replace=False)
    labels[rng.integers(len(sizes))] = -rng.integers(1, 10)
    y = rng.permutation(np.repeat(labels, sizes))
    return np.roll(y, -np.argmax(y))


# nearest_neighbours and knn_classify. Coordinates are tenths, so a tie is exact or not close.


def places(X, queries, k):
    """For each query and example: -1 if it must be a neighbour, 0 if it may be, 1 if it is not."""
    squared = ((queries[:, None] - X) ** 2).sum(2).round(5)
    return np.sign(squared - np.sort(squared)[:, [k - 1]])


def neighbour_places(reference, X, queries, k):
    return places(X, queries, k)


def are_nearest(got, places, X, queries, k):
    for i, (rows, place) in enumerate(zip(got.tolist(), places)):
        if not all(row in range(len(X)) for row in rows):
            return f"For query {i}, these are not all row numbers of X, from 0 to {len(X) - 1}."
        if len(set(rows)) < k:
            return f"For query {i}, the same row appears twice."
        taken = np.isin(np.arange(len(X)), rows)
        worst, best = np.where(taken, place, -2).argmax(), np.where(taken, 2, place).argmin()
        if place[best] < place[worst] and not taken[best]:
            return f"For query {i} you chose row {worst} but left out row {best}, which is nearer."


def possible_winners(reference, X, y, queries, k):
    """For each query, the labels that win or tie under some choice among equidistant examples."""
    labels, winners = np.unique(y), []
    for place in places(X, queries, k):
        sure, tied = ((y[place == p] == labels[:, None]).sum(1) for p in (-1, 0))
        best = sure + np.minimum(tied, k - sure.sum())
        # A label can win if k seats can be filled without anyone passing its best count.
        can = [most >= sure.max() and np.minimum(sure + tied, most).sum() >= k for most in best]
        winners.append(labels[can].tolist())
    return winners


def among_winners(got, winners, **inputs):
    for i, (label, allowed) in enumerate(zip(got.tolist(), winners)):
        if label not in allowed:
            return f"For query {i} you predict {label}, not {' or '.join(map(str, allowed))}."


def cloud(rng, n, m, d, k):
    X, queries = ((rng.normal(size=(rows, d)) * np.linspace(1, 4, d)).round(1) for rows in (n, m))
    return dict(X=X, queries=queries, k=k)


def lattice(rng, k):
    return dict(X=rng.integers(0, 4, (20, 2)) * 1.0, queries=rng.integers(0, 7, (15, 2)) / 2, k=k)


def own_points(rng):
    """The examples as queries, where an expanded squared distance rounds to below zero."""
    while True:
        X = cloud(rng, 12, 1, 5, 1)["X"]
        if np.diag((X**2).sum(1)[:, None] + (X**2).sum(1) - 2 * X @ X.copy().T).min() < 0:
            return dict(X=X, queries=X.copy(), k=1)


def nearest_example():
    X = np.array([[3.0, 4.0], [1.0, 0.0], [0.0, -2.0]])
    return [dict(X=X, queries=np.zeros((1, 2)), k=2)]


def vote_examples():
    X, y = np.array([[0.0], [2.0], [3.0], [9.0]]), np.array([7, -1, -1, 7])
    return [dict(X=X, y=y, queries=np.array([[0.5]]), k=k) for k in (1, 3)]


def declare_neighbour_checks(id, complete, examples, **judging):
    @check(id, public=True, **judging)
    def few_points(rng):
        """Nine points in the plane, and the worked example"""
        return [complete(rng, cloud(rng, 9, 6, 2, k)) for k in (1, 3, 4)] + examples()

    @check(id, weight=2, **judging)
    def many_points(rng):
        """Features on different scales, and several values of k"""
        return [complete(rng, cloud(rng, 36, 30, d, k)) for d, k in ((3, 1), (2, 3), (5, 6), (4, 9))]  # fmt: skip

    @check(id, **judging)
    def equal_distances(rng):
        """Ties, repeated examples, and queries that equal examples"""
        return [complete(rng, case) for case in (lattice(rng, 2), lattice(rng, 5), own_points(rng))]

    @check(id, **judging)
    def smallest_shapes(rng):
        """One example, one query, one feature, square data, and k = n"""
        shapes = [(1, 3, 2, 1), (7, 1, 3, 3), (8, 4, 1, 3), (5, 5, 5, 2), (7, 2, 3, 7)]
        return [complete(rng, cloud(rng, *shape)) for shape in shapes]


def with_labels(rng, case):
    y = np.resize(labelled(rng, [3, 3, 3]), len(case["X"]))
    return dict(X=case["X"], y=y, queries=case["queries"], k=case["k"])


declare_neighbour_checks(
    "nearest_neighbours",
    lambda rng, case: case,
    nearest_example,
    judge=are_nearest,
    expect=neighbour_places,
)
declare_neighbour_checks(
    "knn_classify", with_labels, vote_examples, judge=among_winners, expect=possible_winners
)

mistakes("nearest_neighbours", [
    ("farthest", "argsort(squared", "argsort(-squared", "These are the farthest examples. Which end of the sorted order do you keep?"),
    ("skips_nearest", "[:, :k]", "[:, 1 : k + 1]", "The nearest example is always left out. Is a query one of the rows of X?"),
    ("one_short", ":k]", ": k - 1]", "Each query gets one neighbour too few. Where does a slice stop?"),
    ("distances", 'np.argsort(squared, kind="stable")', "np.sort(np.sqrt(squared))", "These are the distances. The question asks which rows they belong to."),
    ("manhattan", "(queries[:, None] - X) ** 2", "abs(queries[:, None] - X)", "This ranks by the sum of absolute differences, which is another distance."),
    ("sums_then_squares", " ** 2, axis=2)", ", axis=2) ** 2", "The differences seem to be added up before they are squared, so they can cancel."),
    ("rescales", "- X) ** 2", "- X) ** 2 / (X.var(0) + 1e-12)", "The features seem to be standardised. Whether to do that is the caller's choice."),
    ("negative_root", "np.sum((queries[:, None] - X) ** 2, axis=2)", "np.sqrt((queries**2).sum(1)[:, None] + (X**2).sum(1) - 2 * queries @ X.T)", "An example equal to the query gets lost. Rounding can leave an expanded square just below 0; what is its root?"),
])  # fmt: skip

mistakes("knn_classify", [
    ("averages", "labels[np.argmax(votes)]", "y[rows].mean()", "This averages the labels. They are names: halfway between 3 and 7 is no class."),
    ("median", "labels[np.argmax(votes)]", "np.median(y[rows])", "This is the median label, which need not be the commonest once there are three classes."),
    ("vote_count", "labels[np.argmax(votes)]", "votes.max()", "This is how many votes the winner got. Who was the winner?"),
    ("position", "labels[np.argmax(votes)]", "np.argmax(votes)", "This is the winner's position among the counts. Which label does it stand for?"),
    ("votes_on_rows", "y[rows]", "rows", "The neighbours seem to vote for their row numbers. Where does y come in?"),
    ("ignores_k", "X, queries, k):\n        l", "X, queries, 1):\n        l", "Only the nearest neighbour seems to vote, whatever k is."),
    ("needs_non_negative", "labels[np.argmax(votes)]", "np.bincount(y[rows]).argmax()", "This way of counting uses labels as positions. Labels may be negative."),
])  # fmt: skip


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
    ("repeats_count_once", "values[y == label]", "np.unique(values[y == label])", "Repeats count only once. With an array of indices, `+= 1` touches each cell just once."),
])  # fmt: skip


# categorical_log_joint


def some_priors(rng, c):
    sizes = rng.choice(np.arange(1, 12), c, replace=False)
    return np.log(sizes / sizes.sum())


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


RAW_PRIOR = "The prior seems to be added as a probability, while everything else is a logarithm."
NO_PRIOR = "The prior seems to be missing. A rare class needs more evidence than a common one."
MANY_PRIORS = "The prior seems to be added once for each feature. How often is the class drawn?"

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
    ("no_shift", SHIFT, "0", "Ordinary rows are right, but extreme ones give 0/0 or inf/inf. Shift before you leave log space."),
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


# merge_features


def merge_both(code, X, others, levels):
    """merge_features(X, levels), then merge_features(others, levels)"""
    first = code.merge_features(X, list(levels))
    return {"X": first, "others": code.merge_features(others, list(levels))}


def one_number_each(got, expected, X, others, levels):
    cells, number_of, row_of = int(np.prod(levels)), {}, {}
    rows = map(tuple, X.tolist() + others.tolist())
    for row, number in zip(rows, got["X"].tolist() + got["others"].tolist()):
        if number not in range(cells):
            return f"The row {row} gets {number}, not a whole number from 0 to {cells - 1}."
        if number_of.setdefault(row, number) != number:
            return f"The row {row} gets {number_of[row]} in one place and {number} in another."
        if row_of.setdefault(number, row) != row:
            return f"The rows {row_of[number]} and {row} both get {number}."


def combinations(rng, levels):
    """Every combination; then a few again, which leave out the last column's extremes."""
    X = rng.permutation(np.argwhere(np.ones(levels)))
    inner = X[X[:, -1] == levels[-1] // 2]
    return dict(X=X, others=inner[rng.integers(0, len(inner), 4)], levels=[*map(int, levels)])


MERGING = dict(run=merge_both, judge=one_number_each)


@check("merge_features", public=True, **MERGING)
def merge_small(rng):
    """Two features, three features, and the worked example"""
    X = np.argwhere(np.ones((2, 3)))
    example = dict(X=X, others=X[:1], levels=[2, 3])
    return [*(combinations(rng, levels) for levels in ([2, 3], [3, 2, 3])), example]


@check("merge_features", weight=2, **MERGING)
def merge_random(rng):
    """Several features with different numbers of levels"""
    return [combinations(rng, [*rng.permutation(sizes), 3]) for sizes in ([2, 4, 5], [2, 12])]


@check("merge_features", **MERGING)
def merge_edges(rng):
    """One feature, a feature with one level, and one row"""
    cases = [combinations(rng, levels) for levels in ([rng.integers(3, 9)], [4, 1, 2], [3, 3])]
    return [case | dict(others=case["others"][:1]) for case in cases]


mistakes("merge_features", [
    ("adds_values", "merged * size", "merged", "Adding the values cannot tell (0, 1) from (1, 0)."),
    ("decimal_digits", "* size", "* 10", "The values are read as decimal digits, which leaves gaps. When should each wheel of the odometer turn over?"),
    ("numbers_seen_rows", "return merged", "return np.unique(merged, return_inverse=True)[1]", "Only the rows that occur are numbered, so a row's number changes from call to call."),
    ("levels_from_data", "* size", "* (values.max() + 1)", "The sizes seem to come from the data, so the numbering changes from call to call. What is `levels` for?"),
    ("weights_by_level", "merged * size + values", "merged + size * values", "Each value is weighted by its own number of levels. How many combinations must one step skip?"),
])  # fmt: skip


# fit_gaussians


def measured(rng, sizes, d, floor):
    y = labelled(rng, sizes)
    X = rng.normal(size=(len(y), d)) * rng.uniform(1.5, 3, d) + np.sign(y)[:, None] + 1
    return dict(X=X.round(1), y=y, floor=floor)


def flat_feature(rng):
    case = measured(rng, [1, 3, 5], 3, round(rng.uniform(0.2, 0.6), 2))
    case["X"][:, 0], case["X"][:, 1] = 2.5, rng.permutation(9) / 20
    return case


@check("fit_gaussians", public=True)
def gaussians_small(rng):
    """The worked example, and three features"""
    example = dict(X=np.array([[1.0], [2.0], [5.0]]), y=np.array([3, 7, 3]), floor=0.5)
    return [example, measured(rng, [3, 4], 3, 0.01)]


@check("fit_gaussians", weight=2)
def gaussians_random(rng):
    """Unequal classes, and labels with gaps"""
    cases = [([4, 7, 12], 5), ([3, 5, 6], 3), ([5, 8], 1), ([6], 2)]
    return [measured(rng, *case, 1e-6) for case in cases]


@check("fit_gaussians")
def gaussians_floor(rng):
    """Constant and nearly constant features, and a class with one example"""
    return [flat_feature(rng), flat_feature(rng), measured(rng, [1], 2, 0.03)]


mistakes("fit_gaussians", [
    ("deviations", "np.var", "np.std", "The means are right, but these are standard deviations. The question asks for variances."),
    ("sample_variance", "np.var(group, axis=0)", "np.var(group, axis=0, ddof=1)", "The variances divide by one less than the size of the class, as pandas does by default."),
    ("pools_classes", "np.var(group", "np.var(X", "Every class gets the variance of the whole data. Which examples belong in the sum?"),
    ("no_floor", "np.maximum(variances, floor)", "variances", "A constant feature gets variance 0, and the density will divide by it."),
    ("adds_floor", "np.maximum(variances, floor)", "variances + floor", "The floor is added to every variance, as some libraries do. Ours leaves large ones alone."),
    ("floors_only_zeros", "np.maximum(variances, floor)", "np.where(variances == 0, floor, variances)", "Only variances of exactly 0 are raised. What about small ones?"),
])  # fmt: skip


# gaussian_log_joint


def bells(rng, m, c, d, far=0):
    queries, means = (rng.normal(0, 2, (rows, d)).round(1) for rows in (m, c))
    variances = rng.choice([0.3, 0.6, 1.7, 2.5, 4.0], (c, d))
    return dict(queries=queries + far, log_prior=some_priors(rng, c), means=means, variances=variances)  # fmt: skip


@check("gaussian_log_joint", public=True, weight=2)
def bells_small(rng):
    """Four queries, two classes and three features, then the worked example"""
    example = dict(queries=np.array([[5.0]]), log_prior=np.zeros(1))
    example |= dict(means=np.array([[3.0]]), variances=np.array([[4.0]]))
    return [bells(rng, 4, 2, 3), example]


@check("gaussian_log_joint", public=True)
def bells_outlier(rng):
    """A query far from every class"""
    return bells(rng, 1, 2, 2, far=100)


@check("gaussian_log_joint", weight=3)
def bells_random(rng):
    """Random models, down to one query, one class or one feature"""
    return [bells(rng, *shape) for shape in ((8, 3, 5), (3, 3, 3), (1, 4, 2), (4, 1, 2), (5, 2, 1))]


@check("gaussian_log_joint")
def bells_extreme(rng):
    """Hundreds of features, outliers, and tiny variances"""
    narrow = bells(rng, 2, 2, 3)
    narrow["variances"][0, 0], narrow["means"][0, 0], narrow["queries"][:, 0] = 1e-8, 0, (0, 0.5)
    return [bells(rng, 2, 2, 600), bells(rng, 2, 3, 2, far=-150), narrow]


mistakes("gaussian_log_joint", [
    ("no_prior", "log_prior - ", "-", NO_PRIOR),
    ("raw_prior", "log_prior - ", "np.exp(log_prior) - ", RAW_PRIOR),
    ("prior_per_feature", "log_prior - ", "means.shape[1] * log_prior - ", MANY_PRIORS),
    ("no_normaliser", "np.log(2 * np.pi * variances) + ", "", "The first term of the density is missing. Without it, the widest bell wins too often."),
    ("no_two_pi", "2 * np.pi * ", "", "Every entry is off by the same amount. That would not change a prediction, but we keep the constant."),
    ("variance_as_deviation", "    squares =", "    variances = variances**2\n    squares =", "The variances seem to be squared again, as if they were standard deviations."),
    ("no_half", "+ squares", "+ 2 * squares", "The squared distances count twice as much as they should. Look at their denominator."),
    ("underflows", "return log_prior -", "return np.log(np.exp(log_prior -", "axis=2)", "axis=2)))", "Unlikely queries come out as impossible. Is a density computed before its logarithm?"),
])  # fmt: skip


# sigmoid and log_odds


@check("sigmoid", public=True)
def sigmoid_small(rng):
    """Ordinary scores, and the worked example"""
    return [dict(z=np.array(z)) for z in ([-1.5, 0.3, 4.0], [-1000.0, 0.0, 2.0, 1000.0])]


@check("sigmoid")
def sigmoid_random(rng):
    """Ordinary scores"""
    return [dict(z=np.linspace(-12, 12, 25) + rng.uniform(0, 1)), dict(z=rng.normal(size=1))]


@check("sigmoid")
def sigmoid_extreme(rng):
    """Huge scores of both signs, among ordinary ones"""
    return dict(z=rng.permutation([-5000, -800, -40, -1, 0, 2, 40, 800, 5000]) * rng.uniform(1, 1.5))  # fmt: skip


SIGMOID = "np.exp(-np.logaddexp(0, np.negative(z)))"

mistakes("sigmoid", [
    ("overflows", SIGMOID, "np.exp(z) / (1 + np.exp(z))", "Large scores give inf / inf. Which of the two forms survives them?"),
    ("mirrored", "np.negative(z)", "z", "This falls as the score rises: it is the probability of class -1."),
    ("brackets", SIGMOID, "1 / 1 + np.exp(-z)", "These values exceed 1. Which is done first, the division or the addition?"),
    ("tanh", SIGMOID, "np.tanh(z)", "This is tanh, which runs from -1 to 1. A probability cannot."),
])  # fmt: skip


@check("log_odds", public=True)
def odds_small(rng):
    """Ordinary probabilities, and the worked example"""
    return [dict(p=np.array(p)) for p in ([0.1, 0.25, 0.9], [0.0, 0.5, 0.8, 1.0])]


@check("log_odds", weight=2)
def odds_random(rng):
    """Ordinary probabilities"""
    return [dict(p=rng.integers(1, 256, n) / 256) for n in (20, 1)]


@check("log_odds")
def odds_extreme(rng):
    """Certain and nearly certain events"""
    return dict(p=rng.permutation([0, 1, 0.5, 1 - 2.0**-20, 1e-9, rng.uniform(1, 9) * 1e-30]))


mistakes("log_odds", [
    ("odds", "np.log", "", "These are the odds. One step is missing."),
    ("inverted", "p / (1 - p)", "(1 - p) / p", "The sign is wrong. A likely event should have positive log-odds."),
    ("ratio_of_logs", "p / (1 - p)", "p) / np.log(1 - p", "This is a ratio of logs, which is not the log of a ratio."),
    ("clips", "    with", "    p = np.clip(p, 1e-15, 1 - 1e-15)\n    with", "The probabilities seem to be clipped. Certainty has infinite log-odds."),
])  # fmt: skip


# logistic_objective and logistic_gradient


def linear_model(rng, n, d):
    w = (rng.choice([-1, 1], d) * rng.uniform(0.3, 1.5, d)).round(2)
    b = round(float(rng.choice([-1, 1]) * rng.uniform(0.4, 1.5)), 2)
    y = rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])
    return dict(w=w, b=b, X=rng.normal(size=(n, d)).round(2), y=y, penalty=odd_number(rng))


def saturated(rng):
    """Each label with margins of about -2000, -50 and 2000."""
    y, size = np.repeat([-1, 1], 3), np.tile([-20, -0.5, 20], 2) * rng.uniform(0.8, 1.2, 6)
    X = np.c_[y * size, rng.normal(size=6)].round(1)
    return dict(w=np.array([100.0, -1.5]), b=0.5, X=X, y=y, penalty=0.01)


for id, atol in (("logistic_objective", None), ("logistic_gradient", 1e-4)):

    @check(id, public=True, weight=2, atol=atol)
    def model_small(rng):
        """The worked example, and five points"""
        example = dict(w=np.array([1.0, -2.0]), b=1.0, X=np.ones((1, 2)), y=np.array([1]))
        return [example | dict(penalty=2.0), linear_model(rng, 5, 2)]

    @check(id, public=True, atol=atol)
    def model_confident(rng):
        """Very confident scores, some of them wrong"""
        return saturated(rng)

    @check(id, trials=4, weight=2, atol=atol)
    def model_random(rng):
        """Random models, data and penalties"""
        return linear_model(rng, rng.integers(8, 30), rng.integers(2, 7))

    @check(id, atol=atol)
    def model_edges(rng):
        """One point, one feature, square data, zero weights, and no penalty"""
        cases = [linear_model(rng, *shape) for shape in ((1, 3), (5, 1), (4, 4))]
        return [*cases, cases[2] | dict(w=np.zeros(4), b=0.0), cases[1] | dict(penalty=0.0)]

    @check(id, trials=2, atol=atol)
    def model_extreme(rng):
        """Margins in the thousands"""
        return saturated(rng)


LOSS = "np.logaddexp(0, -margins)"

mistakes("logistic_objective", [
    ("averages", "np.sum", "np.mean", "The losses seem to be averaged. What does the formula do with them?"),
    ("overflows", LOSS, "np.log(1 + np.exp(-margins))", "A very wrong example costs infinity, because the exponential overflows before the logarithm can undo it."),
    ("clips", LOSS, "-np.log(np.clip(1 / (1 + np.exp(-margins)), 1e-15, 1))", "Very wrong examples all cost the same. Clipping a probability hides how wrong they are."),
    ("margin_sign", "-margins", "margins", "Confident right answers seem to cost the most. Look at the sign in the exponent."),
    ("zero_one_formula", LOSS, "np.logaddexp(0, y * margins) - margins", "This is the formula for labels 0 and 1. Ours are -1 and +1."),
    ("no_intercept", " + b)", ")", "The scores seem to leave out the intercept."),
    ("no_half", " / 2", "", "The penalty on w is twice as large as it should be."),
    ("penalises_intercept", "(w @ w)", "(w @ w + b * b)", "The intercept seems to be penalised along with w."),
])  # fmt: skip

mistakes("logistic_gradient", [
    ("right_label", "(-y *", "(y *", "The examples that the model already gets right pull hardest. Look at the sigmoid's argument."),
    ("zero_one_formula", "y * sigmoid(-y * (X @ w + b))", "y - sigmoid(X @ w + b)", "This is the gradient for labels 0 and 1. Ours are -1 and +1."),
    ("averages", "pull = y", "pull = y / len(y)", "The pulls seem to be averaged. J adds up the losses."),
    ("penalty_sign", "penalty * w", "-penalty * w", "The slope of the penalty has the wrong sign: descent would make w longer."),
    ("no_penalty", "penalty * w ", "", "The slope of the penalty on w seems to be missing."),
    ("intercept_sign", "-np.sum", "np.sum", "The part for w is right, but the part for b has the wrong sign."),
    ("penalises_intercept", "-np.sum", "penalty * b - np.sum", "The part for b includes a penalty, but b is not penalised."),
    ("overflows", "sigmoid(-y * (X @ w + b))", "(e := np.exp(-y * (X @ w + b))) / (1 + e)", "A very wrong example gives inf / inf. You have already written a function that avoids this."),
])  # fmt: skip


# fit_logistic


def optimum(reference, X, y, penalty):
    w, b = reference.fit_logistic(X, y, penalty)
    scores = X @ w + b
    least = reference.logistic_objective(w, b, X, y, penalty)
    return dict(w=w, b=b, least=least, side=np.where(scores > 0, 1, -1), doubt=reference.sigmoid(-abs(scores)))  # fmt: skip


def near_the_minimum(got, best, X, y, penalty):
    """How far J is above its minimum follows exactly from how far the scores have moved."""
    w_off, b_off = got[0] - best["w"], got[1] - best["b"]
    moved, doubt = -best["side"] * (X @ w_off + b_off), best["doubt"]
    excess = (np.log1p(doubt * np.expm1(moved)) - doubt * moved).sum()
    excess += penalty * np.square(w_off).sum() / 2
    if not np.isfinite(excess):
        return "These weights are huge or infinite. Are the steps too large, or uphill?"
    if excess > 0.001 * best["least"]:
        return (
            f"Your w and b give J = {best['least'] + excess:.6g}. That is more than 0.1% above the "
            f"minimum, {best['least']:.6g}."
        )


def problem(rng, reference, n, d, penalty, gap=0.6, scale=1.0):
    """Unequal classes off the origin, on which the handout's descent is done in half its steps."""
    while True:
        y = rng.permutation(np.where(np.arange(n) < n // 4, -1, 1)) * rng.choice([-1, 1])
        X = (scale * (rng.normal(0.4, 1, (n, d)) + gap * y[:, None])).round(2)
        if not penalty:  # The corners of a simplex get both labels, so no plane separates them.
            corners = np.eye(d + 1, d) + rng.integers(-5, 1, d) / 10
            X[np.flatnonzero(y < 0)[: d + 1]] = X[np.flatnonzero(y > 0)[: d + 1]] = corners
        best = optimum(reference, X, y, penalty)
        w, b, size = np.zeros(d), 0.0, 1 / (penalty + (n + np.sum(X**2)) / 4)
        for step in range(1, 501):
            g_w, g_b = reference.logistic_gradient(w, b, X, y, penalty)
            w, b = w - size * g_w, b - size * g_b
            if step % 20 == 0 and not near_the_minimum((w, b), best, X, y, penalty):
                return dict(X=X, y=y, penalty=penalty)


# The judge alone decides. These tolerances let a roughly converged mistake be recognised.
FITTING = dict(judge=near_the_minimum, expect=optimum, rtol=0.01, atol=0.01)
FITTING["hint"] = (
    "Print J as you go. It should fall at every step, and no longer be falling when you stop."
)


@check("fit_logistic", public=True, **FITTING)
def fit_small(rng, reference):
    """Twelve points with a light, a heavy and no penalty, and the worked example"""
    example = dict(X=np.zeros((4, 1)), y=np.array([1, 1, -1, 1]), penalty=1.0)
    return [*(problem(rng, reference, 12, 2, penalty) for penalty in (0.3, 20.0, 0.0)), example]


@check("fit_logistic", trials=2, weight=2, **FITTING)
def fit_random(rng, reference):
    """Unequal classes that overlap"""
    return problem(rng, reference, rng.integers(16, 31), rng.integers(3, 5), odd_number(rng))


@check("fit_logistic", **FITTING)
def fit_penalties(rng, reference):
    """No penalty, and a heavy one on features of a larger scale"""
    return [problem(rng, reference, 24, 2, 0.0), problem(rng, reference, 20, 3, 50.0, scale=3)]


@check("fit_logistic", **FITTING)
def fit_separated(rng, reference):
    """Classes far apart, a light penalty, and one feature"""
    # The first has a flat valley, which exposes a descent that stops early.
    cases = [(4, 1, 0.04, 8, 0.2), (12, 2, 0.6, 2), (9, 1, 0.4)]
    return [problem(rng, reference, *case) for case in cases]


@check("fit_logistic", trials=2, **FITTING)
def fit_uninformative(rng):
    """Unequal classes, and features that say nothing about the label"""
    # Each row comes with its mirror image, so the gradient for w is 0 from the start.
    half = rng.normal(size=(rng.integers(5, 9), 2)).round(1)
    y = np.where(np.arange(len(half)) == 0, -1, 1) * rng.choice([-1, 1])
    return dict(X=np.vstack([half, -half]), y=np.tile(y, 2), penalty=odd_number(rng))


mistakes("fit_logistic", [
    ("stops_on_w_alone", "        theta -=", "        if np.abs(gradient[:-1]).max() < 1e-6:\n            break\n        theta -=", "The search seems to stop once the gradient for w is small. Has b settled by then?"),
    ("mean_loss", "    design =", "    penalty = penalty * len(y)\n    design =", "This minimises the mean loss plus the penalty, so w comes out too short. J has the sum."),
    ("double_penalty", "    design =", "    penalty = 2 * penalty\n    design =", "This is the best model for twice the penalty. Remember the half in J."),
    ("fixed_penalty", "    design =", "    penalty = 1.0\n    design =", "This is the best model for a penalty of 1, whatever the argument says."),
    ("penalises_intercept", "penalty), 0)", "penalty), penalty)", "hessian, gradient", "hessian, gradient + np.append(0 * theta[1:], penalty * theta[-1])", "The intercept is pulled towards 0. If it is a column of ones, does the penalty skip it?"),
    ("intercept_frozen", "hessian, gradient)", "hessian[:-1, :-1], gradient[:-1]).tolist() + [0]", "The intercept never leaves 0."),
])  # fmt: skip


@mistake("fit_logistic", hint="This is where the first step ends. Is `return` inside your loop?")
def one_step(reference, X, y, penalty):
    g_w, g_b = reference.logistic_gradient(np.zeros(X.shape[1]), 0.0, X, y, penalty)
    size = 1 / (penalty + (len(y) + np.sum(X**2)) / 4)
    return -size * g_w, -size * g_b
