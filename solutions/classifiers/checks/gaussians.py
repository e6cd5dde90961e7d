"""Gaussian naive Bayes."""

import numpy as np

from autograder import check

from .shared import MANY_PRIORS, NO_PRIOR, RAW_PRIOR, labelled, mistakes, some_priors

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
