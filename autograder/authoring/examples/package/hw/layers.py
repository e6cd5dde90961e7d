"""Layers. Each backward function gets `upstream`: the loss's gradient at the layer's output."""

import numpy as np


def affine_forward(X, W, b):
    """Return the outputs, of shape (n, m). X is (n, d), W is (d, m) and b is (m,)."""
    # BEGIN SOLUTION
    return X @ W + b
    # END SOLUTION


def affine_backward(upstream, X, W):
    """Return the loss's gradients (dX, dW, db), shaped as X, W and b. `upstream` is (n, m)."""
    # BEGIN SOLUTION
    return upstream @ W.T, X.T @ upstream, upstream.sum(axis=0)
    # END SOLUTION


def relu_forward(X):
    """Return X with every negative entry replaced by 0."""
    # BEGIN SOLUTION
    return np.maximum(X, 0)
    # END SOLUTION


def relu_backward(upstream, X):
    """Return the loss's gradient at the input X. Where X is exactly 0, the slope is 0."""
    # BEGIN SOLUTION
    return upstream * (X > 0)
    # END SOLUTION
