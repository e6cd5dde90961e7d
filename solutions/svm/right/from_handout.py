"""Model-written from the handout alone, without sight of the reference or the checks."""

import numpy as np


def hinge_loss(y, scores):
    return sum((max(0, 1 - a * s) for a, s in zip(y, scores)))


def svm_objective(w, b, X, y, cost):
    return 0.5 * np.dot(w, w) + cost * hinge_loss(y, X @ w + b)


def svm_subgradient(w, b, X, y, cost):
    g_w, g_b = (w.copy(), 0)
    for xi, yi in zip(X, y):
        if yi * (np.dot(w, xi) + b) <= 1:
            g_w = g_w - cost * yi * xi
            g_b -= cost * yi
    return (g_w, g_b)


def train_linear_svm(X, y, cost, steps, rate):
    w, b = (np.zeros(X.shape[1]), 0)
    for t in range(1, steps + 1):
        g_w, g_b = svm_subgradient(w, b, X, y, cost)
        eta = rate / t**0.5
        w -= eta * g_w
        b -= eta * g_b
    return (w, b)


def linear_kernel(A, B):
    return A @ B.T


def polynomial_kernel(A, B, degree):
    return (1 + linear_kernel(A, B)) ** degree


def rbf_kernel(A, B, gamma):
    K = np.zeros((len(A), len(B)))
    for i, a in enumerate(A):
        for j, b in enumerate(B):
            K[i, j] = np.exp(-gamma * np.linalg.norm(a - b) ** 2)
    return K


def sigmoid_kernel(A, B, gamma, offset):
    return np.tanh(gamma * linear_kernel(A, B) + offset)


def kernel_decision(Z, X, y, alphas, b, kernel):
    return b + alphas * y @ kernel(X, Z)


class OneVsRest:
    def __init__(self, make_classifier):
        self.make_classifier = make_classifier

    def fit(self, X, y):
        self.labels = sorted(set(y))
        self.models = {}
        for c in self.labels:
            self.models[c] = self.make_classifier()
            self.models[c].fit(X, 2 * (y == c) - 1)
        return self

    def decision_function(self, X):
        return np.array([self.models[c].decision_function(X) for c in self.labels]).T

    def predict(self, X):
        return [self.labels[np.argmax(row)] for row in self.decision_function(X)]
