"""Model-written: float32 arrays, a sorted sweep, multinomial samples, and steps against a gradient."""

import numpy as np
import pandas as pd

F = np.float32


def shares_of(y):
    return pd.Series(y).value_counts(normalize=True).to_numpy(F)


def gini(y):
    return F(1) - shares_of(y) @ shares_of(y)


def entropy(y):
    p = shares_of(y)
    return -(p @ np.log(p + F(1e-12))) / np.log(F(2))


def information_gain(y, goes_left, impurity):
    sides = y[goes_left], y[np.logical_not(goes_left)]
    after = np.average(F([impurity(side) for side in sides]), weights=F([*map(len, sides)]))
    return F(impurity(y)) - after


def best_split(X, y, impurity):
    X, n = X.astype(F), len(y)
    order = np.argsort(X, axis=0)
    ranked = np.take_along_axis(X, order, axis=0)
    cost = np.full((n, X.shape[1]), np.inf, F)
    for i, j in np.argwhere(np.diff(ranked, axis=0) > 0):
        left, right = np.split(y[order[:, j]], [i + 1])
        cost[i, j] = (len(left) * impurity(left) + len(right) * impurity(right)) / n
    if np.isinf(cost).all():
        return None
    i, j = np.unravel_index(cost.argmin(), cost.shape)
    return j, ranked[i : i + 2, j].mean()


def grow_tree(X, y, find_split, leaf_value, max_depth, depth=0):
    if depth < max_depth and np.ptp(y) and (split := find_split(X.astype(F), y)):
        right = X[:, split[0]] > split[1]
        rest = find_split, leaf_value, max_depth, depth + 1
        return {
            "right": grow_tree(X[right], y[right], *rest),
            "left": grow_tree(X[~right], y[~right], *rest),
            "threshold": F(split[1]),
            "feature": np.int32(split[0]),
        }
    return {"value": F(leaf_value(y))}


def predict_tree(tree, X):
    if "value" in tree:
        return np.full(len(X), tree["value"], F)
    left = X[:, tree["feature"]].astype(F) <= F(tree["threshold"])
    return np.where(left, predict_tree(tree["left"], X), predict_tree(tree["right"], X))


def bootstrap(n, rng):
    return np.repeat(np.arange(n, dtype=np.uint32), rng.multinomial(n, np.full(n, 1 / n)))


def random_split(X, y, find_split, rng):
    columns = np.argsort(rng.random(X.shape[1]))[: int(X.shape[1] ** 0.5)]
    split = find_split(X.astype(F).take(columns, axis=1), y)
    if split is not None:
        return columns[split[0]], F(split[1])


class RandomForest:
    def __init__(self, make_tree, n_trees, rng):
        self.make_tree, self.n_trees, self.rng = make_tree, n_trees, rng

    def fit(self, X, y):
        self.classes = np.unique(y)
        samples = self.rng.choice(len(y), (len(y), self.n_trees)).T
        self.trees_ = [self.make_tree().fit(X[rows].astype(F), y[rows]) for rows in samples]
        return self

    def predict(self, X):
        support = sum(F(tree.predict(X)[:, None] == self.classes) for tree in self.trees_)
        return pd.DataFrame(support, columns=self.classes).idxmax(axis=1)


def feature_importance(tree, X, y, impurity):
    result = np.zeros(X.shape[1], F)

    def visit(node, here):
        if "feature" in node:
            left = X[:, node["feature"]] <= node["threshold"]
            result[node["feature"]] += here.mean() * information_gain(y[here], left[here], impurity)
            visit(node["left"], here & left)
            visit(node["right"], here & ~left)

    visit(tree, np.ones(len(y), bool))
    return result


class AbsoluteLoss:
    def best_constant(self, y):
        return np.sort(y.astype(F))[len(y) // 2]

    def negative_gradient(self, y, scores):
        return np.where(scores.astype(F) < y.astype(F), F(1), F(-1))


class LogLoss:
    def best_constant(self, y):
        p = np.mean(y > 0, dtype=F)
        return np.log(p) - np.log1p(-p)

    def negative_gradient(self, y, scores):
        return (y.astype(F) - np.tanh(scores.astype(F) / 2)) / 2


class GradientBoosting:
    def __init__(self, make_learner, loss, rounds, rate):
        self.make_learner, self.loss, self.rounds, self.rate = make_learner, loss, rounds, rate

    def fit(self, X, y):
        self.first = F(self.loss.best_constant(y))
        self.slopes = [self.make_learner() for _ in range(self.rounds)]
        f = np.full(len(y), self.first, F)
        for slope in self.slopes:
            f -= self.rate * slope.fit(X, -self.loss.negative_gradient(y, f)).predict(X)
        return self

    def staged_predict(self, X):
        slopes = F([slope.predict(X) for slope in self.slopes])
        return self.first - F(self.rate) * (np.tri(self.rounds + 1, self.rounds, -1, F) @ slopes)

    def predict(self, X):
        return self.first - F(self.rate) * sum(F(slope.predict(X)) for slope in self.slopes)
