"""One-vs-one, folds, cross-validation and tuning."""

import numpy as np

from autograder import check, compare

from .shared import mistakes, radial

# one_vs_one, cross_validate and tune


def stand_in(K, y, cost, tol=None):
    """Not an SVM: quick multipliers, some of them crumbs, and an intercept."""
    K, y = np.asarray(K, float), np.asarray(y, float)
    if set(y.tolist()) != {-1, 1} or K.shape != (len(y), len(y)):
        raise ValueError(
            "solve needs labels -1 and +1, and the square kernel matrix of those rows."
        )
    weights = y * np.linalg.solve(K + np.eye(len(y)) / cost, y - y.mean())
    return np.clip(weights - 0.4 * weights.mean(), 1e-8 * cost, cost), y.mean() / 3


def nudged(shift):
    def solve(K, y, cost):
        alphas, b = stand_in(K, y, cost)
        return alphas, b + shift

    return solve


def nearest_pair(K, y, cost, tol=None):
    """The SVM for separable points on a line, where the nearest opposite pair decides all."""
    K, y = np.asarray(K, float), np.asarray(y, float)
    squared = np.diag(K)[:, None] + np.diag(K) - 2 * K
    i, j = np.unravel_index(np.where(y[:, None] > y, squared, np.inf).argmin(), K.shape)
    alphas = np.isin(np.arange(len(y)), (i, j)) * 2 / squared[i, j]
    return alphas, (K[j, j] - K[i, i]) / squared[i, j]


def vote_on_a_line(code, K, y, K_new, cost):
    """one_vs_one(K, y, K_new, cost, solve), with an exact solver for points on a line"""
    return code.one_vs_one(K, y, K_new, cost, nearest_pair)


def vote(code, K, y, K_new, cost):
    """one_vs_one(K, y, K_new, cost, solve), with a stand-in for solve"""
    return code.one_vs_one(K, y, K_new, cost, stand_in)


def election(rng, reference, labels, m, cost=None, ties=0):
    """New points with no score near 0, among them `ties` whose vote is tied."""
    while True:
        y = rng.permutation(np.repeat(rng.permutation(labels), 3 + 2 * np.arange(len(labels))))
        angles = 2 * np.pi * np.searchsorted(np.unique(y), y) / len(labels)
        X = rng.normal(0, 0.8, (len(y), 2)) + np.c_[np.cos(angles), np.sin(angles)]
        K, pool = radial(X, X, 0.5).round(3), radial(rng.normal(0, 1, (300, 2)), X, 0.5).round(3)
        price = cost or round(rng.uniform(1.5, 4), 2)
        # Negated labels reverse the order of preference, so only tied votes come out differently.
        (up, support), (down, _), (mirrored, _) = (
            reference.one_vs_one(K, sign * y, pool, price, nudged(shift))
            for sign, shift in ((1, 1e-3), (1, -1e-3), (-1, 0))
        )
        tied, clear = (pool[(up == down) & ((up != -mirrored) == t)] for t in (True, False))
        if len(tied) >= ties and not support.all():
            return dict(K=K, y=y, K_new=np.vstack([tied[:ties], clear[: m - ties]]), cost=price)


@check("one_vs_one", public=True, run=vote)
def votes_small(rng, reference):
    """Three classes labelled 3, 7 and 10, with one tied vote"""
    return election(rng, reference, [3, 7, 10], 20, ties=1)


@check("one_vs_one", public=True, weight=0.25, run=vote_on_a_line)
def votes_example(rng):
    """The worked example"""
    x, y = np.array([0.0, 2.0, 4.0, 5.0]), np.array([3, 7, 10, 10])
    return dict(K=np.outer(x, x), y=y, K_new=np.outer([1.8, 9], x), cost=10.0)


@check("one_vs_one", trials=2, weight=2, run=vote)
def votes_random(rng, reference):
    """Four labels with gaps, some of them negative"""
    labels = [-1, *rng.choice([-9, 0, 1, 5, 8, 16, 100], 3, replace=False)]
    return election(rng, reference, labels, 60)


@check(
    "one_vs_one",
    run=vote,
    hint="In this check, some votes are tied. Which label does the handout choose then?",
)
def votes_tied(rng, reference):
    """Tied votes"""
    return [election(rng, reference, labels, 6, ties=2) for labels in ([2, 5, 6], [-4, 1, 8, 9])]


@check("one_vs_one", run=vote)
def votes_edges(rng, reference):
    """Two classes, one new point, as many new points as examples, and a large cost"""
    cases = [([4, 9], 30), ([1, 2, 4], 1), ([0, 1, 2], 15), ([-1, 1], 8, 1000.0)]
    return [election(rng, reference, *case) for case in cases]


mistakes("one_vs_one", [
    ("positions", "labels[np.argmax(votes, axis=1)]", "np.argmax(votes, axis=1)", "These are positions in the list of labels, not the labels."),
    ("votes_reversed", ">= 0", "< 0", "Each vote seems to go to the loser. Which class of a pair is +1?"),
    ("ties_to_largest", "labels[np.argmax(votes,", "labels[::-1][np.argmax(votes[:, ::-1],", "Only tied votes go wrong. Which label should win them?"),
    ("no_intercept", " + b >=", " >=", "The scores seem to leave out the intercept."),
    ("support_overwritten", "|=", "=", "The predictions are right, but a later pair seems to erase the support vectors of an earlier one."),
    ("counts_crumbs", "1e-6 * cost", "0", "The predictions are right, but crumbs left by rounding count as support vectors."),
])  # fmt: skip


# assign_folds


def deal(code, n, k, seeds):
    """assign_folds(n, k, seed) for each seed in turn"""
    return [code.assign_folds(n, k, seed) for seed in seeds]


def fairly_dealt(got, expected, n, k, seeds):
    for seed, folds in zip(seeds, got):
        sizes = [int(np.sum(folds == fold)) for fold in range(k)]
        if sum(sizes) != n:
            return f"With seed {seed}, some fold numbers are not whole numbers from 0 to {k - 1}."
        if max(sizes) - min(sizes) > 1:
            return f"With seed {seed} the folds have sizes {sizes}, which differ by more than 1."
        if np.any(folds != got[seeds.index(seed)]):
            return f"Seed {seed} gave different folds when it was used again."
    if len(seeds) > 60:  # A fair shuffle fails this less than once in a billion times.
        together = np.mean([folds[:, None] == folds for folds in got], axis=0)
        for i, j in np.argwhere(np.triu((together == 0) | (together == 1), 1)):
            how = "always" if together[i, j] else "never"
            return (
                f"Over all these seeds, rows {i} and {j} {how} share a fold. That should be random."
            )


@check("assign_folds", public=True, run=deal, judge=fairly_dealt)
def folds_small(rng):
    """Eight rows in three folds, seven rows in two under many seeds, and the worked example"""
    example = dict(n=7, k=3, seeds=[0])
    return [dict(n=8, k=3, seeds=[0, 1, 0]), dict(n=7, k=2, seeds=list(range(64))), example]


@check("assign_folds", run=deal, judge=fairly_dealt)
def folds_sizes(rng):
    """Even and uneven folds, one row in each, and the same seed twice"""
    k, seed = int(rng.integers(4, 11)), int(rng.integers(1, 1000))
    return [
        dict(n=n, k=k, seeds=[seed, 0, seed, 0]) for n in (k, k + 1, 2 * k - 1, 5 * k, 9 * k + 2)
    ]


@check("assign_folds", run=deal, judge=fairly_dealt)
def folds_shuffled(rng):
    """Any two rows can share a fold, and none must"""
    return dict(n=9, k=2, seeds=rng.choice(10_000, 70, replace=False).tolist())


SHUFFLE = "np.random.default_rng(seed).permutation(n) % k"
mistakes("assign_folds", [
    ("dealt_in_order", SHUFFLE, "np.arange(n) % k", "The rows are dealt in turn, and the seed plays no part."),
    ("blocks", SHUFFLE, "np.arange(n) * k // n", "The folds are blocks of neighbouring rows. What if the file is sorted by class?"),
    ("independent_draws", "permutation(n) % k", "integers(k, size=n)", "Each row seems to draw its fold by itself, so nothing keeps the sizes even."),
    ("remainder_in_last", SHUFFLE, "np.minimum(np.random.default_rng(seed).permutation(n) // (n // k), k - 1)", "All the rows left over seem to go into one fold."),
    ("counts_from_one", "% k", "% k + 1", "The folds seem to be numbered from 1."),
])  # fmt: skip


# cross_validate and tune


def validate(code, K, y, folds, cost):
    """cross_validate(K, y, folds, cost, solve), with a stand-in for solve"""
    return code.cross_validate(K, y, folds, cost, stand_in)


def study(rng, reference, sizes, gammas, costs):
    """Folds of these sizes, with no held-out score near 0 and some errors for every model."""
    folds = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    while True:
        y = rng.permutation(np.where(np.arange(len(folds)) < 0.36 * len(folds), -1, 1))
        y *= rng.choice([-1, 1])
        X = rng.normal(size=(len(y), 2)) + 0.5 * y[:, None]
        kernels = {gamma: radial(X, X, gamma).round(3) for gamma in gammas}
        if all(len(set(y[folds != fold])) == 2 for fold in range(len(sizes))):
            up, down = (
                reference.tune(kernels, y, folds, costs, nudged(s))[2] for s in (2e-4, -2e-4)
            )
            if np.array_equal(up, down) and up.min() > 0:
                return list(kernels.values()), y, folds, up


def one_model(rng, reference, sizes):
    cost = round(float(rng.choice([rng.uniform(0.25, 0.4), rng.uniform(4, 9)])), 2)
    (K,), y, folds, _ = study(rng, reference, sizes, [0.7], [cost])
    return dict(K=K, y=y, folds=folds, cost=cost)


@check("cross_validate", public=True, trials=3, run=validate)
def validation_small(rng, reference):
    """Thirteen rows in three folds"""
    return one_model(rng, reference, [5, 4, 4])


def validate_on_a_line(code, K, y, folds, cost):
    """cross_validate(K, y, folds, cost, solve), with an exact solver for points on a line"""
    return code.cross_validate(K, y, folds, cost, nearest_pair)


@check("cross_validate", public=True, weight=0.25, run=validate_on_a_line)
def validation_example(rng):
    """The worked example"""
    x, y = np.array([-2.0, 2.0, 0.5, -3.0, 5.0]), np.array([-1, 1, 1, -1, 1])
    return dict(K=np.outer(x, x), y=y, folds=np.array([0, 0, 0, 1, 1]), cost=10.0)


@check("cross_validate", trials=8, weight=2, run=validate)
def validation_random(rng, reference):
    """Random data, costs and numbers of folds"""
    return one_model(rng, reference, rng.integers(7, 12, rng.integers(3, 6)))


@check("cross_validate", trials=2, run=validate)
def validation_edges(rng, reference):
    """Two equal folds, very unequal folds, and one row in each fold"""
    return [one_model(rng, reference, sizes) for sizes in ([9, 9], [2, 14, 1, 6], [1] * 12)]


mistakes("cross_validate", [
    ("accuracy", "!= y[held]", "== y[held]", "This is the fraction predicted rightly."),
    ("count", "errors / len(y)", "errors", "This is the number of errors, not a fraction of the rows."),
    ("mean_of_rates", "np.sum(", "np.mean(", "len(y)", "len(set(folds))", "This is the mean of the folds' rates, in which a row of a small fold counts for more."),
    ("trains_on_all", "folds != fold", "folds >= 0", "The held-out rows seem to be among those that the model trains on."),
    ("trains_on_one_fold", "folds == fold, folds != fold", "folds != fold, folds == fold", "The model seems to train on one fold and predict the others."),
    ("last_fold_only", "errors +=", "errors =", "Only the last fold's errors seem to count."),
    ("no_intercept", " + b", "", "The scores seem to leave out the intercept."),
])  # fmt: skip


def search(code, gammas, matrices, y, folds, costs):
    """tune(dict(zip(gammas, matrices)), y, folds, costs, solve), with a stand-in for solve"""
    return code.tune(dict(zip(gammas, matrices)), y, folds, costs, stand_in)


def a_lowest_entry(got, expected, gammas, costs, **others):
    errors = expected[2]
    if problem := compare(got[2], errors):
        return f"The table of errors is not right. {problem}"
    tied = [(costs[row], gammas[column]) for row, column in np.argwhere(errors == errors.min())]
    if all(compare(got[:2], choice) for choice in tied):
        return f"The table is right, but cost {got[0]:g} with gamma {got[1]:g} is not where it is lowest."


def grid(rng, reference, n_costs, n_gammas, size=6, tied=False):
    """Unsorted values, whose lowest error is in one place off the diagonal unless `tied`."""
    while True:
        costs, gammas = ([float(v) for v in rng.permutation(values)] for values in ([0.2, 1.5, 12, 90][:n_costs], [0.05, 0.4, 3, 9][:n_gammas]))  # fmt: skip
        if n_costs > 1 and (costs == sorted(costs) or gammas == sorted(gammas)):
            continue
        matrices, y, folds, errors = study(rng, reference, [size] * 3, gammas, costs)
        best = np.argwhere(errors == errors.min())
        if errors.size == 1 or (len(best) > 1 if tied else len(best) == 1 and np.ptp(best) > 0):
            return dict(gammas=gammas, matrices=matrices, y=y, folds=folds, costs=costs)


@check("tune", public=True, run=search, judge=a_lowest_entry)
def search_small(rng, reference):
    """Two costs and three gammas"""
    return grid(rng, reference, 2, 3, size=5)


@check("tune", weight=2, run=search, judge=a_lowest_entry)
def search_random(rng, reference):
    """Square and oblong grids, in no particular order"""
    return [grid(rng, reference, *shape, size=10) for shape in ((3, 3), (3, 2), (2, 4))]


@check("tune", run=search, judge=a_lowest_entry)
def search_edges(rng, reference):
    """A single combination, and a tie for the lowest error"""
    return [grid(rng, reference, 1, 1), grid(rng, reference, 3, 2, tied=True)]


mistakes("tune", [
    ("picks_worst", "argmin", "argmax", "The table is right, but this is its worst entry. It holds errors, not accuracies."),
    ("transposed", "[column], errors", "[column], errors.T", "The table has a row for each gamma. It should have a row for each cost."),
    ("positions", "costs[row], list(kernels)[column]", "row, column", "These are positions in the table. Return the cost and gamma that belong to them."),
    ("swapped", "costs[row], list(kernels)[column]", "list(kernels)[column], costs[row]", "Cost and gamma come back in the wrong order."),
])  # fmt: skip
