import numpy as np

from autograder import check, compare, mistake, question


def signs(rng, n):
    """Both labels, in unequal numbers."""
    return rng.permutation(np.where(np.arange(n) <= n // 4, -1, 1)) * rng.choice([-1, 1])


def away_from_one(rng):
    return round(float(rng.choice([rng.uniform(0.2, 0.7), rng.uniform(1.5, 3)])), 2)


# hinge_loss


def with_margins(rng, margins):
    y = signs(rng, len(margins))
    return dict(y=y, scores=y * np.asarray(margins, float))


@check("hinge_loss", public=True)
def hinge_example(rng):
    """The worked example"""
    return dict(y=np.array([1, -1, 1]), scores=np.array([2.0, -0.5, -1.0]))


@check("hinge_loss", public=True, trials=2)
def hinge_small(rng):
    """Five points with mixed margins"""
    return with_margins(
        rng, rng.permutation([-1.5, 0.3, 0.8, 1.7, 2.4]) + rng.normal(0, 0.1, 5).round(1)
    )


@check("hinge_loss", trials=6, weight=2)
def hinge_mixed(rng):
    """Points on both sides of the margin"""
    return with_margins(rng, [-0.7, 0.4, 2.5, *rng.normal(0.5, 2, rng.integers(3, 60))])


@check("hinge_loss")
def hinge_edges(rng):
    """One point, exact boundaries, no loss at all, and very wrong scores"""
    far = rng.uniform(1.5, 9)
    cases = [[-far], [far], [0.0], [1.0], [1, 0, -1, far], [far, 1.2, 30], [-1e3 * far, -far, 0.5]]
    return [with_margins(rng, margins) for margins in cases]


for name, old, new, hint in [
    (
        "averages",
        "np.sum",
        "np.mean",
        "This looks like the mean of the losses. What does the formula do with them?",
    ),
    (
        "no_clip",
        "np.maximum(0, 1 - y * scores)",
        "1 - y * scores",
        "Points beyond the margin seem to count as negative losses. What is the least that a point can cost?",
    ),
    (
        "ignores_labels",
        "y * scores",
        "scores",
        "The labels seem to play no part. Is a score of -2 good or bad?",
    ),
    (
        "margin_sign",
        "1 - y",
        "1 + y",
        "Confident right answers seem to cost the most. Look at the sign of the margin.",
    ),
    (
        "perceptron",
        "1 - y",
        "0 - y",
        "Only misclassified points seem to cost anything. What about a margin between 0 and 1?",
    ),
    ("squared", "scores))", "scores) ** 2)", "This is the squared hinge loss. Ours has no square."),
    (
        "hard_predictions",
        "* scores",
        "* np.sign(scores)",
        "Only the signs of the scores seem to count. The loss needs their sizes too.",
    ),
    (
        "clips_total",
        "np.sum(np.maximum(0, 1 - y * scores))",
        "max(0, np.sum(1 - y * scores))",
        "The maximum seems to be taken after adding up. Each point has its own.",
    ),
    (
        "array_maximum",
        "np.maximum(0, 1 - y * scores)",
        "np.max(1 - y * scores, 0)",
        "This is the largest single loss. np.max reduces an array, and reads a 0 as the axis.",
    ),
    (
        "not_summed",
        "np.sum",
        "np.array",
        "These are the losses of the separate points. The question asks for one number.",
    ),
]:
    mistake("hinge_loss", name, replace=(old, new), hint=hint)


# svm_objective and svm_subgradient


def linear_model(rng, n, d):
    """A model whose margins keep clear of the hinge's corner, with every kind of point."""
    while True:
        w, X, y = rng.normal(size=d).round(2), rng.normal(size=(n, d)).round(2), signs(rng, n)
        b = round(float(rng.choice([-1, 1]) * rng.uniform(0.4, 1.5)), 2)
        margins = y * (X @ w + b)
        kinds = set(np.digitize(margins, [0, 1]))
        varied = n < 4 or (len(kinds) == 3 and y[margins < 1].sum() != 0)
        if varied and np.abs(margins - 1).min() > 0.01 and np.abs(w).min() > 0.2:
            return dict(w=w, b=b, X=X, y=y, cost=away_from_one(rng))


def worked_model():
    return dict(w=np.array([1.0, -2.0]), b=0.5, X=np.ones((1, 2)), y=np.array([1]), cost=10.0)


def edge_models(rng):
    separated = linear_model(rng, 6, 2)
    separated["X"] = np.outer(separated["y"], separated["w"]) * rng.uniform(40, 60, (6, 1))
    untrained = {**linear_model(rng, 7, 3), "w": np.zeros(3), "b": 0.0}
    shapes = [(1, 3), (5, 1), (4, 4)]
    return [separated, untrained, *(linear_model(rng, n, d) for n, d in shapes)]


for id in ("svm_objective", "svm_subgradient"):

    @check(id, public=True)
    def model_example(rng):
        """The worked example"""
        return worked_model()

    @check(id, public=True, trials=2)
    def model_small(rng):
        """Five points in two dimensions"""
        return linear_model(rng, 5, 2)

    @check(id, trials=5, weight=2)
    def model_random(rng):
        """Random models, data and costs"""
        return linear_model(rng, rng.integers(8, 40), rng.integers(2, 7))

    @check(id)
    def model_edges(rng):
        """One point, one feature, square data, zero weights, and no violations"""
        return edge_models(rng)


for name, old, new, hint in [
    ("no_half", "0.5 * ", "", "The penalty on w looks twice as large as it should be."),
    (
        "norm_not_squared",
        "(w @ w)",
        "np.sqrt(w @ w)",
        "The penalty seems to use the length of w. Look at the exponent in the formula.",
    ),
    (
        "penalises_intercept",
        "(w @ w)",
        "(w @ w + b * b)",
        "The intercept seems to be penalised along with w.",
    ),
    (
        "mean_loss",
        "cost *",
        "cost / len(y) *",
        "The hinge losses seem to be averaged. They should be added up.",
    ),
    ("drops_intercept", " + b)", ")", "The scores seem to leave out the intercept."),
    (
        "subtracts_intercept",
        " + b)",
        " - b)",
        "The intercept seems to be subtracted. Here the score adds it.",
    ),
    ("ignores_cost", "cost * ", "", "The argument cost seems to have no effect."),
    (
        "cost_on_penalty",
        "(w @ w) + cost *",
        "cost * (w @ w) +",
        "Here cost seems to weigh the penalty. Which term should it weigh?",
    ),
]:
    mistake("svm_objective", name, replace=(old, new), hint=hint)


def both_slopes(reference, w, b, X, y, cost):
    """The subgradients just inside and just outside the corner, on which the first point sits."""
    nudged = (reference.svm_subgradient(w, b + side * y[0], X, y, cost) for side in (-1e-3, 1e-3))
    return [np.append(*pair) for pair in nudged]


def between_the_slopes(got, slopes, **inputs):
    share = np.clip((got[1] - slopes[1][-1]) / (slopes[0][-1] - slopes[1][-1]), 0, 1)
    return compare(np.append(*got), slopes[1] + share * (slopes[0] - slopes[1]))


@check("svm_subgradient", trials=2, weight=0.5, judge=between_the_slopes, expect=both_slopes)
def on_the_corner(rng):
    """A margin of exactly 1"""
    y = np.array([1, 1, -1]) * rng.choice([-1, 1])
    X = y[0] * np.array([[0.25, 0.0], [-1.0, 0.5], [rng.integers(1, 9), -3.0]])
    return dict(w=np.array([2.0, -0.5]), b=0.5 * y[0], X=X, y=y, cost=away_from_one(rng))


for name, old, new, hint in [
    (
        "only_misclassified",
        "< 1",
        "< 0",
        "Only misclassified points seem to be active. Which other points have a loss?",
    ),
    (
        "all_active",
        "< 1",
        "< np.inf",
        "Every point seems to pull on the boundary, even those with no loss.",
    ),
    (
        "intercept_sign",
        "-cost * np.sum",
        "cost * np.sum",
        "The part for w is right, but the part for b has the wrong sign.",
    ),
    (
        "loss_sign",
        "w - cost",
        "w + cost",
        "In the part for w, the active points pull the wrong way.",
    ),
    ("no_penalty", "w - cost", "-cost", "The slope of the penalty on w seems to be missing."),
    (
        "double_penalty",
        "return w",
        "return 2 * w",
        "The slope of the penalty looks twice as large as it should. Remember the half in J.",
    ),
    (
        "penalises_intercept",
        "-cost * np.sum",
        "b - cost * np.sum",
        "The part for b includes a penalty, but b is not penalised.",
    ),
    (
        "margin_without_intercept",
        " + b)",
        ")",
        "The margins that decide which points are active seem to leave out b.",
    ),
    (
        "averages",
        "    active =",
        "    cost = cost / len(y)\n    active =",
        "The pull of the points seems to be averaged. J adds up their losses.",
    ),
]:
    mistake("svm_subgradient", name, replace=(old, new), hint=hint)


# train_linear_svm

question("linear_svm", name="train_linear_svm")


def descent(rng, reference, n, d, steps):
    """A problem whose path never grazes the corner, where rounding could send it another way."""
    while True:
        y = signs(rng, n)
        X = (rng.normal(size=(n, d)) + 0.8 * y[:, None] + 0.5).round(2)
        cost = away_from_one(rng)
        problem = dict(
            X=X, y=y, cost=cost, steps=steps, rate=round(rng.uniform(0.3, 0.9) / (1 + n * cost), 4)
        )
        path = (reference.train_linear_svm(**{**problem, "steps": t}) for t in range(1, steps + 1))
        margins = np.array([y * (X @ w + b) for w, b in path])
        if np.abs(margins - 1).min() > 1e-3 and (steps < 4 or np.any(margins[:-1] > 1)):
            return problem


@check("linear_svm", public=True)
def descent_example(rng):
    """The worked example"""
    return dict(X=np.array([[1.0, 2.0]]), y=np.array([1]), cost=1.0, steps=1, rate=0.1)


@check("linear_svm", public=True)
def descent_small(rng, reference):
    """Two steps, then five"""
    return [descent(rng, reference, 5, 2, steps) for steps in (2, 5)]


@check("linear_svm", trials=3, weight=2)
def descent_random(rng, reference):
    """Random data, costs, rates and numbers of steps"""
    return descent(
        rng, reference, rng.integers(9, 25), rng.integers(2, 5), int(rng.integers(8, 20))
    )


@check("linear_svm")
def descent_edges(rng, reference):
    """One step, one feature, and square data"""
    return [descent(rng, reference, *sizes) for sizes in ((7, 3, 1), (6, 1, 4), (5, 5, 6))]


for name, old, new, hint in [
    (
        "fixed_step",
        "rate / np.sqrt(t)",
        "rate",
        "The first step is right, but the later ones do not shrink.",
    ),
    (
        "shrinks_too_fast",
        "np.sqrt(t)",
        "t",
        "The steps shrink faster than they should. Look at the formula for their size.",
    ),
    (
        "counts_from_two",
        "np.sqrt(t)",
        "np.sqrt(t + 1)",
        "Even the first step is too small. What is t on the first step?",
    ),
    ("one_step_short", "steps + 1", "steps", "This is one step short. Where does range stop?"),
    (
        "uphill",
        "w - size * g_w, b - size * g_b",
        "w + size * g_w, b + size * g_b",
        "These steps go uphill.",
    ),
    ("intercept_frozen", "b - size * g_b", "b", "The intercept never moves."),
    (
        "one_after_the_other",
        "b - size * g_b",
        "b - size * svm_subgradient(w - size * g_w, b, X, y, cost)[1]",
        "The step for b seems to use the new w. Both steps come from the same subgradient.",
    ),
]:
    mistake("linear_svm", name, replace=(old, new), hint=hint)


# The four kernels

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


def two_sets(rng, n, m, d):
    return dict(A=rng.normal(0, 0.8, (n, d)).round(2), B=rng.normal(0, 0.8, (m, d)).round(2))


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


# kernel_decision


def with_a_kernel(code, Z, X, y, alphas, b):
    """kernel_decision(Z, X, y, alphas, b, kernel), where K(a, b) = 1 / (1 + sum of |a - b|)"""

    def kernel(A, B):
        A, B = np.atleast_2d(np.asarray(A), np.asarray(B))
        return 1 / (1 + np.abs(A[:, np.newaxis] - B).sum(-1))

    return code.kernel_decision(Z, X, y, alphas, b, kernel)


def machine(rng, m, n, d):
    Z, X = two_sets(rng, m, n, d).values()
    alphas = rng.uniform(0.3, 3, n).round(2) * (np.arange(n) % 4 != 2)
    return dict(
        Z=Z, X=X, y=signs(rng, n), alphas=alphas, b=float(rng.choice([-1, 1]) * away_from_one(rng))
    )


@check("kernel_decision", public=True, trials=2, run=with_a_kernel)
def decision_small(rng):
    """Two points scored by four examples"""
    return machine(rng, 2, 4, 3)


def with_products(code, Z, X, y, alphas, b):
    """kernel_decision(Z, X, y, alphas, b, kernel), where K(a, b) = a * b for one feature"""
    return code.kernel_decision(Z, X, y, alphas, b, np.outer)


@check("kernel_decision", public=True, weight=0.25, run=with_products)
def decision_example(rng):
    """The worked example"""
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    return dict(Z=np.array([[3.0]]), X=X, y=y, alphas=np.array([0.5, 0.5]), b=0.25)


@check("kernel_decision", trials=4, weight=2, run=with_a_kernel)
def decision_random(rng):
    """Random examples and weights, some of them zero"""
    return machine(rng, rng.integers(5, 9), rng.integers(9, 16), rng.integers(2, 5))


@check("kernel_decision", run=with_a_kernel)
def decision_edges(rng):
    """One point, one example, as many points as examples, and tiny weights"""
    tiny = machine(rng, 3, 5, 2)
    tiny["alphas"] /= 100
    return [tiny, *(machine(rng, *shape) for shape in ((1, 5, 2), (4, 1, 2), (5, 5, 3)))]


for name, old, new, hint in [
    (
        "no_labels",
        "(alphas * y)",
        "alphas",
        "Every example seems to vote for the same class. Where do the labels come in?",
    ),
    (
        "no_weights",
        "(alphas * y)",
        "y",
        "Every example seems to have the same say. Where do the weights come in?",
    ),
    ("no_intercept", " + b", "", "The intercept seems to be missing."),
    (
        "intercept_in_sum",
        "+ b",
        "+ b * len(y)",
        "The intercept seems to be added once for each example.",
    ),
    (
        "ignores_kernel",
        "kernel(Z, X)",
        "Z @ X.T",
        "This uses the plain dot product, not the kernel that was passed in.",
    ),
    (
        "signs",
        "kernel(Z, X) @ (alphas * y) + b",
        "np.sign(kernel(Z, X) @ (alphas * y) + b)",
        "These are predicted classes. The question asks for the scores.",
    ),
]:
    mistake("kernel_decision", name, replace=(old, new), hint=hint)


# one_vs_rest

question("one_vs_rest", name="OneVsRest")


class LeastSquares:
    """A quick two-class model. `lower` is taken off every score."""

    def __init__(self, lower=0.0):
        self.lower = lower

    def fit(self, X, y):
        design = np.c_[np.asarray(X), np.ones(len(X))]
        self.weights = np.linalg.solve(design.T @ design, design.T @ np.asarray(y, float))
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.weights[:-1] + self.weights[-1] - self.lower


def scores_and_labels(code, X, y, queries, lower=0.0):
    """OneVsRest(LeastSquares), fitted to X and y; then decision_function and predict on queries"""
    model = code.OneVsRest(lambda: LeastSquares(lower))
    model.fit(X, y)
    scores = model.decision_function(queries.copy())
    return {"decision_function": scores, "predict": model.predict(queries)}


def fit_twice(code, X, y, queries, X_before, y_before):
    """One OneVsRest fitted to X_before, then to X, while another is fitted in between"""
    model, other = code.OneVsRest(LeastSquares), code.OneVsRest(LeastSquares)
    model.fit(X_before.copy(), y_before.copy())
    model.predict(X_before.copy())
    model.fit(X, y)
    other.fit(X_before, y_before)
    scores = model.decision_function(queries.copy())
    return {"decision_function": scores, "predict": model.predict(queries)}


def what_fit_returns(code, X, y):
    """model = OneVsRest(LeastSquares); model.fit(X, y) is model"""
    model = code.OneVsRest(LeastSquares)
    return model.fit(X, y) is model


def classes(rng, labels, queries, d=2):
    """Clusters on a circle, with queries that are not close to a tie."""
    labels = rng.permutation(labels)
    member = rng.permutation(np.repeat(np.arange(len(labels)), 2 + np.arange(len(labels))))
    angles = 2 * np.pi * member / len(labels) + rng.uniform(0, 6)
    X = rng.normal(0, 0.6, (len(member), d))
    X[:, :2] += 2 * np.c_[np.cos(angles), np.sin(angles)]
    X, y, pool = X.round(1), labels[member], rng.normal(0, 2.5, (20 * queries, d)).round(1)
    scores = np.sort(
        [LeastSquares().fit(X, 2 * (y == k) - 1).decision_function(pool) for k in labels], 0
    )
    return dict(X=X, y=y, queries=pool[scores[-1] - scores[-2] > 0.01][:queries])


@check("one_vs_rest", public=True, run=scores_and_labels)
def three_classes(rng):
    """Three classes labelled 3, 7 and 10"""
    return classes(rng, [3, 7, 10], 8)


@check(
    "one_vs_rest",
    public=True,
    weight=0.5,
    run=what_fit_returns,
    hint="This check looks only at what fit returns.",
)
def returns_self(rng):
    """fit returns self"""
    data = classes(rng, [0, 1, 2], 1)
    return dict(X=data["X"], y=data["y"])


@check("one_vs_rest", trials=3, weight=2, run=scores_and_labels)
def labels_with_gaps(rng):
    """Labels with gaps, some of them negative"""
    labels = [-1, *rng.choice([-9, -4, 1, 5, 8, 16, 33, 100], rng.integers(3, 5), replace=False)]
    return classes(rng, labels, 20, d=3)


@check("one_vs_rest", run=scores_and_labels)
def all_scores_negative(rng):
    """Points that no class claims"""
    return [classes(rng, [2, 5, 6], 12) | dict(lower=lower) for lower in (1.0, 60.0)]


@check("one_vs_rest", run=scores_and_labels)
def two_classes_one_query(rng):
    """Two classes, and a single query"""
    return [classes(rng, *case) for case in (([4, 9], 7), ([-1, 1], 5), ([1, 2, 4], 1))]


@check(
    "one_vs_rest",
    run=fit_twice,
    hint="Does anything survive from an earlier fit, or get shared between two objects?",
)
def fitting_twice(rng):
    """Fitting again starts afresh"""
    before = classes(rng, [0, 2, 5, 9], 1)
    return classes(rng, [1, 5, 6], 10) | dict(X_before=before["X"], y_before=before["y"])


for name, edits, hint in [
    (
        "positions",
        (
            "self.labels_[np.argmax(self.decision_function(X), axis=1)]",
            "np.argmax(self.decision_function(X), axis=1)",
        ),
        "The scores are right, but predict gives column numbers. Which label does each column stand for?",
    ),
    (
        "zero_one_targets",
        ("1, -1", "1, 0"),
        "The models seem to be trained on 0 and 1. What do they expect?",
    ),
    (
        "hard_predictions",
        ("argmax(self.decision_function(X)", "argmax(self.decision_function(X) > 0"),
        "predict seems to use only the signs of the scores. What if two models say yes, or none does?",
    ),
    (
        "largest_magnitude",
        ("argmax(self.decision_function(X)", "argmax(abs(self.decision_function(X))"),
        "predict seems to rank by size alone. A very negative score is a firm no.",
    ),
    (
        "best_starts_at_zero",
        ("argmax(self.decision_function(X)", "argmax(self.decision_function(X).clip(0)"),
        "predict goes wrong when every score is negative. What does your best score start at?",
    ),
    (
        "shared_model",
        (
            "self.models_ = []",
            "self.models_, one = [], self.make_classifier()",
            "self.make_classifier().fit",
            "one.fit",
        ),
        "All the columns are the same. Is one model being trained again and again?",
    ),
    (
        "unsorted_labels",
        ("np.unique(y)", "np.array(list(dict.fromkeys(y)))"),
        "The columns follow the order in which labels first appear. They should be in increasing order.",
    ),
    (
        "transposed",
        ("np.column_stack", "np.array", "axis=1", "axis=0"),
        "decision_function has a row for each class. It should have a column for each.",
    ),
    (
        "keeps_old_models",
        ("self.models_ = []", "self.models_ = getattr(self, 'models_', [])"),
        "A second fit seems to keep the models of the first.",
    ),
    (
        "returns_nothing",
        ("return self\n", "return None\n"),
        "fit should return self, so that calls can be chained.",
    ),
]:
    mistake("one_vs_rest", name, replace=edits, hint=hint)
