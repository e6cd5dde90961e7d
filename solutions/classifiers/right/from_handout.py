"""Model-written from the handout alone, without sight of the reference or the checks."""

import numpy as np
import pandas as pd


def nearest_neighbours(X, queries, k):
    out = []
    for q in queries:
        dist = np.linalg.norm(X - q, axis=1)
        out.append(np.argpartition(dist, k - 1)[:k])
    return np.array(out)


def knn_classify(X, y, queries, k):
    from collections import Counter

    return np.array([Counter(y[r]).most_common(1)[0][0] for r in nearest_neighbours(X, queries, k)])


def log_priors(y):
    return np.log([np.mean(y == c) for c in sorted(set(y))])


def category_table(values, y, levels, alpha):
    rows = []
    for c in np.unique(y):
        counts = np.bincount(values[y == c], minlength=levels) + alpha
        rows.append(counts / counts.sum())
    return np.array(rows)


def categorical_log_joint(queries, log_prior, tables):
    out = np.tile(log_prior, (len(queries), 1))
    for j, t in enumerate(tables):
        out += np.log(t[:, queries[:, j]]).T
    return out


def class_posteriors(log_joint):
    e = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def bayes_predict(log_joint, y):
    return np.unique(y)[log_joint.argmax(axis=1)]


def merge_features(X, levels):
    code, place = (np.zeros(len(X)), 1)
    for j, size in enumerate(levels):
        code += place * X[:, j]
        place *= size
    return code


def fit_gaussians(X, y, floor):
    groups = pd.DataFrame(X).groupby(y)
    return (groups.mean().values, np.maximum(groups.var(ddof=0).values, floor))


def gaussian_log_joint(queries, log_prior, means, variances):
    cols = []
    for p, mu, var in zip(log_prior, means, variances):
        cols.append(
            p + (-0.5 * np.log(2 * np.pi * var) - (queries - mu) ** 2 / (2 * var)).sum(axis=1)
        )
    return np.array(cols).T


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def log_odds(p):
    return np.log(p / (1 - p))


def logistic_objective(w, b, X, y, penalty):
    u = y * (X @ w + b)
    return np.logaddexp(0, -u).sum() + penalty / 2 * w @ w


def logistic_gradient(w, b, X, y, penalty):
    pull = sigmoid(-y * (X @ w + b)) * y
    return (penalty * w - pull @ X, -pull.sum())


def fit_logistic(X, y, penalty):
    w, b = (np.zeros(X.shape[1]), 0.0)
    eta = 1 / (penalty + (len(X) + (X**2).sum()) / 4)
    for _ in range(1000):
        gw, gb = logistic_gradient(w, b, X, y, penalty)
        w, b = (w - eta * gw, b - eta * gb)
    return (w, b)
