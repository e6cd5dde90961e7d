"""What several of the topics use."""

import numpy as np

from autograder import mistake

ABC = np.array([[[0.30, 0.05], [0.10, 0.05]], [[0.05, 0.10], [0.25, 0.10]]])
FOUR = np.array([[0, 1], [0, 1], [0, 1], [1, 0]])


def mistakes(id, *rows):
    """Each row is a name, the pairs of old and new text, and a hint."""
    for name, *edits, hint in rows:
        mistake(id, name, replace=edits, hint=hint)


def scaled(weights):
    return weights / weights.sum()


def joint(rng, shape, zeros=0):
    """An uneven table, with `zeros` empty cells."""
    weights = rng.uniform(0.3, 1, shape) ** 3
    weights.flat[rng.choice(weights.size, zeros, replace=False)] = 0
    return scaled(weights)


def hundredths(rng, shape):
    """A table that is easy to read in feedback."""
    cells = int(np.prod(shape))
    return (1 + rng.multinomial(100 - cells, joint(rng, cells))).reshape(shape) / 100


def every_cell(levels):
    return np.indices(levels).reshape(len(levels), -1).T
