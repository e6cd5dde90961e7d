import os
import tempfile

import numpy as np

from autograder import check, mistake, question

ABC = np.array([[[0.30, 0.05], [0.10, 0.05]], [[0.05, 0.10], [0.25, 0.10]]])
FOUR = np.array([[0, 1], [0, 1], [0, 1], [1, 0]])
# Auto MPG's counts, by mpg_class, modelyear and maker.
CARS_TRAIN = [54, 5, 3, 30, 5, 7, 11, 0, 0, 2, 6, 9, 6, 8, 7, 22, 14, 7]
CARS_TEST = [43, 5, 9, 40, 2, 7, 13, 2, 0, 3, 5, 6, 6, 7, 3, 15, 20, 10]


def mistakes(id, *rows):
    """Each row is a name, the pairs of old and new text, and a hint."""
    for name, *edits, hint in rows:
        mistake(id, name, replace=edits, hint=hint)


def scaled(weights):
    return weights / weights.sum()


def joint(rng, shape, zeros=0):
    """An uneven table, with `zeros` empty cells."""
    weights = rng.uniform(0.3, 1, shape) ** 3
    weights.flat[rng.choice(weights.size, zeros, replace=False)] = 0
    return scaled(weights)


def hundredths(rng, shape):
    """A table that is easy to read in feedback."""
    cells = int(np.prod(shape))
    return (1 + rng.multinomial(100 - cells, joint(rng, cells))).reshape(shape) / 100


# marginal


@check("marginal", public=True)
def marginal_example(rng):
    """The worked examples"""
    return [dict(table=ABC, keep=keep) for keep in ((2,), (2, 0))]


@check("marginal", public=True)
def marginal_small(rng):
    """Variables with 2, 3 and 4 levels"""
    table = hundredths(rng, (2, 3, 4))
    return [dict(table=table, keep=keep) for keep in ((1,), (0, 2), (1, 2, 0))]


@check("marginal", weight=2)
def marginal_random(rng):
    """Two to five variables, kept in increasing order"""
    cases = [(2, (0,)), (2, (1,)), (3, (0, 2)), (4, (1, 3)), (4, (2,)), (5, (0, 1, 4))]
    return [dict(table=joint(rng, rng.permutation(d) + 2), keep=keep) for d, keep in cases]


@check("marginal")
def marginal_order(rng):
    """Kept in any order, with equal and unequal levels"""
    orders = [(3, 1), (2, 0, 3), (1, 3, 0), (3, 0, 1, 2)]
    return [dict(table=joint(rng, s), keep=k) for s in ((3,) * 4, (2, 5, 3, 4)) for k in orders]


@check("marginal")
def marginal_edges(rng):
    """One variable, nothing to sum out, one level, and empty cells"""
    cases = [((4,), (0,)), ((3, 2), (0, 1)), ((3, 1, 2), (1,)), ((1, 4, 2), (0, 1))]
    return [dict(table=joint(rng, shape, 2), keep=keep) for shape, keep in cases]


mistakes(
    "marginal",
    ("sums_out_kept", "not in keep", "in keep", ".transpose(order)", "", "The variables in keep are the ones that vanish. They should be the ones that stay."),
    ("ignores_order", ".transpose(order)", "", "The sums are right, but the axes stay in the table's order. Which order does keep ask for?"),
    ("inverse_order", "(order)", "(np.argsort(order))", "Two axes come out right, but three can land in the wrong places. Does transpose take where each axis goes, or where it comes from?"),
    ("averages", "table.sum", "table.mean", "This result does not sum to 1. It looks like an average over the other variables."),
    ("largest_cell", "table.sum", "table.max", "This picks the largest cell. Every value of a forgotten variable contributes."),
    ("keeps_axes", "others).transpose(order)", "others, keepdims=True)", "The summed axes are still there, with length 1. The result has one axis for each entry of keep."),
)  # fmt: skip


# condition


def try_condition(code, table, evidence):
    """condition(table, evidence), to see whether it raises ValueError"""
    try:
        code.condition(table, evidence)
    except ValueError:
        return "ValueError"
    return "no error"


def with_event(rng, shape, evidence, size):
    """A table in which the evidence has a probability of about `size`."""
    table = joint(rng, shape)
    table[tuple(evidence.get(axis, slice(None)) for axis in range(len(shape)))] *= size
    return dict(table=scaled(table), evidence=evidence)


@check("condition", public=True)
def condition_small(rng):
    """The worked examples, and a larger table"""
    larger = dict(table=hundredths(rng, (2, 3, 4)), evidence={0: 1, 2: 3})
    cases = [dict(table=ABC, evidence=given) for given in ({0: 1, 1: 1}, {1: 0})]
    return [*cases, larger, larger | dict(evidence={2: 0, 0: 1})]


@check("condition", public=True, weight=0.5, run=try_condition)
def condition_refuses(rng):
    """Impossible evidence, and evidence that is only rare"""
    table = np.array([[0.6, 0.0, 0.0], [0.4, 0.0, 1e-20]])
    return [dict(table=table, evidence={1: value}) for value in range(3)]


@check("condition", trials=2, weight=2)
def condition_random(rng):
    """Evidence on one, two or three variables, in any order"""
    cases = []
    for d, axes in [(2, [0]), (2, [1]), (3, [1]), (4, [0, 2]), (4, [3, 1]), (5, [2, 4, 0])]:
        shape = rng.permutation(d) + 2
        evidence = {axis: rng.integers(shape[axis]) for axis in axes}
        cases.append(dict(table=joint(rng, shape), evidence=evidence))
    return cases


@check("condition")
def condition_edges(rng):
    """The value 0, equal levels, one level, empty cells, and very rare evidence"""
    return [
        dict(table=joint(rng, (3, 3, 3), 2), evidence={2: 0, 0: 2}),
        dict(table=joint(rng, (3, 3, 3), 8), evidence={1: 0}),
        dict(table=joint(rng, (2, 1, 3)), evidence={0: 1}),
        dict(table=joint(rng, (1, 4), 2), evidence={0: 0}),
        *(with_event(rng, (3, 4, 2), {1: 2}, size) for size in (1e-7, 1e-20)),
    ]


@check("condition", run=try_condition, hint="This check wants ValueError when the evidence as a whole has probability 0, and at no other time.")  # fmt: skip
def condition_impossible(rng):
    """Impossible values, and possible values that cannot occur together"""
    cases = [((3, 2), {0: 0}), ((2, 3, 4), {2: 3}), ((3, 2, 4), {0: 1, 2: 2})]
    return [with_event(rng, *case, size) for case in cases for size in (0, 1e-18)]


NO_ERROR = "The formula gives 0/0 here, and NumPy only warns about that. What should happen?"
RARE = "A very rare event is refused as if it were impossible. Which probability alone means impossible?"

mistakes(
    "condition",
    ("not_scaled", "cells / total", "cells", "These are the right cells, but they are still joint probabilities. What should they sum to?"),
    ("scales_rows", "cells / total", "cells / cells.sum(-1, keepdims=True)", "Each row sums to 1. The result is one table, which should sum to 1 as a whole."),
    ("wrong_way_round", "cells / total", "cells / table.sum(axis=tuple(evidence))", "This is the probability of the evidence given the rest. Which side of the bar is the evidence on?"),
    ("multiplies_evidence", "cells / total", "cells / np.prod([np.take(table, v, a).sum() for a, v in evidence.items()])", "The denominator treats the pieces of evidence as independent. They need not be."),
    ("zero_is_free", "evidence.get(axis, slice(None))", "evidence.get(axis) or slice(None)", "Evidence that a variable is 0 gets ignored. Python counts 0 as false."),
    ("never_raises", "total == 0", "False", NO_ERROR),
    ("rare_is_impossible", "total == 0", "np.isclose(total, 0)", RARE),
    ("any_empty_cell", "total == 0", "not cells.all()", "One empty cell is taken to make the evidence impossible. What is the probability of the evidence?"),
    ("pads_denominator", "cells / total", "cells / (total + 1e-12)", "The result is too small when the evidence is very rare. Is something added to the denominator?"),
)  # fmt: skip


# bayes_rule


def try_bayes(code, prior, likelihood, observed):
    """bayes_rule(prior, likelihood, observed), to see whether it raises ValueError"""
    try:
        code.bayes_rule(prior, likelihood, observed)
    except ValueError:
        return "ValueError"
    return "no error"


def beliefs(rng, k, m, observed, prior=1, outcome=1):
    """`prior` and `outcome` scale each hypothesis's prior, and its chance of what was observed."""
    rows = joint(rng, (k, m))
    rows[:, observed] *= outcome
    rows /= rows.sum(axis=1, keepdims=True)
    return dict(prior=scaled(joint(rng, k) * prior), likelihood=rows, observed=observed)


@check("bayes_rule", public=True)
def bayes_small(rng):
    """The alarm, then three hypotheses with four outcomes"""
    alarm = dict(prior=np.array([0.9, 0.1]), likelihood=np.array([[8 / 9, 1 / 9], [0.1, 0.9]]))
    three = dict(prior=hundredths(rng, 3), likelihood=np.array([hundredths(rng, 4) for _ in "abc"]))
    return [alarm | dict(observed=1), three | dict(observed=2)]


@check("bayes_rule", public=True, weight=0.5, run=try_bayes)
def bayes_refuses(rng):
    """An impossible outcome, and one that is only rare"""
    likelihood = np.array([[1.0, 0.0, 1e-20], [0.2, 0.8, 0.0]])
    return [dict(prior=np.array([1.0, 0.0]), likelihood=likelihood, observed=e) for e in range(3)]


@check("bayes_rule", trials=2, weight=2)
def bayes_random(rng):
    """Uneven priors, with more, fewer or as many outcomes as hypotheses"""
    return [beliefs(rng, k, m, rng.integers(m)) for k, m in ((2, 5), (6, 3), (4, 4))]


@check("bayes_rule")
def bayes_edges(rng):
    """One hypothesis, one outcome, hypotheses ruled out, and a very rare outcome"""
    ruled_out = beliefs(rng, 4, 3, 0, prior=[1, 0, 1, 1], outcome=[0, 1, 1, 1])
    rare = beliefs(rng, 3, 2, 1, outcome=1e-20)
    return [beliefs(rng, 1, 3, 2), beliefs(rng, 3, 1, 0), ruled_out, rare]


@check("bayes_rule", run=try_bayes, hint="This check wants ValueError when the outcome has probability 0, prior included, and at no other time.")  # fmt: skip
def bayes_impossible(rng):
    """Outcomes that no hypothesis with a positive prior can produce"""
    outcomes = [0, [0, 1, 0], [0, 1, 1], 1e-18]
    return [beliefs(rng, 3, 4, rng.integers(4), [1, 0, 1], outcome) for outcome in outcomes]


mistakes(
    "bayes_rule",
    ("no_prior", "prior * ", "", "The prior seems to play no part. A rare cause needs stronger evidence than a common one."),
    ("not_scaled", "weights / total", "weights", "These are the numerators. What should a posterior sum to?"),
    ("reads_a_row", "[:, observed]", "[observed]", "This reads a row of likelihood. Which axis runs over the outcomes?"),
    ("denominator_without_prior", "weights / total", "weights / likelihood[:, observed].sum()", "The numerators are right, but the denominator leaves out the prior."),
    ("last_outcome", "[:, observed]", "[:, -1]", "The argument observed seems to have no effect."),
    ("never_raises", "total == 0", "False", NO_ERROR),
    ("rare_is_impossible", "total == 0", "np.isclose(total, 0)", RARE),
    ("impossible_without_prior", "total == 0", "not likelihood[:, observed].any()", "An outcome is also impossible if only hypotheses with prior 0 can produce it."),
)  # fmt: skip


# independence_gap and conditional_gap


def pair_with_gap(rng, rows, columns, size):
    """The worst cell is `size` above the product of its marginals, and no other is as far off."""
    sides = [scaled(rng.uniform(0.8, 1.2, n)) for n in (rows, columns)]
    tilts = [rng.permutation([1, *[-1 / (n - 1)] * (n - 1)]) for n in (rows, columns)]
    return np.outer(*sides) + size * rng.uniform(0.8, 1) * np.outer(*tilts)


def parity(rng):
    """Any two of the three variables are independent, but together they fix the third."""
    third = (np.arange(3)[:, None] + rng.permutation(3)) % 3
    return np.eye(3)[third] / 9


@check("independence_gap", public=True)
def gap_example(rng):
    """The worked examples"""
    return [dict(table=ABC, a=0, b=1), dict(table=ABC, a=1, b=2)]


@check("independence_gap", public=True)
def gap_small(rng):
    """Variables with more than two levels"""
    table = np.array([[0.10, 0.13, 0.07], [0.12, 0.01, 0.12], [0.10, 0.21, 0.14]])
    return [dict(table=table, a=0, b=1), dict(table=hundredths(rng, (2, 3, 4)), a=2, b=1)]


@check("independence_gap", weight=2)
def gap_random(rng):
    """Any two of up to five variables, in either order"""
    cases = [(2, 0, 1), (2, 1, 0), (3, 0, 2), (3, 2, 1), (4, 3, 1), (5, 2, 4)]
    return [dict(table=joint(rng, rng.permutation(d) + 2, 2), a=a, b=b) for d, a, b in cases]


@check("independence_gap")
def gap_signs(rng):
    """A worst cell that is too likely, too unlikely, or only slightly off"""
    cases = [(3, 4, 0.03), (4, 3, -0.03), (3, 3, -0.03), (3, 5, 0.0006)]
    return [dict(table=pair_with_gap(rng, *case), a=1, b=0) for case in cases]


@check("independence_gap")
def gap_edges(rng):
    """Independent pairs, one level, and an impossible value"""
    padded = np.insert(pair_with_gap(rng, 3, 3, 0.05), 1, 0, axis=0)
    tables = [pair_with_gap(rng, 3, 4, 0), parity(rng), joint(rng, (1, 4)), padded]
    return [dict(table=table, a=0, b=1) for table in tables]


mistakes(
    "independence_gap",
    ("no_absolute_value", "np.abs", "", "A cell that is less likely than the product seems not to count. It can be the furthest off."),
    ("adds_gaps", "np.max", "np.sum", "This adds up the differences of all the cells. The gap is about the worst one."),
    ("averages_gaps", "np.max", "np.mean", "This is the average difference. The gap is about the worst cell."),
    ("one_cell", "(pair - product)", "(pair - product)[0, 0]", "Only one cell is compared. That is enough for two levels each, but not for more."),
    ("marginals_swapped", "axis=1), pair.sum(axis=0", "axis=0), pair.sum(axis=1", "The two marginals seem to have changed places. Which variable is left after summing over axis 0?"),
    ("first_two_axes", "(a, b))", "(0, 1))", "This always compares variables 0 and 1, whatever a and b are."),
    ("conditional_form", "pair - product", "(pair - product) / pair.sum(axis=0)", "This compares P(A | B) with P(A). That also tests independence, but it is not the gap defined here."),
)  # fmt: skip


def layered(rng, gaps, chances, rows=3, columns=4):
    """Variable 2 has the given chances, and each of its values gives 0 and 1 a gap of its own."""
    layers = [pair_with_gap(rng, rows, columns, gap) * p for gap, p in zip(gaps, chances)]
    return dict(table=scaled(np.stack(layers, axis=2)), a=0, b=1, c=2)


@check("conditional_gap", public=True)
def given_small(rng):
    """The worked examples, and four variables"""
    cases = [(ABC, 0, 1, 2), (ABC, 1, 2, 0), (hundredths(rng, (2, 3, 2, 2)), 3, 0, 1)]
    return [dict(table=table, a=a, b=b, c=c) for table, a, b, c in cases]


@check("conditional_gap", public=True, weight=0.5)
def given_with_zeros(rng):
    """An impossible value, and a possible one with empty cells"""
    table = np.array([[[0.1, 0.1], [0.2, 0.2]], [[0, 0], [0, 0]], [[0.1, 0], [0, 0.3]]])
    return dict(table=table, a=1, b=2, c=0)


@check("conditional_gap", weight=2)
def given_random(rng):
    """Any three of up to five variables, in any order"""
    cases = [(3, 0, 1, 2), (3, 2, 1, 0), (3, 0, 2, 1), (4, 3, 0, 2), (4, 2, 3, 1), (5, 1, 4, 3)]
    return [dict(table=joint(rng, rng.permutation(d) + 2), a=a, b=b, c=c) for d, a, b, c in cases]


@check("conditional_gap")
def given_one_value(rng):
    """Dependence under one value of the condition, under none, and only given the condition"""
    gaps = [(0.03, 0, 0), (0, -0.03, 0), (0, 0, 0.03), (0, 0, 0)]
    cases = [layered(rng, sizes, rng.uniform(1, 3, 3)) for sizes in gaps]
    return [*cases, dict(table=parity(rng), a=2, b=0, c=1)]


@check("conditional_gap")
def given_edges(rng):
    """Impossible values, a very rare value, and one level"""
    chances = [(0, 2, 1), (1, 0, 3), (2, 1, 0), (1, 2, 1e-12), (1,)]
    return [layered(rng, (0.01, 0.02, -0.035), p, 3, 3) for p in chances]


mistakes(
    "conditional_gap",
    ("ignores_condition", "in layers if", "in [layers.sum(0)] if", "This is the gap of a and b with c summed out. Here c is known."),
    ("not_scaled", "layer / layer.sum()", "layer", "The slices for each value of c are still joint probabilities. What does conditioning do to them?"),
    ("first_value", "in given]", "in given[:1]]", "Only the first value of c seems to be looked at. Does the loop return too early?"),
    ("last_value", "in given]", "in given[-1:]]", "Only the last value of c seems to count. Does the loop overwrite its result?"),
    ("best_value", "np.max", "np.min", "This is the smallest gap over the values of c. Independence has to hold for all of them."),
    ("averages", "np.max", "np.mean", "This averages over the values of c. The gap is about the worst one."),
    ("impossible_value", " if layer.any()", "", "An impossible value of c leads to 0/0. What should happen to such a value?"),
    ("skips_empty_cells", "layer.any()", "layer.all()", "A value of c is skipped because one of its cells is 0. That does not make the value impossible."),
    ("skips_rare_values", "layer.any()", "layer.sum() > 1e-9", "A very rare value of c is skipped as if it were impossible."),
    ("stops_at_impossible", "in layers if layer.any()", "in layers[: [*layers.any(axis=(1, 2)), False].index(False)]", "The values of c that come after an impossible one are never looked at."),
)  # fmt: skip


# load_records


def from_a_file(code, lines, values, count):
    """load_records(path, values, count), where the file at path holds these lines"""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "records.csv")
        with open(path, "w") as file:
            file.write("\n".join(lines) + "\n")
        return code.load_records(path, values, count)


WORDS = {
    "size": ["small", "medium", "large"],
    "sky": ["sun", "cloud", "rain", "fog", "hail"],
    "shirt": ["large", "extra large", "small", "?"],
    "day": ["Mon", "Tue"],
}


def listing(rng, names, counts, count):
    """The last word of each list never occurs, and no list is in alphabetical order."""
    values = {name: [*rng.permutation(WORDS[name]).tolist(), "absent"] for name in WORDS}
    lines = [",".join(["train", *WORDS, count])]
    for n in counts:
        words = [rng.choice(options[:-1]) for options in values.values()]
        lines.append(",".join([str(n + 1), *words, str(n)]))
    return dict(lines=lines, values={name: values[name] for name in names}, count=count)


@check("load_records", public=True, run=from_a_file)
def load_example(rng):
    """The worked example, with each of its two counts"""
    lines = ["pet,home,train,test", "dog,house,2,0", "fish,house,0,4", "cat,flat,1,3"]
    values = {"home": ["house", "flat"], "pet": ["cat", "dog", "fish"]}
    return [dict(lines=lines, values=values, count=count) for count in ("train", "test")]


@check("load_records", weight=2, run=from_a_file)
def load_random(rng):
    """Columns and words in any order, and words that two columns share"""
    cases = [(["shirt", "size", "sky"], "test"), (["day", "sky"], "count")]
    return [listing(rng, names, [3, 0, *rng.integers(1, 5, 12)], count) for names, count in cases]


@check("load_records", run=from_a_file)
def load_edges(rng):
    """One line, one column, one record, and repeated lines"""
    repeated = listing(rng, ["sky", "size"], [2, 1, 1], "n")
    repeated["lines"] += repeated["lines"][1:3]
    one_line = listing(rng, ["day", "size"], [3], "people")
    return [repeated, one_line, listing(rng, ["sky"], [0, 1, 0], "test")]


CODES = "frame[name].map(values[name].index)"

mistakes(
    "load_records",
    ("alphabetical", CODES, "pd.Categorical(frame[name]).codes", "The words are numbered in alphabetical order. Which order does values give?"),
    ("first_appearance", CODES, "pd.factorize(frame[name])[0]", "The words are numbered as they first appear in the file. Which order does values give?"),
    ("file_order", "in values]", "in frame if name in values]", "The columns come in the file's order. They should follow values."),
    ("ignores_counts", "frame[count]", "1", "Every line gives one record. How many does it stand for?"),
    ("counts_as_flags", "frame[count]", "frame[count].clip(0, 1)", "Lines with a count of 0 are rightly dropped, but the others appear only once."),
    ("always_train", "frame[count]", "frame['train']", "The counts always come from the column train, whatever count names."),
    ("flattened", ", axis=0", "", "The result is flat. Without an axis, np.repeat repeats single numbers, not rows."),
)  # fmt: skip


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


def every_cell(levels):
    return np.indices(levels).reshape(len(levels), -1).T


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
    ("repeats_count_once", "np.add.at(counts, tuple(X.T), 1)", "counts[tuple(X.T)] += 1", "Repeated records count only once. With an array as the index, += touches each cell once, however often it is named."),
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


# coverage

TOO_BIG = "This check's table is far too big to build or to loop over. Does your answer cope with that many cells?"


def spread(rng, levels, n, m):
    """Both sets hold repeats, and some test records differ from a training record in one place."""
    train = rng.integers(0, np.subtract(levels, [1] + [0] * (len(levels) - 1)), (n, len(levels)))
    new, near = train[:3].copy(), train[:2].copy()
    new[:, 0], near[:, -1] = levels[0] - 1, (near[:, -1] + 1) % levels[-1]
    test = np.vstack([train[:2], new, new[0], near, rng.integers(0, levels, (m, len(levels)))])
    return dict(train=np.vstack([train, train[:3]]), test=rng.permutation(test), levels=levels)


@check("coverage", public=True)
def coverage_example(rng):
    """The worked example, and the same training records in a larger table"""
    cases = [([[1, 1], [0, 1], [1, 1]], (2, 2)), ([[2, 3], [1, 0], [0, 0], [1, 0], [0, 3]], (3, 4))]
    return [dict(train=FOUR, test=np.array(test), levels=levels) for test, levels in cases]


@check("coverage", public=True, weight=0.5, hint=TOO_BIG)
def thirty_variables(rng):
    """A table of 30 variables"""
    return spread(rng, (4, 2) * 15, 3, 1)


@check("coverage", weight=2)
def coverage_random(rng):
    """Repeats in both sets, and values that never occur in training"""
    return [spread(rng, levels, 25, 17) for levels in ((3, 5), (4, 2, 3), (3, 6, 2, 4))]


@check("coverage")
def coverage_edges(rng):
    """One record, one variable, nothing missed, and values of two digits"""
    full = every_cell((2, 3))
    digits = np.array([[1, 11], [11, 1], [1, 12]])
    return [
        dict(train=full, test=rng.permutation(full)[:1], levels=(2, 3)),
        dict(train=full[1:2], test=rng.permutation(full), levels=(2, 3)),
        dict(train=digits, test=np.array([[11, 2], [11, 1], [2, 2]]), levels=(12, 13)),
        spread(rng, (9,), 5, 4),
    ]


@check("coverage", hint=TOO_BIG)
def coverage_vast(rng):
    """Tables far too big to build"""
    return [spread(rng, levels, 30, 12) for levels in ((2,) * 50, (3, 5, *(4,) * 21))]


mistakes(
    "coverage",
    ("adds_levels", "np.prod", "np.sum", "cells is the sum of the levels. How many cells has a table of 3 by 4?"),
    ("always_binary", "np.prod(levels, dtype=np.int64)", "2 ** len(levels)", "cells is right only if every variable has two levels."),
    ("cells_from_data", "np.prod(levels", "np.prod(train.max(axis=0) + 1", "cells comes from the values in the data. Those that never occur have cells too."),
    ("seen_counts_repeats", "len(known)", "len(train)", "seen is the number of training records, but several can share a cell."),
    ("missed_counts_cells", "in test.tolist()", "in np.unique(test, axis=0).tolist()", "missed counts cells. It should count records, repeats included."),
    ("counts_hits", "not in known", "in known", "The third number counts the test records that were seen in training."),
    ("in_on_an_array", "tuple(row) not in known", "row not in train", "Too few records are missed. On a NumPy array, `row in train` is true if any single entry matches."),
    ("missed_as_share", "len(known), missed", "len(known), missed / len(test)", "missed is a share of the test records. It should be their number."),
)  # fmt: skip
