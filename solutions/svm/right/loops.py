"""Model-written: plain loops and lists, with other parameter names."""

import math


def dot(u, v):
    return sum(p * q for p, q in zip(u, v))


def hinge_loss(labels, f):
    total = 0
    for label, score in zip(labels, f):
        if label * score <= 1:
            total += 1 - label * score
    return total


def svm_objective(theta, bias, data, labels, C):
    return dot(theta, theta) / 2 + C * hinge_loss(labels, [dot(theta, x) + bias for x in data])


def svm_subgradient(theta, bias, data, labels, C):
    slope, bias_slope = list(theta), 0
    for x, label in zip(data, labels):
        if label * (dot(theta, x) + bias) <= 1:
            slope = [s - C * label * value for s, value in zip(slope, x)]
            bias_slope -= C * label
    return [slope, bias_slope]


def train_linear_svm(data, labels, C, steps, rate):
    theta, bias = [0] * len(data[0]), 0
    for step in range(steps):
        slope, bias_slope = svm_subgradient(theta, bias, data, labels, C)
        eta = rate * (step + 1) ** -0.5
        theta = [t - eta * s for t, s in zip(theta, slope)]
        bias -= eta * bias_slope
    return theta, bias


def linear_kernel(P, Q):
    return [[dot(p, q) for q in Q] for p in P]


def polynomial_kernel(P, Q, m):
    return [[math.prod([1 + value] * m) for value in row] for row in linear_kernel(P, Q)]


def rbf_kernel(P, Q, g):
    return [[math.exp(-g * math.dist(p, q) ** 2) for q in Q] for p in P]


def sigmoid_kernel(P, Q, g, c):
    return [[math.tanh(g * dot(p, q) + c) for q in Q] for p in P]


def kernel_decision(points, data, labels, weights, bias, K):
    scores = []
    for z in points:
        votes = zip(data, labels, weights)
        scores.append(bias + sum(a * t * K(x[None], z[None])[0, 0] for x, t, a in votes if a > 0))
    return scores


class OneVsRest:
    def __init__(self, factory):
        self.factory = factory

    def fit(self, data, labels):
        self.models = {}
        for label in set(labels):
            self.models[label] = self.factory()
            self.models[label].fit(data, [1 if t == label else -1 for t in labels])
        return self

    def decision_function(self, data):
        return list(zip(*(self.models[k].decision_function(data) for k in sorted(self.models))))

    def predict(self, data):
        return [max(zip(row, sorted(self.models)))[1] for row in self.decision_function(data)]
