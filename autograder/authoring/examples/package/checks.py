"""A question in a module has a dotted name. `forbid` holds for the answer and its helpers."""

import numpy as np

from autograder import check, compare, mistake, question

question("affine_forward", name="hw.layers.affine_forward", forbid=["loops"])
question("affine_backward", name="hw.layers.affine_backward", forbid=["loops"])
question("relu_forward", name="hw.layers.relu_forward", forbid=["loops"])
question("relu_backward", name="hw.layers.relu_backward", forbid=["loops"])
question("loss", name="hw.classifiers.softmax.loss", forbid=["loops"])
question("loss_and_gradients", name="hw.network.loss_and_gradients", forbid=["loops"])


def normal(rng, **shapes):
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


def network_inputs(rng, n, d, m, k):
    params = normal(rng, W1=(d, m), b1=m, W2=(m, k), b2=k)
    X, y = rng.normal(size=(n, d)), rng.integers(k, size=n)
    return dict(params=params, X=X, y=y, decay=rng.uniform(0.1, 0.9))


def sizes(rng):
    """Return four different sizes, so that a misplaced transpose cannot go unnoticed."""
    return rng.permutation(np.arange(2, 7))[:4]


@check("affine_forward", public=True)
def small_layer(rng):
    """Two rows, three inputs and four outputs"""
    return normal(rng, X=(2, 3), W=(3, 4), b=4)


@check("affine_forward", trials=5)
def any_layer(rng):
    """Other shapes"""
    n, d, m, _ = sizes(rng)
    return normal(rng, X=(n, d), W=(d, m), b=m)


@check("affine_backward", public=True)
def small_layer_back(rng):
    """Two rows, three inputs and four outputs"""
    return normal(rng, upstream=(2, 4), X=(2, 3), W=(3, 4))


@check("affine_backward", trials=5)
def any_layer_back(rng):
    """Other shapes"""
    n, d, m, _ = sizes(rng)
    return normal(rng, upstream=(n, m), X=(n, d), W=(d, m))


mistake(
    "affine_backward",
    "mean_for_bias",
    replace=(".sum(", ".mean("),
    hint="Your db is a mean over the rows. The loss has already divided by n.",
)


@check("relu_forward", public=True)
def both_signs():
    """Entries of both signs"""
    return dict(X=np.array([[-1.5, 0.5], [2.0, -0.25]]))


@check("relu_forward", trials=5)
def any_entries(rng):
    """Other shapes"""
    return normal(rng, X=sizes(rng)[:2])


@check("relu_backward", public=True)
def both_signs_back():
    """Entries of both signs"""
    return dict(upstream=np.array([[1.0, -2.0], [3.0, 4.0]]), **both_signs())


@check("relu_backward", trials=5)
def with_zeros(rng):
    """Some entries are exactly 0"""
    inputs = normal(rng, upstream=(4, 5), X=(4, 5))
    inputs["X"][0] = 0
    return inputs


mistake("relu_backward", "slope_at_zero", replace=(">", ">="), hint="What is the slope at 0?")


@check("loss", public=True)
def two_rows(rng):
    """Two rows and three classes"""
    return dict(scores=rng.normal(size=(2, 3)), y=np.array([2, 0]))


@check("loss", trials=5, weight=2)
def any_scores(rng):
    """Other shapes"""
    n, k, _, _ = sizes(rng)
    return dict(scores=rng.normal(size=(n, k)), y=rng.integers(k, size=n))


@check("loss", trials=3, hint="exp(1000) overflows. Does adding a number to a row change the loss?")
def large_scores(rng):
    """Scores in the thousands"""
    return dict(scores=2000 * rng.normal(size=(6, 4)), y=rng.integers(4, size=6))


@mistake("loss", hint="This is the sum over the rows, not their mean.")
def summed(reference, scores, y):
    value, gradient = reference.loss(scores, y)
    return value * len(y), gradient * len(y)


def measure_slopes(code, params, X, y, decay):
    """loss_and_gradients(params, X, y, decay), and the slopes of its loss by small steps"""

    def evaluate(name, index, step):
        moved = {key: array.copy() for key, array in params.items()}
        moved[name][index] += step
        return code.hw.network.loss_and_gradients(moved, X.copy(), y.copy(), decay)

    slopes = {name: np.zeros(array.shape) for name, array in params.items()}
    for name, slope in slopes.items():
        for index in np.ndindex(slope.shape):
            slope[index] = (evaluate(name, index, 1e-6)[0] - evaluate(name, index, -1e-6)[0]) / 2e-6
    value, gradients = evaluate("b1", 0, 0)
    return {"loss": value, "gradients": gradients, "slopes": slopes}


def gradient_check(got, expected, **inputs):
    if problem := compare(got["gradients"], got["slopes"]):
        return f"Your gradients are not the slopes of your own loss. {problem}"
    return compare(got, expected)


@check("loss_and_gradients", public=True, run=measure_slopes, judge=gradient_check)
def small_network(rng):
    """A gradient check on a small network"""
    return network_inputs(rng, n=5, d=2, m=4, k=3)


@check("loss_and_gradients", trials=5)
def any_network(rng):
    """Other shapes"""
    return network_inputs(rng, *sizes(rng))


mistake(
    "loss_and_gradients",
    "decay_not_halved",
    replace=("decay / 2", "decay"),
    hint="Your penalty is twice the one that the docstring gives.",
)
