"""Model-written: lists and loops, Platt's pair update, and partners chosen by their gain."""

import itertools
import math
import random
import statistics
from collections import Counter


def dot(a, b):
    return sum(p * q for p, q in zip(a, b))


def distances(w, b, X, y):
    return [label * (dot(w, row) + b) / math.hypot(*w) for row, label in zip(X, y)]


def geometric_margin(w, b, X, y):
    return sorted(distances(w, b, X, y))[0]


def slack(w, b, X, y, half_width):
    return [0 if d >= half_width else (half_width - d) / half_width for d in distances(w, b, X, y)]


def margin_loss(margins, loss):
    values, slopes = [], []
    for m in margins:
        if loss == "logistic":
            values.append(max(-m, 0) + math.log1p(math.exp(-abs(m))))
            slopes.append((math.tanh(m / 2) - 1) / 2)
        else:
            values.append(1 - m if m <= 1 else 0)
            slopes.append(-1 if m <= 1 else 0)
    return [values, slopes]


def shrink(w, amount, penalty):
    if penalty == "lasso":
        return [math.copysign(max(abs(v) - amount, 0), v) for v in w]
    return [0.5 * v / (0.5 + amount) for v in w]


def fit_penalised(X, y, loss, penalty, strength, steps, rate):
    w, b = [0] * len(X[0]), 0
    for _ in range(steps):
        slopes = margin_loss([label * (dot(w, row) + b) for row, label in zip(X, y)], loss)[1]
        for row, label, slope in zip(X, y, slopes):
            w = [v - rate * slope * label * x for v, x in zip(w, row)]
            b -= rate * slope * label
        w = shrink(w, strength * rate, penalty)
    return w, b


def scale_like(X, X_train):
    figures = [(statistics.mean(c), statistics.stdev(c)) for c in zip(*X_train.tolist())]
    return [[(x - mean) / deviation for x, (mean, deviation) in zip(row, figures)] for row in X]


def count_support(alphas, y, cost):
    counts = Counter(label for alpha, label in zip(alphas, y) if alpha / cost >= 1e-6)
    return [counts[-1], counts[1]]


def bounds_from(edges, y, alphas, cost):
    lower, upper = [-math.inf] * len(y), [math.inf] * len(y)
    for i, alpha in enumerate(alphas):
        if cost - alpha > 1e-6 * cost:
            (lower if y[i] > 0 else upper)[i] = edges[i]
        if alpha > 1e-6 * cost:
            (upper if y[i] > 0 else lower)[i] = edges[i]
    return lower, upper


def score(row, y, alphas):
    return sum(k * label * alpha for k, label, alpha in zip(row, y, alphas) if alpha)


def intercept_bounds(K, y, alphas, cost):
    edges = [label - score(row, y, alphas) for row, label in zip(K, y)]
    return bounds_from(edges, y, alphas, cost)


def improve_pair(K, y, alphas, cost, i, j):
    if y[i] == y[j]:
        least, most = max(0, alphas[i] + alphas[j] - cost), min(cost, alphas[i] + alphas[j])
    else:
        least, most = max(0, alphas[j] - alphas[i]), min(cost, cost + alphas[j] - alphas[i])
    push = y[j] * (score(K[i], y, alphas) - y[i] - score(K[j], y, alphas) + y[j])
    eta = 2 * K[i][j] - K[i][i] - K[j][j]
    if eta < 0:
        new = min(most, max(least, alphas[j] - push / eta))
    else:
        new = most if push > 0 else least
    result = list(alphas)
    result[i], result[j] = alphas[i] + y[i] * y[j] * (alphas[j] - new), new
    return result


def smo(K, y, cost, tol=1e-3):
    K, y, n = K.tolist(), y.tolist(), len(y)
    alphas, edges = [0] * n, list(y)
    while True:
        lower, upper = bounds_from(edges, y, alphas, cost)
        if max(lower) <= min(upper) + tol:
            return alphas, max(lower)
        i = lower.index(max(lower))
        gains = {
            j: (lower[i] - upper[j]) ** 2 / max(K[i][i] + K[j][j] - 2 * K[i][j], 1e-9)
            for j in range(n)
            if upper[j] < lower[i]
        }
        j = max(gains, key=gains.get)
        old, alphas = alphas, improve_pair(K, y, alphas, cost, i, j)
        for k in (i, j):
            change = (alphas[k] - old[k]) * y[k]
            edges = [edge - change * value for edge, value in zip(edges, K[k])]


def train(K, rows, signs, cost, solve):
    import numpy as np

    return solve(np.array([[K[r][c] for c in rows] for r in rows]), np.array(signs), cost)


def one_vs_one(K, y, K_new, cost, solve):
    ballots, support = [[] for _ in K_new], set()
    for pair in itertools.combinations(sorted(set(y)), 2):
        rows = [r for label in pair for r in range(len(y)) if y[r] == label]
        signs = [2 * pair.index(y[r]) - 1 for r in rows]
        alphas, b = train(K, rows, signs, cost, solve)
        support.update(r for r, alpha in zip(rows, alphas) if alpha > cost / 1e6)
        for ballot, new in zip(ballots, K_new):
            ballot.append(pair[int(score([new[r] for r in rows], signs, alphas) + b > 0)])
    winners = [min(statistics.multimode(ballot)) for ballot in ballots]
    return winners, [r in support for r in range(len(y))]


def assign_folds(n, k, seed):
    folds = [k - 1 - row % k for row in range(n)]
    random.Random(seed).shuffle(folds)
    return folds


def cross_validate(K, y, folds, cost, solve):
    wrong = []
    for fold in range(max(folds) + 1):
        rows = [r for r in reversed(range(len(y))) if folds[r] != fold]
        signs = [y[r] for r in rows]
        alphas, b = train(K, rows, signs, cost, solve)
        for held in set(range(len(y))) - set(rows):
            wrong.append(y[held] * (score([K[held][r] for r in rows], signs, alphas) + b) <= 0)
    return sum(wrong) / len(wrong)


def tune(kernels, y, folds, costs, solve):
    found = {(c, g): cross_validate(kernels[g], y, folds, c, solve) for g in kernels for c in costs}
    cost, gamma = min(reversed(found), key=found.get)
    return [cost, gamma, [[found[c, g] for g in kernels] for c in costs]]
