"""Model-written: loops, lists and math; ties go to the last row; the handout's gradient descent."""

import math
from collections import Counter


def nearest_neighbours(X, queries, k):
    found = []
    for query in queries:
        ranked = sorted(range(len(X)), key=lambda i: (math.dist(X[i], query), -i))
        found.append(ranked[:k][::-1])
    return found


def knn_classify(X, y, queries, k):
    winners = []
    for rows in nearest_neighbours(X, queries, k):
        votes = Counter(y[i] for i in rows)
        winners.append(max(votes, key=lambda label: (votes[label], label)))
    return winners


def ln(x):
    return math.log(x) if x > 0 else -math.inf


def log_priors(y):
    return [math.log(size) - math.log(len(y)) for _, size in sorted(Counter(y).items())]


def category_table(values, y, levels, alpha):
    rows = {label: [alpha] * levels for label in sorted(set(y))}
    for value, label in zip(values, y):
        rows[label][value] += 1
    return [[count / sum(row) for count in row] for row in rows.values()]


def categorical_log_joint(queries, log_prior, tables):
    return [
        [
            prior + sum(ln(tables[j][c][value]) for j, value in enumerate(query))
            for c, prior in enumerate(log_prior)
        ]
        for query in queries
    ]


def class_posteriors(log_joint):
    result = []
    for row in log_joint:
        weights = [math.exp(entry - max(row)) for entry in row]
        result.append([weight / math.fsum(weights) for weight in weights])
    return result


def bayes_predict(log_joint, y):
    return [max(zip(row, sorted(set(y))))[1] for row in log_joint]


def merge_features(X, levels):
    return [sum(value * math.prod(levels[:j]) for j, value in enumerate(row)) for row in X]


def fit_gaussians(X, y, floor):
    means, variances = [], []
    for label in sorted(set(y)):
        columns = list(zip(*(row for row, own in zip(X, y) if own == label)))
        means.append([sum(column) / len(column) for column in columns])
        squares = [sum(x * x for x in column) / len(column) for column in columns]
        variances.append([max(floor, s - m * m) for s, m in zip(squares, means[-1])])
    return [means, variances]


def gaussian_log_joint(queries, log_prior, means, variances):
    result = [list(log_prior) for _ in queries]
    for query, row in zip(queries, result):
        for c in range(len(row)):
            for x, mean, variance in zip(query, means[c], variances[c]):
                deviation = math.sqrt(variance)
                row[c] -= math.log(deviation * math.sqrt(math.tau))
                row[c] -= ((x - mean) / deviation) ** 2 / 2
    return result


def sigmoid(z):
    return [1 / (1 + math.exp(-t)) if t >= 0 else math.exp(t) / (1 + math.exp(t)) for t in z]


def log_odds(p):
    return [ln(chance) - ln(1 - chance) for chance in p]


def margins(w, b, X, y):
    return [y[i] * (b + sum(w[j] * X[i][j] for j in range(len(w)))) for i in range(len(y))]


def logistic_objective(w, b, X, y, penalty):
    total = penalty * sum(weight**2 for weight in w) / 2
    for u in margins(w, b, X, y):
        total += math.log(1 + math.exp(-u)) if u > 0 else math.log(1 + math.exp(u)) - u
    return total


def logistic_gradient(w, b, X, y, penalty):
    g_w, g_b = [penalty * weight for weight in w], 0
    for i, right in enumerate(sigmoid(margins(w, b, X, y))):
        g_b -= (1 - right) * y[i]
        for j in range(len(w)):
            g_w[j] -= (1 - right) * y[i] * X[i][j]
    return g_w, g_b


def fit_logistic(X, y, penalty):
    X, y = X.tolist(), y.tolist()
    size = 1 / (penalty + (len(X) + sum(x * x for row in X for x in row)) / 4)
    w, b = [0] * len(X[0]), 0
    for _ in range(1000):
        g_w, g_b = logistic_gradient(w, b, X, y, penalty)
        w, b = [weight - size * slope for weight, slope in zip(w, g_w)], b - size * g_b
    return w, b
