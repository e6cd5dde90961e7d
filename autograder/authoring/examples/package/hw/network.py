"""The network: affine, ReLU, affine, softmax."""

import numpy as np

from hw.classifiers.softmax import loss
from hw.layers import affine_backward, affine_forward, relu_backward, relu_forward


def loss_and_gradients(params, X, y, decay):
    """Return (the loss, a dict of its gradients with the keys of `params`).

    `params` holds "W1", "b1", "W2" and "b2". The loss is the mean cross-entropy, plus
    decay / 2 times the sum of the squares of all the entries of W1 and W2.
    """
    # BEGIN SOLUTION
    W1, W2 = params["W1"], params["W2"]
    before_relu = affine_forward(X, W1, params["b1"])
    hidden = relu_forward(before_relu)
    data_loss, d_scores = loss(affine_forward(hidden, W2, params["b2"]), y)
    d_hidden, dW2, db2 = affine_backward(d_scores, hidden, W2)
    _, dW1, db1 = affine_backward(relu_backward(d_hidden, before_relu), X, W1)
    penalty = decay / 2 * (np.sum(W1**2) + np.sum(W2**2))
    gradients = {"W1": dW1 + decay * W1, "b1": db1, "W2": dW2 + decay * W2, "b2": db2}
    return data_loss + penalty, gradients
    # END SOLUTION
