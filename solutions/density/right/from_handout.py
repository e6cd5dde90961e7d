"""Model-written from the handout alone, without sight of the reference or the checks."""

import numpy as np
import pandas as pd


def marginal(table, keep):
    return np.einsum(table, list(range(table.ndim)), list(keep))


def condition(table, evidence):
    for axis in sorted(evidence, reverse=True):
        table = np.take(table, evidence[axis], axis=axis)
    if table.sum() == 0:
        raise ValueError("impossible evidence")
    return table / table.sum()


def bayes_rule(prior, likelihood, observed):
    return condition(prior[:, None] * likelihood, {1: observed})


def independence_gap(table, a, b):
    p = marginal(table, (a, b))
    return abs(p - np.outer(p.sum(1), p.sum(0))).max()


def conditional_gap(table, a, b, c):
    p = marginal(table, (a, b, c))
    gaps = []
    for k in range(p.shape[2]):
        try:
            gaps.append(independence_gap(condition(p, {2: k}), 0, 1))
        except ValueError:
            pass
    return max(gaps)


def load_records(path, values, count):
    df = pd.read_csv(path)
    cols = [df[name].map({w: i for i, w in enumerate(ws)}) for name, ws in values.items()]
    return np.repeat(np.column_stack(cols), df[count], axis=0)


class JointDensityEstimator:
    def __init__(self, levels, alpha=0.0):
        self.levels = levels
        self.alpha = alpha

    def fit(self, X):
        counts = np.zeros(self.levels)
        for row in X:
            counts[tuple(row)] += 1
        counts += self.alpha
        self.table_ = counts / counts.sum()
        return self

    def log_prob(self, X):
        return np.array([np.log(self.table_[tuple(row)]) for row in X])

    def log_likelihood(self, X):
        return sum(self.log_prob(X))


def held_out_log_likelihood(train, test, levels, alpha, floor):
    model = JointDensityEstimator(levels, alpha).fit(train)
    return np.log(np.maximum(np.exp(model.log_prob(test)), floor)).sum()


def coverage(train, test, levels):
    import math

    seen = {tuple(r) for r in train}
    return (math.prod(levels), len(seen), sum(tuple(r) not in seen for r in test))
