"""The softmax classifier's loss."""

import numpy as np


def loss(scores, y):
    """Return (the mean cross-entropy, its gradient at `scores`).

    `scores` is (n, k), and y holds n labels from 0 to k - 1. Scores may be in the thousands.
    """
    # BEGIN SOLUTION
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    one_hot = np.eye(scores.shape[1])[y]
    return -np.sum(one_hot * log_p) / len(y), (np.exp(log_p) - one_hot) / len(y)
    # END SOLUTION
