"""Given to you. There is nothing to fill in here."""

import numpy as np


def initial_params(inputs, hidden, classes, rng):
    """Return random weights and zero biases for layers of these sizes."""
    return {
        "W1": rng.normal(size=(inputs, hidden)) / np.sqrt(inputs),
        "b1": np.zeros(hidden),
        "W2": rng.normal(size=(hidden, classes)) / np.sqrt(hidden),
        "b2": np.zeros(classes),
    }


def numerical_gradient(f, x, step=1e-6):
    """Return the gradient of the function f at the array x, by central differences."""
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        nudge = np.zeros(x.shape)
        nudge[index] = step
        gradient[index] = (f(x + nudge) - f(x - nudge)) / (2 * step)
    return gradient
