"""Model-written from the handout alone, without sight of the reference or the checks."""

import numpy as np


def split_rows(n, n_validation, n_test, seed):
    rows = np.random.RandomState(seed).permutation(n)
    test, validation, train = np.split(rows, [n_test, n_test + n_validation])
    return (train, validation, test)


def rmse(y, predicted):
    return np.sqrt(np.mean((y - predicted) ** 2))


def distance_matrix(queries, X):
    return np.array([np.linalg.norm(X - q, axis=1) for q in queries])


def knn_regress(X, y, queries, k):
    return np.array(
        [y[np.argpartition(row, k - 1)[:k]].mean() for row in distance_matrix(queries, X)]
    )


def least_squares(X, y):
    A = np.c_[np.ones(len(X)), X]
    theta = np.linalg.pinv(A.T @ A) @ A.T @ y
    return (theta[1:], theta[0])


def gaussian_kernel(distances, h):
    return np.exp(-(distances**2) / (2 * h**2))


def box_kernel(distances, h):
    return np.where(distances <= h, 1, 0)


def cubic_spline_kernel(distances, h):
    u = distances / h
    return np.select([u < 1, u < 2], [2 / 3 - u**2 + u**3 / 2, (2 - u) ** 3 / 6])


def kernel_regress(X, y, queries, kernel, h):
    out = []
    for row in kernel(distance_matrix(queries, X), h):
        out.append(row @ y / row.sum() if row.any() else y.mean())
    return np.array(out)


def knn_weights(X, queries, k):
    W = np.zeros((len(queries), len(X)))
    for i, row in enumerate(distance_matrix(queries, X)):
        W[i, row.argsort()[:k]] = 1 / k
    return W


def least_squares_weights(X, queries):
    A, Q = (np.c_[np.ones(len(X)), X], np.c_[np.ones(len(queries)), queries])
    return Q @ np.linalg.inv(A.T @ A) @ A.T


def spline_curvatures(x, y):
    n, g = (len(x), np.diff(x))
    s = np.diff(y) / g
    A, rhs = (np.eye(n), np.zeros(n))
    for i in range(1, n - 1):
        A[i, i - 1 : i + 2] = (g[i - 1], 2 * (g[i - 1] + g[i]), g[i])
        rhs[i] = 6 * (s[i] - s[i - 1])
    return np.linalg.solve(A, rhs)


def spline_interpolate(x, y, curvatures, queries):
    out = []
    for q in queries:
        i = 0
        while q > x[i + 1]:
            i += 1
        g = x[i + 1] - x[i]
        t = (q - x[i]) / g
        a = 1 - t
        bend = (a**3 - a) * curvatures[i] + (t**3 - t) * curvatures[i + 1]
        out.append(a * y[i] + t * y[i + 1] + g**2 / 6 * bend)
    return np.array(out)


def choose_setting(regress, settings, X, y, X_val, y_val):
    training = [rmse(y, regress(X, y, X, s)) for s in settings]
    validation = [rmse(y_val, regress(X, y, X_val, s)) for s in settings]
    return (settings[np.argmin(validation)], training, validation)
