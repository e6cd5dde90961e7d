"""Model-written: float32 throughout, expanded distances, np.matrix, and changes in place."""

import numpy as np


def single(*arrays):
    return [np.asarray(array, np.float32) for array in arrays]


def hinge_loss(y, scores):
    y, scores = single(y, scores)
    return np.asarray((1 - y * scores).clip(min=0)[::-1].sum())


def svm_objective(w, b, X, y, cost):
    w, X = single(w, X)
    return np.linalg.norm(w) ** 2 / 2 + np.float32(cost) * hinge_loss(y, X.dot(w) + np.float32(b))


def svm_subgradient(w, b, X, y, cost):
    w, X, y = single(w, X, y)
    pull = np.float32(cost) * y * np.heaviside(1 - y * (X @ w + np.float32(b)), np.float32(0.5))
    return w - (pull[:, None] * X).sum(axis=0), -pull.sum()


def train_linear_svm(X, y, cost, steps, rate):
    theta = np.zeros(X.shape[1] + 1, np.float32)
    for eta in rate / np.sqrt(np.arange(steps) + 1):
        theta -= eta * np.append(*svm_subgradient(theta[:-1], theta[-1], X, y, cost))
    return theta[:-1], theta[-1]


def linear_kernel(A, B):
    return np.einsum("ik,jk->ij", *single(A, B))


def polynomial_kernel(A, B, degree):
    return np.power(np.asmatrix(linear_kernel(A, B)) + 1, degree)


def rbf_kernel(A, B, gamma):
    A, B = single(A, B)
    squared = (A * A).sum(1)[:, None] - 2 * A @ B.T + (B * B).sum(1)
    return np.exp(-np.float32(gamma) * squared)


def sigmoid_kernel(A, B, gamma, offset):
    return 2 / (1 + np.exp(-2 * (gamma * linear_kernel(A, B) + offset))) - 1


def kernel_decision(Z, X, y, alphas, b, kernel):
    alphas *= y
    return np.asmatrix(alphas) * kernel(X, Z) + b


class OneVsRest:
    def __init__(self, make_classifier):
        self.make = make_classifier

    def fit(self, X, y):
        self.classes, codes = np.unique(y, return_inverse=True)
        targets = 2 * np.eye(len(self.classes))[codes] - 1
        self.fitted = [self.make().fit(X, column) for column in targets.T]
        return self

    def decision_function(self, X):
        return np.float32([model.decision_function(X) for model in self.fitted]).T

    def predict(self, X):
        return self.classes[np.argsort(self.decision_function(X))[:, -1]].astype(float)
