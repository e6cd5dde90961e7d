"""Model-written: float32, expanded distances, partial sorts, centring, and the global generator."""

import numpy as np


def single(*arrays):
    return [np.asarray(array, np.float32) for array in arrays]


def split_rows(n, n_validation, n_test, seed):
    np.random.seed(seed)
    role = np.repeat([0, 1, 2], [n - n_validation - n_test, n_validation, n_test])
    np.random.shuffle(role)
    return tuple(np.flatnonzero(role == part) for part in range(3))


def rmse(y, predicted):
    misses = np.subtract(*single(predicted, y))
    return np.sqrt(misses @ misses / np.float32(misses.size))


def distance_matrix(queries, X):
    queries, X = single(queries, X)
    squared = (queries * queries).sum(1)[:, None] - 2 * queries @ X.T + (X * X).sum(1)
    return np.sqrt(squared.clip(min=0))


def knn_regress(X, y, queries, k):
    nearest = np.argpartition(distance_matrix(queries, X), k - 1)[:, :k]
    return np.float32(y).take(nearest).sum(1) / k


def least_squares(X, y):
    X, y = single(X, y)
    centred = X - X.mean(0)
    w = np.linalg.pinv(centred.T @ centred, 1e-6) @ (centred.T @ (y - y.mean()))
    return w, y.mean() - X.mean(0) @ w


def gaussian_kernel(distances, h):
    distances /= h
    return np.exp(np.float32(-0.5) * np.square(distances, dtype=np.float32))


def box_kernel(distances, h):
    return np.float32(distances) / np.float32(h) <= 1


def cubic_spline_kernel(distances, h):
    u = np.float32(distances) / np.float32(h)
    return ((2 - u).clip(0) ** 3 - 4 * (1 - u).clip(0) ** 3) / 6


def kernel_regress(X, y, queries, kernel, h):
    K, y = single(kernel(distance_matrix(queries, X), h), y)
    totals = K.sum(1)
    return np.where(totals > 0, (K / totals[:, None] * y).sum(1), y.mean())


def knn_weights(X, queries, k):
    W = np.zeros((len(queries), len(X)), np.float32)
    np.put_along_axis(W, np.argsort(-distance_matrix(queries, X))[:, -k:], 1 / k, axis=1)
    return W


def least_squares_weights(X, queries):
    A, Q = (np.asmatrix(np.insert(part, 0, 1, axis=1)) for part in single(X, queries))
    return Q * (A.T * A).I * A.T


def spline_curvatures(x, y):
    x, y = single(x, y)
    g, M = np.diff(x), np.zeros_like(x)
    if len(x) > 2:
        inner = np.diag(2 * (g[:-1] + g[1:])) + np.diag(g[1:-1], 1) + np.diag(g[1:-1], -1)
        M[1:-1] = np.linalg.inv(inner) @ (6 * np.diff(np.diff(y) / g))
    return M


def spline_interpolate(x, y, curvatures, queries):
    x, y, M, q = single(x, y, curvatures, queries)
    i = (np.digitize(q, x) - 1).clip(0, len(x) - 2)
    behind, ahead, g = q - x[i], x[i + 1] - q, np.diff(x)[i]
    sag = behind * ahead * ((g + ahead) * M[i] + (g + behind) * M[i + 1]) / (6 * g)
    return np.interp(q, x, y) - sag


def choose_setting(regress, settings, X, y, X_val, y_val):
    both = np.vstack([X, X_val])
    predictions = [np.split(regress(X, y, both, s), [len(X)]) for s in settings]
    errors = np.array([[rmse(y, seen), rmse(y_val, unseen)] for seen, unseen in predictions])
    return np.float32(settings)[errors[:, 1].argsort()[0]], *errors.T
