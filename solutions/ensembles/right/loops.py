"""Model-written: plain loops and lists, the last of tied choices, and Python's own generator."""

import math
import random
from collections import Counter
from itertools import pairwise


def gini(y):
    return 1 - sum((count / len(y)) ** 2 for count in Counter(y).values())


def entropy(y):
    total = 0
    for count in Counter(y).values():
        if count < len(y):
            total += count / len(y) * math.log(len(y) / count, 2)
    return total


def information_gain(y, goes_left, impurity):
    gain = impurity(y)
    for side in (True, False):
        part = [target for target, left in zip(y, goes_left) if left == side]
        gain -= len(part) * impurity(part) / len(y)
    return gain


def best_split(X, y, impurity):
    options = []
    for j in range(len(X[0])):
        values = sorted({row[j] for row in X})
        for low, high in pairwise(values):
            gain = information_gain(y, [row[j] <= low for row in X], impurity)
            options.append((gain, j, low + (high - low) / 2))
    return list(max(options)[1:]) if options else None


def grow_tree(X, y, find_split, leaf_value, max_depth):
    root = {}
    waiting = [(root, list(range(len(y))), 0)]
    while waiting:
        node, rows, depth = waiting.pop(0)
        node["size"] = len(rows)
        split = find_split(X[rows], y[rows])
        if all(y[i] == y[rows[0]] for i in rows):
            node["value"] = y[rows[0]]
        elif depth == max_depth or not split:
            node["value"] = leaf_value(y[rows])
        else:
            j, t = split
            node.update(feature=j, threshold=t, left={}, right={})
            waiting.append((node["right"], [i for i in rows if X[i][j] > t], depth + 1))
            waiting.append((node["left"], [i for i in rows if X[i][j] <= t], depth + 1))
    return root


def leaf_of(node, row):
    if "left" not in node:
        return node["value"]
    return leaf_of(node["right" if row[node["feature"]] > node["threshold"] else "left"], row)


def predict_tree(tree, X):
    return [leaf_of(tree, row) for row in X]


def bootstrap(n, rng):
    return [int(rng.random() * n) for _ in range(n)]


def random_split(X, y, find_split, rng):
    own = random.Random(int(rng.integers(2**62)))
    columns = sorted(own.sample(range(len(X[0])), math.isqrt(len(X[0]))))
    found = find_split(X[:, columns], y)
    return found and [columns[found[0]], found[1]]


class RandomForest:
    def __init__(self, make_tree, n_trees, rng):
        self.make_tree, self.n_trees, self.rng = make_tree, n_trees, rng

    def fit(self, X, y):
        self.trees_ = [self.make_tree() for _ in range(self.n_trees)]
        for tree in reversed(self.trees_):
            rows = bootstrap(len(X), self.rng)
            tree.fit(X[rows], y[rows])
        return self

    def predict(self, X):
        winners = []
        for i in range(len(X)):
            tally = Counter(tree.predict(X[i : i + 1])[0] for tree in self.trees_)
            winners.append(max(tally, key=lambda label: (tally[label], label)))
        return winners


def feature_importance(tree, X, y, impurity):
    totals = [0] * len(X[0])
    waiting = [(tree, list(range(len(y))))]
    while waiting:
        node, rows = waiting.pop()
        if "value" not in node:
            j = node["feature"]
            left = [i for i in rows if X[i][j] <= node["threshold"]]
            right = [i for i in rows if i not in left]
            totals[j] += len(rows) * impurity(y[rows])
            totals[j] -= len(left) * impurity(y[left]) + len(right) * impurity(y[right])
            waiting += [(node["left"], left), (node["right"], right)]
    return [total / len(y) for total in totals]


class AbsoluteLoss:
    def best_constant(self, y):
        return min(y, key=lambda c: sum(abs(target - c) for target in y))

    def negative_gradient(self, y, scores):
        return [1 if target >= score else -1 for target, score in zip(y, scores)]


class LogLoss:
    def best_constant(self, y):
        return 2 * math.atanh(sum(y) / len(y))

    def negative_gradient(self, y, scores):
        return [(label + 1) / 2 - 1 / (1 + math.exp(-f)) for label, f in zip(y, scores)]


class GradientBoosting:
    def __init__(self, make_learner, loss, rounds, rate):
        self.make_learner, self.loss, self.rounds, self.rate = make_learner, loss, rounds, rate

    def fit(self, X, y):
        self.constant, self.models = self.loss.best_constant(y), []
        while len(self.models) < self.rounds:
            model = self.make_learner()
            model.fit(X, self.loss.negative_gradient(y, self.predict(X)))
            self.models.append(model)
        return self

    def staged_predict(self, X):
        stages = [[self.constant] * len(X)]
        for model in self.models:
            stages.append([f + self.rate * h for f, h in zip(stages[-1], model.predict(X))])
        return stages

    def predict(self, X):
        return self.staged_predict(X).pop()
