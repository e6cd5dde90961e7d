"""The four kernels."""

import numpy as np

from autograder import check, mistake

from .shared import away_from_one, two_sets

PARAMETERS = {
    "linear_kernel": lambda rng: {},
    "polynomial_kernel": lambda rng: dict(degree=int(rng.integers(3, 6))),
    "rbf_kernel": lambda rng: dict(gamma=round(away_from_one(rng) / 4, 3)),
    "sigmoid_kernel": lambda rng: dict(
        gamma=round(rng.uniform(0.2, 0.7), 2),
        offset=round(rng.choice([-1, 1]) * rng.uniform(0.2, 0.8), 2),
    ),
}
EXTREMES = {
    "linear_kernel": [{}],
    "polynomial_kernel": [dict(degree=1), dict(degree=2), dict(degree=7)],
    "rbf_kernel": [dict(gamma=0.003), dict(gamma=2), dict(gamma=4.5)],
    "sigmoid_kernel": [dict(gamma=900.0, offset=0.3), dict(gamma=1.5, offset=0.0)],
}
TWO_POINTS = dict(A=np.array([[1.0, 2.0]]), B=np.array([[3.0, -1.0], [0.0, 1.0]]))
EXAMPLES = {
    "linear_kernel": TWO_POINTS,
    "polynomial_kernel": TWO_POINTS | dict(degree=3),
    "rbf_kernel": dict(A=np.zeros((1, 2)), B=np.array([[1.0, 1.0], [0.0, 0.0]]), gamma=0.5),
    "sigmoid_kernel": TWO_POINTS | dict(gamma=0.5, offset=-1.0),
}


def declare_kernel_checks(id, parameters):
    @check(id, public=True)
    def kernel_small(rng):
        """Two points against three, and the worked example"""
        return [*(two_sets(rng, 2, 3, 4) | parameters(rng) for _ in range(2)), EXAMPLES[id]]

    @check(id, trials=3, weight=2)
    def kernel_rectangular(rng):
        """Sets of different sizes"""
        return two_sets(
            rng, *rng.permutation([rng.integers(5, 8), rng.integers(8, 13)]), 3
        ) | parameters(rng)

    @check(id)
    def kernel_square(rng):
        """Two different sets of equal size, and a set against itself"""
        itself = two_sets(rng, 4, 4, 2)
        cases = [two_sets(rng, 5, 5, 3), two_sets(rng, 3, 3, 3), {**itself, "B": itself["A"]}]
        return [case | parameters(rng) for case in cases]

    @check(id)
    def kernel_edges(rng):
        """One row, one feature, the origin, and extreme parameters"""
        cases = [two_sets(rng, *shape) for shape in ((1, 4, 3), (4, 1, 3), (1, 1, 2), (3, 2, 1))]
        # Sixteenths, so that single precision has no rounding to magnify.
        grid = {name: (8 * points).round() / 16 for name, points in two_sets(rng, 3, 4, 2).items()}
        grid["A"][0], grid["B"][0] = 0, (6, -7)
        return [case | parameters(rng) for case in cases] + [grid | p for p in EXTREMES[id]]


for id, parameters in PARAMETERS.items():
    declare_kernel_checks(id, parameters)

SWAPPED = "Rows and columns are swapped. Row i should belong to row i of A."

for id, name, old, new, hint in [
    ("linear_kernel", "transposed", "A @ B.T", "B @ A.T", SWAPPED),
    ("linear_kernel", "ignores_b", "B.T", "A.T", "This compares A with itself; B plays no part."),
    (
        "linear_kernel",
        "adds_one",
        "A @",
        "1 + A @",
        "Every entry is too large by 1. The linear kernel has no constant.",
    ),
    (
        "linear_kernel",
        "one_number",
        "A @ B.T",
        "np.sum(A @ B.T)",
        "This adds up all the dot products. Each pair of rows needs its own entry.",
    ),
    ("polynomial_kernel", "transposed", "A @ B.T", "B @ A.T", SWAPPED),
    (
        "polynomial_kernel",
        "no_constant",
        "1 + ",
        "",
        "The constant inside the power seems to be missing.",
    ),
    (
        "polynomial_kernel",
        "constant_outside",
        "(1 + A",
        "1 + (A",
        "The 1 seems to be added after the power. Look at the brackets.",
    ),
    (
        "polynomial_kernel",
        "always_squares",
        "** degree",
        "** 2",
        "The power seems to be 2, whatever the degree.",
    ),
    (
        "polynomial_kernel",
        "powers_of_features",
        "(1 + A @ B.T) ** degree",
        "1 + A**degree @ B.T**degree",
        "The features seem to be raised to the power before the dot product.",
    ),
    (
        "polynomial_kernel",
        "scaled",
        "A @ B.T",
        "A @ B.T / A.shape[1]",
        "The dot product is divided by the number of features, as some libraries do. Ours is not scaled.",
    ),
    ("rbf_kernel", "transposed", "-gamma * squared", "-gamma * squared.T", SWAPPED),
    (
        "rbf_kernel",
        "distance_not_squared",
        "* squared",
        "* np.sqrt(squared)",
        "This uses the distance itself. What does the formula do to it?",
    ),
    (
        "rbf_kernel",
        "squared_twice",
        "* squared",
        "* squared**2",
        "The squared distance seems to be squared again.",
    ),
    (
        "rbf_kernel",
        "no_minus",
        "-gamma",
        "gamma",
        "These values grow with distance. They should fade.",
    ),
    (
        "rbf_kernel",
        "gamma_as_width",
        "-gamma * squared",
        "-squared / (2 * gamma**2)",
        "Here gamma is used as a width, sigma. Ours multiplies the squared distance.",
    ),
    (
        "rbf_kernel",
        "divides_by_gamma",
        "-gamma * squared",
        "-squared / gamma",
        "The squared distance seems to be divided by gamma.",
    ),
    (
        "rbf_kernel",
        "halved",
        "-gamma",
        "-0.5 * gamma",
        "There seems to be an extra half in the exponent.",
    ),
    (
        "rbf_kernel",
        "ignores_gamma",
        "-gamma * ",
        "-",
        "The argument gamma seems to have no effect.",
    ),
    (
        "rbf_kernel",
        "sums_then_squares",
        "** 2, axis=2)",
        ", axis=2) ** 2",
        "The differences seem to be added up before they are squared.",
    ),
    (
        "rbf_kernel",
        "one_norm",
        ", axis=2",
        "",
        "This is one distance for the two whole sets. Each pair of rows needs its own.",
    ),
    (
        "rbf_kernel",
        "cross_term",
        "np.sum((A[:, None, :] - B[None, :, :]) ** 2, axis=2)",
        "(A**2).sum(1)[:, None] + (B**2).sum(1) - A @ B.T",
        "If you expanded the square, look again at the factor on its middle term.",
    ),
    ("sigmoid_kernel", "transposed", "A @ B.T", "B @ A.T", SWAPPED),
    (
        "sigmoid_kernel",
        "logistic",
        "np.tanh(gamma * (A @ B.T) + offset)",
        "1 / (1 + np.exp(-gamma * (A @ B.T) - offset))",
        "This is the logistic function. Despite its name, this kernel uses another.",
    ),
    (
        "sigmoid_kernel",
        "scales_offset",
        "B.T) + offset",
        "B.T + offset)",
        "Gamma seems to multiply the offset too.",
    ),
    (
        "sigmoid_kernel",
        "offset_outside",
        " + offset)",
        ") + offset",
        "The offset seems to be added after the tanh.",
    ),
    (
        "sigmoid_kernel",
        "subtracts_offset",
        "+ offset",
        "- offset",
        "The offset seems to be subtracted.",
    ),
]:
    mistake(id, name, replace=(old, new), hint=hint)
