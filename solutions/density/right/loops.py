"""Model-written: plain loops, dicts and nested lists, the csv module, and other parameter names."""

import csv
import itertools
import math
from collections import Counter, defaultdict


def nested(shape, entry, start=()):
    if len(start) == len(shape):
        return entry(start)
    return [nested(shape, entry, (*start, i)) for i in range(shape[len(start)])]


def cells_of(p):
    return [(cell, float(p[cell])) for cell in itertools.product(*map(range, p.shape))]


def totals(p, axes):
    found = defaultdict(float)
    for cell, value in cells_of(p):
        found[tuple(cell[axis] for axis in axes)] += value
    return found


def marginal(p, axes):
    return nested([p.shape[axis] for axis in axes], totals(p, axes).get)


def condition(p, known):
    chance = totals(p, list(known))[tuple(known.values())]
    if not chance > 0:
        raise ValueError
    free = [axis for axis in range(p.ndim) if axis not in known]
    both = totals(p, [*known, *free])
    return nested([p.shape[axis] for axis in free], lambda c: both[(*known.values(), *c)] / chance)


def bayes_rule(before, table, e):
    chance = math.fsum(p * row[e] for p, row in zip(before, table))
    try:
        return [float(p * row[e]) / chance for p, row in zip(before, table)]
    except ZeroDivisionError as error:
        raise ValueError("cannot happen") from error


def independence_gap(p, u, v):
    first, second, worst = totals(p, [u]), totals(p, [v]), 0
    for (i, j), value in totals(p, [u, v]).items():
        worst = max(worst, abs(value - first[i,] * second[j,]))
    return worst


def conditional_gap(p, u, v, w):
    first, second, given, worst = totals(p, [u, w]), totals(p, [v, w]), totals(p, [w]), 0
    for (i, j, k), value in totals(p, [u, v, w]).items():
        if z := given[k,]:
            worst = max(worst, abs(value * z - first[i, k] * second[j, k]) / z**2)
    return worst


def load_records(name, words, column):
    rows = []
    with open(name, newline="") as file:
        for line in csv.DictReader(file):
            rows += [[words[key].index(line[key]) for key in words]] * int(line[column])
    return rows


class JointDensityEstimator:
    def __init__(self, sizes, pseudo=0):
        self.sizes, self.pseudo = sizes, pseudo

    def fit(self, data):
        self.seen = Counter(tuple(row) for row in data)
        self.total = len(data) + self.pseudo * math.prod(self.sizes)
        return self

    def chance(self, row):
        return (self.seen[tuple(row)] + self.pseudo) / self.total

    @property
    def table_(self):
        return nested(self.sizes, self.chance)

    def log_prob(self, data):
        return [math.log(p) if p else -math.inf for p in map(self.chance, data)]

    def log_likelihood(self, data):
        repeats = Counter(tuple(row) for row in data)
        return sum(n * score for n, score in zip(repeats.values(), self.log_prob(repeats)))


def held_out_log_likelihood(old, new, sizes, pseudo, least):
    total = 0
    for score in JointDensityEstimator(sizes, pseudo).fit(old).log_prob(new):
        p = max(math.exp(score), least)
        if p == 0:
            return -math.inf
        total += math.log(p)
    return total


def coverage(old, new, sizes):
    different = []
    for row in old.tolist():
        if row not in different:
            different.append(row)
    return [math.prod(sizes), len(different), len([r for r in new.tolist() if r not in different])]
