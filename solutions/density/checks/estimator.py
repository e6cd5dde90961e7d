"""The joint density estimator and its held-out log-likelihood."""

import numpy as np

from autograder import check, question

from .shared import FOUR, every_cell, joint, mistakes

# Auto MPG's counts, by mpg_class, modelyear and maker.
CARS_TRAIN = [54, 5, 3, 30, 5, 7, 11, 0, 0, 2, 6, 9, 6, 8, 7, 22, 14, 7]
CARS_TEST = [43, 5, 9, 40, 2, 7, 13, 2, 0, 3, 5, 6, 6, 7, 3, 15, 20, 10]


# joint_density

question("joint_density", name="JointDensityEstimator")


def fitted_table(code, levels, alpha, X):
    """JointDensityEstimator(levels, alpha), fitted to X; then its table_"""
    model = code.JointDensityEstimator(levels, alpha)
    model.fit(X)
    return model.table_


def default_table(code, levels, X):
    """model = JointDensityEstimator(levels); whether model.fit(X) is model, and its table_"""
    model = code.JointDensityEstimator(levels)
    return {"fit returns self": model.fit(X) is model, "table_": model.table_}


def scores(code, levels, alpha, X, queries):
    """JointDensityEstimator(levels, alpha), fitted to X; then log_prob and log_likelihood of queries"""
    model = code.JointDensityEstimator(levels, alpha)
    model.fit(X)
    each = model.log_prob(queries.copy())
    return {"log_prob": each, "log_likelihood": model.log_likelihood(queries)}


def total_score(code, levels, X, copies):
    """JointDensityEstimator(levels), fitted to X; then log_likelihood of so many copies of X"""
    model = code.JointDensityEstimator(levels)
    model.fit(X.copy())
    return model.log_likelihood(np.tile(X, (copies, 1)))


def fit_twice(code, levels, alpha, X, queries, before):
    """One estimator fitted to `before` and used, then fitted to X; a second is fitted to `before`"""
    model = code.JointDensityEstimator(levels, alpha)
    model.fit(before.copy())
    model.log_prob(queries.copy())
    model.log_likelihood(queries.copy())
    model.fit(X)
    code.JointDensityEstimator(levels, alpha).fit(before)
    each, total = model.log_prob(queries.copy()), model.log_likelihood(queries)
    return {"table_": model.table_, "log_prob": each, "log_likelihood": total}


def cars(counts):
    return np.repeat(every_cell((2, 3, 3)), counts, axis=0)


def sample(rng, levels, n):
    """Records with repeats and dependence. Variable 0 never takes its last value."""
    cells = every_cell((levels[0] - 1, *levels[1:]))
    X = cells[rng.choice(len(cells), n - 2, p=joint(rng, len(cells)))]
    return rng.permutation(np.vstack([X, X[0], X[0]]))


def strength(rng):
    return round(float(rng.choice([rng.uniform(0.2, 0.7), rng.uniform(1.6, 2.8)])), 2)


def estimation(rng, levels, alpha, n=40, unseen=0):
    """The queries repeat some of the fitted records, and hold `unseen` records that are new."""
    X = sample(rng, levels, n)
    new = np.tile(np.subtract(levels, 1), (unseen, 1))
    queries = rng.permutation(np.vstack([X[:7], X[:2], new]))
    return dict(levels=levels, alpha=alpha, X=X, queries=queries)


@check("joint_density", public=True, run=default_table)
def counts_example(rng):
    """Counting without smoothing; fit returns self"""
    return [dict(levels=(2, 2), X=FOUR), dict(levels=(3, 2), X=sample(rng, (3, 2), 10))]


@check("joint_density", public=True, run=fitted_table)
def smoothing_example(rng):
    """Smoothing"""
    return [dict(levels=(2, 2), alpha=1.0, X=FOUR), dict(levels=(2, 3), alpha=0.5, X=FOUR)]


@check("joint_density", public=True, run=scores)
def scores_example(rng):
    """Log probabilities of possible and impossible records"""
    queries = [FOUR[1:], np.array([[1, 0], [1, 1]]), FOUR]
    return [dict(levels=(2, 2), alpha=0.0, X=FOUR, queries=rows) for rows in queries]


@check("joint_density", public=True, run=total_score)
def lecture_training_score(rng):
    """The lecture's -466.1905 on the training cars, and the same cars twice over"""
    return [dict(levels=(2, 3, 3), X=cars(CARS_TRAIN), copies=copies) for copies in (1, 2)]


@check("joint_density", weight=1.5, run=default_table)
def counts_random(rng):
    """Repeated records, dependent variables, and values that never occur"""
    shapes = [(3, 5), (4, 2, 3), (3, 3, 3), (3, 2, 4, 2), (13, 12)]
    return [dict(levels=levels, X=sample(rng, levels, rng.integers(30, 70))) for levels in shapes]


@check("joint_density", weight=2, run=fitted_table)
def smoothing_random(rng):
    """Smoothing of several strengths, with unequal levels"""
    cases = [((5, 3), 0.3), ((3, 4, 2), 2.5), ((4, 2, 3, 2), strength(rng)), ((6,), strength(rng))]
    return [dict(levels=s, alpha=a, X=sample(rng, s, rng.integers(25, 45))) for s, a in cases]


@check("joint_density", weight=1.5, run=scores)
def scores_random(rng):
    """Scores of possible records, with and without smoothing"""
    smoothed = [estimation(rng, (3, 4, 2), alpha, unseen=2) for alpha in (strength(rng), 0.003)]
    return [estimation(rng, (4, 3), 0.0), estimation(rng, (3, 2, 5), 0.0), *smoothed]


@check("joint_density", run=scores)
def impossible_records(rng):
    """Impossible records among possible ones"""
    return [estimation(rng, (3, 4), 0.0, unseen=1), estimation(rng, (4, 2, 3), 0.0, unseen=3)]


@check("joint_density", run=scores)
def estimator_edges(rng):
    """One record, one query, one variable, one level, and as many queries as variables"""
    one = rng.integers(0, 2, (1, 3))
    single = [dict(levels=(2, 3, 4), alpha=a, X=one, queries=one) for a in (0.0, strength(rng))]
    square = estimation(rng, (3, 3, 3), strength(rng))
    square["queries"] = square["queries"][:3]
    return [*single, square, estimation(rng, (5,), 0.0), estimation(rng, (4, 1, 2), 0.5, unseen=1)]


@check("joint_density", run=total_score, hint="This check has hundreds of records. Does every step cope with large counts and tiny products?")  # fmt: skip
def underflow(rng):
    """So many records that their probability underflows"""
    X = np.vstack([sample(rng, (5, 3, 4), 500), np.ones((260, 3), int)])
    return dict(levels=(5, 3, 4), X=rng.permutation(X), copies=1)


@check("joint_density", run=fit_twice, hint="Does anything survive from an earlier fit, or get shared between two estimators?")  # fmt: skip
def fitting_twice(rng):
    """Fitting again starts afresh"""
    before = np.vstack([every_cell((4, 3)), sample(rng, (4, 3), 9)])
    return [estimation(rng, (4, 3), alpha) | dict(before=before) for alpha in (0.0, strength(rng))]


TOTAL = "smoothed.sum()"
LOG_LIKELIHOOD = "np.sum(self.log_prob(X))"
LOOK_UP = "np.log(self.table_[tuple(X.T)])"
PRODUCT = "smoothed = np.prod([counts.sum(axis=tuple(k for k in range(X.shape[1]) if k != j), keepdims=True) / len(X) + 0 * counts for j in range(X.shape[1])], axis=0) * len(X)"

mistakes(
    "joint_density",
    ("repeats_count_once", "np.add.at(counts, tuple(X.T), 1)", "counts[tuple(X.T)] += 1", "Repeated records count only once. What does your code do to a cell that is named twice?"),
    ("multiplies_marginals", "smoothed = counts", PRODUCT, "This table is the product of the marginals, as if the variables were independent. What should be counted?"),
    ("scales_rows", TOTAL, "smoothed.sum(-1, keepdims=True)", "Each row of the table sums to 1. It is the whole table that should."),
    ("divides_by_cells", TOTAL, "smoothed.size", "The counts are divided by the number of cells. What do they add up to?"),
    ("divides_by_distinct", TOTAL, "(np.count_nonzero(counts) + self.alpha * counts.size)", "The counts are divided by the number of different records. Repeats are records too."),
    ("raw_counts", " / " + TOTAL, "", "table_ holds counts. It should hold probabilities."),
    ("sized_from_data", "np.zeros(self.levels)", "np.zeros(X.max(axis=0) + 1)", "The table's shape comes from the data, so a value that never occurs has no cell."),
    ("axes_reversed", TOTAL, TOTAL + "\n        self.table_ = self.table_.T", LOOK_UP, "np.log(self.table_.T[tuple(X.T)])", "The table's axes are in reverse order. Axis j belongs to column j."),
    ("numerator_only", TOTAL, "len(X)", "With smoothing, the table sums to more than 1. The imaginary records belong in the total too."),
    ("alpha_once", TOTAL, "(len(X) + self.alpha)", "The denominator gains alpha only once. How many cells gained it?"),
    ("alpha_per_variable", TOTAL, "(len(X) + self.alpha * X.shape[1])", "The denominator gains alpha once for each variable. What is K in the formula?"),
    ("alpha_per_seen_cell", TOTAL, "(len(X) + self.alpha * np.count_nonzero(counts))", "The denominator gains alpha only for the cells that were seen. The empty ones gained it too."),
    ("adds_levels", TOTAL, "(len(X) + self.alpha * sum(self.levels))", "K seems to be the sum of the levels. How many cells has a table of 2 by 3?"),
    ("spare_cell", TOTAL, "(smoothed.sum() + self.alpha)", "With smoothing, the table sums to less than 1. The denominator counts one cell too many."),
    ("ignores_alpha", "counts + self.alpha", "counts", "The argument alpha seems to have no effect."),
    ("adds_one", "counts + self.alpha", "counts + (self.alpha > 0)", "Smoothing adds 1 to each cell, whatever the size of alpha."),
    ("whole_alpha", "counts + self.alpha", "counts + int(self.alpha)", "The fractional part of alpha gets lost. Are the counts in an integer array?"),
    ("smooths_empty_cells", "counts + self.alpha", "np.where(counts, counts, self.alpha)", "Only the empty cells gain alpha. Which cells should?"),
    ("smooths_probabilities", "counts + self.alpha", "counts / len(X) + self.alpha", "Alpha seems to be added to probabilities. It is a number of records."),
    ("smooths_by_default", "alpha=0.0", "alpha=1.0", "The estimator smooths when no alpha is given. Look at the default in the handout."),
    ("no_logarithm", LOOK_UP, "self.table_[tuple(X.T)]", "log_prob returns the probabilities themselves."),
    ("base_two", "np.log(", "np.log2(", "These logarithms are to base 2. Ours are natural."),
    ("hidden_floor", "X.T)])", "X.T)] + 1e-12)", "An impossible record gets a finite score. Is a small number added before the logarithm?"),
    ("underflows", LOG_LIKELIHOOD, "np.log(np.prod(np.exp(self.log_prob(X))))", "This works for a few records, but gives -inf for many. What happens to a long product of probabilities?"),
    ("log_of_sum", LOG_LIKELIHOOD, "np.log(np.sum(np.exp(self.log_prob(X))))", "log_likelihood is the logarithm of a sum. Compare the order of the two steps with the formula."),
    ("averages", "np.sum(", "np.mean(", "log_likelihood is the mean over the records. The formula does not divide by n."),
    ("negated", "np.sum(", "-np.sum(", "log_likelihood has the wrong sign. The logarithm of a probability is never positive."),
    ("distinct_records", "self.log_prob(X)", "self.log_prob(np.unique(X, axis=0))", "log_likelihood counts a repeated record only once."),
    ("skips_impossible", LOG_LIKELIHOOD, "sum(s for s in self.log_prob(X) if s > -np.inf)", "log_likelihood leaves out impossible records. What is the probability of a data set that holds one?"),
    ("zero_times_log_zero", LOG_LIKELIHOOD, "np.sum(len(X) * JointDensityEstimator(self.levels).fit(X).table_ * np.log(self.table_))", "A sum over all cells meets 0 * log(0), which is NaN. Which cells do the records fall in?"),
    ("scores_fitted_records", "        return self\n", "        self.X = X\n        return self\n", "self.log_prob(X)", "self.log_prob(self.X)", "log_likelihood scores the fitted records, not the ones that it is given."),
    ("keeps_old_counts", "counts = np.zeros(self.levels)", "counts = self.counts = getattr(self, 'counts', np.zeros(self.levels))", "A second fit adds to the counts of the first."),
    ("keeps_old_logarithms", LOOK_UP, "vars(self).setdefault('logs', np.log(self.table_))[tuple(X.T)]", "After a second fit the table is new, but the scores still come from the first."),
    ("shared_table", "self.table_ =", "type(self).table_ =", "Fitting one estimator changes another. Is the table stored on the class, or in a global?"),
    ("returns_nothing", "return self\n", "return None\n", "fit should return self, so that calls can be chained."),
)  # fmt: skip


# held_out_log_likelihood


def held_out(rng, levels, alpha, floor, n=40, unseen=2):
    drawn = estimation(rng, levels, alpha, n, unseen)
    return dict(train=drawn["X"], test=drawn["queries"], levels=levels, alpha=alpha, floor=floor)


@check("held_out_log_likelihood", public=True)
def floor_example(rng):
    """The worked example, then other floors and some smoothing"""
    data = dict(train=FOUR, test=np.array([[0, 1], [1, 1]]), levels=(2, 2))
    cases = [(0.0, 0.01), (0.0, 0.0), (0.5, 0.0), (0.5, 0.2)]
    return [data | dict(alpha=alpha, floor=floor) for alpha, floor in cases]


@check("held_out_log_likelihood", public=True)
def lecture_test_score(rng):
    """The lecture's -614.6157 on the test cars"""
    data = dict(train=cars(CARS_TRAIN), test=cars(CARS_TEST), levels=(2, 3, 3))
    return data | dict(alpha=0.0, floor=1e-30)


@check("held_out_log_likelihood", weight=2)
def small_floors(rng):
    """Impossible test records, under several small floors"""
    cases = [((4, 3), 1e-4), ((3, 2, 4), 1e-11), ((3, 2, 2, 3), 1e-25)]
    return [held_out(rng, levels, 0.0, floor) for levels, floor in cases]


@check("held_out_log_likelihood")
def high_floors(rng):
    """A floor above some probabilities that are not 0"""
    return [held_out(rng, (4, 3), 0.4, 0.06), held_out(rng, (3, 4, 2), 0.0, 0.3, n=60)]


@check("held_out_log_likelihood")
def no_floor(rng):
    """A floor of 0, with and without smoothing"""
    cases = [(0.0, 0), (0.0, 1), (strength(rng), 3)]
    return [held_out(rng, (3, 5), alpha, 0.0, unseen=unseen) for alpha, unseen in cases]


@check("held_out_log_likelihood")
def held_out_edges(rng):
    """One test record, one variable, and so many records that a product underflows"""
    one = held_out(rng, (3, 4), 0.0, 1e-8) | dict(test=np.array([[2, 3]]))
    many = held_out(rng, (5, 3, 4), strength(rng), 1e-6) | dict(test=sample(rng, (5, 3, 4), 400))
    return [one, held_out(rng, (6,), 0.0, 1e-3), many]


FLOORED = "np.maximum(log_p, lowest)"

mistakes(
    "held_out_log_likelihood",
    ("fits_test", "fit(train)", "fit(test)", "The model is fitted to the records that it is scored on. Nothing is held out."),
    ("fits_both", "fit(train)", "fit(np.vstack([train, test]))", "The test records leak into the fit."),
    ("scores_train", "log_prob(test)", "log_prob(train)", "This scores the training records."),
    ("ignores_alpha", "Estimator(levels, alpha)", "Estimator(levels)", "The argument alpha seems to have no effect."),
    ("ignores_floor", FLOORED, "log_p", "The argument floor seems to have no effect."),
    ("lecture_floor", "np.log(floor) if floor else -np.inf", "np.log(1e-30)", "The floor is always the lecture's, whatever the argument says."),
    ("floor_on_logarithm", "np.log(floor) if floor else -np.inf", "floor", "The floor is a probability, but it is compared with logarithms."),
    ("floor_on_total", f"np.sum({FLOORED})", "max(np.sum(log_p), lowest)", "The floor is applied to the total. Each record has its own."),
    ("adds_floor", "np.maximum", "np.logaddexp", "The floor is added to every probability. Those above it should not change."),
    ("lifts_only_zeros", FLOORED, "np.where(np.isinf(log_p), lowest, log_p)", "Only probabilities of exactly 0 are lifted. What about others below the floor?"),
    ("drops_impossible", FLOORED, FLOORED + "[np.isfinite(log_p)]", "Impossible records are left out, which rewards the model for its worst errors."),
    ("averages", "np.sum", "np.mean", "This is the mean over the test records. The formula does not divide by their number."),
    ("underflows", f"np.sum({FLOORED})", f"np.log(np.prod(np.exp({FLOORED})))", "This gives -inf for many records. What happens to a long product of probabilities?"),
)  # fmt: skip
