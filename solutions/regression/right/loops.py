"""Model-written: loops and lists, Gram-Schmidt, a tridiagonal sweep, and ties to the last row."""

import math
import random


def split_rows(n, n_validation, n_test, seed):
    draw = random.Random(seed)
    test = draw.sample(range(n), n_test)
    validation = draw.sample([i for i in range(n) if i not in test], n_validation)
    return [[i for i in range(n) if i not in test + validation], validation, test]


def dot(a, b):
    return sum(p * q for p, q in zip(a, b))


def rmse(y, predicted):
    return math.dist(y, predicted) / math.sqrt(len(y))


def distance_matrix(queries, X):
    return [[math.dist(query, row) for row in X] for query in queries]


def closest(X, query, k):
    return sorted(range(len(X)), key=lambda i: (math.dist(query, X[i]), -i))[:k]


def knn_regress(X, y, queries, k):
    return [sum(y[i] for i in closest(X, query, k)) / k for query in queries]


def least_squares(X, y):
    """Make the columns orthogonal, and leave out any that adds nothing new."""
    columns = [[1.0] * len(X), *zip(*X)]
    basis, theta = [], [0.0] * len(columns)
    for j, column in enumerate(columns):
        recipe = [float(i == j) for i in range(len(columns))]
        for other, other_recipe in basis:
            share = dot(column, other) / dot(other, other)
            column = [a - share * b for a, b in zip(column, other)]
            recipe = [a - share * b for a, b in zip(recipe, other_recipe)]
        if dot(column, column) > 1e-18:
            basis.append((column, recipe))
            share = dot(y, column) / dot(column, column)
            theta = [a + share * b for a, b in zip(theta, recipe)]
    return theta[1:], theta[0]


def gaussian_kernel(distances, h):
    return [[math.exp(-0.5 * (r / h) ** 2) for r in row] for row in distances]


def box_kernel(distances, h):
    return [[0 if r > h else 1 for r in row] for row in distances]


def cubic_spline_kernel(distances, h):
    def one(u):
        if u <= 1:
            return (4 - 6 * u * u + 3 * u * u * u) / 6
        return (2 - u) ** 3 / 6 if u <= 2 else 0

    return [[one(r / h) for r in row] for row in distances]


def kernel_regress(X, y, queries, kernel, h):
    predictions = []
    for query in queries:
        weights = kernel(distance_matrix([query], X), h)[0]
        total = sum(weights)
        predictions.append(dot(weights, y) / total if total else sum(y) / len(y))
    return predictions


def knn_weights(X, queries, k):
    rows = [[0] * len(X) for _ in queries]
    for row, query in zip(rows, queries):
        for i in closest(X, query, k):
            row[i] = 1 / k
    return rows


def least_squares_weights(X, queries):
    """Column j is the prediction when example j has target 1 and the others 0."""
    fits = [least_squares(X, [float(i == j) for i in range(len(X))]) for j in range(len(X))]
    return [[dot(w, query) + b for w, b in fits] for query in queries]


def spline_curvatures(x, y):
    factors, M = [0], [0]
    for i in range(1, len(x) - 1):
        left, right = x[i] - x[i - 1], x[i + 1] - x[i]
        turn = (y[i + 1] - y[i]) / right - (y[i] - y[i - 1]) / left
        pivot = 2 * (left + right) - left * factors[-1]
        factors.append(right / pivot)
        M.append((6 * turn - left * M[-1]) / pivot)
    M.append(0)
    for i in range(len(x) - 2, 0, -1):
        M[i] -= factors[i] * M[i + 1]
    return M


def spline_interpolate(x, y, curvatures, queries):
    values = []
    for q in queries:
        i = max(j for j in range(len(x) - 1) if x[j] <= q)
        gap, step = x[i + 1] - x[i], q - x[i]
        here, there = curvatures[i], curvatures[i + 1]
        slope = (y[i + 1] - y[i]) / gap - gap * (2 * here + there) / 6
        values.append(y[i] + step * (slope + step * (here / 2 + step * (there - here) / gap / 6)))
    return values


def choose_setting(regress, settings, X, y, X_val, y_val):
    best, training, validation = None, [], []
    for setting in settings:
        training.append(rmse(y, regress(X, y, X, setting)))
        validation.append(rmse(y_val, regress(X, y, X_val, setting)))
        if validation[-1] == min(validation):
            best = setting
    return best, training, validation
