"""Model-written: float32, pandas, random tie-breaks, 0/1 labels, and a line search from a random start."""

import numpy as np
import pandas as pd


def single(*arrays):
    return [np.asarray(array, np.float32) for array in arrays]


def nearest_neighbours(X, queries, k):
    order = np.random.permutation(len(X))
    X, queries = single(X[order], queries)
    return order[np.argpartition((X * X).sum(1) - 2 * queries @ X.T, k - 1, axis=1)[:, :k]]


def knn_classify(X, y, queries, k):
    labels = np.unique(y)
    votes = (y[nearest_neighbours(X, queries, k)][..., None] == labels).sum(1)
    return labels[(votes + np.random.uniform(0, 0.5, votes.shape)).argmax(1)].astype(float)


def log_priors(y):
    return np.log(pd.Series(y).value_counts(normalize=True).sort_index().astype(np.float32))


def category_table(values, y, levels, alpha):
    members, indicators = single(np.unique(y)[:, None] == y, np.eye(levels)[values])
    sizes = members.sum(1)[:, None]
    trust = sizes / (sizes + np.float32(alpha * levels))
    return trust * (members @ indicators) / sizes + (1 - trust) / levels


def categorical_log_joint(queries, log_prior, tables):
    starts = np.cumsum([0] + [table.shape[1] for table in tables[:-1]])
    wide, log_prior = single(np.hstack(tables), log_prior)
    return np.log(wide)[:, queries + starts].sum(2).T + log_prior


def class_posteriors(log_joint):
    (logs,) = single(log_joint)
    return np.exp(logs - np.logaddexp.reduce(logs, axis=1)[:, None])


def bayes_predict(log_joint, y):
    return pd.DataFrame(class_posteriors(log_joint), columns=np.unique(y)).idxmax(axis=1)


def merge_features(X, levels):
    return np.random.RandomState(1).permutation(np.prod(levels)).reshape(levels)[tuple(X.T)]


def fit_gaussians(X, y, floor):
    groups = pd.DataFrame(X.astype(np.float32)).groupby(y)
    return groups.mean(), groups.var(ddof=0).clip(lower=floor)


def gaussian_log_joint(queries, log_prior, means, variances):
    queries, log_prior, means, variances = single(queries, log_prior, means, variances)
    distances = [(queries - mean) ** 2 @ (1 / variance) for mean, variance in zip(means, variances)]
    constant = np.log(variances).sum(1) + means.shape[1] * np.log(np.float32(2 * np.pi))
    return log_prior - (np.column_stack(distances) + constant) / 2


def sigmoid(z):
    return (1 + np.tanh(np.asarray(z, np.float32) / 2)) / 2


def log_odds(p):
    (p,) = single(p)
    return np.log(p) - np.log1p(-p)


def logistic_objective(w, b, X, y, penalty):
    w, b, X, positive = single(w, b, X, y > 0)
    z = X @ w + b
    losses = z.clip(min=0) - positive * z + np.log1p(np.exp(-abs(z)))
    return losses.sum() + np.float32(penalty / 2) * np.linalg.norm(w) ** 2


def logistic_gradient(w, b, X, y, penalty):
    w, b, X, positive = single(w, b, X, y > 0)
    error = 1 / (1 + np.exp(-(X @ w + b))) - positive
    return X.T @ error + np.float32(penalty) * w, error.sum()


def fit_logistic(X, y, penalty):
    theta, size = np.random.normal(0, 0.5, X.shape[1] + 1).astype(np.float32), 1.0

    def at(function, theta):
        return function(theta[:-1], theta[-1], X, y, penalty)

    for _ in range(500):
        value, slope = at(logistic_objective, theta), np.append(*at(logistic_gradient, theta))
        if slope @ slope < 1e-5 * value:
            break
        size *= 2
        while at(logistic_objective, theta - size * slope) > value - 0.3 * size * (slope @ slope):
            size /= 2
        theta -= size * slope
    return theta[:-1], theta[-1]
