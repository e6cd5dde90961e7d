import numpy as np


def loss(scores, y):
    rows = np.arange(len(y))
    log_total = np.logaddexp.reduce(scores, axis=1)
    gradient = np.exp(scores - log_total[:, None])
    gradient[rows, y] -= 1
    return np.mean(log_total - scores[rows, y]), gradient / len(y)
