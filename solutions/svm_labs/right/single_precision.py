"""Model-written: float32, changes in place, signed multipliers, and SMO on random pairs."""

import numpy as np


def single(*arrays):
    return [np.asarray(array, np.float32) for array in arrays]


def signed_distances(w, b, X, y):
    w, b, X, y = single(w, b, X, y)
    length = np.sqrt(w.dot(w))
    return (y[:, None] * X).dot(w / length) + y * b / length


def geometric_margin(w, b, X, y):
    return np.asarray(signed_distances(w, b, X, y).min())


def slack(w, b, X, y, half_width):
    return (half_width - signed_distances(w, b, X, y)).clip(min=0) / half_width


def margin_loss(margins, loss):
    (m,) = single(margins)
    if loss == "logistic":
        return np.stack([np.where(m < -30, -m, np.log(1 + np.exp(-m))), -1 / (1 + np.exp(m))])
    return np.stack([(1 - m).clip(min=0), -np.heaviside(1 - m, 0.5)])


def shrink(w, amount, penalty):
    if penalty == "ridge":
        w /= 2 * amount + 1
    else:
        w[:] = np.sign(w) * np.maximum(np.abs(w) - amount, 0)
    return w.astype(np.float32)


def fit_penalised(X, y, loss, penalty, strength, steps, rate):
    (A,) = single(y[:, None] * np.c_[X, np.ones(len(X))])
    theta = np.zeros(A.shape[1], np.float32)
    for _ in range(steps):
        theta -= rate * A.T @ margin_loss(A @ theta, loss)[1]
        theta[:-1] = shrink(theta[:-1], rate * strength, penalty)
    return theta[:-1], theta[-1]


def scale_like(X, X_train):
    X, X_train = single(X, X_train)
    centre = X_train.sum(0) / len(X_train)
    X -= centre
    return X * np.sqrt(len(X_train) - 1) / np.linalg.norm(X_train - centre, axis=0)


def count_support(alphas, y, cost):
    return np.bincount((y > 0).astype(int), np.float32(alphas) > 1e-6 * cost, minlength=2)


def signed_form(K, y, alphas, cost):
    """With beta = alpha * y, each beta lies in an interval and the betas sum to 0."""
    K, y, alphas = single(K, y, alphas)
    return alphas * y, y - (alphas * y) @ K, np.minimum(0, cost * y), np.maximum(0, cost * y)


def intercept_bounds(K, y, alphas, cost):
    beta, edges, floor, ceiling = signed_form(K, y, alphas, cost)
    lower, upper = edges.copy(), edges.copy()
    lower[ceiling - beta <= 1e-6 * cost] = -np.inf
    upper[beta - floor <= 1e-6 * cost] = np.inf
    return np.array([lower, upper])


def improve_pair(K, y, alphas, cost, i, j):
    beta, edges, floor, ceiling = signed_form(K, y, alphas, cost)
    eta = np.float32(K[i, i] - K[i, j] + K[j, j] - K[j, i])
    least = max(floor[i] - beta[i], beta[j] - ceiling[j])
    most = min(ceiling[i] - beta[i], beta[j] - floor[j])
    t = np.clip((edges[i] - edges[j]) / max(eta, 1e-12), least, most)
    alphas[[i, j]] = (beta[[i, j]] + np.float32([t, -t])) * y[[i, j]]
    return alphas


def smo(K, y, cost, tol=1e-3):
    rng = np.random.RandomState(7)
    K, alphas = single(K, np.zeros(len(y)))
    while True:
        lower, upper = intercept_bounds(K, y, alphas, cost)
        too_high = np.flatnonzero(lower > upper.min() + tol)
        if not len(too_high):
            inside = np.isfinite(lower) & np.isfinite(upper)
            return alphas, lower[inside].mean() if inside.any() else upper.min()
        i = too_high[rng.randint(len(too_high))]
        partners = np.flatnonzero(upper + tol < lower[i])
        improve_pair(K, y, alphas, cost, i, partners[rng.randint(len(partners))])


def one_vs_one(K, y, K_new, cost, solve):
    K, K_new = single(K, K_new)
    labels, codes = np.unique(y, return_inverse=True)
    duels = np.zeros((len(labels), len(labels), len(K_new)), np.float32)
    largest = np.zeros(len(y))
    for low, high in zip(*np.triu_indices(len(labels), 1)):
        rows = np.flatnonzero(np.isin(codes, [low, high]))
        signs = 2.0 * (codes[rows] == high) - 1
        alphas, b = solve(K[rows][:, rows], signs, cost)
        duels[high, low] = (K_new[:, rows] * signs * alphas).sum(1) + b
        duels[low, high] = -duels[high, low]
        largest[rows] = np.maximum(largest[rows], alphas)
    return labels[(duels < 0).sum(1).argmin(0)].astype(float), (largest > 1e-6 * cost).astype(int)


def assign_folds(n, k, seed):
    np.random.seed(seed)
    folds = np.empty(n, np.float32)
    for number, rows in enumerate(np.array_split(np.argsort(np.random.rand(n)), k)):
        folds[rows] = number
    return folds


def cross_validate(K, y, folds, cost, solve):
    (K,) = single(K)
    rates = []
    for fold in range(folds.max() + 1):
        beta, rest = np.zeros(len(y), np.float32), folds != fold
        alphas, b = solve(K[rest][:, rest], y[rest], cost)
        beta[rest] = alphas * y[rest]
        rates.append(np.mean(((beta @ K + b > 0) != (y > 0))[~rest]))
    return np.float32(np.average(rates, weights=np.bincount(folds)))


def tune(kernels, y, folds, costs, solve):
    table = np.float32(
        [[cross_validate(K, y, folds, c, solve) for c in costs] for K in kernels.values()]
    )
    column, row = divmod(table.argmin(), len(costs))
    return np.float32(costs)[row], np.float32(list(kernels))[column], table.T
