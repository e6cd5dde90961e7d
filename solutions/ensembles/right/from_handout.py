"""Model-written from the handout alone, without sight of the reference or the checks."""

import statistics

import numpy as np


def gini(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return 1 - np.sum(p**2)


def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log2(p))


def information_gain(y, goes_left, impurity):
    share = goes_left.mean()
    return impurity(y) - share * impurity(y[goes_left]) - (1 - share) * impurity(y[~goes_left])


def best_split(X, y, impurity):
    best, best_gain = (None, -np.inf)
    for j in range(X.shape[1]):
        v = sorted(set(X[:, j]))
        for a, b in zip(v, v[1:]):
            t = (a + b) / 2
            g = information_gain(y, X[:, j] <= t, impurity)
            if g >= best_gain:
                best, best_gain = ((j, t), g)
    return best


def grow_tree(X, y, find_split, leaf_value, max_depth):
    split = None if max_depth == 0 or len(set(y)) == 1 else find_split(X, y)
    if split is None:
        return {"value": leaf_value(y)}
    j, t = split
    left = X[:, j] <= t
    node = {"feature": j, "threshold": t}
    for side, rows in (("left", left), ("right", ~left)):
        node[side] = grow_tree(X[rows], y[rows], find_split, leaf_value, max_depth - 1)
    return node


def predict_tree(tree, X):
    out = []
    for x in X:
        node = tree
        while "value" not in node:
            node = node["left"] if x[node["feature"]] <= node["threshold"] else node["right"]
        out.append(node["value"])
    return np.array(out)


def bootstrap(n, rng):
    return rng.choice(n, n)


def random_split(X, y, find_split, rng):
    d = X.shape[1]
    cols = rng.permutation(d)[: int(d**0.5)]
    split = find_split(X[:, cols], y)
    if split is None:
        return None
    return (cols[split[0]], split[1])


class RandomForest:
    def __init__(self, make_tree, n_trees, rng):
        self.make_tree, self.n_trees, self.rng = (make_tree, n_trees, rng)

    def fit(self, X, y):
        self.trees_ = []
        for _ in range(self.n_trees):
            rows = bootstrap(len(y), self.rng)
            self.trees_.append(self.make_tree().fit(X[rows], y[rows]))
        return self

    def predict(self, X):
        votes = np.array([t.predict(X) for t in self.trees_])
        return [statistics.mode(col) for col in votes.T]


def feature_importance(tree, X, y, impurity):
    imp = np.zeros(X.shape[1])
    stack = [(tree, X, y)]
    while stack:
        node, A, b = stack.pop()
        if "value" in node:
            continue
        left = A[:, node["feature"]] <= node["threshold"]
        imp[node["feature"]] += len(b) / len(y) * information_gain(b, left, impurity)
        stack += [(node["left"], A[left], b[left]), (node["right"], A[~left], b[~left])]
    return imp


class AbsoluteLoss:
    def best_constant(self, y):
        return np.median(y)

    def negative_gradient(self, y, scores):
        return np.where(y > scores, 1, -1)


class LogLoss:
    def best_constant(self, y):
        return np.log(np.sum(y == 1) / np.sum(y == -1))

    def negative_gradient(self, y, scores):
        return y / (1 + np.exp(y * scores))


class GradientBoosting:
    def __init__(self, make_learner, loss, rounds, rate):
        self.make_learner, self.loss, self.rounds, self.rate = (make_learner, loss, rounds, rate)

    def fit(self, X, y):
        self.start = self.loss.best_constant(y)
        self.learners = []
        f = np.full(len(y), self.start, dtype=float)
        for _ in range(self.rounds):
            h = self.make_learner().fit(X, self.loss.negative_gradient(y, f))
            f += self.rate * h.predict(X)
            self.learners.append(h)
        return self

    def staged_predict(self, X):
        steps = [np.full(len(X), float(self.start))] + [
            self.rate * h.predict(X) for h in self.learners
        ]
        return np.cumsum(steps, axis=0)

    def predict(self, X):
        return self.staged_predict(X)[-1]
