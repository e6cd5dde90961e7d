"""Model-written from the handout alone, without sight of the reference or the checks."""

import numpy as np


def geometric_margin(w, b, X, y):
    return min(y * (X @ w + b)) / np.linalg.norm(w)


def slack(w, b, X, y, half_width):
    D = y * (X @ w + b) / np.linalg.norm(w)
    return np.clip(1 - D / half_width, 0, None)


def margin_loss(margins, loss):
    if loss == "hinge":
        return (np.maximum(0, 1 - margins), np.where(margins <= 1, -1, 0))
    return (np.logaddexp(0, -margins), -1 / (1 + np.exp(margins)))


def shrink(w, amount, penalty):
    if penalty == "ridge":
        return w / (1 + 2 * amount)
    return np.sign(w) * np.maximum(abs(w) - amount, 0)


def fit_penalised(X, y, loss, penalty, strength, steps, rate):
    w, b = (np.zeros(X.shape[1]), 0)
    for _ in range(steps):
        pull = margin_loss(y * (X @ w + b), loss)[1] * y
        w = shrink(w - rate * (pull @ X), rate * strength, penalty)
        b -= rate * pull.sum()
    return (w, b)


def scale_like(X, X_train):
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)


def count_support(alphas, y, cost):
    labels = list(y[alphas > 1e-06 * cost])
    return (labels.count(-1), labels.count(1))


def intercept_bounds(K, y, alphas, cost):
    edge = y - K @ (alphas * y)
    lower, upper = (np.full(len(y), -np.inf), np.full(len(y), np.inf))
    for i in range(len(y)):
        below, above = (alphas[i] < (1 - 1e-06) * cost, alphas[i] > 1e-06 * cost)
        if y[i] == -1:
            below, above = (above, below)
        if below:
            lower[i] = edge[i]
        if above:
            upper[i] = edge[i]
    return (lower, upper)


def improve_pair(K, y, alphas, cost, i, j):
    bi = y[i] - K[i] @ (alphas * y)
    bj = y[j] - K[j] @ (alphas * y)
    t = (bi - bj) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    lo_i, hi_i = sorted([-alphas[i] * y[i], (cost - alphas[i]) * y[i]])
    lo_j, hi_j = sorted([alphas[j] * y[j], (alphas[j] - cost) * y[j]])
    t = min(max(t, lo_i, lo_j), hi_i, hi_j)
    alphas[i] += y[i] * t
    alphas[j] -= y[j] * t
    return alphas


def smo(K, y, cost, tol=0.001):
    alphas = np.zeros(len(y))
    for _ in range(100 * len(y)):
        lower, upper = intercept_bounds(K, y, alphas, cost)
        i, j = (lower.argmax(), upper.argmin())
        if lower[i] - upper[j] <= tol:
            return (alphas, (lower[i] + upper[j]) / 2)
        alphas = improve_pair(K, y, alphas, cost, i, j)
    raise RuntimeError("SMO did not converge")


def one_vs_one(K, y, K_new, cost, solve):
    classes = sorted(set(y))
    votes = np.zeros((len(K_new), len(classes)))
    support = np.zeros(len(y), dtype=bool)
    for p in range(len(classes)):
        for q in range(p + 1, len(classes)):
            rows = np.where((y == classes[p]) | (y == classes[q]))[0]
            signs = np.where(y[rows] == classes[q], 1, -1)
            alphas, b = solve(K[np.ix_(rows, rows)], signs, cost)
            scores = K_new[:, rows] @ (alphas * signs) + b
            votes[scores > 0, q] += 1
            votes[scores <= 0, p] += 1
            support[rows[alphas > 1e-06 * cost]] = True
    return (np.array(classes)[votes.argmax(axis=1)], support)


def assign_folds(n, k, seed):
    import random

    folds = [i % k for i in range(n)]
    random.Random(seed).shuffle(folds)
    return np.array(folds)


def cross_validate(K, y, folds, cost, solve):
    wrong = 0
    for f in set(folds):
        out = folds == f
        guess, _ = one_vs_one(K[~out][:, ~out], y[~out], K[out][:, ~out], cost, solve)
        wrong += (guess != y[out]).sum()
    return wrong / len(y)


def tune(kernels, y, folds, costs, solve):
    errors = np.array(
        [[cross_validate(K, y, folds, c, solve) for K in kernels.values()] for c in costs]
    )
    r, c = np.argwhere(errors == errors.min())[-1]
    return (costs[r], list(kernels)[c], errors)
