"""What several of the topics use."""

import numpy as np

from autograder import mistake


def mistakes(id, table):
    for name, *edits, hint in table:
        mistake(id, name, replace=edits, hint=hint)


def odd_number(rng):
    """A parameter that is neither 1 nor whole."""
    return round(float(rng.choice([rng.uniform(0.2, 0.7), rng.uniform(2.1, 2.9)])), 2)


def labelled(rng, sizes):
    """Shuffled labels with gaps, the least negative, that do not first appear in order."""
    labels = rng.choice([3, 5, 8, 16, 33, 100], len(sizes), replace=False)
    labels[rng.integers(len(sizes))] = -rng.integers(1, 10)
    y = rng.permutation(np.repeat(labels, sizes))
    return np.roll(y, -np.argmax(y))


def among_winners(got, winners, **inputs):
    for i, (label, allowed) in enumerate(zip(got.tolist(), winners)):
        if label not in allowed:
            return f"For query {i} you predict {label}, not {' or '.join(map(str, allowed))}."


def some_priors(rng, c):
    sizes = rng.choice(np.arange(1, 12), c, replace=False)
    return np.log(sizes / sizes.sum())


RAW_PRIOR = "The prior seems to be added as a probability, while everything else is a logarithm."
NO_PRIOR = "The prior seems to be missing. A rare class needs more evidence than a common one."
MANY_PRIORS = "The prior seems to be added once for each feature. How often is the class drawn?"
