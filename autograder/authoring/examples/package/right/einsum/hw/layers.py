"""The same layers, written another way. `autograder verify` checks that they score full marks."""

import numpy as np


def affine_forward(X, W, b):
    return np.einsum("nd,dm->nm", X, W) + b[None]


def affine_backward(upstream, X, W):
    dX, dW = np.einsum("nm,dm->nd", upstream, W), np.einsum("nm,nd->dm", upstream, X)
    return [dX, dW, np.ones(len(X)) @ upstream]


def relu_forward(X):
    return X.clip(min=0)


def relu_backward(upstream, X):
    return np.where(X <= 0, 0, upstream)
