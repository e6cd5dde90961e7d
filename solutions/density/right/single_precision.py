"""Model-written: float32 throughout, einsum, flat cell numbers, and changes in place."""

import numpy as np


def marginal(table, keep):
    return np.einsum(np.float32(table), list(range(table.ndim)), list(keep))


class ImpossibleEvent(ValueError):
    pass


def condition(table, evidence):
    table = np.float32(table)
    for axis in sorted(evidence, reverse=True):
        table = table.take(evidence.pop(axis), axis)
    if not table.any():
        raise ImpossibleEvent
    table /= table.sum()
    return table


def bayes_rule(prior, likelihood, observed):
    likelihood *= prior[:, None]
    return tuple(condition(likelihood, {1: observed}))


def independence_gap(table, a, b):
    product = marginal(table, [a])[:, None] * marginal(table, [b])
    return np.asarray(np.linalg.norm((marginal(table, [a, b]) - product).ravel(), np.inf))


def conditional_gap(table, a, b, c):
    three = marginal(table, [a, b, c])
    given = three / three.sum(axis=(0, 1))
    return np.nanmax(abs(given - given.sum(0, keepdims=True) * given.sum(1, keepdims=True)))


def load_records(path, values, count):
    import pandas as pd

    frame = pd.read_csv(path, usecols=[*values, count])
    frame = frame.loc[frame.index.repeat(frame[count])]
    return pd.DataFrame({k: pd.Categorical(frame[k], words).codes for k, words in values.items()})


class JointDensityEstimator:
    def __init__(self, levels, alpha=0.0):
        self._shape, self._alpha = list(levels), np.float32(alpha)

    def fit(self, X):
        """A mixture of the plain frequencies and the uniform table."""
        counts = np.float32(np.histogramdd(X, [np.arange(k + 1) - 0.5 for k in self._shape])[0])
        real, imaginary = np.float32(len(X)), self._alpha * np.float32(counts.size)
        share = real / (real + imaginary)
        self.table_ = share * counts / real + (1 - share) / np.float32(counts.size)
        self._logs = np.log(self.table_).ravel()
        return self

    def log_prob(self, X):
        return self._logs[np.ravel_multi_index(X.T, self._shape)]

    def log_likelihood(self, X):
        return np.cumsum(self.log_prob(X)[::-1])[-1]


def held_out_log_likelihood(train, test, levels, alpha, floor):
    table = np.float32(JointDensityEstimator(levels, alpha).fit(train).table_)
    return np.log(table.clip(min=np.float32(floor)))[tuple(test.T)].sum()


def coverage(train, test, levels):
    place = np.cumprod([1, *levels], dtype=np.int64)
    old, new = train @ place[:-1], test @ place[:-1]
    return np.float32([place[-1], np.unique(old).size, np.sum(~np.isin(new, old))])
